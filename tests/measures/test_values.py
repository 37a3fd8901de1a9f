import math
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from logicad_perception.measures.frame import Affine, Frame
from logicad_rules.language import measures
from tests.measures.drawn import Product, box, disc

BOARD = """
sort colour: red, green
part chip: colour
part plate
part wire
part red_chip = chip where kind = red
part left_chip = chip in left_half
part large_chip = chip where length in 75 .. 120
zone left_half at 0, 0, 400, 600
"""
DRAWN = {
    "chip": [disc(100, 100, 30, "red"), disc(250, 100, 30, "green"), disc(500, 100, 40, "red")],
    "plate": [box(420, 240, 580, 480)],
    "wire": [box(120, 288, 420, 312)],
}
EXPECTED = {
    "count(chip)": 3,
    "count(red_chip)": 2,
    "count(left_chip)": 2,
    "count(large_chip)": 1,
    "count_in(chip, left_half)": 2,
    "mixed(chip)": True,
    "kind(red_chip)": "red",
    "area(plate)": 160 * 240,
    "area_in(wire, left_half)": 280 * 24,
    "left_edge(chip)": 70,
    "right_edge(chip)": 541,
    "top_edge(plate)": 240,
    "bottom_edge(plate)": 480,
    "center_x(plate)": 500,
    "center_y(plate)": 360,
    "width(plate)": 160,
    "height(plate)": 240,
    "length(wire)": 300,
    "breadth(wire)": 24,
    "thinnest(wire)": approx(24, abs=1),
    "thickest(plate)": approx(160, abs=1),
    "angle(wire)": 0,
    "solidity(plate)": 1,
    "gap(wire, plate)": 0,
    "gap(chip, plate)": 99,
    "contact(wire, plate)": approx(0.25, abs=0.005),
    "brightness(wire)": 34.4,
    "saturation(left_half)": 80,
    "hue(plate)": 0,
}


def test_every_measure_is_what_was_drawn():
    values = Product(BOARD).values(colour=(200, 40, 40), **DRAWN)
    assert {term: values.get(term) for term in EXPECTED} == EXPECTED
    assert not {"kind(chip)", "center_x(chip)", "mixed(large_chip)", "shift_x"} & values.keys()


def test_a_bite_lowers_solidity():
    bitten = box(0, 0, 100, 100)
    bitten.shape.mask[:50, 40:60] = False
    assert Product("part p").values(p=[bitten])["solidity(p)"] == 0.9


def test_a_scale_gives_millimetres_and_leaves_angles_alone():
    values = Product(BOARD + "scale 100 px = 25 mm").values(**DRAWN)
    assert [values[each] for each in ("area(plate)", "top_edge(plate)", "angle(plate)")] == [2400, 60, -90]


def test_measures_are_on_the_reference_and_outlines_on_the_photo():
    # A frame at half size that lies on its side, around a product that has moved in the photo.
    frame = Frame((400, 300), Affine.of(2, 90, (805, 5)), Affine.of(2, 90, (800, 0)))
    drawn = {"frame": frame, "plate": [box(120, 110, 240, 190)], "wire": [box(144, 190, 156, 340)]}
    values = Product(BOARD).values(**drawn)
    for term in [each for each in EXPECTED if "chip" not in each and "_in(" not in each][:-3]:
        assert values[term] == approx(getattr(EXPECTED[term], "expected", EXPECTED[term]), abs=2), term
    assert values["contact(wire, plate)"] == approx(0.25, abs=0.01)
    assert values["area_in(wire, left_half)"] == 280 * 24
    observed = Product(BOARD).observe(**drawn)
    assert observed.instances["plate"][0].box == approx((425, 245, 585, 485))
    assert observed.zones["left_half"] == ((5, 5), (405, 5), (405, 605), (5, 605))


