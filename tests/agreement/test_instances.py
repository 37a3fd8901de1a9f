"""Rules over instances and texts, against an evaluator that lists every world and uses none of the engine.

A formula is drawn as its text together with a function from a world to True, False or None for undefined.
"""

import re
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, product
from random import Random
from typing import NamedTuple

import pytest

import logicad_rules
from tests.agreement.conftest import CASES, SEED
from tests.agreement.test_verdicts import judged_by_z3_alone

pytestmark = pytest.mark.slow

WORDS = """\
sort colour: red, blue
part pin: colour
part nut
allow foreign
predicate lot(text) functional external
"""
PARTS = ("pin", "nut")
LOTS = ("L1", "l1", "L22", 'a;"b')
VALUES = {"length": (1, 1.5, 3), "gap": (0, 2), "kind": ("red", "blue"), "lot": LOTS}
COMPARISONS = {"<": float.__lt__, ">=": float.__ge__, "=": float.__eq__, "!=": float.__ne__}


def written(value):
    return '"{}"'.format(value.replace('"', '\\"')) if value in LOTS else value


def kleene_at_least(count, truths):
    return (
        True if truths.count(True) >= count else None if len(truths) - truths.count(False) >= count else False
    )


def kleene_not(truth):
    return None if truth is None else not truth


QUANTIFIERS = {
    "forall": lambda truths: kleene_at_least(len(truths), truths),
    "exists": lambda truths: kleene_at_least(1, truths),
    "at_least 2": lambda truths: kleene_at_least(2, truths),
    "at_most 1": lambda truths: kleene_not(kleene_at_least(2, truths)),
    "exactly 1": lambda truths: kleene_at_least(
        2, [kleene_at_least(1, truths), QUANTIFIERS["at_most 1"](truths)]
    ),
}
CONNECTIVES = {
    "and": lambda a, b: kleene_at_least(2, [a, b]),
    "or": lambda a, b: kleene_at_least(1, [a, b]),
    "->": lambda a, b: kleene_at_least(1, [kleene_not(a), b]),
}
DOMAINS = {"neighbours": pairwise, "pairs": lambda members: combinations(members, 2)}


class Formulas:
    """`scope` gives each variable's part. A function takes a world, and each variable's instance."""

    def __init__(self, dice):
        self.dice = dice

    def instance(self, scope, part):
        names = [name for name in scope if scope[name] == part] * 4 + [f"{part}_{self.dice.randint(1, 2)}"]
        name = self.dice.choice(names)
        return name, lambda bound: bound.get(name, name)

    def domain(self, scope):
        part, pairing = self.dice.choice(PARTS), self.dice.choice([None, None, None, *DOMAINS])
        names = [f"v{len(scope) + n}" for n in range(2 if pairing else 1)]

        def bindings(world, bound):
            members = [f"{part}_{n + 1}" for n in range(world["count", part])]
            chosen = DOMAINS[pairing](members) if pairing else zip(members)
            return [bound | dict(zip(names, each, strict=True)) for each in chosen]

        text = f"{', '.join(names)} in {f'{pairing}({part})' if pairing else part}"
        return text, scope | dict.fromkeys(names, part), bindings

    def term(self, scope, depth):
        part = self.dice.choice([*scope.values(), self.dice.choice(PARTS)])
        (a, first), (b, second) = self.instance(scope, part), self.instance(scope, self.dice.choice(PARTS))
        match self.dice.choice(["length", "length", "gap", "index", "count", *["sum"] * (depth > 0)]):
            case "length":
                return f"length({a})", lambda world, bound: world.get(("length", first(bound)))
            case "gap":
                return f"gap({a}, {b})", lambda w, bound: w.get(
                    ("gap", *sorted([first(bound), second(bound)]))
                )
            case "index":
                return f"index({a})", lambda world, bound: int(first(bound)[-1])
            case "count":
                return f"count({part})", lambda world, bound: world["count", part]
        domain, inner, bindings = self.domain(scope)
        text, value = self.term(inner, 0)

        def total(world, bound):
            values = [value(world, each) for each in bindings(world, bound)]
            return None if None in values else sum(values)

        return f"sum({domain}: {text})", total

    def atom(self, scope, depth):
        (a, first), (b, second) = self.instance(scope, "pin"), self.instance(scope, "pin")
        lot = self.dice.choice(LOTS)
        match self.dice.choice(["compare"] * 6 + ["kind", "same", "lot", "matches"]):
            case "kind":
                return (
                    f"kind({a}) = red",
                    lambda w, bound: (kind := w.get(("kind", first(bound)))) and kind == "red",
                )
            case "same":
                return f"{a} != {b}", lambda world, bound: first(bound) != second(bound)
            case "lot":
                return f"lot = {written(lot)}", lambda world, bound: world["lot",] == lot
            case "matches":
                return 'lot matches "L[0-9]"', lambda world, bound: bool(
                    re.fullmatch("L[0-9]", world["lot",])
                )
        limit, sign = self.dice.choice([0, 1, 1.5, 2, 3]), self.dice.choice(list(COMPARISONS))
        left = self.term(scope, depth)
        right = self.term(scope, 0) if self.dice.random() < 0.25 else (limit, lambda world, bound: limit)

        def truth(world, bound):
            sides = [side[1](world, bound) for side in (left, right)]
            return None if None in sides else COMPARISONS[sign](*map(float, sides))

        return f"{left[0]} {sign} {right[0]}", truth

    def formula(self, scope, depth):
        shapes = ["quantifier"] * (2 if scope else 6) + ["connective", "connective", "not", "atom"]
        match self.dice.choice(shapes) if depth else "atom":
            case "quantifier":
                word = self.dice.choice(["forall", "forall", *QUANTIFIERS])
                domain, inner, bindings = self.domain(scope)
                text, truth = self.formula(inner, depth - 1)
                return f"({word} {domain}: {text})", lambda world, bound: QUANTIFIERS[word](
                    [truth(world, each) for each in bindings(world, bound)]
                )
            case "connective":
                word = self.dice.choice(list(CONNECTIVES))
                (a, first), (b, second) = self.formula(scope, depth - 1), self.formula(scope, depth - 1)
                return f"({a} {word} {b})", lambda *at: CONNECTIVES[word](first(*at), second(*at))
            case "not":
                text, truth = self.formula(scope, depth - 1)
                return f"not {text}", lambda *at: kleene_not(truth(*at))
        return self.atom(scope, depth)


