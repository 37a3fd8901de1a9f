from itertools import islice, product
from pathlib import Path
from random import Random

import pytest

from logicad_rules import LoadError, loads
from logicad_rules.analysis.lint.checks import lint
from logicad_rules.analysis.lint.ways import MOST_WAYS, ways
from logicad_rules.engine.loading import load_theory
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE, BOX, CUBES, FERMAT, SECONDS, TRAY
from tests.analysis.small_files import formula

FRUIT = BOX.replace(", cereal", "")
GLASS = BOTTLE.replace("zone spare at 0, 50, 100, 90", "")


def findings(text):
    return lint(load_theory(Path("rules.logic"), text.encode()), SECONDS)


@pytest.mark.parametrize(
    "text",
    [
        FRUIT,
        GLASS,
        TRAY,
        kit(60, linked=True),
        f"{BOX} example e violates closed(left), two_tangerines: left(cereal, 1); left(apple, 1)",
        f"{FRUIT} predicate lid rule shut: lid",
        f"{FRUIT} rule some: left(tangerine) >= 1  # lint: ignore implied",
        f"{FRUIT} property p: forall x in item: left(x, 2) -> x = tangerine",
    ],
)
def test_a_sound_file_is_clean(text):
    assert findings(text) == []


@pytest.mark.parametrize(
    ("text", "check", "place", "message"),
    [
        (f"{FRUIT} rule r: left(apple, 2)", "contradiction", "r", "`one_large_fruit`, `r` contradict"),
        (f"{FRUIT} rule r: left(apple) < 2 or left(apple) > 0", "never-fails", "r", "can never fail"),
        (f"{FRUIT} rule r: left(tangerine, 2)", "implied", "r", "follows from `two_tangerines`"),
        (f"{FRUIT} rule r: left(tangerine, 2)  # lint: ignore unused", "implied", "r", "follows"),
        (f"{FRUIT} rule r: left(apple) < left(tangerine)", "implied", "r", "`two_tangerines`, `one_large"),
        (f"{BOX} rule r: left(cereal, 0)", "implied", "r", "follows from `closed(left)`"),
        (f"{FRUIT} rule r: left(apple, 3) -> left(nectarine, 1)", "dead-condition", "left(apple, 3)", "`r`"),
        (f"{FRUIT} property p: left(apple, 3) -> false", "dead-condition", "left(apple, 3)", "`p`"),
        (f"{FRUIT} predicate lid", "unused", "lid", "the predicate `lid`"),
        (f"{FRUIT} sort side: top", "unused", "side", "the sort `side`"),
        (BOX, "unused", "item", "the constant `cereal`"),
        (BOTTLE, "unused", "spare", "the zone `spare`"),
        (f"{GLASS} part big = cap where width in 30 .. 40", "unused", "big", "the part `big`"),
        (
            f"{FRUIT} predicate ripe(item) rule r: ripe(apple) and ripe(tangerine)",
            "unconstrained",
            "ripe",
            "no rule constrains `ripe(nectarine)`",
        ),
        (
            f"{FRUIT} predicate p predicate q rule r: (p and q) or (p and not q)",
            "unconstrained",
            "r",
            "mentions `q`",
        ),
        ("predicate dent default false rule r: not dent", "empty-passes", "r", "an empty scene passes"),
        (
            'part cap reference "a.png": cap at 1, 1, 5, 5 rule r: count(cap) = 0 or width(cap) < 9',
            "empty-passes",
            "r",
            "an empty scene passes",
        ),
        (f"{FRUIT} predicate dent rule r: not dent", "no-default", "r", "needs `dent` to be absent"),
        (GLASS.replace("juice cherry at", "juice orange at"), "unmarked", "juice", "the kind `cherry`"),
        (f'{TRAY} reference "a.png":', "unmarked", "pin", "no reference shows the part `pin`"),
    ],
)
def test_each_flaw_is_found_once_in_its_place(text, check, place, message):
    (finding,) = findings(text)
    assert (finding.check, finding.span.text) == (check, place)
    assert message in finding.message


def test_a_rule_is_implied_through_a_long_chain():
    steps = "\n".join(f"predicate p{n + 1} rule step{n}: p{n} -> p{n + 1}" for n in range(30))
    (finding,) = findings(f"predicate p0 {steps} rule short_cut: p0 -> p30  predicate x rule on: x")
    assert finding.message.startswith("the rule `short_cut` follows from")
    assert finding.message.endswith("and 22 more")


