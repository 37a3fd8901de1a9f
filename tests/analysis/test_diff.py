from itertools import islice, pairwise
from random import Random

import pytest

from logicad_rules import loads
from logicad_rules.analysis import optimum
from logicad_rules.analysis.diff import Witness, diff
from tests.analysis import small_files
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE, BOX, CUBES, FERMAT, FILLED

COUNTED = "predicate n(number) functional rule r: n >= 2"
SEALS = "sort s: a, b predicate sealed(s) default false closed {a, b} rule r: sealed(b)"
TINT = "sort c: red, green predicate tint(c) functional predicate lid(c) functional rule r: tint = green"
WIRES = """
sort s: a, b sort c: red, green predicate wire(s, c) functional
rule r: wire(a) = red and wire(b) != red
"""
RATIO = "predicate a(real) functional predicate b(real) functional rule r: b > 0 and a / b in 0.5 .. 2"


def changed(text, before, after):
    assert before in text
    old, new = loads(text), loads(text.replace(before, after))
    return old, new, diff(old, new, 10)


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        (BOX, "left(tangerine, 2)", "left(mandarin) > 1 and not left(tangerine) >= 3"),
        (BOX, "rule two_tangerines", 'rule implied: left(apple) <= 1 rule renamed "With words"'),
        (BOX, "tangerine, nectarine, apple, cereal", "kiwi, apple, nectarine, tangerine"),
        (BOX, "item: tangerine", "item: Tangerines"),
        (BOX.replace("tangerine", "x"), "item: x, nectarine", "item: nectarine, x"),
        (BOTTLE, "orange, cherry", "cherry, orange"),
        (BOTTLE, "!= cherry", "= orange"),
        (BOTTLE, "spare at 0, 50", "spare at 0, 60"),
        (RATIO, "a / b in 0.5 .. 2", "2 * a >= b and a <= 2 * b"),
    ],
)
def test_equivalent_files_are_the_same(text, before, after):
    assert changed(text, before, after)[2].same