def draw_world(dice, counts):
    members = {part: [f"{part}_{n + 1}" for n in range(counts[part])] for part in PARTS}
    everything = sorted(members["pin"] + members["nut"])
    keys = [("length", each) for each in everything] + [("kind", each) for each in members["pin"]]
    keys += [("lot",), *(("gap", *pair) for pair in combinations(everything, 2))]
    return {("count", part): counts[part] for part in PARTS} | {
        key: dice.choice(VALUES[key[0]]) for key in keys
    }


def fact(key, value):
    return f"{key[0]}({', '.join(map(str, [*key[1:], written(value)]))})"


def draw_scene(dice):
    """Facts, and all the worlds that they allow. A pin may be in doubt, and so may a few values."""
    counts = {"pin": dice.randint(0, 3), "nut": dice.randint(0, 2)}
    sure = draw_world(dice, counts)
    doubts = []
    if dice.random() < 0.3:
        larger = draw_world(dice, counts | {"pin": counts["pin"] + 1})
        fewer = {("count", "pin"): sure.pop(("count", "pin"))}
        doubts.append([fewer, {key: value for key, value in larger.items() if key not in sure}])
    for key in dice.sample([key for key in sure if key[0] != "count"], 1) * dice.randint(0, 1):
        del sure[key]
        doubts.append([{key: value} for value in dice.sample(VALUES[key[0]], 2)])
    facts = [fact(*each) for each in sure.items()]
    facts += [
        " or ".join(" and ".join(fact(*each) for each in one.items()) for one in doubt) for doubt in doubts
    ]
    # A kind that no fact states is open.
    if ("kind", "pin_1") in sure and dice.random() < 0.3:
        facts.remove(fact(("kind", "pin_1"), sure["kind", "pin_1"]))
        doubts.append([{("kind", "pin_1"): kind} for kind in VALUES["kind"]])
    dice.shuffle(facts)
    return facts, [sure | {k: v for one in chosen for k, v in one.items()} for chosen in product(*doubts)]


class Case(NamedTuple):
    text: str
    rules: logicad_rules.Rules
    truth: object
    facts: list
    verdict: str


@cache
def corpus():
    dice, found = Random(SEED), []
    while len(found) < CASES:
        text, truth = Formulas(dice).formula({}, dice.randint(1, 3))
        scenes = [draw_scene(dice) for _ in range(4)]
        holds = [{truth(world, {}) is True for world in worlds} for _, worlds in scenes]
        try:
            rules = logicad_rules.loads(f"{WORDS}rule r: {text}")
        except logicad_rules.LoadError as error:
            assert "can never hold" in str(error) and holds == [{False}] * 4, text
            continue
        for (facts, _), each in zip(scenes, holds, strict=True):
            verdict = "unknown" if len(each) > 1 else "normal" if True in each else "anomalous"
            found.append(Case(text, rules, truth, facts, verdict))
    return found


def test_the_verdict_is_the_evaluators():
    verdicts = Counter(case.verdict for case in corpus())
    assert min(verdicts["normal"], verdicts["anomalous"], 4 * verdicts["unknown"]) > len(corpus()) / 8
    for case in corpus():
        result = case.rules.check(case.facts)
        assert result.verdict == case.verdict, case
        for violation in result.violations:
            others = [fact for fact in case.facts if fact.startswith("count") and " or " not in fact]
            assert case.rules.check([*violation.facts, *others]).verdict == "anomalous", case


def test_z3_alone_agrees():
    for case in corpus()[::2]:
        assert judged_by_z3_alone(case).verdict == case.verdict, case


def test_prover9_agrees_or_gives_up(prover9):
    cases = corpus()[::9]
    verdicts = [case.rules.check(case.facts, prover="prover9", timeout=5).verdict for case in cases]
    for verdict, case in zip(verdicts, cases, strict=True):
        assert verdict in (case.verdict, "unknown"), case
    agreed = sum(verdict == case.verdict for verdict, case in zip(verdicts, cases, strict=True))
    print(f"Prover9 agreed on {agreed} of {len(cases)}")
    assert agreed >= 0.95 * len(cases)


def test_without_the_count_nothing_passes_and_no_good_world_is_rejected():
    dice = Random(SEED)
    for case in corpus()[::2]:
        world = draw_world(dice, {"pin": 3, "nut": 2})
        facts = [
            fact(*each) for each in world.items() if "pin_3" not in each[0] and each[0] != ("count", "pin")
        ]
        verdict = case.rules.check(facts).verdict
        assert verdict != "normal" or "pin" not in case.rules.quantified, case
        assert verdict != ("anomalous" if case.truth(world, {}) else "normal"), case
