"""The short cuts to the nearest assignment, against the optimiser."""

from fractions import Fraction
from math import inf
from random import Random
from time import monotonic

import pytest

from logicad_rules import LoadError, loads
from logicad_rules.provers.cases import Case
from logicad_rules.provers.z3.nearest import Search, exactly, holds, nearest
from logicad_rules.theory.claims import assume
from logicad_rules.theory.formulas import all_of

WORDS = """
sort shade: red, green, blue
sort item: apple, pear
predicate n(item, number) functional default 0
predicate x(real) functional default 0
predicate colour(shade) functional default red
predicate sealed default false
"""
CONDITIONS = (
    *("n(apple) = {a}", "n(pear) = {a}", "n(apple) >= {b}", "n(pear) in {a} .. {b}", "n(pear) != {a}"),
    *("n(apple) + n(pear) = {b}", "x in {a}.5 .. {b}.5", "colour = {shade}", "sealed"),
)


def problems(random):
    def condition():
        a, shade = random.randrange(3), random.choice(("red", "green", "blue"))
        return random.choice(CONDITIONS).format(a=a, b=a + random.randint(1, 3), shade=shade)

    for _ in range(60):
        ways = (" and ".join(condition() for _ in range(3)) for _ in range(random.randint(1, 2)))
        try:
            theory = loads(f"{WORDS}rule r: {' or '.join(ways)}").theory
        except LoadError:
            continue
        wishes = {entry: random.randint(0, min(entry.sort.high, 4)) for entry in theory.entries}
        yield all_of(clause.formula for clause in theory.clauses), wishes


@pytest.mark.slow
def test_the_short_cuts_come_as_near_as_the_optimiser():
    changes = set()
    for formula, wishes in problems(Random(0)):
        start = exactly(wishes)
        search = Search(formula, {}, list(wishes), Case(start, ()), monotonic() + 60)
        options = list(search.options())
        assert all(holds(formula, each.after) for each in options)
        found, best = (
            search.move(start, exactly(each[0].after)).cost for each in (options, search.optimum())
        )
        assert found == best, (formula, wishes)
        changes.add(best[0])
    assert changes >= {1, 2, 3}


@pytest.mark.slow
def test_from_readings_too_the_short_cuts_come_as_near_as_the_optimiser():
    random, reader, changes = Random(1), loads(f"{WORDS}rule r: sealed"), set()

    def atom():
        item, count = random.choice(("apple", "pear")), random.choice((0, 1, 4, "irrel"))
        return random.choice(
            (f"n({item}, {count})", f"not n({item}, 2)", f"x({random.randrange(5)})", "sealed")
        )

    for formula, _ in problems(random):
        facts = reader.scene([f"{atom()} or {atom()} or {atom()} and {atom()}" for _ in range(2)]).facts
        start = Case(*assume({}, (), facts))
        wished = list({entry: None for fact in facts for entry in fact.entries})
        search = Search(formula, {}, wished, start, monotonic() + 60)
        if moves := search.few_cases():
            (best,) = search.optimum()
            assert min(move.cost for move in moves) == search.move(*map(exactly, best)).cost, (formula, facts)
            changes.add(len(best.changed))
    assert changes >= {0, 1}


@pytest.mark.parametrize(
    ("rule", "wish", "value"),
    [("x >= 2.125", 0, "2.125"), ("x > 5", 1, "5.1"), ("3 * x <= 1", 1, "0.33"), ("3 * x = 1", 1, "1/3")],
)
def test_a_real_value_is_round_where_it_can_be(rule, wish, value):
    (clause,) = loads(f"{WORDS}rule r: {rule}").theory.clauses
    (x,) = clause.entries
    assert nearest(clause.formula, {}, {x: wish}, inf) == [{x: Fraction(value)}]