def test_an_included_file_may_declare_more_than_is_used(cli, write):
    write("sort side: top predicate lid", "shared.logic")
    assert cli("lint", write(f'include "shared.logic" {FRUIT}')).code == 0


def test_only_the_files_own_rules_are_called_implied(cli, write):
    write(f"{FRUIT} rule some: left(tangerine) in 1 .. 3".replace("rule two_t", "# "), "shared.logic")
    assert cli("lint", write('include "shared.logic" rule two: left(tangerine, 2)')).code == 0
    run = cli("lint", write('rule again: left(tangerine) in 1 .. 3 include "shared.logic"'))
    assert "the rule `again` follows from `some`" in run.out


@pytest.mark.slow
def test_redundant_rules_agree_with_listing_every_scene():
    vocabulary = """
        sort item: a, b sort colour: red, green
        predicate n(item, number) functional default 0
        predicate p(item) default false
        predicate tint(colour) functional default red
    """
    scenes = [
        f"n(a, {a}); n(b, {b}); {p}p(a); {q}p(b); tint({tint})"
        for a, b, p, q, tint in product(range(5), range(5), ("", "not "), ("", "not "), ("red", "green"))
    ]
    random, seen = Random(0), set()
    for _ in range(12):
        rules = {f"r{n}": f"rule r{n}: {formula(random)}\n" for n in range(4)}
        try:
            loads(vocabulary + "".join(rules.values()))
        except LoadError:
            continue
        alone = {name: loads(vocabulary + rule) for name, rule in rules.items()}
        failing = [{name for name in rules if alone[name].check(scene).violations} for scene in scenes]
        found = findings(vocabulary + "".join(rules.values()))
        idle = {each.span.text for each in found if each.check in ("implied", "never-fails")}
        dead = {name for name in rules for each in found if f"condition of `{name}`" in each.message}
        # All the reported rules can go together, and none of the others can then go too.
        assert all(names - idle for names in failing if names)
        assert all(any(names - idle == {name} for names in failing) for name in rules.keys() - idle - dead)
        seen |= {each.check for each in found}
    assert "implied" in seen


def test_exit_codes_and_the_look_of_a_finding(cli, write):
    path = write(f"{FRUIT}rule some: left(tangerine) >= 1")
    assert cli("lint", path)[:2] == (
        1,
        "warning[implied]: the rule `some` follows from `two_tangerines`\n"
        f"  {path}:7:6\n"
        "  7 | rule some: left(tangerine) >= 1\n"
        "    |      ^^^^\n"
        "  help: it rejects nothing that they pass; tighten it, or make it a `property`\n\n"
        f"{path}: 1 finding\n",
    )
    assert cli("lint", write(f"{FRUIT} rule r: false")).code == 1
    assert cli("lint", write("sort side: top")).code == 1
    run = cli("lint", "missing.logic", write(FRUIT))
    assert (run.code, run.out.endswith("clean\n")) == (2, True)


def test_a_solver_limit_is_never_clean(cli, write):
    run = cli("lint", write(f"{CUBES} rule fermat: {FERMAT}  # lint: ignore undecided"), "--timeout", 0.3)
    assert run.code == 3
    assert "undecided: the solver ran out of time" in run.out


def test_the_ways_to_be_normal(cli, write):
    assert cli("lint", write(FRUIT), "--ways").out.splitlines()[1:] == [
        "  always",
        "      left(tangerine, 2)",
        "  one of",
        "      left(apple, 0) and left(nectarine, 1)",
        "      left(apple, 1) and left(nectarine, 0)",
    ]


@pytest.mark.parametrize(("items", "count", "complete"), [(4, 6, True), (9, MOST_WAYS, False)])
def test_ways_are_counted_up_to_a_limit(items, count, complete):
    rules = loads(
        f"sort s: {', '.join(islice('abcdefghi', items))} predicate p(s) rule r: exactly 2 x in s: p(x)"
    )
    title, *lines = ways(rules.theory, SECONDS)
    assert (title, len(set(lines) - {"    …"}), "    …" not in lines) == ("one of", count, complete)