@pytest.mark.parametrize("colour", [(0, 0, 0), (128, 128, 128), (255, 255, 255), (130, 122, 120), (9, 2, 2)])
def test_an_unlit_lamp_is_not_red(colour):
    lamp = Product("part lamp rule red: hue(lamp) in -20 .. 20")
    assert lamp.check(lamp=[disc(99, 99)], colour=(90, 20, 20)).verdict == "normal"
    assert lamp.check(lamp=[disc(99, 99)], colour=colour).verdict == "unknown"
    assert lamp.values(lamp=[disc(99, 99)], colour=colour)["saturation(lamp)"] < 20
    selected = Product("part lamp part red = lamp where hue in -20 .. 20")
    assert selected.values(lamp=[disc(99, 99)], colour=colour)["count(red)"] == 0


@pytest.mark.parametrize("term", ["gap(chip, chip)", "gap(left_chip, chip)", "gap(chip, left_chip)"])
def test_a_gap_is_between_two_different_instances(term):
    product = Product(f"part chip part left_chip = chip in z zone z at 0, 0, 99, 99 rule near: {term} <= 30")
    first = box(10, 10, 60, 60)
    assert product.check(chip=[first, box(90, 10, 140, 60), box(500, 10, 550, 60)]).verdict == "normal"
    assert product.check(chip=[first, box(91, 10, 140, 60)]).verdict == "anomalous"
    assert product.check(chip=[first]).verdict != "normal"


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [("count(chip) = 1", "unknown"), ("count(chip) <= 2", "normal"), ("count(chip) = 3", "anomalous")],
)
def test_a_doubtful_instance_is_a_reading(rule, verdict):
    product = Product(f"part chip rule r: {rule}")
    assert product.check(chip=[disc(99, 99), [[], [disc(300, 99)]]]).verdict == verdict


def test_too_many_doubts_prove_nothing():
    doubts = [[[], [disc(99 * each, 99)]] for each in range(1, 8)]
    assert Product("part chip rule r: count(chip) < 99").check(chip=doubts).verdict == "unknown"


NEW_MEASURE = """
from logicad_rules.language.measures import Words, measure

@measure("part or zone", words=Words("the soot on {0}", too_high="{0} is sooty"))
def soot(reading, subject):
    return reading.peak("soot", reading.cells("soot", reading.mask(subject)))
"""


def test_a_new_measure_is_one_file(tmp_path, monkeypatch):
    (tmp_path / "more_measures").mkdir()
    (tmp_path / "more_measures/soot.py").write_text(NEW_MEASURE)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        measures.load_measures("more_measures")
        product = Product("part chip part sooty = chip where soot in 1 .. 9 rule clean: count(sooty) = 0")
        scores = np.zeros((6, 8))
        scores[1, 1] = 2.5
        maps = {"soot": lambda: scores}
        assert product.check(chip=[disc(450, 150)], maps=maps).verdict == "normal"
        assert product.check(chip=[disc(150, 150)], maps=maps).verdict == "anomalous"
        assert product.values(chip=[disc(150, 150)], maps=maps)["soot(chip)"] == 2.5
        product = Product("part chip rule clean: soot(chip) < 1")
        ((place,),) = product.observe(chip=[box(0, 0, 500, 500)], maps=maps).places.values()
        assert set(place) == {(100, 100), (200, 100), (200, 200), (100, 200)}
    finally:
        del measures.MEASURES["soot"]
        measures.INSTANCE_MEASURES.remove("soot")


@pytest.mark.parametrize(("shift", "verdict"), [(3, "normal"), (9, "anomalous"), (math.nan, "unknown")])
def test_a_detector_can_give_scalars(shift, verdict):
    product = Product("part chip rule steady: shift_x in -5 .. 5")
    assert product.check(scalars={"shift_x": lambda: shift}).verdict == verdict


def test_the_engine_knows_the_measures_without_numpy():
    script = "import sys, logicad_rules; logicad_rules.loads('part p rule r: gap(p, p) > 1')"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'numpy' not in sys.modules"], check=True)
