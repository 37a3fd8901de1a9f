"""`logicad-rules draft`."""

import argparse
import os
import sys
from pathlib import Path

from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError
from logicad_rules.cli.model_options import add_endpoint_options, add_number, model_settings
from logicad_rules.cli.options import note
from logicad_rules.errors import needing
from logicad_rules.language.text import decode, read_bytes, tidy

_SPECIFICATION_BYTES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "specification",
        nargs="?",
        metavar="SPECIFICATION",
        help="what a good product looks like: a text file, or the words themselves in quotes",
    )
    parser.add_argument("--photo", type=Path, help="a photo of a good product")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="a new file (default: standard output)"
    )
    add_number(parser, "attempts", 1, 20, "how often the model may try", default=4)
    add_endpoint_options(parser)


def run(arguments: argparse.Namespace) -> int:
    specification, output = _specification(arguments.specification or ""), arguments.output
    if not specification and not arguments.photo:
        raise LogicadError("give a specification, a `--photo` of a good product, or both")
    if output and os.path.lexists(output):
        raise LogicadError(f"`{output}` exists already: choose another name")
    if output and not output.parent.is_dir():
        raise LogicadError(f"there is no folder `{output.parent}`")
    with needing("drafting rules", "vlm"):
        from logicad_rules.learning.drafting import draft

    settings, tokens = model_settings(arguments), Tokens()
    text = draft(
        specification, arguments.photo, settings, attempts=arguments.attempts, tokens=tokens, note=note
    )
    if output:
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    else:
        sys.stdout.write(text)
    used = tokens.totals()
    cost = f"{used['prompt']} prompt and {used['completion']} completion tokens"
    note(f"drafted with {cost}; read it, then run `logicad-rules lint` on it")
    return 0


def _specification(given: str) -> str:
    """One word is taken for a file's name, so that a mistyped name is not sent off as the specification."""
    if os.path.lexists(given) or len(given.split()) == 1 or given.lower().endswith((".txt", ".md")):
        given = decode(read_bytes(Path(given), _SPECIFICATION_BYTES), given)
    return tidy(given.encode(errors="replace").decode()).strip()
