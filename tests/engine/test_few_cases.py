"""Going through the cases gives the optimiser's repair, and spares the optimiser."""

import time
from math import inf
from random import Random

import pytest

from logicad_rules import LoadError, loads
from logicad_rules.engine import repair
from logicad_rules.facts.readings import is_observable
from logicad_rules.provers.z3.few_cases import few_cases
from logicad_rules.provers.z3.nearest import nearest
from logicad_rules.theory.claims import Claim

WORDS = """
sort shade: red, green, blue
sort item: apple, pear
synonym apple: pippin
predicate n(item, number) functional default 0
predicate x(real) functional default 0
predicate colour(shade) functional default red
predicate sealed default false
"""
CONDITIONS = (
    *("n(apple) = {a}", "n(pear) = {a}", "n(apple) >= {b}", "n(pear) in {a} .. {b}", "n(pear) != {a}"),
    *("n(apple) + n(pear) = {b}", "x in {a}.5 .. {b}.5", "x > {a}", "colour = {shade}", "sealed"),
)
ATOMS = (
    *("n(apple, {a})", "n(pear, {b})", "n(pippin, {b})", "n(apple, irrel)", "n(pear) in {a} .. {b}"),
    *("not n(pear, {a})", "x({a}.25)", "x in {a} .. {b}", "colour({shade})", "sealed"),
)


def some(random, forms, connective, most):
    def one():
        a, shade = random.randrange(3), random.choice(("red", "green", "blue"))
        return random.choice(forms).format(a=a, b=a + random.randint(1, 3), shade=shade)

    return connective.join(one() for _ in range(random.randint(1, most)))


def anomalous_scenes(random):
    for _ in range(250):
        formula = " or ".join(some(random, CONDITIONS, " and ", 3) for _ in range(random.randint(1, 2)))
        try:
            rules = loads(f"{WORDS}rule r: {formula}")
        except LoadError:
            continue
        for _ in range(3):
            lines = [some(random, ATOMS, " or ", 2) for _ in range(random.randint(1, 2))]
            if rules.check(lines).verdict == "anomalous":
                scene = rules.scene(lines)
                linked = [fact for fact in scene.facts if rules.theory.entries.keys() & fact.entries]
                yield linked, scene.clauses, (formula, lines)


def observable(pairs):
    return {
        tuple(frozenset(item for item in values.items() if is_observable(item[0])) for values in pair)
        for pair in pairs
    }


def test_the_cases_give_what_the_optimiser_gives():
    answers = []
    for facts, clauses, text in anomalous_scenes(Random(0)):
        if pairs := few_cases(facts, clauses, inf):
            assert observable(pairs) == observable(nearest(facts, clauses, time.monotonic() + 60)), text
            answers.append(pairs)
    changes = {sum(before[entry] != after[entry] for entry in after) for (before, after), *_ in answers}
    assert len(answers) > 100 and changes >= {1, 2, 3} and any(len(pairs) > 1 for pairs in answers)


@pytest.mark.parametrize(
    ("fruit", "fix"),
    [
        (
            "left(apple, 2); left(nectarine, 3)",
            "remove 1 apple on the left and remove 3 nectarine on the left",
        ),
        ("left(apple, 2) or left(apple, 3)", "remove 1 apple on the left"),
    ],
)
def test_a_repair_of_few_cases_needs_no_optimiser(monkeypatch, fruit, fix):
    monkeypatch.setattr(repair, "_optimised", lambda *_: [])
    rules = loads(
        "sort item: apple, nectarine\npredicate left(item, number) functional default 0\n"
        "rule r: left(apple, 1) and left(nectarine, 0) or left(apple, 0) and left(nectarine, 9)"
    )
    assert [step.text for step in rules.check(fruit, repair=True).repair.steps] == [fix]
    monkeypatch.setattr(repair, "few_cases", lambda *_: [])
    assert rules.check(fruit, repair=True).repair is None


def test_many_readings_and_a_lack_of_time_are_left_to_the_optimiser(monkeypatch):
    rules = loads(WORDS + "rule r: n(apple) = 1")
    few, many = (rules.scene(" or ".join(f"n(apple, {n})" for n in range(2, end))) for end in (4, 100))
    assert few_cases(few.facts, few.clauses, inf)
    assert not few_cases(few.facts, few.clauses, -inf)
    # Writing out the alternatives takes the square of their number.
    monkeypatch.delattr(Claim, "alternatives")
    assert not few_cases(many.facts, many.clauses, inf)
