import csv
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from PIL import Image

from logicad_rules.files import Walk
from logicad_rules.inspection.inputs import Inputs
from logicad_rules.version import VERSION
from tests.scripted_server import ScriptedServer

RULES = """\
sort item: apple, nut
predicate left(item, number) functional default 0 closed {apple}
rule one_apple "One apple lies on the left":
    left(apple, 1)
"""
SCENES = {"normal": "left(apple, 1)", "anomalous": "nothing", "unknown": "left(apple) in 1 .. 2"}
COMMAND = [sys.executable, "-m", "logicad_rules", "check", "--rules", "box.logic"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "box.logic").write_text(RULES)
    for name, facts in SCENES.items():
        (tmp_path / f"{name}.facts").write_text(facts)
    return tmp_path


@pytest.fixture
def check(cli):
    return lambda *arguments: cli("check", "--rules", "box.logic", *arguments)


def records(run):
    return [json.loads(line) for line in run.out.splitlines()]


@pytest.mark.parametrize(
    ("names", "code"),
    [("normal", 0), ("normal anomalous", 1), ("unknown anomalous", 3), ("missing unknown normal", 2)],
)
def test_a_batch_exits_with_its_worst_result(check, names, code):
    assert check(*(f"{name}.facts" for name in names.split())).code == code


def test_text(check):
    run = check("anomalous.facts", "unknown.facts", "normal.facts")
    assert re.sub(r"    setup    [0-9a-f]{12}\n", "", run.out, count=1) == (
        'anomalous.facts  ANOMALOUS  left(apple, 0) (not seen) breaks "One apple lies on the left"\n'
        "  one_apple: One apple lies on the left      box.logic:3\n"
        "    because  left(apple, 0) (not seen)\n"
        "    fix      add 1 to left(apple)\n"
        "unknown.facts  UNKNOWN  left(apple) is in doubt\n"
        "    reason   the facts leave `one_apple` open\n"
        "    observe  left(apple)\n"
        "normal.facts  NORMAL\n"
    )
    assert run.err == "3 checked: 1 normal, 1 anomalous, 1 unknown\n"


def test_json_results_can_be_checked_again(check, folder):
    run = check(".", "--format", "jsonl", "--fix")
    first = records(run)[0]
    for name in ("summary", "findings", "setup_sha256", "checked_at"):
        del first[name]
    assert first | {"seconds": 0, "rules_sha256": ""} == {
        "input": os.path.join(".", "anomalous.facts"),  # noqa: PTH118
        "verdict": "anomalous",
        "score": 2.5,
        "facts": ["nothing"],
        "violations": [{"rules": ["one_apple"], "facts": ["left(apple, 0)"], "not_seen": ["left(apple, 0)"]}],
        "reason": None,
        "rules_sha256": "",
        "seconds": 0,
        "repair": {
            "steps": [{"rules": ["one_apple"], "text": "add 1 to left(apple)"}],
            "facts": ["left(apple, 1)"],
        },
    }
    (folder / "results.jsonl").write_text(run.out)
    again = records(check("results.jsonl", "--format", "jsonl"))
    assert [(each["input"], each["verdict"]) for each in again] == [
        (each["input"], each["verdict"]) for each in records(run)
    ]
    assert len(records(check(".", "--format", "jsonl"))) == 3


def test_a_bad_line_spoils_no_other(check, folder):
    good = b'{"id": 7, "facts": "left(apple, 1)"}'
    lines = [
        b"\xef\xbb\xbf" + good,
        b"{",
        b"",
        b"[]",
        b'{"id": "x"}',
        b'{"facts": "\xe4"}',
        b"[" * 99_999,
        good,
    ]
    (folder / "scenes.JSONL").write_bytes(b"\r\n".join(lines))
    results = records(check("scenes.JSONL", "--format", "jsonl"))
    assert [each["verdict"] for each in results] == ["normal", *["error"] * 5, "normal"]
    assert [each["input"] for each in results[:2]] == ["7", "scenes.JSONL:2"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", None, "No such file"),
        ("a.png", b"", "empty, damaged"),
        ("a.jpg", b"\xff\xd8\xff junk", "a.jpg"),
        ("a.facts", "nothing".encode("utf-16"), "not UTF-8"),
        ("a.jsonl", '{"facts": "nothing"}\n{}'.encode("utf-16"), "not UTF-8"),
        ("a.jsonl", b"\n", "is empty"),
    ],
)
def test_a_bad_input_gets_one_line_and_the_batch_goes_on(check, folder, name, content, cause):
    if content is not None:
        (folder / name).write_bytes(content)
    run = check(name, "normal.facts")
    error, rest, _ = run.out.splitlines()
    assert (run.code, rest) == (2, "normal.facts  NORMAL")
    assert error.startswith(f"{name}  ERROR") and cause in error


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0", b"sort s: a"])
def test_a_bad_rule_file_gets_one_line(cli, folder, content):
    if content is not None:
        (folder / "bad.logic").write_bytes(content)
    run = cli("check", "normal.facts", "--rules", "bad.logic")
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert "bad.logic" in run.err


