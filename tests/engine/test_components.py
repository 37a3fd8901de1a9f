"""What is remembered of a scene's connected components saves work, and changes no result."""

import time
from itertools import count
from random import Random
from types import SimpleNamespace

from logicad_rules import Rules, load, loads
from logicad_rules.engine.components import Components
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Links, components

MUESLI = "right(cereal, irrel); right(nut, irrel); right(banana_chip, irrel)"


def test_components_are_what_each_claim_reaches():
    random = Random(0)
    for _ in range(200):
        claims = [
            SimpleNamespace(n=n, entries=random.sample(range(14), random.randint(1, 3))) for n in range(7)
        ]
        reached = {each[0].n: each for each in (Links(claims).reach(claim.entries) for claim in claims)}
        assert components(claims) == list(reached.values())


def test_earlier_scenes_change_no_result():
    random, rules = Random(0), load("breakfast_box")

    def atom():
        fruit = random.choice(("orange", "mandarin", "peach", "apple", "nectarine", "pear"))
        return f"left({fruit}, {random.randint(1, 2)})"

    lines = [
        *MUESLI.split(";"),
        "...",
        *(atom() for _ in range(5)),
        *(f"{atom()} or {atom()}" for _ in range(3)),
    ]
    for _ in range(100):
        scene = random.sample(lines, 5)
        assert rules.check(scene, repair=True) == Rules(rules.theory).check(scene, repair=True)


def test_a_new_scene_of_known_components_needs_no_prover(monkeypatch):
    rules = load("breakfast_box")
    rules.check(f"left(orange, 3); left(peach, 1); {MUESLI}", repair=True)
    rules.check("left(apple, 1); right(cereal, irrel)", repair=True)
    monkeypatch.delattr(Z3Prover, "given")
    result = rules.check("right(granola, irrel); left(peach, 1); left(oranges, 3)", repair=True)
    assert result.violated == ("two_tangerines", "muesli") and len(result.repair.steps) == 3


def test_what_a_time_limit_cut_short_is_not_remembered(monkeypatch):
    facts = "left(orange, 3); left(peach, 1); left(apple, 2)"
    theory = load("breakfast_box").theory
    expected = Rules(theory).check(facts, repair=True)
    # Each look at the clock takes a second.
    monkeypatch.setattr(time, "monotonic", count().__next__)
    for seconds in range(60):
        rules = Rules(theory)
        rules.check(facts, repair=True, timeout=seconds)
        assert rules.check(facts, repair=True, timeout=1e6) == expected


def test_only_so_many_are_remembered_and_no_measured_value():
    rules = loads("predicate n(number) functional predicate x(real) functional rule a: n = 1 rule b: x <= 1")
    memory = Components(3)

    def split(n):
        return memory.of(rules.scene(f"n({n}); x(0.5)"))

    counted, measured = split(0)
    assert split(0)[0] is counted and split(0)[1] is not measured
    assert len({split(n)[0] for n in range(1, 4)}) == 3 and split(0)[0] is not counted
