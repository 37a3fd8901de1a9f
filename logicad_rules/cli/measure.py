"""`logicad-rules measure`."""

import argparse
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logicad_perception.learning.catalogue import all_measures
from logicad_rules import LogicadError, Rules, load
from logicad_rules.cli.batch import with_progress
from logicad_rules.cli.inputs import Input, find_inputs
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.records import csv_row
from logicad_rules.theory.formulas import Entry

if TYPE_CHECKING:
    from logicad_perception.parts import MeasuredParts, PartsObservation

# One photo is decoded while another is in the model.
_AT_ONCE = 3


class Measured(NamedTuple):
    """A photo's observation, or else why there is none."""

    name: str
    observation: "PartsObservation | None"
    error: str = ""


def add_photo_arguments(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument(
        "rules", metavar="FILE", help="a rule file with parts and references; it needs no rule"
    )
    parser.add_argument(
        "photos", nargs="+", type=Path, metavar=metavar, help="a photo, or a folder of photos"
    )
    parser.add_argument(
        "--references", type=Path, metavar="DIR", help="where the reference photos are (default: beside FILE)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An empty cell is a measure that is undefined. Exit code: 0, or 2 if a photo is unusable."
    add_photo_arguments(parser, "PHOTO")


def run(arguments: argparse.Namespace) -> int:
    rules = load(arguments.rules)
    entries = all_measures(rules.file)
    photos = measure_photos(rules, arguments.photos, arguments.references, entries, _tell)
    sys.stdout.write(csv_row(("input", *map(str, entries), "doubtful", "flaw", "error")))
    failed = False
    with closing(photos):
        for name, observation, error in photos:
            if observation:
                doubtful = "; ".join(str(entry) for entry in entries if entry in observation.doubtful)
                cells = (*map(observation.values.get, entries), doubtful, observation.flaw)
            else:
                cells, failed = (None,) * (len(entries) + 2), True
                _tell(f"error: {error}")
            sys.stdout.write(csv_row((name, *cells, error)))
            sys.stdout.flush()
    return 2 if failed else 0


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def measure_photos(
    rules: Rules,
    paths: Sequence[Path],
    references: Path | None,
    entries: Sequence[Entry],
    note: Callable[[str], object],
) -> Generator[Measured, None, None]:
    """Teaches at once, and then measures the photos in their order. Facts files in a folder are passed over."""
    from logicad_perception.parts import teach

    inputs = [
        each
        for path in paths
        for each in list(filter(_is_no_facts, find_inputs([path], note=note)))
        or [Input(str(path), error="it holds facts, but no photo")]
    ]
    measure = partial(_measure, teach(rules, references), entries)
    return with_progress(_side_by_side(measure, inputs), lambda: len(inputs), "measuring")


def _is_no_facts(product: Input) -> bool:
    return product.facts is None and product.description is None


def _side_by_side(
    measure: Callable[[Input], Measured], inputs: Sequence[Input]
) -> Generator[Measured, None, None]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        yield from pool.map(measure, inputs)


def _measure(parts: "MeasuredParts", entries: Sequence[Entry], product: Input) -> Measured:
    from logicad_perception.image import load_photo

    try:
        if product.photo is None:
            raise LogicadError(product.error)
        return Measured(product.name, parts.observe(load_photo(product.photo), entries))
    except LogicadError as error:
        named = f"`{product.name}`" in str(error)
        return Measured(product.name, None, str(error) if named else f"`{product.name}`: {error}")
