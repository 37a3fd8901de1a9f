"""`logicad-rules check`."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from logicad_rules import LogicadError, Rules, Verdict, limits, load
from logicad_rules.cli.model_options import add_model_options, model_settings
from logicad_rules.inspection.batch import inspect_all, with_progress
from logicad_rules.inspection.inputs import Input, find_inputs
from logicad_rules.inspection.inspector import Inspector, Options, needing
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.attachments import attach, is_attachment
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.records import CSV_HEADER, csv_line, json_line
from logicad_rules.report.text import TextReport, wants_colour

if TYPE_CHECKING:
    from logicad_rules.inspection.journal import Journal
    from logicad_rules.report.html import HtmlReport

_FORMATS = {".jsonl": "jsonl", ".csv": "csv"}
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
    parser.epilog = (
        "The exit code is that of the worst result, in the order "
        "error (2), unknown (3), anomalous (1), normal (0)."
    )
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a photo, a folder, a .facts or a .jsonl file"
    )
    add_rule_options(parser)
    parser.add_argument(
        "--format", choices=("text", "jsonl", "csv"), help="default: by the ending of --output, or else text"
    )
    parser.add_argument(
        "--overlay", type=Path, metavar="DIR", help="save each photo with its parts and faults drawn"
    )
    batch = parser.add_argument_group("large batches")
    batch.add_argument(
        "--report", type=Path, metavar="FILE.html", help="write one page that sums up the batch"
    )
    batch.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the results to a new file")
    batch.add_argument("--resume", action="store_true", help="go on where an earlier run left --output")
    batch.add_argument("--cluster", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    engine = add_prover_options(parser)
    engine.add_argument("--proofs", type=Path, metavar="DIR", help="save Prover9's proof of each verdict")
    engine.add_argument(
        "--fix",
        action=argparse.BooleanOptionalAction,
        help="work out the smallest repair (default: in text only)",
    )
    add_model_options(parser)


def add_prover_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    engine = parser.add_argument_group("reasoning")
    engine.add_argument("--prover", choices=("z3", "prover9"), default="z3")
    engine.add_argument(
        "--explanations", type=positive, default=1, metavar="N", help="list up to N for each violated rule"
    )
    engine.add_argument(
        "--timeout",
        type=positive,
        default=limits.SOLVER_SECONDS,
        metavar="SECONDS",
        help="the prover's time for one product (default: %(default)g)",
    )
    return engine


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= 100_000):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to 100000, not `{text}`")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    _require_sound(arguments)
    if not arguments.format:
        arguments.format = _FORMATS.get(arguments.output and arguments.output.suffix.lower(), "text")
    inspector = Inspector(load(arguments.rules), _options(arguments))
    folders = [folder for folder in (arguments.overlay, arguments.proofs) if folder]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    report = None
    if arguments.report:
        from logicad_rules.report.html import HtmlReport

        report = HtmlReport(inspector.rules, arguments.report)

    with ExitStack() as stack:
        inspect: Callable[[Iterable[Input]], Iterator[Inspection]] = partial(inspect_all, inspector)
        if arguments.cluster:
            with needing("`--cluster`", "cluster"):
                from logicad_rules.inspection.cluster import Cluster

            inspect = stack.enter_context(closing(Cluster(arguments.cluster, inspector, _note))).inspect_all
        own = [*folders, _destination(arguments)]
        inputs = find_inputs(arguments.paths, skip=own, note=_note)
        verdicts: Counter[Verdict] = Counter()
        journal = None
        if arguments.output:
            journal = stack.enter_context(closing(_journal(arguments, inspector)))
            for verdict, reported in journal.earlier():
                verdicts[verdict] += 1
                if report and reported:
                    report.add(*reported)
            if verdicts:
                _note(f"going on after the {verdicts.total()} results in `{arguments.output}`")
            inputs = journal.remaining(inputs)
        count = partial(_count, arguments.paths, own, verdicts.total())
        inspections = stack.enter_context(closing(with_progress(inspect(inputs), count)))
        verdicts += _write(inspections, inspector.rules, arguments, journal, report)
        if journal:
            journal.finish()
        if report:
            report.save()
        if journal and not arguments.resume:
            journal.discard()
    if verdicts.total() > 1:
        counts = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict if verdicts[verdict])
        _note(f"{verdicts.total()} checked: {counts}")
    return EXIT_CODES[max(verdicts, key=list(Verdict).index)]


def _require_sound(arguments: argparse.Namespace) -> None:
    output, report, overlay = arguments.output, arguments.report, arguments.overlay
    if arguments.resume and not output:
        raise LogicadError("`--resume` needs `--output FILE`, the results to go on with")
    if output and report and output.resolve() == report.resolve():
        raise LogicadError(f"`--output` and `--report` both name `{output}`; give each its own file")
    paths = {os.path.realpath(path): path for path in arguments.paths}
    if overlay and os.path.realpath(overlay) in paths:
        raise LogicadError(f"overlays in `{overlay}` would be checked as photos; give them their own folder")
    for folder in filter(None, (overlay, arguments.proofs)):
        # Among the inputs it is passed over, and with it any product that it holds.
        if folder.is_dir() and not paths.keys().isdisjoint(map(str, folder.resolve().parents)):
            for each in find_inputs([folder]):
                if each.name != str(folder) and not is_attachment(each.name):
                    raise LogicadError(f"`{each.name}` would go unchecked; save into an empty folder")
    if path := paths.get(os.path.realpath(_destination(arguments))):
        raise LogicadError(f"`{path}` is both an input and where the results go; write them elsewhere")


def _destination(arguments: argparse.Namespace) -> Path:
    """Read as an input, each of its results would give another, without end. The shell may have opened it."""
    return Path(arguments.output or "/dev/stdout")


def _options(arguments: argparse.Namespace) -> Options:
    if (arguments.prover == "prover9" or arguments.proofs) and not arguments.cluster:
        from logicad_rules.provers.prover9.prover import find_program

        find_program()
    return Options(
        references=arguments.references,
        model=model_settings(arguments),
        prover=arguments.prover,
        explanations=arguments.explanations,
        repair=arguments.format == "text" if arguments.fix is None else arguments.fix,
        timeout=arguments.timeout,
        overlay=bool(arguments.overlay),
        thumbnail=bool(arguments.report),
        proof=arguments.proofs is not None,
    )


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _count(paths: list[str], skip: list[Path], done: int) -> int | None:
    # A pipe can be read only once.
    if all(Path(path).is_file() or Path(path).is_dir() for path in paths):
        return max(0, sum(1 for _ in find_inputs(paths, skip=skip)) - done)
    return None


def _journal(arguments: argparse.Namespace, inspector: Inspector) -> "Journal":
    from logicad_rules.inspection.journal import Journal, settings_of

    settings = settings_of(inspector) | {
        f"`--{name}`": str(getattr(arguments, name)) for name in ("format", "overlay", "proofs")
    }
    settings["`--report`"] = str(bool(arguments.report))
    # Under another spelling of a path, its photos would have other names and be checked twice.
    settings["the list of paths"] = ascii([path.rstrip("/") for path in arguments.paths])
    header = CSV_HEADER if arguments.format == "csv" else ""
    return Journal(arguments.output, settings, header, resume=arguments.resume)


def _write(
    inspections: Iterable[Inspection],
    rules: Rules,
    arguments: argparse.Namespace,
    journal: "Journal | None",
    report: "HtmlReport | None",
) -> Counter[Verdict]:
    formats = {
        "text": TextReport(colour=not journal and wants_colour(sys.stdout)).lines,
        "jsonl": json_line,
        "csv": csv_line,
    }
    render = formats[arguments.format]
    if arguments.format == "csv" and not journal:
        sys.stdout.write(CSV_HEADER)
    verdicts: Counter[Verdict] = Counter()
    for inspection in inspections:
        verdicts[inspection.result.verdict] += 1
        if inspection.jpeg and arguments.overlay:
            attach(arguments.overlay, inspection.input, ".jpg", inspection.jpeg)
        if inspection.proof:
            attach(arguments.proofs, inspection.input, ".proof", inspection.proof.encode())
        reported = report.take(inspection) if report else None
        if journal:
            journal.write(render(inspection), inspection.result.verdict, reported)
        else:
            sys.stdout.write(render(inspection))
            sys.stdout.flush()
    return verdicts
