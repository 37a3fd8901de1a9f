"""`logicad-rules check`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from logicad_rules import Rules, Verdict, limits, load
from logicad_rules.cli.batch import inspect_all, with_progress
from logicad_rules.cli.inputs import find_inputs
from logicad_rules.cli.inspector import Inspector, Options
from logicad_rules.cli.model_options import add_model_options, model_settings
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.attachments import attach
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.records import CSV_HEADER, csv_line, json_line
from logicad_rules.report.text import TextReport, wants_colour

EXIT_CODES = {Verdict.NORMAL: 0, Verdict.ANOMALOUS: 1, Verdict.ERROR: 2, Verdict.UNKNOWN: 3}


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules", required=True, metavar="FILE", help="a rule file, or the name of a bundled rule set"
    )
    parser.add_argument(
        "--references",
        type=Path,
        metavar="DIR",
        help="where the reference photos are (default: beside the rules)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0 normal, 1 anomalous, 3 unknown, 2 error. A batch exits with the last of these that it has."
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a photo, a folder, a .facts or a .jsonl file"
    )
    add_rule_options(parser)
    parser.add_argument("--format", choices=("text", "jsonl", "csv"), default="text")
    parser.add_argument(
        "--overlay", type=Path, metavar="DIR", help="save each photo with its parts and faults drawn"
    )
    engine = parser.add_argument_group("reasoning")
    engine.add_argument("--prover", choices=("z3", "prover9"), default="z3")
    engine.add_argument("--proofs", type=Path, metavar="DIR", help="save Prover9's proof of each verdict")
    engine.add_argument(
        "--explanations", type=_positive, default=1, metavar="N", help="list up to N for each violated rule"
    )
    engine.add_argument(
        "--fix",
        action=argparse.BooleanOptionalAction,
        help="work out the smallest repair (default: in text only)",
    )
    engine.add_argument(
        "--timeout",
        type=_positive,
        default=limits.SOLVER_SECONDS,
        metavar="SECONDS",
        help="the prover's time for one product (default: %(default)g)",
    )
    add_model_options(parser)


def _positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 100_000):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to 100000, not `{text}`")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    rules = load(arguments.rules)
    if arguments.prover == "prover9" or arguments.proofs:
        from logicad_rules.provers.prover9 import find_program

        find_program()
    options = Options(
        references=arguments.references,
        model=model_settings(arguments),
        prover=arguments.prover,
        explanations=arguments.explanations,
        repair=arguments.format == "text" if arguments.fix is None else arguments.fix,
        timeout=arguments.timeout,
        overlay=arguments.overlay is not None,
        proof=arguments.proofs is not None,
    )
    inspector = Inspector(rules, options)
    outputs = [folder for folder in (arguments.overlay, arguments.proofs) if folder]
    for folder in outputs:
        folder.mkdir(parents=True, exist_ok=True)

    def count() -> int | None:
        # A pipe can be read only once.
        if all(Path(path).is_file() or Path(path).is_dir() for path in arguments.paths):
            return sum(1 for _ in find_inputs(arguments.paths, skip=outputs))
        return None

    inputs = find_inputs(
        arguments.paths, skip=outputs, note=lambda text: print(printable(text), file=sys.stderr)
    )
    with closing(with_progress(inspect_all(inspector, inputs), count)) as inspections:
        verdicts = _write(inspections, rules, arguments)
    if verdicts.total() > 1:
        counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
        print(f"{verdicts.total()} checked: {counts}", file=sys.stderr)
    return EXIT_CODES[max(verdicts, key=list(Verdict).index)]


def _write(
    inspections: Iterable[Inspection], rules: Rules, arguments: argparse.Namespace
) -> Counter[Verdict]:
    formats = {
        "text": TextReport(rules, colour=wants_colour(sys.stdout)).lines,
        "jsonl": json_line,
        "csv": csv_line,
    }
    render = formats[arguments.format]
    if arguments.format == "csv":
        sys.stdout.write(CSV_HEADER)
    verdicts: Counter[Verdict] = Counter()
    for inspection in inspections:
        verdicts[inspection.result.verdict] += 1
        if inspection.overlay:
            attach(arguments.overlay, inspection.input, ".jpg", inspection.overlay)
        if inspection.proof:
            attach(arguments.proofs, inspection.input, ".proof", inspection.proof.encode())
        sys.stdout.write(render(inspection))
        sys.stdout.flush()
    return verdicts
