"""Lint, test, diff and drawing, for rules over instances and about texts."""

import hashlib
from random import Random

import pytest

from logicad_rules import loads
from logicad_rules.analysis.diff.compare import diff
from logicad_rules.analysis.lint.checks import lint
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.sampling import Sampler
from logicad_rules.analysis.testing.coverage import offer
from logicad_rules.analysis.testing.suite import prove
from tests.analysis.samples import SECONDS

ANY = 'part pin reference "a.png": pin at 1, 1, 9, 9\nrule long: forall p in pin: length(p) in 40 .. 44\n'
SOME = f"{ANY}rule some: count(pin) >= 1\n"
FIVE = f"""{ANY}rule five: count(pin) = 5
rule even: forall a, b in neighbours(pin): center_x(b) - center_x(a) in 9 .. 11
"""
LOT = """
predicate lot(text) functional external predicate code(text) functional predicate rush external
rule form: lot matches "L[0-9]{4}" and lot != "L0000"
rule printed: code = lot
rule calm: not rush
"""


def findings(text):
    return [(each.check, each.message) for each in lint(loads(text).theory, SECONDS)]


@pytest.mark.parametrize("text", [SOME, FIVE, LOT, f"{SOME}rule r: at_most 6 p in pin: length(p) > 43"])
def test_a_sound_file_is_clean(text):
    assert findings(text) == []


def test_a_forall_that_nothing_satisfies_is_reported():
    ((check, message),) = findings(f"{ANY} predicate lid rule r: lid")
    assert check == "empty-forall" and "there is no `pin`" in message


def test_a_finding_says_for_how_many_instances_it_is_proved():
    assert findings(f"{SOME}rule r: forall p in pin: length(p) > 9") == [
        ("implied", "the rule `r` follows from `long`, for up to 3 instances of `pin`")
    ]


@pytest.mark.parametrize(
    ("text", "claim", "status", "caveat"),
    [
        (SOME, "exists p in pin: length(p) > 9", "passed", ", for up to 4 instances of `pin`"),
        (FIVE, "center_x(pin_5) - center_x(pin_1) >= 36", "passed", ""),
        (FIVE, "sum(p in pin: length(p)) > 200", "failed", ""),
        (SOME, "count(pin) < 30", "failed", ""),
        (SOME, "at_most 7 p in pin: length(p) = 40", "failed", ""),
        (LOT, 'code != "X"', "passed", ""),
        (LOT, 'lot matches "L0.*"', "failed", ""),
        # It is true, but nothing compares patterns.
        (LOT, 'lot matches "L.*"', "undecided", ""),
    ],
)
def test_properties(text, claim, status, caveat):
    rules = loads(f"{text} property p: {claim}")
    outcome = prove(rules.theory, "p", SECONDS)
    assert (outcome.status, outcome.caveat) == (status, caveat)
    if outcome.scene:
        assert rules.check(outcome.scene).verdict == "normal"
        assert loads(f"{text} rule p: {claim}").check(outcome.scene).violated == ("p",)


def test_the_ways_cover_each_count_up_to_the_bound(cli, write):
    out = cli("lint", write(SOME), "--ways").out
    assert "count(pin, 3) and length(pin_2) in 40 .. 44 and length(pin_3) in 40 .. 44" in out
    assert out.endswith("these are the ways, for up to 3 instances of `pin`\n")


def test_the_commands_print_the_bounds(cli, write):
    path = write(f"{SOME} property p: length(pin_1) > 9")
    assert "proved     property p, for up to 3 instances of `pin`" in cli("test", path).out
    assert cli("diff", path, path).out.endswith("the same scenes, for up to 3 instances of `pin`\n")


@pytest.mark.parametrize("text", [SOME, FIVE, LOT])
def test_offered_and_drawn_scenes_break_the_rule_that_they_are_for(text):
    rules, random = loads(text), Random(0)
    sampler = Sampler(rules)
    assert {rules.check(sampler.normal(random.randrange)).verdict for _ in range(5)} == {"normal"}
    for name in rules.theory.rules:
        assert offer(rules, name, SECONDS).violates == (name,)
        assert rules.check(sampler.anomalous(random.randrange, (name,))).violated == (name,)


