"""Each stated limit, at its edge and just past it."""

import gc
import time
from itertools import count

import pytest

from logicad_rules import LoadError, LogicadError, limits, load, loads

WORDS = """
sort s: a, b
predicate p(s, number) functional default 0 closed {a, b}
predicate f(s, s) functional
predicate x(real) functional
predicate q
"""


def names(letter, amount):
    return ", ".join(f"{letter}{n}" for n in range(amount))


def nested(frame, core, depth):
    before, after = frame.split("@")
    return before * depth + core + after * depth


@pytest.fixture(scope="module")
def rules():
    return loads(WORDS + "rule r: p(a) = 1")


@pytest.mark.parametrize(
    ("frame", "core", "end"),
    [
        ("(@)", "q", ""),
        ("not @", "q", ""),
        ("q -> @", "q", ""),
        ("exactly 1 v in {a}: @", "q", ""),
        ("abs(@)", "x", " = 1"),
        ("-@", "x", " = 1"),
        ("sum(v in {a}: @)", "x", " = 1"),
    ],
)
def test_nesting_in_a_rule(frame, core, end):
    deep = loads(WORDS + "rule r: " + nested(frame, core, limits.NESTING - 4) + end)
    assert deep.check("q; x(1)").verdict == "normal"
    with pytest.raises(LoadError, match="nested more than 100"):
        loads(WORDS + "rule r: " + nested(frame, core, limits.NESTING + 1) + end)


@pytest.mark.parametrize(
    ("formula", "refusal"),
    [
        (nested("f(@)", "a", 45) + " = a", "limit of 500,000 terms"),
        ("x = " + "1" * 31, "at most 30 digits"),
        ("1 = " + " * ".join("x" * 101), "more than 100 factors"),
        ("1 = " + " * ".join([f"({' * '.join('x' * 11)})"] * 10), "more than 100 factors"),
        ("x = " + " * ".join(["9e99"] * 11), "over 1,000 digits"),
        ("1 = x / " + " / ".join(["9e99"] * 11), "over 1,000 digits"),
    ],
    ids=["values as arguments", "digits", "factors", "factors in brackets", "product", "quotient"],
)
def test_a_formula_that_is_too_large(formula, refusal):
    with pytest.raises(LoadError, match=refusal):
        loads(f"{WORDS}rule r: {formula}")


def test_quantifiers_that_multiply(monkeypatch):
    monkeypatch.setattr(limits, "GROUND_SIZE", 5_000)
    with pytest.raises(LoadError, match="nested quantifiers multiply"):
        loads(f"sort s: {names('c', 1000)}\npredicate q\nrule r: " + "forall v in s: " * 9 + "q")


def test_grid_cells():
    text = "part p\nzone z grid {} by 100 at 0, 0, 900, 900\nrule r: count(p) = 1"
    assert len(loads(text.format(100)).file.vocabulary.sorts["z"].constants) == limits.GRID_CELLS
    with pytest.raises(LoadError, match="over 10,000 cells"):
        loads(text.format(101))


def test_included_files(tmp_path):
    for n in range(limits.INCLUDED_FILES + 1):
        (tmp_path / f"{n}.logic").write_text(f'include "{n + 1}.logic"')
    (tmp_path / f"{limits.INCLUDED_FILES + 1}.logic").write_text("predicate q\nrule r: q")
    assert load(tmp_path / "1.logic").check("q").verdict == "normal"
    with pytest.raises(LoadError, match="more than 100 files"):
        load(tmp_path / "0.logic")


