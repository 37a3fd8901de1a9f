"""`logicad-rules learn`."""

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from logicad_rules import LogicadError, load, loads
from logicad_rules.cli.model_options import add_endpoint_options, model_settings
from logicad_rules.cli.options import add_detection_options, add_references, note
from logicad_rules.errors import needing, reason_of
from logicad_rules.files import PHOTO_ENDINGS
from logicad_rules.inspection.detections import saved_detections
from logicad_rules.language.diagnostics import Source, printable
from logicad_rules.learning.output import require_writable, save_learned

if TYPE_CHECKING:
    from logicad_rules.learning.starting import Start


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit code: 0, or 2 for an error. An unreadable photo is one, but OUT is written from the rest."
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="[FILE] GOOD",
        help="good photos or folders of them, after a rule file with parts if there is one; "
        "without one, the parts are found in the photos",
    )
    for option, meaning in (
        ("--bad", "photos of bad products: limits are tightened to reject them, and they become examples"),
        ("--good", "photos that are good though they look odd: limits admit them, and they become examples"),
    ):
        add(option, nargs="+", action="extend", default=[], type=Path, metavar="PHOTO", help=meaning)
    add_references(parser)
    add_detection_options(parser)
    add(
        "--force",
        action="store_true",
        help="write even if a bad example would pass, or marks seem to be missing",
    )
    add(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="OUT",
        help="the new rule file; if there is one by that name, a copy of it is kept",
    )
    add(
        "--name-parts", action="store_true", help="show the parts that are found to a language model, to name"
    )
    add_endpoint_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from logicad_rules.learning.learn import learn

    (first, *others), output, references = arguments.paths, arguments.output, arguments.references
    if Path(first).is_dir() or Path(first).suffix.lower() in PHOTO_ENDINGS:
        started, photos = _start(arguments), []
        rules = loads(started.text, output)
    elif arguments.name_parts:
        raise LogicadError(f"`--name-parts` is for parts that are found in photos, and `{first}` has its own")
    else:
        started, rules, photos = None, load(first), [Path(each) for each in others]
        require_writable(output, rules)
    learned = learn(
        rules,
        photos,
        bad=arguments.bad,
        good=arguments.good,
        references=references,
        detections=saved_detections(rules, arguments.detections, arguments.classes),
        force=arguments.force,
    )
    copy = save_learned(Source(rules.file.path, learned.text), output, references)
    summary, *notes = learned.notes
    if started:
        notes = [*started.notes, f"`{started.save_picture(output)}` shows what was found", *notes]
    for each in [*notes, *([f"what `{output}` held before is now in `{copy}`"] if copy else [])]:
        note(f"note: {reason_of(LogicadError(each))}")
    command = ["--rules", str(output)]
    for option in ("references", "detections", "classes"):
        command += [f"--{option}", str(path)] if (path := getattr(arguments, option)) else []
    for line in (
        *learned.changes,
        *(f"still passes: {photo}" for photo in learned.escapes),
        f"{output}: {summary}",
        f"read it, and then run: logicad-rules check PHOTO... {shlex.join(command)}",
    ):
        print(printable(line))
    return 0 if learned.complete and (not started or started.complete) else 2


def _start(arguments: argparse.Namespace) -> "Start":
    from logicad_rules.learning.starting import start

    if arguments.detections:
        raise LogicadError("`--detections` needs a rule file that declares their parts, before the photos")
    namer = None
    if arguments.name_parts:
        with needing("naming parts", "vlm"):
            from logicad_perception.discovery.asking import ModelNamer

        namer = ModelNamer(model_settings(arguments))
    # The paths to the photos lead through that folder.
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    photos = [Path(each) for each in arguments.paths]
    return start(photos, arguments.output, bad=arguments.bad, references=arguments.references, namer=namer)
