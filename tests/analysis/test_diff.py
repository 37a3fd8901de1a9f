from itertools import islice, pairwise
from random import Random

import pytest

from logicad_rules import loads
from logicad_rules.analysis.diff.compare import Addition, Witness, diff
from tests.analysis import small_files
from tests.analysis.kits import kit
from tests.analysis.samples import BOTTLE, BOX, CUBES, FERMAT, FILLED, SECONDS

COUNTED = "predicate n(number) functional rule r: n >= 2"
SEALS = "sort s: a, b predicate sealed(s) default false closed {a, b} rule r: sealed(b)"
TINT = "sort c: red, green predicate tint(c) functional predicate lid(c) functional rule r: tint = green"
RED = "sort c: red, green predicate tint(c) functional rule r: tint = red"
WIRES = """
sort s: a, b sort c: red, green predicate wire(s, c) functional
rule r: wire(a) = red and wire(b) != red
"""
ZONED = f'{BOX} zone side at 0, 0, 50, 90 reference "a.png":'
RATIO = "predicate a(real) functional predicate b(real) functional rule r: b > 0 and a / b in 0.5 .. 2"


def changed(text, before, after):
    assert before in text
    old, new = loads(text), loads(text.replace(before, after))
    return old, new, diff(old, new, SECONDS)


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        (BOX, "left(tangerine, 2)", "left(mandarin) > 1 and not left(tangerine) >= 3"),
        (BOX, "rule two_tangerines", 'rule implied: left(apple) <= 1 rule renamed "With words"'),
        (BOX, "tangerine, nectarine, apple, cereal", "cereals, apple, nectarine, tangerine"),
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
        pytest.param(
            FILLED, "at_least 140", "at_least 139", "count_in(pin, cell_1_1, ", None, marks=pytest.mark.slow
        ),
        (BOX, "synonym tangerine", "synonym apple", "left(mandarin, 1)", "left(mandarin, 2)"),
        (BOX, "rule two", "predicate lid rule two", "lid", None),
        (BOX, "rule two", "predicate lid rule shut: lid rule two", "lid", "left(tangerine, 2)"),
        (RED, "red, green", "red, green, blue", "not tint(blue)", "not tint(green)"),
        (f"{RED} synonym red: ruby", "red: ruby", "green: ruby", "not tint(ruby)", "tint(ruby)"),
        (COUNTED, "functional", "functional default 2", "nothing", None),
        (COUNTED, "number", "real", "n(2.5)", "n in 1.5 .. 2.5"),
        (BOTTLE, "part cap", "allow foreign part cap", "count(foreign, 1)", None),
        (BOTTLE, "350 ..", "349.95 ..", "top_edge(juice, 349.95)", None),
        (BOTTLE, "orange, cherry", "orange, cherry, lime", "kind(juice, lime)", None),
        (kit(60, linked=True), "part_7) in 1 .. 5", "part_7) in 1 .. 6", "has(part_7, 6)", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_direction_has_its_scene(text, before, after, looser, stricter):
    old, new, difference = changed(text, before, after)
    reverse = diff(new, old, SECONDS)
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
        (BOX, ", cereal", "", "no longer given `cereal`"),
        (BOX, "cereal", "cereal, kiwi", "now given `kiwi`"),
        (ZONED, "0, 50, 90", "0, 20, 90", "the zones differ"),
        (ZONED, "zone side at 0, 0, 50, 90", "", "the zones differ"),
        (ZONED, "a.png", "b.png", "that place the zones"),
    ],
)
def test_a_change_to_what_is_observed_is_not_the_same(text, before, after, change):
    difference = changed(text, before, after)[2]
    assert not difference.same
    assert [change in each for each in difference.drift] == [True]


SCREW = 'part screw rule screws: count(screw) = 1 reference "a.png": screw at 1, 1, 9, 9'
LABEL = " label at 20, 20, 30, 30 part label rule labelled: count(label) = 1"


