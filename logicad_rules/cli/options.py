"""The options that several verbs share."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from logicad_rules import Inspector, Rules
from logicad_rules.cli.model_options import model_settings
from logicad_rules.cli.numbers import add_timeout, number_in
from logicad_rules.language.diagnostics import printable


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules", required=True, metavar="FILE", help="a rule file, or the name of a bundled rule set"
    )
    add_references(parser)


def add_references(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--references",
        type=Path,
        metavar="DIR",
        help="where the reference photos are (default: beside the rules)",
    )


def add_detection_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("parts from your own detector")
    group.add_argument(
        "--detections",
        type=Path,
        metavar="PATH",
        help="COCO results, or a folder of YOLO text files (with no part marked: beside each photo)",
    )
    group.add_argument(
        "--classes",
        type=Path,
        metavar="FILE",
        help="YOLO's classes.txt or data.yaml, or the COCO file that the results refer to (default: nearby)",
    )


def add_prover_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    engine = parser.add_argument_group("reasoning")
    engine.add_argument("--prover", choices=("z3", "prover9"), default="z3")
    engine.add_argument(
        "--explanations",
        type=number_in(1),
        default=1,
        metavar="N",
        help="list up to N for each violated rule",
    )
    add_timeout(engine, "one product")
    return engine


def inspector_factory(arguments: argparse.Namespace) -> Callable[[Rules | str], Inspector]:
    """Makes inspectors with those of the options above, and of the model's, that the verb has."""
    names = ("references", "prover", "explanations", "timeout")
    given = {name: getattr(arguments, name) for name in names if name in arguments}
    return partial(Inspector, model=model_settings(arguments), **given)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)
