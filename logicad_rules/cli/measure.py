"""`logicad-rules measure`."""

import argparse
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from logicad_rules import LogicadError, load
from logicad_rules.inspection.batch import with_progress
from logicad_rules.inspection.inputs import Input, find_inputs
from logicad_rules.language.diagnostics import printable
from logicad_rules.learning.catalogue import all_measures
from logicad_rules.report.records import csv_row

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

# One photo is decoded while another is in the model.
_AT_ONCE = 3


def add_photo_arguments(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument(
        "rules", metavar="FILE", help="a rule file with parts and references; it needs no rule"
    )
    parser.add_argument(
        "photos", nargs="+", type=Path, metavar=metavar, help="a photo, or a folder of photos"
    )
    add_references(parser)


def add_references(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--references", type=Path, metavar="DIR", help="where the reference photos are (default: beside FILE)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An empty cell is a measure that is undefined. Exit code: 0, or 2 if a photo is unusable."
    add_photo_arguments(parser, "PHOTO")


def run(arguments: argparse.Namespace) -> int:
    from logicad_perception.parts import teach

    rules = load(arguments.rules)
    entries = all_measures(rules.file)
    photos = find_photos(arguments.photos, tell)
    parts = teach(rules, arguments.references)
    sys.stdout.write(csv_row(("input", *map(str, entries), "doubtful", "flaw", "error")))
    failed = False
    with closing(measure_each(photos, lambda _, photo: parts.observe(photo, entries))) as outcomes:
        for name, outcome in outcomes:
            if isinstance(outcome, LogicadError):
                failed = True
                tell(f"error: {outcome}")
                cells: list[object] = [*[None] * (len(entries) + 2), str(outcome)]
            else:
                doubtful = "; ".join(str(entry) for entry in entries if entry in outcome.doubtful)
                cells = [*map(outcome.values.get, entries), doubtful, outcome.flaw, None]
            sys.stdout.write(csv_row((name, *cells)))
            sys.stdout.flush()
    return 2 if failed else 0


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def find_photos(paths: Sequence[Path], note: Callable[[str], object]) -> list[Input]:
    """Facts files in a folder are passed over."""
    photos = []
    for path in paths:
        found = [each for each in find_inputs([path], note=note) if each.photo or each.error]
        photos += found or [Input(str(path), error="it holds facts, but no photo")]
    return photos


def measure_each(
    photos: Sequence[Input], measure: Callable[[int, "Image"], T]
) -> Generator[tuple[str, T | LogicadError], None, None]:
    """Each photo's name with its measures or its error, in order. `measure` gets its number too."""
    from logicad_perception.image import load_photo

    def attempt(number: int, photo: Input) -> tuple[str, T | LogicadError]:
        try:
            if photo.photo is None:
                raise LogicadError(photo.error)
            return photo.name, measure(number, load_photo(photo.photo))
        except LogicadError as error:
            named = f"`{photo.name}`" in str(error)
            return photo.name, LogicadError(error if named else f"`{photo.name}`: {error}")

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        yield from with_progress(pool.map(attempt, count(), photos), lambda: len(photos), "measuring")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
