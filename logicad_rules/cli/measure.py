"""`logicad-rules measure`."""

import argparse
from pathlib import Path

from logicad_rules import load
from logicad_rules.cli.options import add_detection_options, add_references, note
from logicad_rules.errors import needing
from logicad_rules.inspection.detections import saved_detections
from logicad_rules.report.records import csv_row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An empty cell is a measure that is undefined. Exit code: 0, or 2 if a photo is unusable."
    parser.add_argument("rules", metavar="FILE", help="a rule file with parts; it needs no rule")
    parser.add_argument(
        "photos", nargs="+", type=Path, metavar="PHOTO", help="a photo, or a folder of photos"
    )
    add_references(parser)
    add_detection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with needing("measuring parts", "vision"):
        from logicad_rules.learning.measuring import PartSource, measure_table

    rules, failed = load(arguments.rules), False
    detections = saved_detections(rules, arguments.detections, arguments.classes)
    source = PartSource(arguments.references, detections=detections)
    for number, row in enumerate(measure_table(rules, arguments.photos, source, note)):
        failed |= bool(number and row[-1])
        print(csv_row(row), end="", flush=True)
    return 2 if failed else 0
