"""`shift_x` and `shift_y`, on the drawn product with an unmarked frame around it."""

import numpy as np
import pytest
from PIL import ImageDraw
from pytest import approx

from logicad_perception.augmentation import lit, moved
from logicad_perception.parts import teach
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_rules import loads
from logicad_rules.report.inspection import Inspection
from tests.parts.bench import RULES, draw

MARKS = RULES.partition("rule ")[0].replace("reference.png", "framed.png")
PLACED = "rule placed: center_x(plate) - shift_x in 495 .. 505 and center_y(plate) - shift_y in 355 .. 365"


def framed(**how):
    photo = draw(**how)
    ImageDraw.Draw(photo).rectangle((30, 30, 660, 575), outline=(60, 60, 60), width=5)
    return photo


@pytest.fixture(scope="module")
def inspect(tmp_path_factory, isolated):
    folder = tmp_path_factory.mktemp("framed")
    framed(seed=0).save(folder / "framed.png")

    def run(photo, text=PLACED):
        rules = loads(f"{MARKS} allow foreign {text}", folder / "framed.logic")
        measured = teach(rules).observe(photo)
        return measured, rules.check(measured.facts)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("shift", [0, 0.011, -0.03])
def test_a_place_holds_when_the_whole_photo_moves(inspect, shift):
    measured, result = inspect(lit(moved(framed(), shift=shift), 0.8))
    values = {str(entry): value for entry, value in measured.values.items()}
    assert (values["shift_x"], values["shift_y"]) == approx((800 * shift, 600 * shift), abs=2)
    assert result.verdict == "normal"


@pytest.mark.slow
def test_a_misplaced_part_does_not_take_the_scenery_along(inspect):
    assert inspect(framed(plate=(520, 380, 0)))[1].verdict == "anomalous"


@pytest.mark.slow
@pytest.mark.parametrize("photo", [draw(), moved(framed(), shift=0.12)], ids=["bare", "moved too far"])
def test_scenery_that_is_not_found_proves_nothing(inspect, photo):
    assert inspect(photo, "rule steady: shift_x in -999 .. 999")[1].verdict == "unknown"


@pytest.mark.slow
def test_a_limit_on_the_shift_itself_is_explained_and_drawn(inspect):
    photo = moved(framed(), shift=0.03)
    measured, result = inspect(photo, "rule steady: shift_x in -5 .. 5")
    assert [each.term for each in result.measurements if not each.ok] == ["shift_x"]
    rules = loads("part pin\nrule steady: shift_x in -5 .. 5")
    inspection = Inspection.of(rules, result, input="", setup_sha256="", photo=photo, observation=measured)
    assert inspection.overlay().width > photo.width


def sketch(pattern, x):
    """The scenery around a plate at that place."""
    pixels, labels = np.full((600, 800, 3), 160, np.uint8), np.zeros((600, 800), np.uint8)
    rows, columns = np.indices(labels.shape)
    dark = {
        "shadow": (abs(rows - 320) < 150) & (abs(columns - x - 20) < 150),
        "pegboard": (rows % 40 < 12) & (columns % 40 < 12),
        "rails": (abs(rows - 60) < 8) | (abs(rows - 550) < 8),
    }
    pixels[dark[pattern]] = 40
    labels[150:450, x - 150 : x + 150] = 1
    pixels[labels > 0] = 250
    return EdgeMap.of(pixels, labels, np.ones(labels.shape, bool))


@pytest.mark.parametrize("pattern", ["shadow", "pegboard", "rails"])
def test_what_goes_along_with_a_part_or_repeats_gives_no_shift(pattern):
    assert sketch(pattern, 440).shift_from(sketch(pattern, 400)) is None
