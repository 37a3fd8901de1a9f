"""What a repair changes, and how it says so."""

import pytest

from logicad_rules import loads
from logicad_rules.provers.z3 import session

BOTTLE = """
sort fruit: orange, cherry
part mouth part juice: fruit part label part icon: fruit
scale 10 px = 1 mm
rule complete: count(juice) = 1 and count(label) = 1 and count(icon) = 1
rule level: count(juice) = 1 -> top_edge(juice) - top_edge(mouth) in 15 .. 20
rule placed: count(label) = 1 -> center_y(label) - top_edge(mouth) in 60 .. 80
rule centred: count(icon) = 1 and count(label) = 1 ->
    (kind(icon) = orange and center_y(icon) - center_y(label) in -2 .. 0)
    or (kind(icon) = cherry and center_y(icon) - center_y(label) in 3 .. 5)
"""
GOOD = {"top_edge(mouth": 10, "top_edge(juice": 28, "center_y(label": 80, "center_y(icon": 79}
PINS = "part pin allow foreign rule long: forall p in pin: length(p) in 40 .. 44\n"
LOT = (
    'predicate lot(text) functional external predicate code(text) functional rule r: code matches "L[0-9]{4}"'
)


def fixes(rules, facts):
    """It also checks that the repair works."""
    rules = loads(rules)
    repair = rules.check(facts, repair=True).repair
    assert rules.check(repair.facts).verdict == "normal"
    return [step.text for step in repair.steps]


def bottle(changes, more="kind(icon, orange); count(icon, 1)"):
    measures = (f"{name}, {value})" for name, value in (GOOD | changes).items() if value is not None)
    return ["count(foreign, 0); count(mouth, 1); count(juice, 1)", more, *measures]


def test_a_fix_is_about_the_part_at_fault_in_its_own_units():
    (fix,) = fixes(BOTTLE, bottle({"top_edge(juice": 42}))
    assert "juice" in fix and "12 mm too low" in fix


def test_the_datum_stays_though_moving_it_would_mend_two_rules():
    juice, label = fixes(BOTTLE, bottle({"top_edge(mouth": -5}))
    assert "juice" in juice and "13 mm too low" in juice
    assert label == "the label is 5 mm too low"


def test_a_part_that_moves_along_is_not_blamed():
    assert fixes(BOTTLE, bottle({"center_y(label": 30, "center_y(icon": 29})) == [
        "the label is 40 mm too high"
    ]


def test_a_misplaced_part_is_not_given_the_kind_that_would_suit_its_place():
    assert fixes(BOTTLE, bottle({"center_y(icon": 84})) == ["the icon is 4 mm too low"]


def test_a_missing_part_is_added_without_made_up_measures():
    assert fixes(BOTTLE, bottle({"center_y(icon": None}, "count(icon, 0)")) == ["add 1 icon"]


@pytest.mark.parametrize("guard", ["", "count(pin) >= 1 ->"])
def test_what_follows_from_a_missing_instance_is_no_fault_of_its_own(guard):
    rules = f"""{PINS} rule two: count(pin) = 2 rule size: {guard} area(pin) in 190 .. 210
        rule place: center_x(pin_1) in 5 .. 15"""
    facts = "count(pin, 1); area(pin, 100); length(pin_1, 42); center_x(pin_1, 50)"
    assert fixes(rules, facts) == ["add 1 pin"]


def test_a_datum_stays_though_only_a_part_to_be_added_ties_it_to_the_fault():
    facts = bottle({"center_y(label": None, "center_y(icon": 120}, "kind(icon, orange); count(icon, 1)")
    repair = loads(BOTTLE).check([*facts, "count(label, 0)"], repair=True).repair
    assert [step.text for step in repair.steps] == ["add 1 label"] and "top_edge(mouth, 10)" in repair.facts


def test_a_ratio_is_mended_by_the_least():
    rules = (
        "predicate a(real) functional predicate b(real) functional rule r: b in 11 .. 11.5 and a / b <= 1.68"
    )
    assert fixes(rules, "a(19.9); b(11.5)") == ["lower a from 19.9 to 19.32"]


def test_a_product_of_entries_is_mended_by_the_least_too():
    rules = "predicate a(real) functional predicate b(real) functional rule r: b = 2 and a * b <= 10"
    assert fixes(rules, "a(9); b(3)") == ["lower b from 3 to 2 and lower a from 9 to 5"]


