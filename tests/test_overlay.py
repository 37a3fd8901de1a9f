import numpy as np
import pytest
from PIL import Image

from logicad_perception.parts import Instance, PartsObservation
from logicad_rules import Result, Verdict, loads
from logicad_rules.language.declarations import Box
from logicad_rules.report.overlay import draw_overlay

RULES = loads("""
part pin
part größe
scale 10 px = 1 mm
zone cell grid 1 by 2 at 0, 0, 1000, 400
rule one_each: forall c in cell: count_in(pin, c) = 1
rule level: top_edge(größe) in 50 .. 55
""")
PHOTO = Image.new("RGB", (1000, 900), (90, 90, 90))


def corners(left, top, right, bottom):
    return (left, top), (right, top), (right, bottom), (left, bottom)


def square(x, y):
    return Instance(corners(x, y, x + 100, y + 100), Box(x, y, x + 100, y + 100), (x + 50, y + 50))


def overlay(pins, level):
    facts = [f"count_in(pin, cell_1_{n + 1}, {sum(x // 500 == n for x in pins)})" for n in range(2)]
    facts += ["count(größe, 1)", f"top_edge(größe, {level / 10})", "count(foreign, 0)"]
    measured = PartsObservation(
        "\n".join(facts),
        values={entry: level / 10 for entry in RULES.measures if entry.predicate == "top_edge"},
        instances={"pin": tuple(square(x, 200) for x in pins), "größe": (square(400, level),), "foreign": ()},
        zones={"cell_1_1": corners(0, 0, 500, 400), "cell_1_2": corners(500, 0, 1000, 400)},
    )
    return np.asarray(draw_overlay(PHOTO, measured, RULES.check(facts)), int)


def is_red(pixels):
    return (pixels[..., 0] > 180) & (pixels[..., 1:].max(-1) < 90)


def test_a_good_product_has_outlines_and_no_red():
    picture = overlay([100, 600], 520)
    assert not is_red(picture).any()
    assert tuple(picture[200, 150]) != (90, 90, 90) == tuple(picture[250, 150])
    assert PHOTO.getcolors() == [(900_000, (90, 90, 90))]


def test_only_the_offending_cell_and_its_instances_are_red():
    picture = overlay([100, 600, 800], 520)
    assert is_red(picture[[300, 300, 400], [650, 850, 750]]).all()
    assert not is_red(picture[:, :490]).any()


def test_the_allowed_band_lies_where_the_limit_is_in_pixels():
    picture = overlay([100, 600], 700)
    column = picture[410:690, 450]
    green = 410 + np.flatnonzero(column[:, 1] > column[:, 0] + 30)
    assert (green.min(), green.max()) == pytest.approx((500, 550), abs=1)
    assert is_red(picture[700, 450])


def test_only_the_instance_in_doubt_is_amber():
    pins = (square(100, 200), square(600, 200))
    measured = PartsObservation("", instances={"pin": pins}, unsure=(pins[1].outline,))
    picture = np.asarray(draw_overlay(PHOTO, measured, Result(Verdict.UNKNOWN)))
    assert tuple(picture[200, 650]) == (255, 184, 28) != tuple(picture[200, 150])


@pytest.mark.parametrize("size", [(1, 1), (5000, 8), (8, 5000), (640, 480)])
@pytest.mark.parametrize("verdict", Verdict)
def test_any_photo_without_measures_gets_a_readable_panel(size, verdict):
    picture = draw_overlay(Image.new("RGB", size), None, Result(verdict, reason="a\x1b\nreason " * 500))
    assert 400 < min(picture.size) <= max(picture.size) <= 2400
    assert np.asarray(picture)[:70, -490:].max() > 140
