import csv
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import count, islice
from pathlib import Path

import pytest

from logicad_rules import load
from logicad_rules.inspection.batch import inspect_all
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.inspection.journal import Journal
from tests.batch.batches import timeless, write_scenes
from tests.service import BAD, COMMAND, GOOD, KIT, eventually

needs_pipes = pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")


@pytest.fixture
def scenes(tmp_path):
    return write_scenes(tmp_path / "scenes.jsonl", 200)


@pytest.mark.slow
@needs_pipes
@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_batch_that_is_killed_again_and_again_loses_and_doubles_nothing(cli, kit, tmp_path, format):
    scenes, output = write_scenes(tmp_path / "scenes.jsonl", 2000), tmp_path / f"out.{format}"
    whole = cli("check", scenes, "--rules", kit, "--format", format)
    arguments = ["check", str(scenes), "--rules", str(kit), "-o", str(output)]
    lines = scenes.read_text().splitlines(keepends=True)
    # The runs read a pipe that is given only some of the scenes, so none can finish before it is killed.
    scenes.unlink()
    os.mkfifo(scenes)
    for attempt, resume in enumerate([[], ["--resume"]], start=1):
        with subprocess.Popen([*COMMAND, *arguments, *resume]) as process, scenes.open("w") as pipe:
            pipe.writelines(lines[: attempt * 750])
            pipe.flush()
            size = attempt * len(whole.out) // 5
            eventually(lambda size=size: output.stat().st_size > size)
            process.kill()
            process.wait()
    scenes.unlink()
    scenes.write_text("".join(lines))
    assert len(output.read_bytes()) < len(whole.out)
    resumed = cli(*arguments, "--resume")
    assert timeless(output.read_text()) == timeless(whole.out)
    assert resumed.code == whole.code and "going on after" in resumed.err and resumed.err.endswith(whole.err)


@pytest.mark.parametrize("format", ["jsonl", "csv", "text"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:1],
        lambda content: content[: len(content) // 2],
        lambda content: content[:-1],
        lambda content: content[:-900] + bytes(900),
        lambda content: content + content[-50:-20],
    ],
)
def test_a_file_that_ends_anywhere_is_completed(cli, kit, scenes, tmp_path, format, damage, monkeypatch):
    monkeypatch.setattr(Journal, "finish", lambda _: [])
    output = tmp_path / "out"
    arguments = ("check", scenes, "--rules", kit, "--format", format, "-o", output, "--resume")
    first = cli(*arguments)
    whole = output.read_text()
    output.write_bytes(damage(output.read_bytes()))
    assert cli(*arguments).code == first.code
    assert timeless(output.read_text()) == timeless(whole)


@pytest.mark.parametrize(
    ("finished", "edit"),
    [
        (True, lambda text: f"{text}my own total,=SUM(C:C)\n".encode()),
        (True, lambda text: f"{text.splitlines()[0]}\nmine".encode()),
        (False, lambda text: text.encode("utf-16")),
    ],
)
def test_what_the_user_put_in_the_file_is_not_cut_off(
    cli, kit, scenes, tmp_path, monkeypatch, finished, edit
):
    if not finished:
        monkeypatch.setattr(Journal, "finish", lambda _: [])
    output = tmp_path / "out.csv"
    arguments = ("check", scenes, "--rules", kit, "-o", output, "--resume")
    cli(*arguments)
    output.write_bytes(edited := edit(output.read_text()))
    assert "was changed after it was written" in cli(*arguments).err
    assert output.read_bytes() == edited


def test_nothing_is_written_over_the_results_or_among_the_photos(cli, kit, scenes, tmp_path):
    output = tmp_path / "out.html"
    assert "both name" in cli("check", scenes, "--rules", kit, "-o", output, "--report", output).err
    assert "checked as photos" in cli("check", tmp_path, "--rules", kit, "--overlay", tmp_path).err
    assert not output.exists()


@pytest.mark.parametrize(("name", "code"), [("part-0123abcd.jpg", 0), ("notes.md", 0), ("part.facts", 2)])
def test_a_folder_of_overlays_hides_no_product(cli, kit, name, code):
    folder = kit.with_name("monday")
    folder.mkdir()
    (folder / name).write_text(BAD)
    kit.with_name("a.facts").write_text(GOOD)
    assert cli("check", kit.parent, "--rules", kit, "--overlay", folder).code == code


def test_only_new_inputs_are_checked_and_earlier_rejects_still_count(cli, kit, tmp_path):
    folder, output = kit.parent, kit.parent / "out.jsonl"
    (folder / "b.facts").write_text(BAD)
    arguments = ("check", folder, "--rules", kit, "-o", output, "--resume")
    cli(*arguments)
    first = output.read_text()
    (folder / "a.facts").write_text(GOOD)
    assert cli(*arguments).code == 1
    assert output.read_text().startswith(first) and len(output.read_text().splitlines()) == 2


@pytest.fixture
def again(cli, kit, tmp_path, monkeypatch):
    """Resumes the check of a folder. Gives the exit code, and the rows that are new."""
    (tmp_path / "plant/line").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "plant")
    rows = []

    def run():
        code = cli("check", "line", "--rules", kit, "-o", "out.jsonl", "--resume").code
        new = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()[len(rows) :]]
        rows.extend(new)
        return code, [(Path(each["input"]).name, each["verdict"]) for each in new]

    return run


def scene_line(name, facts):
    return json.dumps({"id": name, "facts": facts}) + "\n"