def test_a_new_part_is_no_loosening_of_the_rules_but_is_no_longer_foreign(cli, write):
    old = write(SCREW, "old.logic")
    run = cli("diff", old, write(SCREW + LABEL))
    assert (run.code, "LOOSER" in run.out) == (1, False)
    assert run.out.startswith(
        "not looser in its rules: whatever keeps the new rules keeps the old ones\n"
        "  only the new file can read facts about `label`\n"
        "  a PHOTO that the old file rejects may still pass, as perception has changed\nSTRICTER: "
    )
    assert "`label` can no longer be `foreign`, and passes if the new rules allow it" in run.out
    assert "and no rule limits it" in cli("diff", old, write(SCREW + LABEL.partition("rule")[0])).out
    assert (
        "`foreign`" not in cli("diff", write(f"{SCREW} allow foreign", "old.logic"), write(SCREW + LABEL)).out
    )


@pytest.mark.parametrize(
    ("old", "more", "names"),
    [
        (SCREW, " zone cell grid 9 by 9 at 0, 0, 90, 90 rule r: count_in(screw, cell_1_1) = 1", ("cell",)),
        (SCREW, " part long = screw where length in 5 .. 9 rule r: count(long) = 1", ("long",)),
        (SCREW, f"{LABEL} synonym label: sticker", ("label",)),
        (BOTTLE, "sort ink: red, blue part label: ink rule r: kind(label) = red", ("label",)),
        (BOX, SCREW, ("screw",)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_added_part_or_zone_is_named(old, more, names):
    assert diff(loads(old), loads(old + more), SECONDS).looser == Addition(names)


def test_the_new_cells_of_an_old_zone_are_named():
    zone = f"{SCREW} zone top at 0, 0, 90, 90"
    assert changed(zone, "top at", "top grid 1 by 2 at")[2].looser == Addition(("top_1_1", "top_1_2"))


@pytest.mark.parametrize(
    ("old", "new", "fact"),
    [
        (SCREW, SCREW.replace("= 1", "in 1 .. 2") + LABEL, "count(screw, 2)"),
        (SCREW, SCREW.replace("= 1", "+ count(label) = 2") + LABEL.replace("= 1", ">= 1"), "count(screw, 0)"),
        (SCREW, f"{SCREW}{LABEL} allow foreign", "count(label, 1)"),
        (SCREW, SCREW.replace("screw", "bolt"), "count(bolt, 1)"),
        (SCREW, f"{SCREW}{LABEL} synonym screw: bolt", "count(bolt, 1)"),
        (f"{SCREW} predicate bare default false rule r: not bare", SCREW + LABEL, "count(label, 1)"),
        (
            BOTTLE,
            BOTTLE.replace("orange, cherry", "orange, cherry, lime") + "zone z grid 9 by 9 at 0, 0, 90, 90",
            "kind(juice, lime)",
        ),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_addition_hides_no_loosening(old, new, fact):
    assert fact in diff(loads(old), loads(new), SECONDS).looser.facts


def test_a_fault_that_is_no_longer_asked_about_is_a_change():
    (change,) = diff(loads(f"{BOX} predicate dent default false rule r: not dent"), loads(BOX), SECONDS).drift
    assert "no longer asked about `dent`" in change


def test_another_photo_under_the_same_name_is_a_change(cli, write):
    old, new = write(BOTTLE, "old/rules.logic"), write(BOTTLE, "new/rules.logic")
    write("one", "old/orange.png")
    write("one", "new/orange.png")
    assert cli("diff", old, new).code == 0
    write("two", "new/orange.png")
    assert cli("diff", old, new).code == 1


@pytest.mark.slow
def test_no_listed_scene_refutes_a_proof():
    scenes = list(small_files.scenes(2))
    versions = [
        (rules, {scene for scene in scenes if rules.check(scene).verdict == "normal"})
        for rules in islice(small_files.versions(Random(0)), 36)
    ]
    proofs = witnesses = 0
    for (old, old_passes), (new, new_passes) in pairwise(versions):
        difference = diff(old, new, SECONDS)
        for found, only in (
            (difference.looser, new_passes - old_passes),
            (difference.stricter, old_passes - new_passes),
        ):
            assert found or not only
            proofs += found is None
            witnesses += isinstance(found, Witness)
    assert min(proofs, witnesses) > 20


@pytest.mark.slow
def test_a_witness_does_not_depend_on_earlier_questions():
    witnesses = set()
    for size in range(4, 24, 2):
        changed(kit(size, linked=True), "in 1", "in 0")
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
