"""The learned text beside the user's own."""

from pathlib import Path
from random import Random

import pytest

from logicad_rules import load, loads
from logicad_rules.language.diagnostics import Source
from logicad_rules.learning.relocating import relocated
from tests.learning.jars import PARTS, Lesson, jar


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
    assert "count(lid) = 1  # always, n = 24" in lesson.text


def test_each_limit_shows_what_was_seen(text):
    limits = [line for line in text.splitlines() if " in " in line.partition("#")[0] and ".." in line]
    assert limits
    assert all("# seen " in line and "sd " in line for line in limits)


def test_learning_again_changes_nothing(jars, text):
    assert Lesson(jars, text).text == text
    assert Lesson(jars, text.replace("\n", "\r\n")).text == text


def test_other_photos_replace_what_was_learned(jars, text):
    assert Lesson(jars[:12], text).text == Lesson(jars[:12]).text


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


def test_a_name_that_is_taken_gets_a_number(jars):
    assert "rule lid_count_2 " in Lesson(jars, f"{PARTS}rule Lid_Count: area(seed) < 5").text


MARKED = """include "shared\\sorts.logic"
part lid
reference "photos/a.png"
    from "a.json"
example good passes: photo "photos/b.png"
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


def test_paths_under_references_and_in_the_same_folder_stay(tmp_path):
    source = Source(Path("old/in.logic"), MARKED.partition("\n")[2])
    assert relocated(source, Path("old"), None) == source.text
    (reference,) = loads(relocated(source, Path("new"), tmp_path)).file.references
    assert (reference.photo, reference.marks_file) == ("photos/a.png", "../old/a.json")