def test_includes_count_towards_the_size(tmp_path):
    half = "#" * (limits.RULE_FILE_BYTES // 2)
    (tmp_path / "half.logic").write_text(half)
    with pytest.raises(LoadError, match="limit of 2,000,000 bytes"):
        loads(f'include "half.logic"\n{half}', tmp_path / "rules.logic")


def test_too_many_words_and_signs_are_refused_unread(rules, tmp_path):
    half = "(" * (limits.TOKENS // 2)
    with pytest.raises(LogicadError, match="rules are over the limit of 500,000 words and signs"):
        loads(f"rule r: {half}{half}")
    with pytest.raises(LogicadError, match="scene is over the limit of 500,000 words and signs"):
        rules.check([half, half, "q"])
    assert rules.check([half, half, "# a comment is free"]).verdict == "unknown"
    (tmp_path / "half.logic").write_text("#\n" * len(half))
    with pytest.raises(LoadError, match="500,000 words and signs"):
        loads('include "half.logic"\n' + "#\n" * len(half), tmp_path / "rules.logic")


@pytest.mark.parametrize("enabled", [True, False])
def test_a_long_text_leaves_the_collector_as_it_was(rules, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(LogicadError):
            rules.check(" " * (limits.SCENE_CHARACTERS + 1))
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_a_contradiction_passes_nothing_however_soon_time_runs_out_at_loading(monkeypatch):
    text = WORDS + "rule some: p(a) = 1\nrule fine: q\nrule none: p(a) = 0"
    outcomes = []
    for seconds in range(8):
        try:
            # Each look at the clock takes a second.
            with monkeypatch.context() as patch:
                patch.setattr(time, "monotonic", count().__next__)
                patch.setattr(limits, "LOAD_SECONDS", seconds)
                rules = loads(text)
            outcomes.append({rules.check(f"q; p(a, {n})").verdict for n in range(3)})
        except LoadError as error:
            outcomes.append(error.diagnostics[0].message)
    assert outcomes[0] == {"anomalous"}
    assert set(outcomes[1:]) == {
        "the rules `some`, `fine`, `none` contradict each other",
        "the rules `some`, `none` contradict each other",
    }


def test_a_file_full_of_contradictions_reports_the_first_ones():
    with pytest.raises(LoadError) as raised:
        loads("".join(f"predicate q{n}\nrule r{n}: q{n} and not q{n}\n" for n in range(60)))
    assert len(raised.value.diagnostics) == limits.REPORTED_ERRORS


def test_a_file_full_of_mistakes_reports_the_first_ones():
    with pytest.raises(LoadError) as raised:
        loads("rule first: late\n" + "rule r: (\n" * 20_000 + "predicate late")
    assert [each.span.line for each in raised.value.diagnostics] == list(range(2, limits.REPORTED_ERRORS + 2))


@pytest.mark.parametrize(
    ("fact", "cause"),
    [
        ("not " * 102 + "q", "nested more than 100"),
        (f"p({'a' * limits.FACT_CHARACTERS}, 1)", "longer than 100,000 characters"),
        ("in " * 33_000 + "(", "a fact looks like"),
        (f"x({'1' * 201})", "at most 200 digits"),
    ],
    ids=["nesting", "length", "keywords", "digits"],
)
def test_a_fact_that_is_too_large_is_unreadable(rules, fact, cause):
    result = rules.check(["p(a, 1)", fact])
    assert result.verdict == "unknown" and result.reason.startswith("cannot read") and cause in result.reason


def test_a_scene_that_is_too_large(rules):
    with pytest.raises(LogicadError, match="limit of 50,000 facts"):
        rules.check(f"p(a, {n})" for n in range(limits.SCENE_FACTS + 1))
    with pytest.raises(LogicadError, match="limit of 2,000,000 characters"):
        rules.check("q" + " " * limits.SCENE_CHARACTERS)


def test_ambiguous_words_multiply():
    synonyms = "".join(f"synonym c{n}: thing\n" for n in range(30))
    rules = loads(f"sort s: {names('c', 30)}\n{synonyms}predicate t(s, s, number) functional\nrule r: true")
    facts = [f"t(thing, thing, {n})" for n in range(112)]
    with pytest.raises(LogicadError, match="a fact is over the limit of 10,000 atoms"):
        rules.check(" or ".join(facts[:12]))
    with pytest.raises(LogicadError, match="the scene is over the limit of 100,000 atoms"):
        rules.check(facts)


def test_an_explanation_that_time_cuts_short_says_so(monkeypatch):
    rules = loads(f"sort s: {names('c', 50)}\npredicate p(s)\nrule r: at_most 20 v in s: p(v)")
    facts = [f"p(c{n})" for n in range(50)]
    # Each look at the clock takes a second, so there is time for the verdict and little more.
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", count().__next__)
        short = rules.check(facts, timeout=3, repair=True)
    assert short.verdict == "anomalous" and short.truncated and short.repair is None
    whole = rules.check(facts)
    assert len(whole.violations[0].facts) == 21 and not whole.truncated
    assert rules.check(short.violations[0].facts).verdict == "anomalous"
