"""`logicad-rules lint`."""

import argparse
from textwrap import indent

from logicad_rules import LogicadError
from logicad_rules.analysis.lint.checks import lint
from logicad_rules.analysis.lint.findings import Check
from logicad_rules.analysis.lint.ways import ways
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.testing.outcome import Status
from logicad_rules.cli.numbers import add_timeout
from logicad_rules.cli.proving import complain, exit_code
from logicad_rules.engine.loading import load_theory, locate
from logicad_rules.language.diagnostics import printable
from logicad_rules.language.includes import read_rule_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "`# lint: ignore CHECK` at the end of a warning's line waives it. "
        "Exit code: 0 clean, 1 findings, 3 undecided, 2 error."
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="a rule file, or a bundled rule set's name")
    parser.add_argument("--ways", action="store_true", help="also list the distinct ways to be normal")
    add_timeout(parser, "one file")


def run(arguments: argparse.Namespace) -> int:
    statuses = []
    for name in arguments.files:
        try:
            statuses.append(_lint(name, arguments))
        except LogicadError as error:
            complain(error)
            statuses.append(Status.ERROR)
    return exit_code(statuses)


def _lint(name: str, arguments: argparse.Namespace) -> Status:
    path = locate(name)
    theory = load_theory(path, read_rule_file(path))
    findings = lint(theory, arguments.timeout)
    for finding in findings:
        print(f"{finding}\n")
    checks = {finding.check for finding in findings}
    count = f"{len(findings)} finding{'s' * (len(findings) > 1)}" if findings else "clean"
    print(f"{printable(name)}: {count}")
    if Check.UNDECIDED in checks:
        return Status.UNDECIDED
    if arguments.ways and Check.CONTRADICTION not in checks:
        try:
            print(indent("\n".join(ways(theory, arguments.timeout)), "  "))
        except Undecided as limit:
            print(f"  undecided: {limit} on the ways to be normal")
            return Status.UNDECIDED
    return Status.FAILED if findings else Status.PASSED