@pytest.mark.slow
def test_a_photo_without_an_endpoint_says_what_to_set(check, folder):
    Image.new("RGB", (8, 8)).save(folder / "box.png")
    run = check("box.png")
    assert run.code == 2 and "OPENAI_API_KEY" in run.out and "part" in run.out


def test_folders_as_people_have_them(folder):
    wanted = ["IMG 1.JPG", "no ending", "pièce/b.heic", "pièce/b.nef", "pièce/b.pnm", "z.zip"]
    litter = ["Thumbs.db", ".DS_Store", "._IMG 1.JPG", "notes.txt", "ground_truth/a.png", "out/a.jpg"]
    for name in [*wanted, *litter, "$RECYCLE.BIN/a.jpg", "System Volume Information/a"]:
        (path := folder / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (folder / "photos/loop").symlink_to(folder / "photos")
    notes = []
    found = Inputs(["photos"], Walk([folder / "photos/out"], notes.append))
    assert [each.name for each in found] == [f"photos/{name}" for name in wanted]
    assert len(notes) == 1 and "ground_truth" in notes[0]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        *((name, "nothing", 1) for name in ("b.facts.txt", "b.fact", "b.txt")),
        ("b.txt", "# Box 7\r\nleft(apple, 2)\r\n", 1),
        *((name, '{"facts": "nothing"}', 1) for name in ("b.JSONL.txt", "b.ndjson", "b.json")),
        *((name, "", 2) for name in ("b.jsonl", "b.mp4", "b.cr3", "b")),
    ],
)
def test_no_product_in_a_folder_is_passed_over(check, folder, name, content, code):
    (folder / "line").mkdir()
    (folder / "line/a.facts").write_text(SCENES["normal"])
    (folder / "line" / name).write_text(content)
    assert check("line").code == code


def test_what_is_passed_over_is_counted(check, folder):
    for name in ("a.txt", "b.TXT", ".hidden"):
        (folder / name).write_text("Copyright(c) and notes")
    assert check(".").err.endswith("; 4 passed over: 2 `.txt`, 1 hidden, 1 `.logic`\n")


def test_wildcards_that_the_shell_left(check, cli, folder):
    (folder / "line [1]").mkdir()
    (folder / "line [1]/a.facts").write_text("nothing")
    assert [each["input"] for each in records(check("*n*al.fact?", "line [1]/*", "--format", "jsonl"))] == [
        "normal.facts",
        "line [1]/a.facts",
    ]
    assert "*.png  ERROR" in check("*.png").out
    assert cli("lint", "*.logic").code != 2


def test_a_link_to_a_folder_that_is_gone_is_an_error(check, folder):
    (folder / "line_2").symlink_to(folder / "unmounted")
    run = check(".")
    assert run.code == 2 and "line_2  ERROR  the link leads to" in run.out


def test_facts_that_are_given_twice_are_not_half_read(check, folder):
    (folder / "a.jsonl").write_text('{"facts": "left(nut, 1)", "facts": "left(apple, 1)"}')
    run = check("a.jsonl")
    assert run.code == 2 and "`facts` twice" in run.out


def test_results_are_never_read_as_inputs(check, folder):
    # Were it read, a `.jsonl` file would grow until the disk is full.
    assert "3 checked" in check(".", "-o", "results.facts").err
    assert "both an input" in check("more.jsonl", "-o", "more.jsonl").err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere /dev/stdout is no link to the file")
def test_results_that_the_shell_redirects_are_never_read_as_inputs(folder):
    with (folder / "results.facts").open("w") as results:
        run = subprocess.run([*COMMAND, "."], stdout=results, stderr=subprocess.PIPE, text=True)
    assert "3 checked" in run.stderr


def test_compile_says_what_it_left_out_of_the_goal(cli, folder):
    assert not cli("compile", "box.logic", "--facts", "normal.facts").err
    (folder / "typo.facts").write_text("left(apple, 1); lift(nut, 1)")
    assert "`lift(nut, 1)`" in cli("compile", "box.logic", "--facts", "typo.facts").err


