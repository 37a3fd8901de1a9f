import os
import subprocess
import sys
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, settings

from logicad_rules import LogicadError, loads
from logicad_rules.analysis.sampling import Sampler
from logicad_rules.strategies import anomalous_scenes, normal_scenes, scenes
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE, BOX, TRAY

# How long a draw takes is for the benchmark to say.
QUICK = settings(database=None, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])

pytestmark = pytest.mark.slow

SLOTS = f"sort s: {', '.join(f's{n}' for n in range(40))} predicate p(s) default false "
WEIGHTS = """
predicate a(real) functional predicate b(real) functional
rule heavy: a in 10 .. 20
rule balanced: a - b in -1.5 .. 2.5
"""


def drawn(strategy, count=100):
    found = []

    @settings(QUICK, max_examples=count)
    @given(strategy)
    def collect(scene):
        found.append(scene)

    collect()
    return found


def shrunk(strategy, condition):
    return set(
        find(strategy, condition, settings=settings(QUICK, phases=[Phase.generate, Phase.shrink])).split("\n")
    )


@pytest.mark.parametrize(
    "text",
    [BOX, BOTTLE, TRAY, WEIGHTS, kit(100), kit(200, linked=True), f"{SLOTS} rule r: exactly 3 x in s: p(x)"],
    ids=["box", "bottle", "tray", "weights", "kit", "linked kit", "three of forty"],
)
def test_every_scene_has_its_verdict(text):
    rules = loads(text)
    assert {rules.check(scene).verdict for scene in drawn(normal_scenes(rules), 15)} == {"normal"}
    assert {rules.check(scene).verdict for scene in drawn(anomalous_scenes(rules), 15)} == {"anomalous"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BOX, ["one_large_fruit"]),
        (BOX, ["closed(left)", "two_tangerines"]),
        (BOTTLE, ["level"]),
        (BOTTLE, ["closed(parts)"]),
        (TRAY, ["one_each"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_exactly_the_named_rules_are_violated(text, names):
    rules = loads(text)
    found = drawn(anomalous_scenes(rules, violating=names), 30)
    assert {frozenset(rules.check(scene).violated) for scene in found} == {frozenset(names)}


def test_a_rule_that_cannot_fail_alone_takes_the_other_along():
    rules = loads(f"{BOX} rule some: left(tangerine) >= 1")
    found = drawn(anomalous_scenes(rules, violating="some"), 10)
    assert {rules.check(scene).violated for scene in found} == {("two_tangerines", "some")}


@pytest.mark.parametrize(
    ("name", "message"), [("idel", "did you mean `idle`"), ("idle", "no scene violates")]
)
def test_an_impossible_request_is_refused_at_once(name, message):
    with pytest.raises(LogicadError, match=message):
        anomalous_scenes(loads(f"{BOX} rule idle: left(apple) >= 0"), violating=name)


def test_scenes_have_both_verdicts_and_every_word():
    rules = loads(BOX)
    found = drawn(scenes(rules))
    assert {rules.check(scene).verdict for scene in found} == {"normal", "anomalous"}
    for word in ("mandarin", "small orange", "tangerine", "nectarine", "something_else"):
        assert any(word in scene for scene in found)


def test_values_lie_on_the_limits_inside_them_and_just_past():
    rules = loads(WEIGHTS)

    def values(strategy):
        pairs = [
            dict(fact.rstrip(")").split("(") for fact in scene.split()) for scene in drawn(strategy, 200)
        ]
        return {float(each["a"]) for each in pairs}, {
            round(float(each["a"]) - float(each["b"]), 6) for each in pairs
        }

    weights, differences = values(normal_scenes(rules))
    assert {10, 20} <= weights and {-1.5, 2.5} <= differences
    assert len(weights) > 15 and len(differences) > 5
    assert {9.9, 20.1} & values(anomalous_scenes(rules, violating="heavy"))[0]


@pytest.mark.parametrize(
    ("rule", "least"),
    [("exactly 3 x in s: p(x)", 10), ("forall x in s: p(x) <-> p(s0)", 2)],
)
def test_large_components_vary(rule, least):
    sampler, random = Sampler(loads(f"{SLOTS} rule r: {rule}")), Random(0)
    found = {
        frozenset(f for f in sampler.normal(random.randrange).split("\n") if f[0] == "p") for _ in range(15)
    }
    assert len(found) >= least


def test_scenes_shrink_to_the_simplest():
    box, tray = loads(BOX), loads(TRAY)
    assert shrunk(scenes(box), lambda _: True) == {"nothing"}
    assert shrunk(normal_scenes(box), lambda scene: "left(apple, 1)" in scene) == {
        "left(tangerine, 2)",
        "left(apple, 1)",
    }
    assert len(tray.check(shrunk(anomalous_scenes(tray), lambda _: True)).violations) == 1
    others = {f"has(part_{n}, 1)" for n in range(20) if n != 7}
    assert shrunk(normal_scenes(loads(kit(20))), lambda scene: "part_7, 4" in scene) == {
        "has(part_7, 4)",
        *others,
    }


def test_the_same_choices_give_the_same_scenes_in_any_process():
    program = """
from random import Random
from logicad_rules import loads
from logicad_rules.analysis.sampling import Sampler
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE
for text in (BOTTLE, kit(60, linked=True)):
    sampler = Sampler(loads(text))
    print(sorted(sampler.any(Random(seed).randrange) for seed in range(8)[::{}]))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program.format(step)],
            env={**os.environ, "PYTHONHASHSEED": str(step + 1), "PYTHONPATH": os.pathsep.join(sys.path)},
        )
        for step in (1, -1)
    )
    assert first == second
