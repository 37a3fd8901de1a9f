"""`logicad-rules test`."""

import argparse
from collections import Counter
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from logicad_rules import LogicadError, Result, Rules, load
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.testing.coverage import offer, uncovered
from logicad_rules.analysis.testing.examples import PhotoCheck
from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.analysis.testing.suite import suite
from logicad_rules.cli.model_options import add_model_options, model_settings
from logicad_rules.cli.proving import add_timeout, complain, exit_code
from logicad_rules.language.diagnostics import listing, printable
from logicad_rules.saving import save

if TYPE_CHECKING:
    from logicad_rules.inspection.inspector import Inspector

# Unless more are asked for, offers stop at whichever comes first.
_OFFERS = 20
_OFFERED_FACTS = 1_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 all passed, 1 a test failed, 3 undecided, 2 error."
    parser.add_argument("files", nargs="+", metavar="FILE", help="a rule file, or a bundled rule set's name")
    parser.add_argument(
        "--references", type=Path, metavar="DIR", help="where the photos are (default: beside the rules)"
    )
    parser.add_argument("--skip-photos", action="store_true", help="leave out the examples that are photos")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    parser.add_argument(
        "--offers",
        type=int,
        metavar="N",
        help=f"write examples for N rules that none violates (default: {_OFFERS}, or fewer if they are long)",
    )
    add_timeout(parser, "one test")
    add_model_options(parser)


def photo_check(rules: Rules, arguments: argparse.Namespace) -> PhotoCheck:
    """`arguments` has `references` and `timeout`, and any of the model's options."""

    @cache
    def inspector() -> "Inspector":
        from logicad_rules.inspection.inspector import Inspector, Options

        options = Options(arguments.references, model_settings(arguments), timeout=arguments.timeout)
        return Inspector(rules, options)

    def check(photo: Path) -> Result:
        from logicad_rules.inspection.inputs import Input

        if not photo.is_file():
            raise LogicadError(f"there is no photo `{photo}`; name the folder of the photos, or skip them")
        return inspector().inspect(Input(str(photo), photo=photo)).result

    return check


def run(arguments: argparse.Namespace) -> int:
    if arguments.junit:
        _require_report(arguments.junit)
    files: dict[str, dict[str, Outcome]] = {}
    for name in arguments.files:
        try:
            files[name] = _test(name, arguments)
        except LogicadError as error:
            complain(error)
            files[name] = {"load": Outcome(Status.ERROR, tuple(str(error).splitlines()))}
    if arguments.junit:
        _write_report(arguments.junit, files)
    return exit_code(outcome.status for outcomes in files.values() for outcome in outcomes.values())


def _test(name: str, arguments: argparse.Namespace) -> dict[str, Outcome]:
    rules = load(name)
    photos = None if arguments.skip_photos else photo_check(rules, arguments)
    tests = suite(rules, arguments.timeout, photos, arguments.references)
    print(printable(name))
    outcomes = {}
    for test in tests:
        outcome = outcomes[test.name] = test.run()
        if outcome.status is Status.PASSED:
            print(f"  {'proved' if test.name.startswith('property') else 'passed':9}  {test.name}")
        else:
            print(f"  {outcome.status.upper():9}  {test.name}  {printable(str(test.span))}")
            print(indent(str(outcome), " " * 6))
    _offer_examples(rules, arguments)
    counts = Counter(outcome.status for outcome in outcomes.values())
    summary = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    print(f"{printable(name)}: {summary or 'there is no example or property to test'}")
    return outcomes


def _offer_examples(rules: Rules, arguments: argparse.Namespace) -> None:
    names = uncovered(rules.file)
    if not names:
        return
    print(f"\n# No example violates {listing(names, _OFFERS)}.\n")
    facts = 0
    for done, name in enumerate(names):
        enough = done >= _OFFERS or facts >= _OFFERED_FACTS
        if enough if arguments.offers is None else done >= arguments.offers:
            print(f"# `--offers {len(names)}` writes an example for each.\n")
            return
        try:
            example = offer(rules, name, arguments.timeout)
        except Undecided as limit:
            print(f"# Undecided for `{name}`: {limit}.\n")
            facts += _OFFERED_FACTS
        else:
            print(example or f"# No scene violates `{name}`.", end="\n\n")
            facts += len(example.facts) if example else 0


def _require_report(path: Path) -> None:
    """`--junit a.logic b.logic` must not cost the user `a.logic`."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(1) in (b"", b"<"):
                return
    if path.exists():
        raise LogicadError(f"`{path}` is not an XML report, so `--junit` will not replace it")


def _write_report(path: Path, files: dict[str, dict[str, Outcome]]) -> None:
    from logicad_rules.analysis.testing.junit import junit

    path.parent.mkdir(parents=True, exist_ok=True)
    save(path, junit(files))
