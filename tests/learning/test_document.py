"""The learned text beside the user's own."""

import re
from pathlib import Path
from random import Random

import pytest

from logicad_rules import LogicadError, load, loads
from logicad_rules.analysis.editing.learned import forgotten, learned_paragraphs
from logicad_rules.language.diagnostics import Source
from logicad_rules.learning.paths import relocated, with_photos
from tests.learning.jars import PARTS, Lesson, block, facts, jar, pins


@pytest.fixture(scope="module")
def jars():
    random = Random(3)
    return [jar(random) for _ in range(24)]


@pytest.fixture(scope="module")
def text(jars):
    return Lesson(jars).text


def test_the_users_text_comes_first_unchanged(jars):
    own = f"# Größe\n{PARTS}\nrule mine:  count(lid)>=1   # why\n\nexample one unknown:\n    count(lid, 1)"
    lesson = Lesson(jars, own)
    assert lesson.text.startswith(own + "\n")
    assert "count(lid) <= 1  # always, n = 24" in lesson.text


def test_each_limit_shows_what_was_seen(text):
    limits = [line for line in text.splitlines() if " in " in line.partition("#")[0] and ".." in line]
    assert limits
    assert all("# seen " in line and "sd " in line for line in limits)


def test_learning_again_changes_nothing(jars, text):
    assert Lesson(jars, text).text == text
    assert Lesson(jars, text.replace("\n", "\r\n")).text == text
    assert Lesson(jars, text.replace("\n", " \n")).text.split() == text.split()


def test_other_photos_replace_what_was_learned(jars, text):
    again = Lesson(jars[:12], text).text
    assert "n = 24" not in again
    assert again.count("# From ") == 1


def paragraph(text, name):
    return next(text[each.start : each.end] for each in learned_paragraphs(text) if each.name == name)


@pytest.mark.parametrize("name", ["lid_size", "label_to_jam", "seed_count"])
@pytest.mark.parametrize("commented", [False, True])
def test_a_rule_that_is_deleted_or_commented_out_stays_away(jars, text, name, commented):
    old = paragraph(text, name)
    left = re.sub(r"(?m)^(?=.)", "# ", old) if commented else ""
    without = text.replace(old, left).rstrip() + "\n"
    assert Lesson(jars, without).text == without
    assert name not in Lesson(jars[:15], Lesson(jars[5:], without).text).rules.theory.rules


def test_a_rule_that_is_forgotten_is_learned_again(jars, text):
    without = forgotten(text, [each for each in learned_paragraphs(text) if each.name == "lid_size"])
    assert "lid_size" not in without
    assert "lid_size" in Lesson(jars, without).rules.theory.rules


def test_comments_stay_with_their_rule_which_is_still_learned(jars, text):
    old = paragraph(text, "lid_size")
    first, rest = old.rstrip().split("\n", 1)
    commented = text.replace(old, f"# above\n{first}\n    # inside\n{rest}\n# below\n\n")
    commented = commented.replace("\n\nrule jam_count", "\n# on all\n\nrule jam_count")
    again = Lesson(jars[:12], commented).text
    assert re.search(r"# above\nrule lid_size .*\n    # inside\n(    .*\n)+.*n = 12\n# below\n\nrule ", again)
    assert "\n# on all\n\nrule jam_count" in again
    assert Lesson(jars[:12], again).text == again


FIRST_RELEASE = (Path(__file__).parent / "first_release.logic").read_text()


@pytest.fixture(scope="module")
def plugs():
    random = Random(4)
    return [
        pins([(100, 100), (150, 100)], random) | block("lid", 500, 500, 280, 60, random) for _ in range(12)
    ]


def test_a_file_of_the_first_release_is_learned_again_with_loosenings_first(plugs):
    commented = FIRST_RELEASE.replace("rule lid_count", "# rule lid_count").replace(
        "    count(lid) = 1  #", "#"
    )
    lesson = Lesson(plugs, commented, whole=True)
    assert "undersized" not in lesson.text and "at most 1%" not in lesson.text
    assert "lid_count" not in lesson.rules.theory.rules
    loosened, dropped, *added = lesson.learned.changes
    assert re.fullmatch(
        r"loosened `lid_size`: area\(lid\) in \d+ \.\. \d+, which was in 16700 \.\. 16900", loosened
    )
    assert dropped == "dropped from `each_pin_size`: count(undersized_pin) = 0"
    assert all(each.startswith("added") for each in added)
    assert any(each.startswith("added to `each_pin_size`: forall p in pin: area(p) in ") for each in added)


