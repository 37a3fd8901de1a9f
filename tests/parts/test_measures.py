import math

import pytest
from PIL import Image, ImageFilter
from pytest import approx

from logicad_perception.augmentation import DISTURBANCES
from logicad_perception.demo import drawing
from logicad_perception.parts import teach
from logicad_rules import LogicadError, loads
from logicad_rules.learning.catalogue import all_measures
from tests.parts.bench import CHIPS, RULES, draw

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def measure(bench, parts):
    def run(photo):
        return {
            str(entry): value
            for entry, value in parts.measure(photo, all_measures(bench.file)).values.items()
        }

    return run


@pytest.fixture(scope="module")
def check(bench, parts):
    return lambda photo: bench.check(parts.observe(photo).facts)


def violated(result):
    return {rule for violation in result.violations for rule in violation.rules}


def test_every_measure_is_what_was_drawn(measure):
    expected = {
        "count(chip)": 3,
        "count(red_chip)": 2,
        "count(left_chip)": 2,
        "count(large_chip)": 0,
        "count(foreign)": 0,
        "count_in(chip, left_half)": 2,
        "mixed(chip)": True,
        "kind(red_chip)": "red",
        "area(chip)": approx(3 * math.pi * 30.5**2, rel=0.05),
        "area_in(chip, left_half)": approx(2 * math.pi * 30.5**2, rel=0.05),
        "area(grain)": approx(245 * 155, rel=0.15),
        "left_edge(chip)": approx(70, abs=2),
        "right_edge(chip)": approx(530, abs=2),
        "top_edge(plate)": approx(240, abs=2),
        "bottom_edge(plate)": approx(480, abs=2),
        "center_x(plate)": approx(500, abs=1),
        "center_y(plate)": approx(360, abs=1),
        "width(plate)": approx(160, abs=3),
        "height(plate)": approx(240, abs=3),
        "length(wire)": approx(300, abs=4),
        "breadth(wire)": approx(24, abs=3),
        "thinnest(wire)": approx(24, abs=3),
        "thickest(wire)": approx(24, abs=3),
        "thinnest(plate)": approx(160, abs=4),
        "angle(plate)": approx(90, abs=0.3),
        "angle(wire)": approx(0, abs=0.3),
        "gap(wire, plate)": approx(0, abs=2),
        "gap(chip, plate)": approx(110, abs=3),
        "contact(wire, plate)": approx(0.25, abs=0.02),
        "hue(red_chip)": approx(0, abs=3),
        "brightness(wire)": approx(94, abs=2),
        "saturation(tab)": approx(73, abs=2),
    }
    values = measure(draw())
    assert {term: values.get(term) for term in expected} == expected
    assert "kind(chip)" not in values and "center_x(chip)" not in values


def test_a_zone_follows_its_part(measure):
    values = measure(draw(plate=(590, 400, 8)))
    assert values["angle(plate)"] == approx(98, abs=0.4)
    assert values["saturation(tab)"] == approx(73, abs=2)
    assert values["gap(wire, plate)"] == approx(75, abs=4)


def test_a_missing_part_has_no_measures_and_nor_has_its_zone(measure):
    values = measure(draw(plate=None))
    assert (values["count(plate)"], values["area(plate)"]) == (0, 0)
    assert not {"top_edge(plate)", "gap(wire, plate)", "brightness(tab)"} & values.keys()


def test_lengths_are_in_the_first_references_pixels_or_in_millimetres(bench, measure):
    assert measure(draw().resize((1600, 1200)))["height(plate)"] == approx(240, abs=3)
    rules = loads(RULES + "scale 100 px = 25 mm rule tall: height(plate) in 59 .. 61", bench.file.path)
    assert rules.check(teach(rules).observe(draw()).facts).verdict == "normal"


def test_a_photo_of_another_shape_is_an_error(parts):
    with pytest.raises(LogicadError, match="not the shape of the first reference"):
        parts.observe(draw().crop((0, 0, 600, 600)))


@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=DISTURBANCES)
def test_a_good_product_passes_in_another_shot(check, disturb):
    assert check(disturb(draw(seed=2))).verdict == "normal"


def test_touching_instances_are_split(measure):
    assert measure(draw([("red", 100, 100), ("red", 158, 100), ("green", 130, 150)]))["count(chip)"] == 3


def test_cut_ends_that_touch_are_a_neck_or_a_bulge(measure):
    neck = measure(draw(wires=[(120, 275, 300), (270, 420, 316)]))
    assert (neck["count(wire)"], neck["thinnest(wire)"] < 16) == (1, True)
    bulge = measure(draw(wires=[(120, 300, 300), (240, 420, 322)]))
    assert (bulge["count(wire)"], bulge["thickest(wire)"]) == (1, approx(46, abs=4))


def test_a_selection_by_size(measure):
    values = measure(draw([*CHIPS[:2], ("red", 500, 100, 39)]))
    assert (values["count(chip)"], values["count(large_chip)"]) == (3, 1)


def test_a_colour_that_no_reference_shows_is_no_known_kind(bench):
    rules = loads(RULES + "rule two_red: count(red_chip) = 2", bench.file.path)
    assert rules.check(teach(rules).observe(draw([*CHIPS[:2], ("blue", 500, 100)])).facts).verdict != "normal"


@pytest.mark.parametrize(
    "chips",
    [[*CHIPS[:2], ("blue", 500, 100)], [*CHIPS[:2], ("orange", 500, 100)], [*CHIPS, ("red", 370, 100, 12)]],
    ids=["another colour", "a near colour", "too small to count"],
)
def test_what_is_like_a_part_and_is_none_does_not_pass_rules_that_only_count(bench, parts, chips):
    measured = parts.observe(draw(chips))
    assert bench.check(measured.facts).verdict != "normal"
    assert [each.center for each in measured.instances["foreign"]] == [approx(chips[-1][1:3], abs=15)]


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ({"chips": CHIPS[:2]}, "three_chips"),
        ({"chips": CHIPS[:2], "holes": [(500, 100)]}, "three_chips"),
        ({"chips": [*CHIPS, ("green", 620, 520)]}, "three_chips"),
        ({"wires": [(120, 260, 300), (275, 420, 300)]}, "one_wire"),
        ({"wires": [(120, 390, 300)]}, "one_wire"),
        ({"crumbs": [(360, 190)]}, "closed(parts)"),
    ],
)
def test_a_fault_breaks_its_rule(check, fault, rule):
    assert violated(check(draw(**fault))) in ({rule}, {rule, "closed(parts)"})


def test_what_is_ignored_or_allowed_does_not_count(bench, check):
    assert check(draw([*CHIPS, ("red", 750, 100)], crumbs=[(750, 300)])).verdict == "normal"
    rules = loads(RULES + "allow foreign", bench.file.path)
    assert rules.check(teach(rules).observe(draw(crumbs=[(360, 190)])).facts).verdict == "normal"


@pytest.mark.parametrize(
    "photo",
    [
        Image.new("RGB", (800, 600)),
        Image.new("RGB", (800, 600), "white"),
        draw().filter(ImageFilter.GaussianBlur(5)),
        drawing.draw(drawing.Board(), 1).resize((800, 600)),
    ],
    ids=["black", "white", "blurred", "another product"],
)
def test_an_unusable_photo_passes_not_even_rules_that_ask_for_nothing(bench, photo):
    lax = RULES.partition("rule ")[0] + "allow foreign rule few: count(chip) <= 99"
    rules = loads(lax, bench.file.path)
    assert rules.check(teach(rules).observe(photo).facts).verdict == "unknown"
