from xml.etree import ElementTree

import pytest

import logicad_rules
from logicad_rules.analysis.testing.coverage import offer, uncovered
from logicad_rules.analysis.testing.outcome import Status
from logicad_rules.analysis.testing.suite import prove, suite
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE, BOX, CUBES, FERMAT, FILLED, SECONDS, TRAY

GOOD = "left(mandarin, 2); left(apple, 1)"


def outcome(text, **options):
    (test,) = suite(logicad_rules.loads(text), 10, **options)
    return test.run()


@pytest.mark.parametrize(
    "example",
    [
        f"passes: {GOOD}",
        "violates two_tangerines, one_large_fruit: nothing",
        f"violates closed(left): {GOOD}; left(fork, 1)",
        "violates two_tangerines: left(tangerine, 3)\n ... cut off",
        "unknown: left(apple, 1); left(tangerine) in 1 .. 2",
        f"unknown: {GOOD}; lfet(apple, 1)",
    ],
)
def test_an_example_that_is_right_passes(example):
    assert outcome(f"{BOX} example e {example}").status is Status.PASSED


@pytest.mark.parametrize(
    ("example", "note"),
    [
        ("passes: left(apple, 1)", "says that it passes, but it violates `two_tangerines`"),
        (f"violates two_tangerines: {GOOD}", "but it passes"),
        (f"unknown: {GOOD}", "says that it is unknown"),
        ("violates two_tangerines: nothing", "but it violates `two_tangerines`, `one_large_fruit`"),
        ("violates two_tangerines, one_large_fruit: left(apple, 1)", "but it violates `two_tangerines`\n"),
        ("passes: left(tangerine, 2); left(apple) in 0 .. 1", "the facts leave `one_large_fruit` open"),
        ("violates two_tangerines: left(tangerine, 3); lfet(apple, 1)", "surely a typo"),
    ],
)
def test_an_example_that_is_wrong_says_how(example, note):
    result = outcome(f"{BOX} example e {example}")
    assert result.status is Status.FAILED
    assert note in str(result)


def test_a_photo_is_judged_by_the_given_function(tmp_path):
    text = f'{BOX} example e passes: photo "good/a.png"'
    (tmp_path / "good").mkdir()
    (tmp_path / "good/a.png").touch()
    seen = []

    def check(photo):
        seen.append(photo)
        return logicad_rules.loads(BOX).check("left(apple, 1)")

    result = outcome(text, check_photo=check, references=tmp_path)
    assert (result.status, result.scene) == (Status.FAILED, ("left(apple, 1)",))
    assert seen == [tmp_path / "good/a.png"]
    assert outcome(text).status is Status.SKIPPED


@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        (BOX, "left(tangerine) + left(apple) + left(nectarine) = 3"),
        (BOX, "left(cereal) = 0"),
        (BOTTLE, "count(juice) >= 1 and count(foreign) = 0"),
        (BOTTLE, "top_edge(juice) / 350 >= 1"),
        (TRAY, "sum(c in cell: count_in(pin, c)) = 15"),
        pytest.param(FILLED, "sum(c in cell: count_in(pin, c)) >= 140", marks=pytest.mark.slow),
        pytest.param(FILLED, "at_most 4 c in cell: count_in(pin, c) = 0", marks=pytest.mark.slow),
    ],
)
def test_a_true_property_is_proved(rules, claim):
    assert outcome(f"{rules} property p: {claim}").status is Status.PASSED


@pytest.mark.parametrize(
    ("rules", "claim", "facts"),
    [
        (BOX, "left(apple, 1)", {"left(tangerine, 2)", "left(nectarine, 1)"}),
        (BOTTLE, "top_edge(juice) < 430", {"top_edge(juice, 430)", "count(foreign, 0)"}),
        # Undefined is not true, even of a tautology.
        (BOTTLE, "width(juice) > 5 or not width(juice) > 5", {"count(juice, 2)", "not mixed(juice)"}),
        (TRAY, "count(pin) = 15", {"count(pin, 16)"}),
        ("predicate x(real) functional rule r: x > 0", "3 * x != 1", {"x(1/3)"}),
    ],
)
def test_a_false_property_gets_a_scene_that_passes_and_breaks_it(rules, claim, facts):
    result = outcome(f"{rules} property p: {claim}")
    assert result.status is Status.FAILED
    assert facts <= set(result.scene)
    assert logicad_rules.loads(rules).check(result.scene).verdict == "normal"
    assert logicad_rules.loads(f"{rules} rule p: {claim}").check(result.scene).verdict == "anomalous"