def test_a_learned_selection_that_the_user_relies_on_stays(plugs):
    assert (
        "part undersized_pin" in Lesson(plugs, f"{FIRST_RELEASE}\nrule mine: area(undersized_pin) = 0").text
    )


def test_an_edited_rule_is_kept_and_not_learned_again(jars, text):
    edited = text.replace("and length(lid) in ", "and length(lid) in -1000 + ")
    again = Lesson(jars, edited).text
    assert "and length(lid) in -1000 + " in again
    assert again.count("area(lid)") == 1
    assert Lesson(jars, again).text == again


@pytest.mark.parametrize("gap", ["", "\n"])
def test_what_is_written_after_a_learned_rule_stays(jars, text, gap):
    again = Lesson(jars, f"{text}{gap}# mine\nrule mine: area(seed) < 5\n").text
    assert "# mine\nrule mine: area(seed) < 5\n" in again
    assert again.count("rule ") == text.count("rule ") + 1


def test_the_users_limit_is_not_narrowed(jars):
    text = Lesson(jars, f"{PARTS}rule mine: area(lid) in 1 .. 99999 and kind(jam) = kind(label)").text
    assert text.count("area(lid)") == 1
    assert "label_matches_jam" not in text
    assert "count(jam) = 1  # always" in text


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("count(pin) <= 4", "count(pin) >= 2 "),
        ("count(pin) < 4", "count(pin) >= 2 "),
        ("count(pin) >= 1", "count(pin) <= 2 "),
        ("count(pin) != 3", "count(pin) = 2 "),
        ("count(pin) = 2 or count(pin) = 4", "count(lid) = 1 "),
        ("top_edge(pin) > 5", "count(pin) = 2 "),
        ("area(lid) > 0", "area(lid) in "),
        ("area(lid) <= 30000", "area(lid) >= "),
        ("30000 > area(lid)", "area(lid) >= "),
        ("count(lid) = 1 -> length(lid) >= 5", "length(lid) <= "),
        ("count(pin) = 3 -> length(lid) >= 5", "length(lid) in "),
        ("forall q in pin: length(q) <= 99", "and length(p) >= "),
        ("length(pin_1) <= 99", "and length(p) in "),
        ("center_x(pin_1) - center_x(pin_2) <= -1", "center_x(pin_2) - center_x(pin_1) <= "),
    ],
)
def test_a_users_rule_replaces_only_the_side_that_it_states(plugs, rule, left):
    moved = [
        each | {f"center_x(pin_{n})": each[f"center_x(pin_{n})"] + 9 * step for n in (1, 2)}
        for step, each in enumerate(plugs)
    ]
    text = Lesson(moved, f"part lid part pin\nrule mine: {rule}").text
    assert left in text.partition("# From")[2]
    assert ("pin_count" in text) == (" or " not in rule)


def test_a_limit_on_a_distance_states_both_sides(jars):
    text = Lesson(jars, f"{PARTS}rule mine: abs(center_x(jam) - center_x(label)) < 90").text
    assert "center_x(label) - center_x(jam)" not in text


def test_a_rule_for_one_kind_leaves_the_others_learned(jars):
    text = Lesson(
        jars, f"{PARTS}rule mine: kind(jam) = fig -> kind(label) = fig and area(label) in 1 .. 99999"
    ).text
    assert "label_matches_jam" in text
    assert "area(label)" in paragraph(text, "label_size_plum")


def lids(random, number, area=None, shade=50):
    return [
        {"count(foreign)": 0, "brightness(lid)": round(random.gauss(shade, 1), 1)}
        | block("lid", 500, 500, 280, 60, random)
        | ({"area(lid)": area} if area else {})
        for _ in range(number)
    ]