@pytest.mark.parametrize(
    ("text", "before", "after", "fact"),
    [
        (FIVE, "40 .. 44", "39 .. 44", "length(pin_"),
        (f"{ANY}rule n: count(pin) in 1 .. 20", "20", "21", "count(pin, 21)"),
        (SOME, "forall p", "exists p", "count(pin, 2)"),
        (SOME, "pin: length", "pin: index(p) < 7 -> length", "count(pin, 7)"),
        (SOME, "forall p in pin: length(p)", "length(pin_1)", "count(pin, 2)"),
        (LOT, ' and lot != "L0000"', "", 'lot("L0000")'),
        (LOT, "code = lot", 'code = lot or code = "none"', 'code("none")'),
    ],
)
def test_a_loosening_is_found(text, before, after, fact):
    difference = diff(loads(text), loads(text.replace(before, after)), SECONDS)
    assert any(each.startswith(fact) for each in difference.looser.facts)
    assert difference.stricter is None


def test_patterns_are_told_apart_by_a_text_or_not_at_all():
    wider, alike = (diff(loads(LOT), loads(LOT.replace("{4}", each)), SECONDS) for each in ("+", "{4,4}"))
    assert 'lot("L0")' in wider.looser.facts
    assert isinstance(alike.looser, Undecided) and alike.status == "undecided"
    assert diff(loads(LOT), loads(LOT), SECONDS).same


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ('good: "a.png" "b.png"', 'good: "b.png" "a.png"', None),
        ('good: "a.png"', 'good: "a.png" sha256 "12345678"', None),
        ('good: "a.png" sha256 "12345678"', 'good: "b.png" sha256 "123456789a"', None),
        ('good: "a.png" sha256 "12345678"', 'good: "a.png" sha256 "87654321"', "the good photos differ"),
        ('good: "a.png"', 'good: "a.png" "b.png"', "the good photos differ"),
        ('bad: "a.png"', 'bad: "a.png" "b.png"', "the bad photos differ"),
        ("", 'good "folder"', "the good photos differ"),
        ("", "bits 12", "`bits` differs"),
        ("predicate ok rule r: ok", "predicate ok external rule r: ok", "`ok` is now supplied by the caller"),
    ],
)
def test_declarations_that_change_perception(old, new, change):
    drift = diff(loads(f"{SOME}{old}"), loads(f"{SOME}{new}"), SECONDS).drift
    assert [each[: len(change or "")] for each in drift] == [change] * bool(change)


def test_a_folder_of_good_photos_is_compared_by_their_bytes(cli, write):
    old, new = (write(f'{SOME} good "good"', f"{name}/rules.logic") for name in ("old", "new"))
    write("one", "old/good/a.png")
    write("one", "new/good/renamed.png")
    assert cli("diff", old, new).code == 0
    write("two", "new/good/b.png")
    assert "the good photos differ" in cli("diff", old, new).out


def test_a_photo_that_is_not_the_pinned_one_is_reported(cli, write):
    pin = hashlib.sha256(b"one").hexdigest()[:12]
    path = write(SOME.replace('"a.png"', f'"a.png" sha256 "{pin}"'))
    write("one", "a.png")
    assert cli("lint", path).code == 0
    write("two", "a.png")
    assert "warning[stale-pin]" in cli("lint", path).out


def test_a_measure_that_compares_with_photos_needs_some():
    compared = f"{SOME} rule looks: unlike_rest <= 2"
    assert [check for check, _ in findings(compared)] == ["no-good-photos"]
    assert findings(f'{compared} good "folder"') == []


def test_a_known_defect_needs_bad_photos():
    compared = f'{SOME} rule bad: known_defect_rest <= 2\ngood "folder"'
    assert [check for check, _ in findings(compared)] == ["no-bad-photos"]
    assert findings(f'{compared} bad "rejects"') == []