def test_what_holds_of_photos_alone_is_not_proved():
    result = outcome(f"{TRAY} property p: count(pin) >= 15")
    assert result.status is Status.FAILED
    assert "no photo could give" in result.notes[0]


def test_the_scene_has_the_fewest_facts_and_then_the_fewest_things():
    rules = logicad_rules.loads("""
        sort item: a, b, c, d
        predicate n(item, number) functional default 0
        rule r: (n(a) >= 1 and n(b) >= 1) or n(c) >= 9 or n(d) >= 7
        property p: false
    """)
    assert prove(rules.theory, "p", SECONDS).scene == ("n(d, 7)",)


def test_a_solver_limit_is_undecided_and_no_success(cli, write, tmp_path):
    path = write(f"{CUBES} property fermat: {FERMAT}")
    run = cli("test", path, "--timeout", 0.2, "--offers", 0, "--junit", tmp_path / "junit.xml")
    assert run.code == 3
    assert "UNDECIDED  property fermat" in run.out
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//error").get("type") == "undecided"


def test_a_time_out_is_not_the_unknown_that_an_example_expects():
    rules = logicad_rules.loads(
        f"{CUBES} rule r: {FERMAT} example e unknown: n(x, irrel); n(y, irrel); n(z, irrel)"
    )
    assert suite(rules, 0.1)[0].run().status is Status.UNDECIDED


@pytest.mark.parametrize(
    "text", [BOX, BOTTLE, TRAY, pytest.param(kit(40, linked=True), marks=pytest.mark.slow)]
)
def test_the_offered_examples_pass_once_they_are_pasted(cli, write, text):
    printed = cli("test", write(text), "--offers", 100).out
    pasted = text + printed[printed.index("# No example") :].rpartition("\n\n")[0]
    assert cli("test", write(pasted)).code == 0
    assert uncovered(logicad_rules.loads(pasted).file) == []


def test_an_offer_violates_other_rules_only_if_it_must():
    rules = logicad_rules.loads(f"{BOX} rule some: left(tangerine) >= 1 rule idle: left(apple) >= 0")
    assert offer(rules, "two_tangerines", SECONDS).violates == ("two_tangerines",)
    assert offer(rules, "some", SECONDS).violates == ("two_tangerines", "some")
    assert offer(rules, "idle", SECONDS) is None


def test_an_offer_has_a_single_fault_unless_that_takes_more_facts():
    tray = logicad_rules.loads(TRAY)
    assert len(tray.check(offer(tray, "one_each", SECONDS).facts).violations) == 1
    assert offer(logicad_rules.loads(CUBES), "some", SECONDS).facts == ("nothing",)


def test_a_batch_goes_on_and_the_report_has_every_test(cli, write, tmp_path):
    good = write(f"{BOX} example ok passes: {GOOD}\nproperty wrong: left(apple, 1)", "a <&> b.logic")
    photo = write(f'{BOX} example seen passes: photo "none.png"', "photo.logic")
    report = tmp_path / "out/junit.xml"
    assert cli("test", good).code == 1
    assert cli("test", photo).code == 2
    run = cli("test", write("rule broken:"), good, photo, "--skip-photos", "--junit", report)
    assert run.code == 2
    assert run.err.startswith("error:")
    cases = ElementTree.parse(report).iter("testcase")
    assert [(case.get("name"), [child.tag for child in case]) for case in cases] == [
        ("load", ["error"]),
        ("example ok", []),
        ("property wrong", ["failure"]),
        ("example seen", ["skipped"]),
    ]


def test_the_report_never_replaces_a_rule_file(cli, write):
    first = write(BOX, "first.logic")
    assert cli("test", "--junit", first, write(BOX)).code == 2
    assert first.read_text() == BOX