@pytest.mark.parametrize(
    ("text", "before", "after", "looser", "stricter"),
    [
        (BOX, "left(tangerine, 2)", "left(tangerine) in 2 .. 9", "left(tangerine, 3)", None),
        (BOX, "left(tangerine, 2)", "left(tangerine, 1)", "left(tangerine, 1)", "left(tangerine, 2)"),
        (BOX, "apple}", "apple, cereal}", "left(cereal, 1)", None),
        (BOX, "closed {tangerine, nectarine, apple}", "", "left(cereal, 1)", "left(something_else, 0)"),
        (BOX, "default 0", "default 1", "left(tangerine, 2)", "left(tangerine, 2)"),
        (CUBES, "default 0", "default 1", "nothing", None),
        (BOX, "mandarin,", "mandarin, satsuma,", "left(satsuma, 2)", "not left(satsuma, irrel)"),
        (SEALS, "b predicate", "b synonym b: c predicate", "sealed(c)", "not sealed(c)"),
        (TINT, "red, green", "red, green, blue", "lid(blue)", "not tint(red)"),
        (
            TINT.replace("red, ", ""),
            "green p",
            "green, blue p",
            "lid(blue)",
            "tint(green) or not tint(green)",
        ),
        (WIRES, "red, green", "red, green, blue", "wire(b, blue)", "not wire(a, green)"),
        (FILLED, "at_least 140", "at_least 139", "count_in(pin, cell_1_1, ", None),
        (BOX, "synonym tangerine", "synonym apple", "left(mandarin, 1)", "left(mandarin, 2)"),
        (BOX, "rule two", "predicate lid rule two", "lid", None),
        (BOX, "rule two", "predicate lid rule shut: lid rule two", "lid", "left(tangerine, 2)"),
        (COUNTED, "functional", "functional default 2", "nothing", None),
        (COUNTED, "number", "real", "n(2.5)", "n in 1.5 .. 2.5"),
        (BOTTLE, "part cap", "allow foreign part cap", "count(foreign, 1)", None),
        (BOTTLE, "350 ..", "349.95 ..", "top_edge(juice, 349.95)", None),
        (BOTTLE, "orange, cherry", "orange, cherry, lime", "kind(juice, lime)", None),
        (kit(60, linked=True), "has(part_7) in 1", "has(part_7) in 0", "has(part_8, 1)", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_direction_has_its_scene(text, before, after, looser, stricter):
    old, new, difference = changed(text, before, after)
    reverse = diff(new, old, 10)
    assert (type(reverse.stricter), type(reverse.looser)) == (
        type(difference.looser),
        type(difference.stricter),
    )
    for witness, fact, passing, other in (
        (difference.looser, looser, new, old),
        (difference.stricter, stricter, old, new),
    ):
        if fact is None:
            assert witness is None
        else:
            assert any(each.startswith(fact) for each in witness.facts)
            assert passing.check(witness.facts).verdict == "normal" != other.check(witness.facts).verdict


@pytest.mark.parametrize(
    ("text", "before", "after", "change"),
    [
        (BOTTLE, "neck at 0, 0, 100, 50", "neck at 0, 0, 100, 80", "the zone `neck`"),
        (BOTTLE, "neck at 0, 0, 100, 50", "top at 0, 0, 100, 80 synonym top: neck", "the zone `top`"),
        (BOTTLE, "neck at", "neck follows cap at", "the zone `neck`"),
        (BOTTLE, "width in 10 .. 20", "width in 10 .. 15", "the part `small_cap`"),
        (BOTTLE, "cap at 30", "cap at 31", "their marks"),
        (BOTTLE, "cherry.png", "other.png", "the references"),
        (BOTTLE, "part cap", "scale 10 px = 1 mm part cap", "the scale"),
        (BOTTLE, "part cap", "ignore at 0, 0, 9, 9 part cap", "`ignore`"),
        (BOX, "on the left", "on the right", "another meaning of `left`"),
        (BOX, "rule two", 'ask "Count." rule two', "`ask`"),
    ],
)
def test_a_change_to_what_is_observed_is_not_the_same(text, before, after, change):
    difference = changed(text, before, after)[2]
    assert not difference.same
    assert [change in each for each in difference.drift] == [True]


def test_another_photo_under_the_same_name_is_a_change(cli, write):
    old, new = write(BOTTLE, "old/rules.logic"), write(BOTTLE, "new/rules.logic")
    write("one", "old/orange.png")
    write("one", "new/orange.png")
    assert cli("diff", old, new).code == 0
    write("two", "new/orange.png")
    assert cli("diff", old, new).code == 1


def test_no_listed_scene_refutes_a_proof():
    scenes = list(small_files.scenes(2))
    versions = [
        (rules, {scene for scene in scenes if rules.check(scene).verdict == "normal"})
        for rules in islice(small_files.versions(Random(0)), 36)
    ]
    proofs = witnesses = 0
    for (old, old_passes), (new, new_passes) in pairwise(versions):
        difference = diff(old, new, 10)
        for found, only in (
            (difference.looser, new_passes - old_passes),
            (difference.stricter, old_passes - new_passes),
        ):
            assert found or not only
            proofs += found is None
            witnesses += isinstance(found, Witness)
    assert min(proofs, witnesses) > 20


def test_a_witness_does_not_depend_on_earlier_questions():
    witnesses = set()
    for size in range(4, 24, 2):
        changed(kit(size, linked=True), "in 1", "in 0")
        optimum._model.cache_clear()
        # It may lack the apple or the nectarine, so nothing but the search decides.
        witnesses.add(changed(BOX, "default 0", "default 1")[2].looser.facts)
    assert len(witnesses) == 1


def test_loosening_comes_first(cli, write):
    old, new = write(BOX, "old.logic"), write(BOX.replace("tangerine, 2", "tangerine, 3"), "new.logic")
    run = cli("diff", old, new)
    assert run.code == 1
    assert [line for line in run.out.splitlines() if line[0] != " "] == [
        "LOOSER: only the new file passes",
        "STRICTER: only the old file passes",
    ]
    assert "`two_tangerines` because left(tangerine, 3)" in run.out
    assert cli("diff", old, old).code == 0
    assert cli("diff", old, write("sort side: top")).code == 2


def test_a_solver_limit_is_not_the_same(cli, write):
    run = cli("diff", write(CUBES, "old.logic"), write(f"{CUBES} rule r: {FERMAT}"), "--timeout", 0.2)
    assert run.code == 3
    assert "UNDECIDED whether stricter" in run.out