def test_bad_photos_tighten_or_add_a_limit_and_become_examples():
    random = Random(5)
    good = lids(random, 20)
    (high,) = map(float, re.findall(r"area\(lid\) in \d+ \.\. (\d+)", Lesson(good, "part lid").text))
    (large,), (dull,), (same,) = lids(random, 1, high - 100), lids(random, 1, shade=40), lids(random, 1)
    lesson = Lesson(good, "part lid", bad={"large.png": large, "1 dull.png": dull, "same.png": same})
    assert 'example bad_large violates lid_size: photo "large.png"  # learned' in lesson.text
    assert 'example bad_1_dull violates lid_brightness: photo "1 dull.png"' in lesson.text
    assert lesson.learned.escapes == ("same.png",)
    assert "no limit tells `same.png` from the good photos" in lesson.notes
    assert lesson.violated(lids(random, 1, shade=44)[0]) == {"lid_brightness"}
    assert sum(bool(lesson.violated(each)) for each in lids(random, 100)) <= 2

    bad = {"large.png": large, "1 dull.png": dull}
    again = Lesson(good, lesson.text, bad=bad)
    assert [each.name for each in again.rules.file.examples] == ["bad_large", "bad_1_dull"]
    duller = good + lids(random, 20, shade=40)
    with pytest.raises(LogicadError, match="would now pass: `bad_1_dull`;"):
        Lesson(duller, lesson.text, bad=bad)
    forced = Lesson(duller, lesson.text, bad=bad, force=True)
    assert "bad_1_dull" not in forced.text
    assert any(each.startswith("dropped from `lid_brightness`") for each in forced.learned.changes)


def test_it_refuses_if_a_bad_example_of_facts_would_pass(jars, text):
    random = Random(6)
    example = "example seedy violates seed_count:\n" + facts(jar(random, seeds=1))
    with pytest.raises(LogicadError, match="would now pass: `seedy`"):
        Lesson([*jars, *(jar(random, seeds=1) for _ in range(9))], text + example, whole=True)


def test_good_photos_are_listed_once_with_pins_and_keep_their_comments(tmp_path):
    text = 'part lid\nreference "a.png":\n    lid at 1, 1, 9, 9\n'
    text += 'good:\n    # night\n    "b.png"  # dim\ngood "day"\n'
    good = {tmp_path / name: digit * 64 for name, digit in (("b.png", "b"), ("day/c.png", "c"))}
    listed = with_photos(Source(Path("f"), text), good, {tmp_path / "a.png": "a" * 64}, tmp_path)
    assert 'reference "a.png" sha256 "aaaaaaaaaaaa":' in listed
    assert (
        '# night\n    "b.png" sha256 "bbbbbbbbbbbb"  # dim\n    "day/c.png" sha256 "cccccccccccc"\n' in listed
    )
    again = with_photos(Source(Path("f"), listed), good, {tmp_path / "a.png": "f" * 64}, tmp_path)
    assert again == listed.rstrip() + "\n"


def test_bad_photos_are_listed_after_the_good_ones_and_an_empty_list_goes(tmp_path):
    good, bad = {tmp_path / "a.png": "a" * 64}, {tmp_path / "b.png": "b" * 64}
    listed = with_photos(Source(Path("f"), "part lid"), good, {}, tmp_path, bad)
    assert listed.endswith(f'"{"a" * 12}"\n\nbad:\n    "b.png" sha256 "{"b" * 12}"\n')
    assert [each.photo for each in loads(listed).file.bad] == ["b.png"]
    assert with_photos(Source(Path("f"), listed), good, {}, tmp_path, bad) == listed
    assert "bad" not in with_photos(Source(Path("f"), listed), good, {}, tmp_path)


def test_a_name_that_is_taken_gets_a_number(jars):
    assert "rule lid_count_2 " in Lesson(jars, f"{PARTS}rule Lid_Count: area(seed) < 5").text


MARKED = """include "shared\\sorts.logic"
part lid
reference "photos/a.png"
    from "a.json"
example good passes: photo "photos/b.png"
good "photos"
"""


def test_paths_lead_to_the_same_files_from_another_folder(tmp_path):
    (tmp_path / "old" / "shared").mkdir(parents=True)
    (tmp_path / "old" / "shared" / "sorts.logic").write_text("sort fruit: fig")
    new = tmp_path / "new" / "deep"
    new.mkdir(parents=True)
    (new / "out.logic").write_text(relocated(Source(tmp_path / "old" / "in.logic", MARKED), new, None))
    file = load(new / "out.logic").file
    assert file.references[0].path().resolve() == tmp_path.resolve() / "old" / "photos" / "a.png"
    assert file.references[0].marks_file == "../../old/a.json"
    assert file.examples[0].photo == "../../old/photos/b.png"
    assert file.good[0].photo == "../../old/photos"


def test_paths_under_references_and_in_the_same_folder_stay(tmp_path):
    source = Source(Path("old/in.logic"), MARKED.partition("\n")[2])
    assert relocated(source, Path("old"), None) == source.text
    (reference,) = loads(relocated(source, Path("new"), tmp_path)).file.references
    assert (reference.photo, reference.marks_file) == ("photos/a.png", "../old/a.json")
