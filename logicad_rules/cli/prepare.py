"""`logicad-rules prepare`."""

import argparse

from logicad_rules import load
from logicad_rules.cli.options import add_references
from logicad_rules.language.diagnostics import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Checks then need no network, no torch and no model. On another machine, copy the file that this "
        "names to the same place in its cache folder, LOGICAD_CACHE."
    )
    parser.add_argument("rules", nargs="+", metavar="FILE", help="a rule file with parts and references")
    add_references(parser)


def run(arguments: argparse.Namespace) -> int:
    from logicad_perception.parts import prepare

    for name in arguments.rules:
        print(printable(f"`{name}` is ready: {prepare(load(name), arguments.references)}"), flush=True)
    return 0