def test_the_version(cli):
    assert cli("--version").out == f"logicad-rules {VERSION}\n"


def test_an_empty_folder_is_an_error(check, folder):
    (folder / "empty").mkdir()
    assert check("empty").code == 2


def test_users_text_stays_text(check, folder):
    names = ["=1+1", "a;@SUM(1)", "\x1b[2J[bold]x\nfake.png  NORMAL"]
    (folder / "a.jsonl").write_text(
        "\n".join(json.dumps({"id": name, "facts": "-\x1b[31m"}) for name in names)
    )
    rows = list(csv.DictReader(check("a.jsonl", "--format", "csv").out.splitlines()))
    assert [row["input"] for row in rows[:2]] == ["'=1+1", "a;'@SUM(1)"]
    assert rows[0]["facts"].startswith("'-")
    text = check("a.jsonl").out
    assert "\x1b" not in text and "\nfake.png" not in text and "[bold]" in text


def test_checking_facts_imports_nothing_heavy():
    code = "import sys; from logicad_rules.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *COMMAND[3:], "anomalous.facts"], capture_output=True, text=True
    )
    assert "ANOMALOUS" in done.stdout
    assert {"torch", "openai", "numpy", "PIL", "z3"}.isdisjoint(done.stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut short", "a file in its place"])
def test_a_damaged_cache_changes_nothing(folder, damage):
    cache = folder / "cache"

    def run():
        done = subprocess.run(
            [*COMMAND, "normal.facts"], env=os.environ | {"LOGICAD_CACHE": str(cache)}, capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")

    if damage == "cut short":
        run()
        for table in cache.iterdir():
            table.write_bytes(table.read_bytes()[:500])
    else:
        cache.touch()
    run()


@pytest.fixture
def long_batch(folder):
    (folder / "many.jsonl").write_text('{"facts": "left(apple, 1)"}\n' * 200_000)
    with subprocess.Popen(
        [*COMMAND, "many.jsonl"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process


@pytest.mark.slow
def test_a_closed_pipe(long_batch):
    long_batch.stdout.close()
    assert (long_batch.wait(30), long_batch.stderr.read()) == (141, b"")


@pytest.mark.slow
def test_ctrl_c(long_batch):
    long_batch.send_signal(signal.SIGINT)
    assert (long_batch.communicate(timeout=30)[1], long_batch.returncode) == (b"interrupted\n", 130)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, "normal.facts"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: No space left on device\n")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs a shell that closes streams")
def test_closed_streams(folder):
    def run(closing, *arguments):
        command = ["sh", "-c", f'exec "$@" {closing}', "sh", *COMMAND, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run(">&-", "normal.facts") == (
        2,
        "error: standard output is closed, so the results would be lost\n",
    )
    assert run(">&- 2>&-", "normal.facts", "normal.facts", "-o", "out.txt") == (0, "")
    assert (folder / "out.txt").read_text().count("NORMAL") == 2


def test_a_fault_of_the_program_is_no_verdict(check, monkeypatch):
    monkeypatch.setattr("logicad_rules.engine.rules.judge", lambda *_: 1 / 0)
    run = check("normal.facts")
    assert run.code == 2 and "a fault in logicad-rules" in run.out


@pytest.mark.slow
def test_a_report_of_a_language_model_needs_no_vision_extra(check, folder, monkeypatch):
    Image.new("RGB", (64, 64)).save("box.png")
    monkeypatch.setitem(sys.modules, "cv2", None)
    with ScriptedServer() as server:
        server.script["formalise"] = "left(apple, 2)"
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert check("box.png", "--model", "scripted", "--report", "report.html").code == 1
    assert "data:image/webp" in (folder / "report.html").read_text()


def test_products_are_not_taken_for_masks_or_notes(tmp_path):
    files = {
        "list.json": b'{"photo": "a.jpg"}',
        "masks/face_mask.jpg": b"",
        "masks/scene.facts": b"nothing",
        "powershell.txt": "left(bug, 1)\r\n".encode("utf-16"),
        "typed.txt": b"Left(bug, 1)",
    }
    (tmp_path := tmp_path / "mixed").joinpath("masks").mkdir(parents=True)
    for name, content in {**files, "masks/000.png": b"", "notes.txt": b"Line 3 (night)"}.items():
        (tmp_path / name).write_bytes(content)
    found = Inputs([tmp_path], walk := Walk())
    assert [each.file for each in found] == [str(tmp_path / name) for name in files]
    assert walk.passed_over == {"among masks": 1, "`.txt`": 1}
