"""`logicad-rules compile`."""

import argparse
import sys
from pathlib import Path

from logicad_rules import load
from logicad_rules.inspection.inputs import read_facts
from logicad_rules.language.diagnostics import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="FILE", help="a rule file, or the name of a bundled rule set")
    parser.add_argument("--facts", type=Path, metavar="FILE", help="a scene, whose negation becomes the goal")


def run(arguments: argparse.Namespace) -> int:
    rules = load(arguments.rules)
    facts = read_facts(arguments.facts) if arguments.facts else None
    sys.stdout.write(rules.compile(facts))
    for gap in rules.scene(facts).gaps if facts is not None else ():
        print(f"warning: the goal is incomplete: {printable(gap.reason)}", file=sys.stderr)
    return 0