def test_an_error_is_checked_again_until_it_is_gone(again):
    assert again() == (2, [("line", "error")])
    Path("line/a.jsonl").write_text(scene_line("one", GOOD) + scene_line("two", GOOD)[:20])
    assert again() == (2, [("one", "normal"), ("a.jsonl:2", "error")])
    assert again() == (2, [])
    Path("line/a.jsonl").write_text(scene_line("one", GOOD) + scene_line("two", GOOD))
    Path("line/b.facts").write_text(GOOD)
    assert again() == (0, [("two", "normal"), ("b.facts", "normal")])
    assert again() == (0, [])


def test_an_error_of_the_moment_is_checked_again_though_its_input_is_the_same(again, monkeypatch):
    Path("line/a.facts").write_text(GOOD)
    with monkeypatch.context() as patch:
        patch.setattr("logicad_rules.Rules.check", lambda *_, **__: 1 / 0)
        assert again() == (2, [("a.facts", "error")])
    assert again() == (0, [("a.facts", "normal")])
    assert again() == (0, [])


def test_a_product_that_went_away_unchecked_stays_an_error(again):
    Path("line/a.facts").write_text(GOOD)
    Path("line/b.png").write_bytes(b"half")
    again()
    Path("line/b.png").unlink()
    assert again() == again() == (2, [])


def test_each_change_of_a_file_is_another_product_and_a_reject_still_counts(again):
    for facts, verdict, code in [(GOOD, "normal", 0), (BAD, "anomalous", 1), (GOOD, "normal", 1)]:
        Path("line/latest.facts").write_text(facts)
        assert again() == (code, [("latest.facts", verdict)])


def test_a_later_file_that_repeats_an_id_and_its_facts_gets_its_row(again):
    Path("line/monday.jsonl").write_text(scene_line("1", GOOD))
    again()
    Path("line/monday.jsonl").rename("line/tuesday.jsonl")
    assert again() == (0, [("1", "normal")])


def test_a_table_that_the_first_release_began_goes_on_with_its_columns(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("logicad_rules.inspection.fingerprint.VERSION", "0.1.0")
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("first_release"), tmp_path / "old"))
    with closing(sqlite3.connect("out.csv.journal")) as journal:
        journal.executescript(Path("journal.sql").read_text())
    before = Path("out.csv").read_text()
    with Path("scenes.jsonl").open("a") as scenes:
        scenes.write(scene_line("new", GOOD))
    run = cli("check", "scenes.jsonl", "--rules", "kit.logic", "-o", "out.csv", "--resume")
    assert run.err.endswith("4 checked: 2 normal, 1 anomalous, 1 error\n")
    assert Path("out.csv").read_text().startswith(before)
    header, *rows = csv.reader(Path("out.csv").read_text().splitlines())
    assert [(row[0], len(row)) for row in rows[3:]] == [("new", len(header))]


def test_results_that_would_not_belong_together_are_refused(cli, kit, scenes, tmp_path):
    output, photo = tmp_path / "out.csv", tmp_path / "a.png"
    photo.write_bytes(b"one")
    arguments = ("check", photo, scenes, "--rules", kit, "-o", output)
    cli(*arguments, "--resume")

    def refusal(*more):
        before = output.read_bytes()
        run = cli(*more)
        assert (run.code, output.read_bytes()) == (2, before)
        return run.err

    assert "add `--resume`" in refusal(*arguments)
    assert "`--format` has changed" in refusal(*arguments, "--resume", "--format", "jsonl")
    assert "`explanations` has changed" in refusal(*arguments, "--resume", "--explanations", 2)
    assert "`model` has changed" in refusal(*arguments, "--resume", "--model", "other")
    assert "list of paths has changed" in refusal("check", *arguments[2:], "--resume")
    assert "needs `--output" in refusal(*arguments[:-2], "--resume")
    kit.write_text(f"{KIT}# note")
    assert "the rule file has changed" in refusal(*arguments, "--resume")
    kit.write_text(KIT)
    output.write_text(output.read_text().replace("anomalous", "normal", 1))
    assert "was changed after it was written" in refusal(*arguments, "--resume")
    output.with_name("out.csv.journal").write_text("not a journal" * 99)
    assert "cannot use the journal" in refusal(*arguments, "--resume")


def test_a_plain_run_leaves_only_its_results_and_never_replaces_a_file(cli, kit, scenes, tmp_path):
    arguments = ("check", scenes, "--rules", kit, "-o", tmp_path / "out.jsonl")
    assert cli(*arguments).out == ""
    assert [path.name for path in tmp_path.glob("out*")] == ["out.jsonl"]
    assert "exists" in cli(*arguments).err and "exists" in cli(*arguments, "--resume").err


@pytest.mark.slow
@needs_pipes
def test_two_runs_cannot_write_one_file(cli, kit, tmp_path):
    os.mkfifo(pipe := tmp_path / "scenes.jsonl")
    arguments = ["check", str(pipe), "--rules", str(kit), "-o", str(tmp_path / "out.csv"), "--resume"]
    with subprocess.Popen([*COMMAND, *arguments]), pipe.open("w"):
        assert "another run is writing" in cli(*arguments).err


def test_an_endless_stream_of_photos_is_read_only_a_little_ahead(kit):
    numbers = count()
    inspector = Inspector(load(kit))
    results = inspect_all(inspector, (Input(str(number), photo=b"") for number in numbers))
    assert [each.input for each in islice(results, 100)] == list(map(str, range(100)))
    assert next(numbers) <= 101 + 2 * inspector.photos_at_once
