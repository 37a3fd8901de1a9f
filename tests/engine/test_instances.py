import pytest

from logicad_rules import LoadError, LogicadError, loads
from logicad_rules.language.scope import Scope
from logicad_rules.theory.ground import Grounder

PARTS = """\
sort colour: red, blue
part pin: colour
part screw
part washer
part glue bulk
zone header at 0, 0, 100, 100
synonym pin: lead
allow foreign
"""


def rules(*formulas):
    return loads(PARTS + "\n".join(f"rule r{n}: {formula}" for n, formula in enumerate(formulas)))


def pins(measure, *values):
    lines = [f"{measure}(pin_{n}, {value})" for n, value in enumerate(values, start=1)]
    return "; ".join([f"count(pin, {len(values)})", *lines])


LONG = "forall p in pin: length(p) in 40 .. 44"
SPACED = "forall a, b in neighbours(pin): center_y(b) - center_y(a) in 50 .. 54"
SEATED = "forall s in screw: exists w in washer: gap(s, w) = 0"
TWO_BY_TWO = "count(screw, 2); count(washer, 2); gap(screw_1, washer_1, 9); gap(washer_2, screw_1, 0); "


@pytest.mark.parametrize(
    ("formula", "facts", "verdict"),
    [
        (LONG, pins("length", 40, 42.5, 44), "normal"),
        (LONG, pins("length"), "normal"),
        (LONG, pins("length", 40, 42, 44, 39), "anomalous"),
        (LONG, "count(pin, 2); length(pin_1, 41)", "unknown"),
        (LONG, "length(pin_1, 41); length(pin_2, 41)", "unknown"),
        (LONG, "count(pin, irrel); length(pin_1, 41)", "unknown"),
        (LONG, "length(pin_7, 30)", "anomalous"),
        (LONG, "count(pin, 1); length(pin_1, 41); length(pin_2, 30)", "unknown"),
        (LONG, "count(pin) in 1 .. 2; length(pin_1, 41); length(pin_2, 41)", "normal"),
        (LONG, "count(pin, 1); count(lead, 1); length(pin_1, 41)", "unknown"),
        (LONG, "count(pins, 1); Length(Lead 1, 41)", "normal"),
        (LONG, "length(pin_1, 41); count(pin, 1) or count(pin, 2) and length(pin_2, 43)", "normal"),
        (LONG, "length(pin_1, 41); count(pin, 1) or count(pin, 2) and length(pin_2, 3)", "unknown"),
        (LONG, "length(pin_1, 4); count(pin, 1) or count(pin, 2) and length(pin_2, 43)", "anomalous"),
        ("exists p in pin: kind(p) = red", pins("kind", "blue", "blue", "red"), "normal"),
        ("exists p in pin: kind(p) = red", pins("kind"), "anomalous"),
        ("exists p in pin: kind(p) = red", "kind(pin_1, blue)", "unknown"),
        ("not exists p in pin: kind(p) = red", "kind(pin_1, blue)", "unknown"),
        ("exactly 2 p in pin: kind(p) = red", pins("kind", "red", "red", "red"), "anomalous"),
        ("sum(p in pin: area(p)) = 6", pins("area", 1, 2, 3), "normal"),
        ("sum(p in pin: area(p)) = 7", "area(pin_1, 1); area(pin_2, 2)", "unknown"),
        ("forall p in pin: index(p) = 3 <-> kind(p) = red", pins("kind", "blue", "blue", "red"), "normal"),
        ("forall p in pin: p = pin_2 or kind(p) = red", pins("kind", "red", "blue", "blue"), "anomalous"),
        ("length(pin_3) > 1", pins("length", 5, 5), "anomalous"),
        ("forall p in {pin_1, pin_2}: length(p) > 1", pins("length", 5), "anomalous"),
        (SPACED, pins("center_y", 0, 52, 103), "normal"),
        (SPACED, pins("center_y", 0, 52, 110), "anomalous"),
        ("forall a, b in pairs(pin): kind(a) != kind(b)", pins("kind", "red", "blue", "red"), "anomalous"),
        ("forall a, b in pin: a != b -> gap(a, b) > 2", "count(pin, 2); gap(pin_2, pin_1, 3)", "normal"),
        ("forall a in pin: exists b in pin: gap(a, b) = 0", "count(pin, 1)", "anomalous"),
        ("forall p in pin: gap(p, pin) > 2", "count(pin, 1)", "anomalous"),
        ("gap(pin, pin) > 2", "count(pin, 1)", "anomalous"),
        ("gap(pin, pin) > 2", "gap(pin, pin, 3)", "normal"),
        (SEATED, TWO_BY_TWO + "gap(screw_2, washer_1, 0)", "normal"),
        (SEATED, TWO_BY_TWO + "gap(screw_2, washer_1, 4)", "unknown"),
        (SEATED, "count(screw, 1); count(washer, 0)", "anomalous"),
        ("forall f in foreign: area(f) < 9", "count(foreign, 1); area(foreign_1, 3)", "normal"),
    ],
)
def test_verdicts(formula, facts, verdict):
    checked = rules(formula)
    result = checked.check(facts)
    assert result.verdict == verdict
    assert checked.check(result.facts).verdict == verdict


def test_each_failing_instance_is_named():
    result = rules(LONG).check(pins("length", 30, 42, 50))
    assert [(each.instances, each.facts) for each in result.violations] == [
        (("pin_1",), ("length(pin_1, 30)",)),
        (("pin_3",), ("length(pin_3, 50)",)),
    ]
    (lonely,) = (
        rules(SEATED).check(TWO_BY_TWO + "gap(screw_2, washer_1, 4); gap(screw_2, washer_2, 5)").violations
    )
    assert lonely.instances == ("screw_2",)
    assert lonely.facts == ("count(washer, 2)", "gap(screw_2, washer_1, 4)", "gap(screw_2, washer_2, 5)")


