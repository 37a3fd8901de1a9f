"""`logicad-rules check`."""

import argparse
import sys
from pathlib import Path

from logicad_rules import Verdict
from logicad_rules.cli.model_options import add_model_options
from logicad_rules.cli.options import (
    add_detection_options,
    add_prover_options,
    add_rule_options,
    inspector_factory,
    note,
)
from logicad_rules.inspection.run import Run

_FORMATS = {".jsonl": "jsonl", ".csv": "csv"}
_EXIT_CODES = {Verdict.NORMAL: 0, Verdict.ANOMALOUS: 1, Verdict.ERROR: 2, Verdict.UNKNOWN: 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The exit code is that of the worst result, in the order "
        "error (2), unknown (3), anomalous (1), normal (0)."
    )
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a photo, a video, a folder, a .facts or a .jsonl file"
    )
    add_rule_options(parser)
    parser.add_argument(
        "--facts",
        action="append",
        default=[],
        metavar="TEXT",
        help="external facts that hold of every product; those of `a.jpg` alone go in `a.facts`",
    )
    parser.add_argument(
        "--format", choices=("text", "jsonl", "csv"), help="default: by the ending of --output, or else text"
    )
    parser.add_argument(
        "--overlay", type=Path, metavar="DIR", help="save each photo with its parts and faults drawn"
    )
    add_detection_options(parser)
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


def run(arguments: argparse.Namespace) -> int:
    format = arguments.format or _FORMATS.get(arguments.output and arguments.output.suffix.lower(), "text")
    job = Run(
        arguments.paths,
        facts="\n".join(arguments.facts),
        detections=arguments.detections,
        classes=arguments.classes,
        format=format,
        repair=format == "text" if arguments.fix is None else arguments.fix,
        output=arguments.output,
        resume=arguments.resume,
        overlay=arguments.overlay,
        proofs=arguments.proofs,
        report=arguments.report,
        cluster=arguments.cluster,
    )
    verdicts = job.check(inspector_factory(arguments)(arguments.rules), sys.stdout, note)
    return _EXIT_CODES[max(verdicts, key=list(Verdict).index)]
