import cmath

import numpy as np
import pytest
from PIL import Image

from logicad_perception.measures.observed import Instance
from logicad_rules import LogicadError
from logicad_rules.report.outlines import bounds
from tests.results import GREY, PHOTO, box, corners, inspected, square

TRAY = """
part pin
part größe
allow foreign
scale 10 px = 1 mm
zone cell grid 1 by 2 at 0, 0, 1000, 400
rule one_each: forall c in cell: count_in(pin, c) = 1
rule level: top_edge(größe) in 50 .. 55
"""
BLOCK = "part block\npart screw\nallow foreign\nrule four: count(screw) = 4"
SCREWS = [square(x, y) for y in (300, 500) for x in (300, 600)]


def tray(pins, level):
    facts = [f"count_in(pin, cell_1_{n + 1}, {sum(x // 500 == n for x in pins)})" for n in range(2)]
    return inspected(
        TRAY,
        "\n".join([*facts, "count(größe, 1)", f"top_edge(größe, {level / 10})"]),
        instances={"pin": tuple(square(x, 200) for x in pins), "größe": (square(400, level),)},
        zones={"cell_1_1": corners(0, 0, 500, 400), "cell_1_2": corners(500, 0, 1000, 400)},
        unit=0.1,
    )


def pixels(result, *, text=False):
    return np.asarray(result.overlay(text=text), int)


def is_red(picture):
    return (picture[..., 0] > 180) & (picture[..., 1:].max(-1) < 90)


def extent(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max(), rows.max()


def test_a_good_product_has_outlines_and_no_red():
    picture = pixels(tray([100, 600], 520), text=True)
    assert not is_red(picture).any()
    assert tuple(picture[200, 150]) != GREY == tuple(picture[250, 150])
    assert PHOTO.getcolors() == [(900_000, GREY)]


def test_only_the_offending_cell_and_its_instances_are_red():
    picture = pixels(tray([100, 600, 800], 520))
    assert is_red(picture[[304, 304, 404], [650, 850, 750]]).all()
    assert not is_red(picture[:, :490]).any()


def test_the_allowed_band_lies_where_the_limit_is_in_pixels():
    picture = pixels(tray([100, 600], 700))
    assert extent((picture == (52, 199, 110)).all(-1)) == pytest.approx((400, 500, 500, 550), abs=2)
    assert extent(is_red(picture)) == pytest.approx((400, 700, 500, 700), abs=2)


def test_the_band_turns_with_a_product_that_is_measured_in_its_own_frame():
    top_is_right = ((500, 400), (500, 500), (400, 500), (400, 400))
    result = inspected(
        "part juice\nallow foreign\nrule level: top_edge(juice) in 100 .. 150",
        "count(juice, 1); top_edge(juice, 300)",
        instances={"juice": (square(400, 400),)},
        marked={"juice": (top_is_right,)},
    )
    picture = pixels(result)
    assert extent((picture == (52, 199, 110)).all(-1)) == pytest.approx((650, 400, 700, 500), abs=2)
    assert extent(is_red(picture)) == pytest.approx((500, 400, 500, 500), abs=2)


@pytest.mark.parametrize("text", [True, False])
def test_nothing_is_drawn_over_a_misplaced_part(text):
    result = inspected(
        "part icon\nallow foreign\n"
        "rule centred: center_x(icon) in 400 .. 420 and center_y(icon) in 400 .. 420",
        "count(icon, 1); center_x(icon, 450); center_y(icon, 450)",
        instances={"icon": (square(400, 400),)},
    )
    picture = pixels(result, text=text)
    assert (picture[401:500, 401:500] == GREY).all()
    should_be = extent((picture[:, :1000] == (52, 199, 110)).all(-1))
    assert should_be == pytest.approx((360, 360, 460, 460), abs=2)
    assert picture.shape[1] == (1500 if text else 1000)


@pytest.mark.parametrize("degrees", [0, 20, -35])
@pytest.mark.parametrize("lost", range(4))
def test_a_missing_part_is_outlined_where_it_belongs_however_the_product_lies(lost, degrees):
    def moved(instance):
        turn = cmath.rect(1, np.radians(degrees))
        points = [(complex(*each) - 500 - 450j) * turn + 540 + 420j for each in instance.outline]
        outline = tuple((each.real, each.imag) for each in points)
        return Instance(outline, bounds(outline), instance.center)

    block = box(250, 250, 750, 650)
    result = inspected(
        BLOCK,
        "count(screw, 3)",
        instances={"block": (moved(block),), "screw": tuple(map(moved, SCREWS[:lost] + SCREWS[lost + 1 :]))},
        marked={"block": (block.outline,), "screw": tuple(each.outline for each in SCREWS)},
    )
    assert extent(is_red(pixels(result))) == pytest.approx(moved(SCREWS[lost]).box, abs=9)


def test_loose_parts_have_no_place_to_be_missing_from():
    result = inspected(
        BLOCK,
        "count(screw, 3)",
        instances={"screw": (square(0, 0), square(850, 20), square(100, 780))},
        marked={"screw": tuple(each.outline for each in SCREWS)},
    )
    assert result.summary == "1 screw is missing"
    assert not is_red(pixels(result)).any()


def test_only_the_instance_in_doubt_is_amber():
    result = inspected(
        BLOCK,
        "count(screw, 3) or count(screw, 4)",
        instances={"screw": tuple(SCREWS)},
        unsure={"screw": (SCREWS[1].outline,), "foreign": (SCREWS[0].outline,)},
    )
    assert extent((pixels(result) == (255, 184, 28)).all(-1)) == pytest.approx(SCREWS[1].box, abs=6)


def test_a_speck_is_ringed():
    speck = box(500, 500, 504, 503)
    result = inspected(
        "part pin\nrule any: count(pin) >= 0", "count(foreign, 1)", instances={"foreign": (speck,)}
    )
    picture = pixels(result, text=True)
    assert (picture[490:514, 490:514] == GREY).all()
    assert is_red(picture[475:480, 502]).any()


def test_what_is_not_inspected_is_dimmed():
    diamond = ((500, 50), (900, 450), (500, 850), (100, 450))
    result = inspected(BLOCK, "count(screw, 4)", inspected=(diamond,), ignored=(corners(450, 400, 550, 500),))
    inside, corner, ignored = pixels(result)[[300, 100, 450], [500, 150, 500], 0]
    assert inside == 90 and corner == ignored < 60


def test_a_turned_zone_holds_only_what_lies_in_it():
    result = inspected(
        "part pin\nallow foreign\nzone slot at 0, 0, 9, 9\nrule empty: count_in(pin, slot) = 0",
        "count_in(pin, slot, 1)",
        instances={"pin": (square(110, 60), square(450, 400))},
        zones={"slot": ((500, 50), (900, 450), (500, 850), (100, 450))},
    )
    picture = pixels(result)
    assert is_red(picture[396, 500]) and not is_red(picture[:200, :250]).any()


@pytest.mark.parametrize("size", [(1, 1), (5000, 8), (8, 5000), (640, 480)])
def test_any_photo_without_measures_gets_a_readable_panel(size):
    picture = inspected(BLOCK, "... a\x1b" + " reason" * 500, photo=Image.new("RGB", size)).overlay()
    assert 400 < min(picture.size) <= max(picture.size) <= 2400
    assert np.asarray(picture)[:70, -490:].max() > 140


def test_facts_have_no_overlay():
    with pytest.raises(LogicadError, match="has no photo"):
        inspected(BLOCK, "count(screw, 4)", photo=None).overlay()
