"""Thousands of linked `or` facts must cost no more than their number. What is kept is counted, not timed."""

import time
from itertools import count

import pytest

from logicad_rules import load, loads
from logicad_rules.facts import readings
from logicad_rules.provers.z3.prover import Z3Prover

SIZE = 60
WORDS = (
    f"sort s: {', '.join(f's{n}' for n in range(SIZE + 1))}\npredicate a(s, number) functional default 0\n"
)
CHAIN = [f"a(s{n}, 1) or a(s{n + 1}, 1)" for n in range(SIZE)]


@pytest.fixture
def searches(monkeypatch):
    calls, search = [], Z3Prover._search
    monkeypatch.setattr(Z3Prover, "_search", lambda *arguments: calls.append(1) or search(*arguments))
    return calls


def test_a_limit_that_every_reading_keeps_takes_no_search(searches):
    assert loads(f"{WORDS}rule r: forall x in s: a(x) <= 1").check(CHAIN).verdict == "normal"
    assert len(searches) <= 1


def test_a_plain_fact_is_blamed_without_searching_those_linked_to_it(searches):
    plain = [f"a(s{n}, 1)" for n in range(SIZE)]
    result = loads(f"{WORDS}rule r: forall x in s: a(x) = 0").check(plain + CHAIN)
    assert [each.facts for each in result.violations] == [(fact,) for fact in plain]
    assert len(searches) <= 4


def test_violations_share_the_lines_of_one_group():
    rules = loads(WORDS + "".join(f"rule r{n}: a(s{n}) = 2\n" for n in range(SIZE)))
    violations = rules.check(CHAIN).violations
    assert len(violations) == SIZE
    assert len({id(each.facts) for each in violations}) == 1


def test_nothing_more_is_explained_once_time_is_up(monkeypatch):
    rules = loads(WORDS + "".join(f"rule r{n}: a(s{n}) = 2\n" for n in range(SIZE)))
    # Each look at the clock takes a second.
    monkeypatch.setattr(time, "monotonic", count().__next__)
    result = rules.check([f"a(s{n}, 1)" for n in range(SIZE)], timeout=10)
    assert (result.verdict, result.truncated) == ("anomalous", True)
    assert len(result.violations) <= 10


@pytest.mark.parametrize(
    ("fruit", "verdict"),
    [
        ("left(orange, 2); left(peach, 1) or left(nectarine, 1)", "unknown"),
        ("left(orange, 2); left(mandarin, 3); left(peach, 1)", "anomalous"),
        ("left(tangerine, 2); left(apple, 1) or left(nectarine, 1)", "normal"),
    ],
)
def test_a_few_readings_need_neither_their_formula_nor_a_search(searches, monkeypatch, fruit, verdict):
    rules = load("breakfast_box")
    searches.clear()
    monkeypatch.delattr(readings, "_Encoding")
    result = rules.check(f"{fruit}; right(cereal, irrel); right(nut, irrel); right(banana_chip, irrel)")
    assert (result.verdict, searches) == (verdict, [])
