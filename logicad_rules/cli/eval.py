"""`logicad-rules eval`."""

import argparse
import json
import sys
from pathlib import Path

from logicad_rules.cli.model_options import add_model_options
from logicad_rules.cli.options import add_detection_options, add_rule_options, inspector_factory
from logicad_rules.evaluation.labels import GOOD
from logicad_rules.evaluation.tables import as_text
from logicad_rules.inspection.dataset import evaluate
from logicad_rules.inspection.detections import saved_detections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit code: 0, or 2 if any input could not be checked."
    parser.add_argument(
        "dataset",
        type=Path,
        metavar="DATASET",
        help="one product of MVTec LOCO or AD, a folder of good and bad folders, or a .jsonl file",
    )
    add_rule_options(parser)
    parser.add_argument(
        "--good",
        action="append",
        type=str.casefold,
        default=list(GOOD),
        metavar="NAME",
        help=f"a name of folders that hold good products, besides {', '.join(GOOD)}",
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_detection_options(parser)
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inspector = inspector_factory(arguments)(arguments.rules)
    detections = saved_detections(inspector.rules, arguments.detections, arguments.classes)
    scores = evaluate(inspector, arguments.dataset, arguments.good, detections)
    sys.stdout.write(as_text(scores) if arguments.format == "text" else json.dumps(scores, indent=2) + "\n")
    return 2 if scores["errors"] else 0
