"""`logicad-rules diff`."""

import argparse

from logicad_rules import load
from logicad_rules.analysis.diff.compare import diff
from logicad_rules.cli.numbers import add_timeout
from logicad_rules.cli.proving import exit_code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 the same, 1 different, 3 undecided, 2 error."
    parser.add_argument("old", metavar="OLD", help="a rule file, or a bundled rule set's name")
    parser.add_argument("new", metavar="NEW", help="its new version")
    add_timeout(parser, "each direction")


def run(arguments: argparse.Namespace) -> int:
    difference = diff(load(arguments.old), load(arguments.new), arguments.timeout)
    print(difference)
    return exit_code([difference.status])