def test_a_choice_is_made_alike_whatever_the_order_and_the_earlier_checks():
    rules = "sort s: a, b, c, d, e predicate p(s) default false rule r: at_most 2 x in s: p(x)"
    facts = [f"p({each})" for each in "abcde"]
    assert len({tuple(fixes(rules, facts[n:] + facts[:n])) for n in range(5)}) == 1


def test_many_changes_are_still_the_fewest():
    slots = [f"s{n}" for n in range(50)]
    rules = f"sort s: {', '.join(slots)} predicate p(s) default false rule r: at_most 20 x in s: p(x)"
    (fix,) = fixes(rules, [f"p({slot})" for slot in slots[:40]])
    assert fix.count("false") == 20


def test_each_reading_gets_its_single_change():
    rules = (
        "predicate a(number) functional default 0 predicate b(number) functional default 0 rule r: a + b = 1"
    )
    assert fixes(rules, "a(2) or b(2)") == [
        "remove 1 from a and make sure that b is 0, or remove 1 from b and make sure that a is 0"
    ]


def test_a_doubt_that_matters_is_named():
    rules = "part cap rule r: count(cap) = 1"
    assert fixes(rules, "count(cap, 0); count(foreign, 0) or count(foreign, 1)") == [
        "add 1 cap",
        "make sure that there is no foreign object",
    ]


@pytest.mark.parametrize(
    ("facts", "fix"),
    [
        ("n(apple, 2); n(plum, 3)", "remove 1 from n(apple) and remove 3 from n(plum)"),
        ("n(apple, 2) or n(apple, 3)", "remove 1 from n(apple)"),
        ("n(apple, 1); n(plum, 1)", "remove 1 from n(plum)"),
    ],
)
def test_the_common_repairs_need_no_optimiser(monkeypatch, facts, fix):
    monkeypatch.delattr(session, "model")
    rules = """
        sort item: apple, plum predicate n(item, number) functional default 0
        rule r: n(apple, 1) and n(plum, 0) or n(apple, 0) and n(plum, 9)
    """
    assert fixes(rules, facts) == [fix]


def test_the_faulty_instance_is_mended_and_not_removed():
    assert fixes(PINS, "count(pin, 2); length(pin_1, 41); length(pin_2, 37)") == ["pin_2 is 3 px too short"]


@pytest.mark.parametrize("rule", ["count(pin) = 5", "at_least 5 p in pin: length(p) > 42"])
def test_added_instances_keep_the_rules_too(rule):
    assert fixes(f"{PINS} rule r: {rule}", "count(pin, 1); length(pin_1, 43)") == ["add 4 pin"]


@pytest.mark.parametrize("odd", [1, 3, 5])
@pytest.mark.parametrize(
    ("rule", "step"),
    [
        ("neighbours(pin): center_x(b) - center_x(a) in 9 .. 11", 10),
        ("pairs(pin): abs(center_x(a) - center_x(b)) <= 1", 0),
    ],
)
def test_of_like_instances_the_odd_one_is_moved(rule, step, odd):
    facts = ["count(pin, 5)", *(f"center_x(pin_{n}, {step * n + 4 * (n == odd)})" for n in range(1, 6))]
    rules = f"part pin allow foreign rule r: forall a, b in {rule}"
    assert fixes(rules, facts) == [f"pin_{odd} is 3 px too far right"]
    missed = {
        (str(each.at_fault), each.change) for each in loads(rules).check(facts).measurements if not each.ok
    }
    assert missed == {(f"center_x(pin_{odd})", -3)}


def test_a_text_is_changed_to_suit_what_the_caller_supplied():
    assert fixes(LOT, 'code("X")') == ['make code match "L[0-9]{4}"']
    assert fixes(f"{LOT} and lot = code", 'code("L0001"); lot("L2027")') == [
        'change code from "L0001" to "L2027"'
    ]


def test_unlikeness_to_the_good_photos_has_no_step():
    rules = loads("""
        part screw good "good" allow foreign
        rule two: count(screw) = 2
        rule looks: unlike(screw) <= 2 and unlike_rest <= 2
        rule placed: product_x in -5 .. 5
    """)
    facts = "count(screw, 1); unlike(screw, 3); unlike_rest(3); product_x(7)"
    steps = rules.check(facts, repair=True).repair.steps
    assert [step.text for step in steps] == ["add 1 screw", "the product is 2 px too far right"]
