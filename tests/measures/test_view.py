"""What is not seen is open."""

from dataclasses import replace

import pytest

from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.view import View
from logicad_rules.sources import Box
from tests.measures.drawn import PHOTO, SIZE, Product, box, detections, disc

BELOW = """
part chip part plate part fallen = chip in below
zone below at 400, 400, 600, 500 follows plate
ignore at 700, 0, 800, 600
ignore at 120, 420, 160, 460
"""


def plate(right=0, down=0):
    return [box(420 + right, 150 + down, 580 + right, 390 + down)]


@pytest.mark.parametrize(
    "rule",
    ["count_in(chip, below) = 0", "area_in(chip, below) = 0", "count(fallen) = 0", "brightness(below) < 9"],
)
@pytest.mark.parametrize(
    ("moved", "verdict"),
    [
        ((0, 0), "normal"),
        ((90, 100), "normal"),
        ((0, 103), "normal"),
        ((0, 115), "unknown"),
        ((0, 145), "unknown"),
        ((130, 0), "unknown"),
        ((-360, 0), "unknown"),
    ],
    ids=["in place", "moved", "a sliver off", "15 % off", "45 % off", "into ignore", "around ignore"],
)
def test_a_zone_is_proved_empty_only_where_it_is_seen(tmp_path, rule, moved, verdict):
    result = Product(f"{BELOW} rule clear: {rule}", tmp_path, plate=plate()).check(plate=plate(*moved))
    assert result.verdict == verdict
    assert verdict == "normal" or "`below`" in result.reason


def test_a_zone_goes_with_its_part(tmp_path):
    product = Product(f"{BELOW} rule clear: count(fallen) = 0", tmp_path, plate=plate())
    assert product.check(plate=plate(0, 90), chip=[disc(500, 450)]).verdict == "normal"
    assert product.check(plate=plate(0, 90), chip=[disc(500, 540)]).verdict == "anomalous"
    assert product.check().verdict == "unknown"


def test_what_the_file_itself_leaves_out_of_a_zone_is_not_missed(tmp_path):
    text = f"{BELOW} zone side at 600, 0, 900, 700 rule clear: count_in(chip, side) = 0"
    assert Product(text, tmp_path, plate=plate()).check(plate=plate()).verdict == "normal"


def test_a_fixed_zone_is_open_where_the_frame_has_left_the_photo():
    product = Product("part chip zone z at 600, 0, 800, 99 rule clear: count_in(chip, z) = 0")
    assert product.check().verdict == "normal"
    assert product.check(frame=Frame((600, 800), Affine.of(shift=(99, 0)), Affine.of())).verdict == "unknown"


@pytest.mark.parametrize(
    ("ignore", "expected"),
    [
        ([], True),
        ([Box(0, 0, 20, 99), Box(20, 0, 99, 99)], False),
        ([Box(0, 0, 20, 99), Box(21, 0, 99, 99)], True),
    ],
)
def test_a_box_may_be_hidden_by_several_others_together(ignore, expected):
    assert View([Box(5, 5, 60, 60)], ignore, (800, 600)).includes_any(Box(10, 10, 90, 90)) is expected


@pytest.mark.parametrize("turn", [1, -1], ids=["clockwise", "anticlockwise"])
@pytest.mark.parametrize(("zone", "verdict"), [("150, 150, 300, 300", "normal"), ("0, 0, 60, 60", "unknown")])
def test_only_the_located_product_is_inspected(turn, zone, verdict):
    product = Product(f"part chip zone z at {zone} rule clear: count_in(chip, z) = 0")
    outline = [(200, 0), (400, 200), (200, 400), (0, 200)][::turn]
    in_view = View(outline=outline).mask(PHOTO, SIZE)
    assert in_view.sum() == pytest.approx(80_000, rel=0.01)
    observed = product.parts.facts_of(
        replace(detections(product.rules.file), in_view=in_view, outline=outline)
    )
    assert (product.rules.check(observed.facts).verdict, observed.inspected) == (verdict, (tuple(outline),))