def test_a_pair_is_named_once():
    apart = rules("forall a in pin: forall b in pin: a != b -> abs(center_x(a) - center_x(b)) >= 5")
    (violation,) = apart.check(pins("center_x", 0, 10, 12)).violations
    assert violation.instances == ("pin_2", "pin_3")


def test_an_open_count_is_named():
    result = rules(LONG).check("length(pin_1, 41)")
    assert (result.reason, result.observe) == ("the facts leave `count(pin)` open", ("count(pin)",))


def test_what_to_measure_follows_the_counts():
    checked = rules(SEATED, "forall a, b in pin: a != b -> gap(a, b) > 1")
    assert checked.quantified == ("screw", "washer", "pin")
    assert set(map(str, checked.measures_for({"screw": 1, "washer": 2, "pin": 2}))) == {
        *("count(screw)", "count(washer)", "count(pin)"),
        *("gap(screw_1, washer_1)", "gap(screw_1, washer_2)", "gap(pin_1, pin_2)"),
    }


def test_a_default_applies_to_an_entry_that_only_some_counts_bring_up():
    checked = loads(f"{PARTS} predicate marked default false rule r: forall p in pin: index(p) = 3 -> marked")
    assert "marked" in map(str, checked.theory.entries)
    assert [checked.check(f"count(pin, {n})").verdict for n in (2, 3)] == ["normal", "anomalous"]


@pytest.mark.parametrize("count", [10**6, 10**30])
def test_too_many_instances_are_refused(count):
    with pytest.raises(LogicadError, match="of `pin`: written out in full, the rules are over the limit"):
        rules(LONG).check(f"count(pin, {count})")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rule r: forall g in glue: area(g) > 1", "bulk part `glue` has no instances"),
        ("rule r: forall p in pinn: area(p) > 1", "did you mean `pin`"),
        ("rule r: forall p in pin: count(p) = 1", "single instance `pin_1` has no `count`"),
        ("rule r: forall s in screw: kind(s) = red", "`screw` has no kinds"),
        ("rule r: forall p in pin: exists s in screw: p = s", "different sorts"),
        ("rule r: forall a, b in pin: a < b", "have no order"),
        ("rule r: forall p in neighbours(pin): area(p) > 1", "forall a, b in neighbours(PART)"),
        ("rule r: forall a, b in rows(pin): area(a) > 1", "cannot range over"),
        ("rule r: forall a, a in pin: area(a) > 1", "two variables have one name"),
        ("rule r: index(red) = 1", "`index` takes one instance"),
        ("rule r: area(pin_0) = 1", "unknown part `pin_0`"),
        ("predicate p(colour) rule r: forall x in pin: p(x)", "not of the sort `colour`"),
        ("part pin_1 = pin in header rule r: forall p in pin: area(p) > 1", "instances of `pin` are taken"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(LoadError) as raised:
        loads(PARTS + text)
    assert message in str(raised.value)


def test_a_file_keeps_its_own_names():
    own = loads(f"""{PARTS}
        part pin_1 = pin in header
        sort screw: short, long
        predicate index(screw, number) functional
        rule r: length(pin_1) > 1 and forall s in screw: index(s) = 1
    """)
    assert (own.quantified, own.file.instance("pin_1")) == ((), None)
    assert own.check("length(pin_1, 2); index(short, 1); index(long, 1); count(pin, 0)").verdict == "normal"


def test_where_an_inner_quantifier_has_no_instances_their_count_is_the_limit_missed():
    rules = loads(
        "part screw part washer allow foreign rule r: forall s in screw: exists w in washer: inside(s, w)"
    )
    result = rules.check("count(screw, 1); count(washer, 0)")
    assert [(each.term, each.limit) for each in result.measurements] == [("count(washer)", ">= 1")]


@pytest.mark.parametrize(
    "body",
    [
        "a != b -> gap(b, a) >= 5 or abs(length(a) - length(b)) <= length(w)",
        "gap(a, w) <= gap(w, pin) and (a = b <-> length(a) > 2)",
        "length(a) <= length(pin_2) + length(b)",
        "index(a) < length(b)",
        "exists c in pin: gap(c, a) <= gap(b, w)",
        "forall c in {pin_1, nut_2}: length(a) + length(w) <= 2 * length(c)",
        "forall c in {a, b}: length(c) <= 2 * length(a)",
        "exists c in {a, b}: length(c) <= 2 * length(w)",
    ],
)
def test_a_case_from_a_template_is_what_writing_it_out_gives(body):
    rules = loads(f"part pin part nut rule r: forall a in pin: forall w in nut: forall b in pin: {body}")
    rule = rules.theory.rules["r"]

    def grounder():
        return Grounder(rules.file, Scope(rules.file.vocabulary, []), {"pin": 4, "nut": 2})

    shared = grounder()
    for case in shared.cases(rule.formula, {}):
        alone = grounder()
        alone.ranged.update(shared.ranged)
        assert repr(shared.clause(*case, rule.span)) == repr(alone.clause(*case, rule.span))


def test_a_variable_over_named_instances_keeps_its_instance_in_every_case():
    rules = loads(
        "part pin allow foreign rule r: forall q in {pin_1}: forall p in pin: p != q -> gap(p, q) >= 5"
    )
    assert rules.check("count(pin, 2); gap(pin_1, pin_2, 1)").violated == ("r",)
