"""`logicad-rules learn`."""

import argparse
import shlex
from pathlib import Path

from logicad_rules import LogicadError, load
from logicad_rules.cli.options import add_detection_options, add_references, note
from logicad_rules.errors import reason_of
from logicad_rules.inspection.detections import saved_detections
from logicad_rules.language.diagnostics import Source, printable
from logicad_rules.learning.output import require_writable, save_learned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit code: 0, or 2 for an error. An unreadable photo is one, but OUT is written from the rest."
    )
    add = parser.add_argument
    add("rules", metavar="FILE", help="a rule file with parts; it needs no rule")
    add(
        "photos",
        nargs="*",
        type=Path,
        metavar="GOOD_PHOTO",
        help="a photo or a folder of them, to add to those that FILE lists",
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


def run(arguments: argparse.Namespace) -> int:
    from logicad_rules.learning.learn import learn

    rules, output, references = load(arguments.rules), arguments.output, arguments.references
    require_writable(output, rules)
    learned = learn(
        rules,
        arguments.photos,
        bad=arguments.bad,
        good=arguments.good,
        references=references,
        detections=saved_detections(rules, arguments.detections, arguments.classes),
        force=arguments.force,
    )
    copy = save_learned(Source(rules.file.path, learned.text), output, references)
    summary, *notes = learned.notes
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
    return 0 if learned.complete else 2
