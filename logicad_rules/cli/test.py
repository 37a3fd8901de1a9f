"""`logicad-rules test`."""

import argparse
from collections import Counter
from pathlib import Path
from textwrap import indent

from logicad_rules import LogicadError, load
from logicad_rules.analysis.testing.coverage import OFFERS, offers
from logicad_rules.analysis.testing.junit import require_replaceable, write_junit
from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.analysis.testing.suite import suite
from logicad_rules.cli.model_options import add_model_options
from logicad_rules.cli.numbers import add_timeout
from logicad_rules.cli.options import add_references, inspector_factory
from logicad_rules.cli.proving import complain, exit_code
from logicad_rules.language.diagnostics import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 all passed, 1 a test failed, 3 undecided, 2 error."
    parser.add_argument("files", nargs="+", metavar="FILE", help="a rule file, or a bundled rule set's name")
    add_references(parser)
    parser.add_argument("--skip-photos", action="store_true", help="leave out the examples that are photos")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    parser.add_argument(
        "--offers",
        type=int,
        metavar="N",
        help=f"write examples for N rules that none violates (default: {OFFERS}, or fewer if they are long)",
    )
    add_timeout(parser, "one test")
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.junit:
        require_replaceable(arguments.junit)
    files: dict[str, dict[str, Outcome]] = {}
    for name in arguments.files:
        try:
            files[name] = _test(name, arguments)
        except LogicadError as error:
            complain(error)
            files[name] = {"load": Outcome(Status.ERROR, tuple(str(error).splitlines()))}
    if arguments.junit:
        write_junit(arguments.junit, files)
    return exit_code(outcome.status for outcomes in files.values() for outcome in outcomes.values())


def _test(name: str, arguments: argparse.Namespace) -> dict[str, Outcome]:
    rules = load(name)
    photos = None if arguments.skip_photos else inspector_factory(arguments)(rules).check
    tests = suite(rules, arguments.timeout, photos, arguments.references)
    print(printable(name))
    outcomes = {}
    for test in tests:
        outcome = outcomes[test.name] = test.run()
        if outcome.status is Status.PASSED:
            word = "proved" if test.name.startswith("property") else "passed"
            print(f"  {word:9}  {test.name}{outcome.caveat}")
        else:
            print(f"  {outcome.status.upper():9}  {test.name}  {printable(str(test.span))}")
            print(indent(str(outcome), " " * 6))
    for paragraph in offers(rules, arguments.timeout, arguments.offers):
        print(paragraph, end="\n\n")
    counts = Counter(outcome.status for outcome in outcomes.values())
    summary = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    print(f"{printable(name)}: {summary or 'there is no example or property to test'}")
    return outcomes
