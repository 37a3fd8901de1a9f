"""The meaning of facts and verdicts, a test for each way in which a bad product could pass."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import logicad_rules
from logicad_rules import LogicadError, incomplete, loads

BOX = """
sort item: tangerine, nectarine, apple, cereal, banana_chip
synonym tangerine: mandarin, orange, round_fruit
synonym nectarine: peach, stone_fruit
synonym apple: round_fruit, stone_fruit
predicate left(item, number) functional default 0 closed {tangerine, nectarine, apple}
predicate right(item, number) functional default 0
rule two_tangerines: left(tangerine, 2)
rule one_large_fruit: (left(apple, 1) and left(nectarine, 0)) or (left(apple, 0) and left(nectarine, 1))
rule muesli: forall food in {cereal, banana_chip}: right(food, irrel)
"""
MUESLI = "; right(cereal, irrel); right(banana_chip, irrel)"
GOOD = "left(tangerine, 2); left(apple, 1)" + MUESLI

BOTTLE = """
sort flavour: orange, cherry
part juice: flavour
part icon: flavour
allow foreign
"""


@pytest.fixture(scope="module")
def box():
    return loads(BOX)


def violations(result):
    return [(violation.rules, violation.facts) for violation in result.violations]


def test_the_papers_case():
    result = logicad_rules.load("breakfast_box").check(
        "left(tangerine,2); left(apple,1); left(nectarine,1); right(nut, irrel)" + MUESLI
    )
    assert result.verdict == "anomalous"
    assert violations(result) == [(("one_large_fruit",), ("left(apple, 1)", "left(nectarine, 1)"))]


def test_a_good_box(box):
    result = box.check(GOOD)
    assert (result.verdict, result.violations, result.reason) == ("normal", (), None)


def test_a_missing_tangerine(box):
    result = box.check("left(tangerine, 1); left(apple, 1)" + MUESLI)
    assert violations(result) == [(("two_tangerines",), ("left(tangerine, 1)",))]


def test_a_default_is_marked_as_not_seen(box):
    (violation,) = box.check("left(apple, 1)" + MUESLI).violations
    assert violation.facts == violation.not_seen == ("left(tangerine, 0)",)


def test_a_bug_on_the_left(box):
    assert violations(box.check(GOOD + "; left(bug, 1)")) == [(("closed(left)",), ("left(bug, 1)",))]
    assert box.check(GOOD + "; left(bug, 0)").verdict == "normal"


def test_a_declared_item_that_closed_does_not_list(box):
    assert violations(box.check(GOOD + "; left(cereal, irrel)")) == [
        (("closed(left)",), ("left(cereal, irrel)",))
    ]


def test_words_match_up_to_synonym_case_spaces_and_plural(box):
    result = box.check(
        "LEFT(Mandarins, 2); left(peaches,1); right(cereal, 3) AND right( Banana  Chips , IRREL)"
    )
    assert result.verdict == "normal"
    assert result.facts == (
        "left(tangerine, 2)",
        "left(nectarine, 1)",
        "right(cereal, 3)",
        "right(banana_chip, irrel)",
    )


@pytest.mark.parametrize(
    ("fruit", "verdict"),
    [
        ("left(apple,1) or left(nectarine,1)", "normal"),
        ("left(stone_fruit, 1)", "normal"),
        ("left(apple,1) OR left(apple,2)", "unknown"),
        ("left(apple,1) or left(pear,1)", "unknown"),
        ("left(apple,1) or nothing", "unknown"),
        ("left(apple) in 0 .. 1", "unknown"),
        ("not left(apple, 0)", "unknown"),
        ("left(apple,2) or left(nectarine,2)", "anomalous"),
        ("left(apple,1) or left(nectarine,1); left(nectarine,1) or left(apple,1)", "unknown"),
    ],
)
def test_defaults_complete_each_reading_on_its_own(box, fruit, verdict):
    assert box.check(f"left(tangerine, 2); {fruit}{MUESLI}").verdict == verdict


def test_many_readings_are_not_enumerated():
    slots = [f"slot_{n}" for n in range(60)]
    rules = loads(f"""
        sort slot: {", ".join(slots)}
        predicate pins(slot, number) functional default 0
        rule total: sum(s in slot: pins(s)) in 60 .. 120""")
    assert rules.check(f"pins({slot}, 1) or pins({slot}, 2)" for slot in slots).verdict == "normal"


@pytest.mark.parametrize(
    ("counts", "printed", "verdict"),
    [
        ("left(mandarin,2); left(orange,2)", "left(tangerine) in 2 .. 4", "unknown"),
        ("left(mandarin,1); left(orange,1)", "left(tangerine) in 1 .. 2", "unknown"),
        ("left(mandarin,3); left(orange,1)", "left(tangerine) in 3 .. 4", "anomalous"),
        ("left(mandarin,2); left(orange,0)", "left(tangerine, 2)", "normal"),
        ("left(mandarin,2); left(mandarins,2)", "left(tangerine, 2)", "normal"),
        ("left(mandarin,2) or left(orange,2)", "left(tangerine, 2)", "normal"),
        ("left(mandarin,3); left(orange,irrel)", "not left(tangerine) in 0 .. 2", "anomalous"),
        (
            "left(mandarin,2) or left(orange,2); left(orange,2)",
            "left(mandarin, 2) or left(orange, 2)",
            "unknown",
        ),
    ],
)
def test_counts_under_different_words(box, counts, printed, verdict):
    result = box.check(f"{counts}; left(apple, 1){MUESLI}")
    assert (result.verdict, result.facts[0]) == (verdict, printed)
    assert box.check(result.facts).verdict == verdict


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("right(bug, 1)", "unknown item `bug`"),
        ("lid(on)", "unknown predicate `lid`"),
        ("left(apple)", "takes 2 arguments, not 1"),
        ("left(nectarine, two)", "`two` is not a number"),
        ("left(nectarine, -1)", "not a whole number"),
        ("left(nectarine, 0,5)", "decimals take a point"),
        ("left(nectarine) in 3 .. 1", "range is empty"),
        ("left(nectar", "a fact looks like"),
        ("left(apple, 1) order(b)", "a fact looks like"),
        ("not " * 500 + "left(apple, 1)", "nested more than 100"),
        (incomplete("the answer was cut off; sorry #1"), "the answer was cut off"),
    ],
)
def test_an_unreadable_fact_is_never_normal(box, line, cause):
    result = box.check(f"{GOOD}; left(nectarine, 0)\n{line}")
    assert result.verdict == "unknown"
    assert cause in result.reason
    assert box.check(result.facts).verdict == "unknown"


def test_no_defaults_apply_beside_an_unreadable_fact(box):
    assert box.check("left(apple, 1); what?").verdict == "unknown"
    assert violations(box.check("left(tangerine, 3); what?")) == [
        (("two_tangerines",), ("left(tangerine, 3)",))
    ]


@pytest.mark.parametrize("text", ["", " \n ; ", "# a comment"])
def test_no_facts_is_not_an_empty_scene(text):
    rules = loads("predicate crack default false\nrule whole: not crack")
    assert rules.check(text).verdict == "unknown"
    assert rules.check(text + "\nnothing").verdict == "normal"


@pytest.mark.parametrize("extra", ["left(apple, 2)", "not left(apple, irrel)", "nothing"])
def test_contradictory_facts_prove_nothing(box, extra):
    result = box.check(f"{GOOD}; {extra}")
    assert result.verdict == "unknown"
    assert "contradict" in result.reason and extra in result.reason
    assert box.check(result.facts).verdict == "unknown"


def test_a_measure_that_is_not_reported_is_open():
    result = loads(BOTTLE + "rule level: top_edge(juice) in 350 .. 430").check("count(juice, 1)")
    assert (result.verdict, result.observe) == ("unknown", ("top_edge(juice)",))


def test_foreign_things_must_be_ruled_out():
    rules = loads("part pin\nrule one: count(pin) = 1")
    assert rules.check("count(pin, 1)").verdict == "unknown"
    assert rules.check("count(pin, 1); count(foreign, 0)").verdict == "normal"
    assert violations(rules.check("count(foreign, 2)")) == [(("closed(parts)",), ("count(foreign, 2)",))]


@pytest.mark.parametrize(
    ("formula", "facts", "verdict"),
    [
        ("not top_edge(juice) > 430", "count(juice, 0)", "anomalous"),
        ("not top_edge(juice) > 430", "top_edge(juice, 430)", "normal"),
        ("count(juice) = 0 or top_edge(juice) < 430", "count(juice, 0)", "normal"),
        ("top_edge(juice) > 1 or top_edge(juice) <= 1", "count(juice, 0)", "anomalous"),
        ("top_edge(juice) > 1 -> count(icon) = 1", "count(juice, 0); count(icon, 0)", "anomalous"),
        ("top_edge(juice) > 1 -> count(icon) = 1", "count(juice, 0); count(icon, 1)", "normal"),
        ("center_x(icon) > 0", "count(icon, 2)", "anomalous"),
        ("center_x(icon) > 0", "count(icon, 2); center_x(icon, 5)", "unknown"),
        ("kind(icon) = kind(juice)", "count(icon, 2); mixed(icon)", "anomalous"),
        ("kind(icon) != kind(juice)", "kind(icon, orange); kind(juice, cherry)", "normal"),
        ("at_most 1 p in {icon, juice}: width(p) > 9", "count(icon, 0); width(juice, 10)", "anomalous"),
        ("at_most 1 p in {icon, juice}: width(p) > 9", "count(icon, 0); width(juice, 9)", "normal"),
        ("not area(icon) / area(juice) > 2", "area(icon, 0); area(juice, 0)", "anomalous"),
        ("count(icon) / count(juice) = 1.5", "count(icon, 3); count(juice, 2)", "normal"),
        ("area(icon) + area(juice) = 0.3", "area(icon, 0.1); area(juice, 0.2)", "normal"),
    ],
)
def test_a_rule_holds_only_when_it_is_true(formula, facts, verdict):
    assert loads(f"{BOTTLE}rule r: {formula}").check(facts).verdict == verdict


def test_a_zone_is_undefined_without_the_part_that_it_follows():
    rules = loads(BOTTLE + "zone neck at 0, 0, 9, 9 follows juice\nrule r: count_in(icon, neck) = 0")
    assert rules.check("count(juice, 0)").verdict == "anomalous"
    assert rules.check("count_in(icon, neck, 0)").verdict == "normal"


def test_every_failing_instance_of_forall_is_named(box):
    assert violations(box.check("left(tangerine, 2); left(apple, 1)")) == [
        (("muesli",), ("right(cereal, 0)",)),
        (("muesli",), ("right(banana_chip, 0)",)),
    ]


def test_rules_that_are_refuted_only_together(box):
    result = box.check("left(tangerine, 2); left(apple, 2) or (left(apple, 1) and left(bug, 1))" + MUESLI)
    assert [each.rules for each in result.violations] == [("one_large_fruit", "closed(left)")]


def test_an_explanation_does_not_depend_on_the_order_of_facts():
    rules = loads("predicate a\npredicate b\npredicate c\nrule r: not (a and b) and not (b and c)")
    assert {rules.check(order).violations for order in ("a; b; c", "c; b; a", "b; c; a")} == {
        rules.check("a; b").violations
    }
    every = rules.check("a; b; c", explanations=5)
    assert ([each.facts for each in every.violations], every.truncated) == ([("a", "b"), ("b", "c")], False)


def test_the_list_of_explanations_is_bounded():
    rules = loads("sort s: a, b, c, d, e\npredicate on(s)\nrule r: at_most 1 x in s: on(x)")
    result = rules.check("on(a); on(b); on(c); on(d); on(e)", explanations=4)
    assert (len(result.violations), result.truncated) == (4, True)


def test_a_time_out_is_unknown():
    rules = loads("predicate x(number) functional\npredicate y(number) functional\nrule r: x + 2 * y != 7")
    facts = "x(1) or x(3); y(0) or y(1)"
    result = rules.check(facts, timeout=0)
    assert result.verdict == "unknown" and "ran out of time" in result.reason
    assert rules.check(facts).verdict == "normal"


@pytest.mark.parametrize(
    ("facts", "steps"),
    [
        ("left(tangerine, 1); left(apple, 1)", ["add 1 to left(tangerine)"]),
        (
            "left(orange, 2); left(apple, 1); left(peach, 1)",
            ["remove 1 from left(apple), or remove 1 from left(nectarine)"],
        ),
        (
            "left(orange, 2); left(apple, 2); left(peach, 5)",
            [
                "remove 2 from left(apple) and remove 4 from left(nectarine)",
                "remove 1 from left(apple) and remove 5 from left(nectarine)",
            ],
        ),
    ],
)
def test_the_smallest_repair(box, facts, steps):
    repair = box.check(facts + MUESLI, repair=True).repair
    (step,) = repair.steps
    assert step.text in steps
    assert box.check(repair.facts).verdict == "normal"


def test_a_measure_is_given_with_its_limits():
    rules = loads(BOTTLE + "rule centred: center_x(icon) - center_x(juice) in -28 .. 28")
    result = rules.check("center_x(icon, 300.5); center_x(juice, 200)")
    ((term, value, low, high, ok),) = [(m.term, m.value, m.low, m.high, m.ok) for m in result.measurements]
    assert (term, value, low, high, ok) == ("center_x(icon) - center_x(juice)", 100.5, -28, 28, False)


@pytest.mark.parametrize(
    "facts", ["has(round); has(red)", "has(apple) or has(plum); has(apple) or has(plum)"]
)
def test_two_doubts_that_read_alike_may_be_about_two_things(facts):
    rules = loads("""
        sort fruit: apple, plum synonym apple: round, red synonym plum: round, red
        predicate has(fruit) default false
        rule one: exactly 1 each in fruit: has(each)
    """)
    result = rules.check(facts)
    assert result.verdict == rules.check(result.facts).verdict == "unknown"


def test_a_condition_is_no_limit():
    rules = loads(BOTTLE + "rule level: count(juice) = 1 -> top_edge(juice) in 350 .. 430")
    assert [m.term for m in rules.check("count(juice, 1); top_edge(juice, 500)").measurements] == [
        "top_edge(juice)"
    ]


def test_scores_rank_by_verdict_and_then_by_distance():
    rules = loads(BOTTLE + "rule level: top_edge(juice) in 350 .. 430")
    scenes = [
        f"top_edge(juice{value}"
        for value in (", 390)", ", 420)", ", 430)", ") in 400 .. 440", ", 431)", ", 500)")
    ]
    scores = [rules.check(scene).score for scene in scenes]
    assert scores == sorted(set(scores))


def test_a_file_without_rules_passes_nothing():
    with pytest.raises(LogicadError, match="has no rule"):
        loads("part pin").check("count(foreign, 0)")


def test_threads_share_rules():
    rules = loads("predicate x(number) functional\npredicate y(number) functional\nrule r: x + 2 * y != 8")
    scenes = [f"x({n}) or x({n + 2}); y(0) or y(1)" for n in range(12)] * 10
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rules.check, scenes)) == [rules.check(scene) for scene in scenes]


def test_a_mapping_is_not_read_as_its_keys():
    with pytest.raises(LogicadError, match="not a mapping"):
        loads("predicate sealed\nrule r: sealed").check({"sealed": False})


@pytest.mark.parametrize(("formula", "verdict"), [("x + n = 2", "anomalous"), ("x + n != 2", "normal")])
def test_a_sum_of_a_real_and_a_count_skips_values(formula, verdict):
    rules = loads(f"predicate x(real) functional\npredicate n(number) functional\nrule r: {formula}")
    assert rules.check("x in 0.2 .. 0.3; n in 0 .. 5").verdict == verdict


@pytest.mark.parametrize("word", ['"apple"', "'apple'", "“apple”", "„ Apples“"])
def test_a_quoted_word_is_that_word(box, word):
    assert box.check(f"left(tangerine, 2); left({word}, 1)" + MUESLI) == box.check(GOOD)


@pytest.mark.parametrize(
    ("fact", "cause"),
    [
        ("left(apple) == 1", "a fact has no `==`"),
        ("∀x left(x, 1)", "quantifiers are for rules"),
        ("left(apple) in 0,5 .. 2", "a point, not a comma"),
        ('left(apple, 1")', "is not a number"),
    ],
)
def test_an_unreadable_fact_names_the_cause(box, fact, cause):
    result = box.check(f"{GOOD}; {fact}")
    assert result.verdict == "unknown" and cause in result.reason
