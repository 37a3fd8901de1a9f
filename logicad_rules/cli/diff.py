"""`logicad-rules diff`."""

import argparse

from logicad_rules import load
from logicad_rules.analysis.diff.compare import Addition, Found, Witness, diff
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.testing.examples import reasons
from logicad_rules.analysis.testing.outcome import Status, show_scene
from logicad_rules.cli.proving import add_timeout, exit_code
from logicad_rules.language.diagnostics import listing, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 the same, 1 different, 3 undecided, 2 error."
    parser.add_argument("old", metavar="OLD", help="a rule file, or a bundled rule set's name")
    parser.add_argument("new", metavar="NEW", help="its new version")
    add_timeout(parser, "each direction")


def run(arguments: argparse.Namespace) -> int:
    difference = diff(load(arguments.old), load(arguments.new), arguments.timeout)
    if difference.same:
        print("the same: both files pass exactly the same scenes")
        return exit_code([])
    _show("looser", difference.looser, "new", "old")
    if difference.drift and not isinstance(difference.looser, Witness):
        print("  a PHOTO that the old file rejects may still pass, as perception has changed")
    _show("stricter", difference.stricter, "old", "new")
    if difference.drift:
        print("CHANGED PERCEPTION: the same photo may give other facts, which no proof covers")
        for change in difference.drift:
            print(f"  {printable(change)}")
    differ = difference.drift or any(
        isinstance(each, Witness | Addition) for each in (difference.looser, difference.stricter)
    )
    return exit_code([Status.FAILED if differ else Status.UNDECIDED])


def _show(change: str, found: Found, passing: str, other: str) -> None:
    match found:
        case None:
            print(f"not {change}: the {other} file passes all facts that the {passing} one passes")
        case Addition(names):
            print(f"not {change} in its rules: whatever keeps the {passing} rules keeps the {other} ones")
            print(f"  only the {passing} file can read facts about {printable(listing(names))}")
        case Undecided():
            print(f"UNDECIDED whether {change}: {printable(str(found))}")
        case Witness(facts, result, word):
            cause = f" in its words, such as `{printable(word)}`" if word else ""
            print(f"{change.upper()}{cause}: only the {passing} file passes\n{show_scene(facts)}")
            print(f"  the {other} file calls it {result.verdict}:")
            for reason in reasons(result):
                print(f"    {printable(reason)}")
