import os
import subprocess
from itertools import count, islice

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


@needs_pipes
@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_batch_that_is_killed_again_and_again_loses_and_doubles_nothing(cli, kit, tmp_path, format):
    scenes, output = write_scenes(tmp_path / "scenes.jsonl", 4000), tmp_path / f"out.{format}"
    whole = cli("check", scenes, "--rules", kit, "--format", format)
    arguments = ["check", str(scenes), "--rules", str(kit), "-o", str(output)]
    lines = scenes.read_text().splitlines(keepends=True)
    # The runs read a pipe that is given only some of the scenes, so none can finish before it is killed.
    scenes.unlink()
    os.mkfifo(scenes)
    for attempt, resume in enumerate([[], ["--resume"]], start=1):
        with subprocess.Popen([*COMMAND, *arguments, *resume]) as process, scenes.open("w") as pipe:
            pipe.writelines(lines[: attempt * 1500])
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
    monkeypatch.setattr(Journal, "finish", lambda _: None)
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
        monkeypatch.setattr(Journal, "finish", lambda _: None)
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


@pytest.mark.parametrize(("name", "code"), [("part-0123abcd.jpg", 0), ("notes.txt", 0), ("part.facts", 2)])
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
    assert "list of paths has changed" in refusal("check", *arguments[2:], "--resume")
    assert "needs `--output" in refusal(*arguments[:-2], "--resume")
    kit.write_text(f"{KIT}# note")
    assert "the rule file has changed" in refusal(*arguments, "--resume")
    kit.write_text(KIT)
    scenes.write_text(scenes.read_text().replace(GOOD, BAD, 1))
    assert "has changed since it was checked" in refusal(*arguments, "--resume")
    photo.write_bytes(b"other")
    assert "a.png` has changed since it was checked" in refusal(*arguments, "--resume")
    output.write_text(output.read_text().replace("anomalous", "normal", 1))
    assert "was changed after it was written" in refusal(*arguments, "--resume")
    output.with_name("out.csv.journal").write_text("not a journal" * 99)
    assert "cannot use the journal" in refusal(*arguments, "--resume")


def test_a_plain_run_leaves_only_its_results_and_never_replaces_a_file(cli, kit, scenes, tmp_path):
    arguments = ("check", scenes, "--rules", kit, "-o", tmp_path / "out.jsonl")
    assert cli(*arguments).out == ""
    assert [path.name for path in tmp_path.glob("out*")] == ["out.jsonl"]
    assert "exists" in cli(*arguments).err and "exists" in cli(*arguments, "--resume").err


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
