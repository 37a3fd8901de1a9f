"""The score, and the limits that a result shows."""

from fractions import Fraction
from itertools import pairwise, product
from math import inf

import pytest

from logicad_rules import loads
from logicad_rules.language.numbers import lies_in

PARTS = "sort fruit: orange, cherry part icon: fruit part label part cap allow foreign\n"
CENTRED = f"""{PARTS}
rule has_icon: count(label) = 1 -> count(icon) = 1
rule centred: count(icon) = 1 and count(label) = 1 ->
    (kind(icon) = orange and center_x(icon) - center_x(label) in -20 .. 0)
    or (kind(icon) = cherry and center_x(icon) - center_x(label) in 0 .. 20)
"""


def icon(kind, x):
    return f"count(icon, 1); kind(icon, {kind}); center_x(icon, {x}); center_x(label, 100)"


def limits(rules, facts):
    return [(each.term, each.limit, each.ok) for each in loads(rules).check(facts).measurements]


@pytest.mark.parametrize(
    ("facts", "rule", "limit", "ok"),
    [
        (icon("orange", 110), "centred", "in -20 .. 0", False),
        (icon("cherry", 130), "centred", "in 0 .. 20", False),
        (icon("cherry", 100), "centred", "in 0 .. 20", True),
        ("count(label, 1); count(icon, 0)", "has_icon", "= 1", False),
    ],
)
def test_only_the_limits_that_apply_are_shown(facts, rule, limit, ok):
    found = loads(CENTRED).check(facts).measurements
    assert [(each.limit, each.ok) for each in found if each.rule == rule] == [(limit, ok)]
    assert all(each.ok for each in found if each.rule != rule)


def test_a_condition_is_never_a_limit():
    rules = (
        "predicate weight(real) functional predicate size(real) functional rule r: weight > 9 -> size >= 3"
    )
    assert limits(rules, "weight(9.1); size(1)") == [("size", ">= 3", False)]
    assert limits(rules, "weight(8); size(1)") == []


def test_of_true_alternatives_the_nearest_is_shown():
    rules = f"{PARTS} rule r: width(cap) in 10 .. 20 or width(cap) in 50 .. 60"
    assert limits(rules, "width(cap, 45)") == [("width(cap)", "in 50 .. 60", False)]


def test_no_limit_applies_to_a_kind_that_has_none():
    assert limits(CENTRED.replace("orange, cherry", "orange, cherry, lime"), icon("lime", 500)) == [
        ("count(icon)", "= 1", True)
    ]


@pytest.mark.parametrize(
    ("rule", "facts", "entry", "change"),
    [
        (
            "top_edge(cap) - top_edge(label) in 5 .. 9",
            "top_edge(cap, 22); top_edge(label, 10)",
            "top_edge",
            -3,
        ),
        ("abs(center_x(cap) - center_x(label)) <= 2", "center_x(cap, 4); center_x(label, 10)", "center_x", 4),
        ("width(cap) / width(label) in 1 .. 1.5", "width(cap, 20); width(label, 10)", "width", -5),
        ("2 * width(cap) >= width(label)", "width(cap, 4); width(label, 10)", "width", 1),
    ],
)
def test_a_missed_limit_blames_its_first_measure(rule, facts, entry, change):
    (missed,) = loads(f"{PARTS} rule r: {rule}").check(facts).measurements
    assert (str(missed.at_fault), missed.change) == (f"{entry}(cap)", change)


@pytest.mark.parametrize(
    ("limit", "values"),
    [
        ("width(cap) in 40 .. 60", [50, 55, 59.9, 60, 60.1, 75, 90, 900]),
        ("width(cap) <= 60", [1, 55, 59.9, 60, 60.1, 150, 900]),
        ("width(cap) > 60", [900, 150, 60.1, 60, 59.9, 1]),
        ("width(cap) <= 2 * width(label)", [1, 59.9, 60, 60.1, 150, 900]),
    ],
)
def test_the_score_rises_with_the_worst_excess_whatever_else_sits_on_its_end(limit, values):
    rules = loads(f"""{PARTS}
        rule r: count(cap) = 1 -> {limit}
        rule touching: gap(cap, label) in 0 .. 6 and width(label) in 1 .. 1000 - 941
        rule enough: count(icon) >= 15
    """)
    others = "gap(cap, label, 0); width(label, 30); count(icon, 15)"
    scores = [rules.check(f"width(cap, {value}); {others}").score for value in values]
    assert scores == sorted(scores) and len(set(scores)) >= len(scores) - 1
    # It has no jump but the one between the verdicts.
    near = [score % 1 for score, value in zip(scores, values, strict=True) if abs(value - 60) < 1]
    assert all(abs(a - b) < 0.02 or abs(a - b) > 0.97 for a, b in pairwise(near))


def test_only_the_worst_excess_counts():
    rules = loads(f"{PARTS} rule a: width(cap) <= 10 rule b: width(label) <= 10")
    one, two = (rules.check(f"width(cap, {a}); width(label, {b})").score for a, b in ((14, 5), (13, 13)))
    assert one > two > 2


def test_an_unknown_product_is_ranked_by_what_is_known_of_it():
    rules = loads(f"{PARTS} rule a: width(cap) <= 10 rule b: count(label) = 1")
    assert 1 < rules.check("width(cap, 5)").score < rules.check("width(cap, 9)").score < 2


def test_whole_arithmetic_places_a_fraction_as_comparing_does():
    numbers = [-2, Fraction(-1, 3), 0, Fraction(1, 3), Fraction(1, 2), 1, Fraction(10**400, 3)]
    for value, low, high in product(numbers, [-inf, *numbers], [*numbers, inf]):
        assert lies_in(value, low, high) == (low <= value <= high)
