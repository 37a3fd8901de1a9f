"""`logicad-rules demo`."""

import argparse
import os
import shlex
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.style import Style

from logicad_rules import Inspector, LogicadError, Verdict
from logicad_rules.cache import cache_folder
from logicad_rules.errors import needing
from logicad_rules.inspection.batch import Extras, inspect_all
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.attachments import attach
from logicad_rules.report.text import TextReport, wants_colour
from logicad_rules.saving import save

if TYPE_CHECKING:
    from logicad_perception.demo.product import Picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 if each picture gets the verdict that it was drawn for, 1 if not, 2 error."
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("logicad-demo"),
        metavar="DIR",
        help="where to leave the rule file, pictures and overlays (default: %(default)s)",
    )
    parser.add_argument(
        "--line", action="store_true", help="let drawn boards arrive at a station with a page"
    )
    parser.add_argument("--port", type=int, default=8000, help="that page's port (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    with needing("the demo", "vision"):
        from logicad_perception.demo.product import CHECKED, GOOD, REFERENCE, RULE_FILE, rule_text

    folder: Path = arguments.folder
    _heading("1. Drawing a fuse board", "The pictures are drawn, with noise and varied light and position.")
    contents = {RULE_FILE: rule_text().encode()} | {each.path: each.jpeg() for each in (REFERENCE, *CHECKED)}
    edited = [folder / name for name, content in contents.items() if not _leave(folder / name, content)]
    for picture in GOOD:
        if not (folder / picture.path).exists():
            _leave(folder / picture.path, picture.jpeg())
    for path in edited:
        _say(f"Keeping your version of `{path}`.")
    if arguments.line:
        _heading("\n2. Starting a station", "Open its page once the parts are taught. Ctrl-C stops it.")
        return _serve(folder, folder / RULE_FILE, arguments.port)

    _heading(
        "\n2. Teaching its parts",
        "From one marked picture and twenty good ones. The first run downloads two small models.",
    )
    inspector = Inspector(folder.resolve() / RULE_FILE)
    with Console(stderr=True).status("teaching"):
        inspector.prepare()

    _heading(f"\n3. Checking {len(CHECKED)} pictures against {RULE_FILE}", "")
    surprises = list(_check(inspector, folder, CHECKED))
    for line in surprises or ["Each picture got the verdict that it was drawn for."]:
        _say(line)
    if surprises and edited:
        _say("Your edits may be why. To start afresh, name a new folder: `logicad-rules demo DIR`.")

    _heading("\n4. Your turn", f"See the faults in `{folder / 'overlays'}`. Then edit {RULE_FILE} and try:")
    print(
        f"\n  cd {printable(shlex.quote(str(folder)))}\n"
        f"  logicad-rules check pictures --rules {RULE_FILE} --overlay overlays\n"
        f"  logicad-rules measure {RULE_FILE} good > measures.csv\n"
        f"  logicad-rules learn {RULE_FILE} good -o learned.logic"
    )
    return 1 if surprises else 0


def _serve(folder: Path, rules: Path, port: int) -> int:
    from logicad_rules.cli import serve
    from logicad_rules.line.demo_camera import photograph_boards

    camera, archive = folder / "camera", folder / "archive"
    camera.mkdir(exist_ok=True)
    options = [f"--rules={rules}", f"--source={camera}", f"--archive={archive}"]
    options += ["--keep-gb=0.5", "--edit", f"--port={port}"]
    print(f"\n  logicad-rules serve {shlex.join(options)}\n", flush=True)
    # The plain demo may have taught the parts already.
    os.environ["LOGICAD_CACHE"] = str(cache_folder())
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    threading.Thread(target=photograph_boards, args=[camera, archive], daemon=True).start()
    return serve.run(parser.parse_args(options))


def _check(inspector: Inspector, folder: Path, pictures: Iterable["Picture"]) -> Iterable[str]:
    """Prints the results and saves their overlays. Yields a line for each that is not as it was drawn."""
    report = TextReport(colour=wants_colour(sys.stdout))
    by_path = {picture.path: picture for picture in pictures}
    overlays = folder / "overlays"
    overlays.mkdir(exist_ok=True)
    inputs = (Input(path, photo=folder / path) for path in by_path)
    for result in inspect_all(inspector, inputs, Extras(repair=True, picture=True)):
        picture = by_path[result.input]
        if not result.jpeg:
            raise LogicadError(result.reason)
        attach(overlays, result.input, ".jpg", result.jpeg)
        print(report.lines(result), flush=True)
        if result.verdict != picture.verdict or not set(picture.violates) <= set(result.violated):
            drawn = _outcome(picture.verdict, picture.violates)
            found = _outcome(result.verdict, result.violated)
            yield f"`{picture.path}` was drawn to be {drawn}, but is {found}."


def _outcome(verdict: Verdict, rules: Iterable[str]) -> str:
    return f"{verdict} ({', '.join(sorted(rules))})" if rules else verdict


def _leave(path: Path, content: bytes) -> bool:
    """Writes the file unless there is one. Returns whether it now has this content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(path):
        save(path, content)
    return path.read_bytes() == content


def _heading(title: str, text: str) -> None:
    print(Style(bold=True).render(title) if wants_colour(sys.stdout) else title)
    _say(text)


def _say(text: str) -> None:
    print(printable(text), flush=True)
