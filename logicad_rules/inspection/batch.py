"""Many inputs, inspected side by side and handed back in their order, in flat memory."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from logicad_rules import Verdict
from logicad_rules.errors import reason_of
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from logicad_rules.report.inspection import Inspection

T = TypeVar("T")

# Short scenes go through each stage in runs, which keeps its code in the CPU's cache.
_READ_AHEAD = 32
_SHORT = 1_000


@dataclass(frozen=True)
class Extras:
    """What to add to each result."""

    repair: bool = False
    # Its `jpeg`, for a folder of overlays or for the report.
    picture: bool = False
    proof: bool = False


def inspect_all(
    inspector: Inspector, inputs: Iterable[Input], extras: Extras | None = None
) -> Iterator[Inspection]:
    inspect = partial(_inspect, inspector, extras or Extras())
    inputs = iter(inputs)
    while products := _read_ahead(inputs):
        if products[-1].needs_perception:
            from logicad_rules.threads import in_order

            yield from in_order(inspect, chain(products, inputs), inspector.photos_at_once)
        else:
            # Facts take less time than handing them to a thread does.
            yield from list(map(inspect, products))


def _read_ahead(inputs: Iterator[Input]) -> list[Input]:
    """A run of short scenes. It ends at a line from a pipe, whose writer may be waiting for the result."""
    products, is_file = [], cache(os.path.isfile)
    for product in islice(inputs, _READ_AHEAD):
        products.append(product)
        if product.needs_perception or len(product.facts or "") > _SHORT or not is_file(product.file or ""):
            break
    return products


def _inspect(inspector: Inspector, extras: Extras, product: Input) -> Inspection:
    inspection = inspector.inspect(product, repair=extras.repair)
    try:
        if extras.picture:
            inspection = inspection.drawn()
        elif inspection.photo is not None:
            inspection = replace(inspection, photo=None, observation=None)
        return _with_proof(inspector, inspection) if extras.proof else inspection
    except Exception as error:
        return inspector.failure(product.name, reason_of(error), inspection.seconds)


def _with_proof(inspector: Inspector, inspection: Inspection) -> Inspection:
    from logicad_rules.provers.prover9.prover import proof_of

    if inspection.verdict not in (Verdict.NORMAL, Verdict.ANOMALOUS):
        return inspection
    rules, details = inspector.rules, dict[str, Any](inspection.details)
    scene, is_normal = rules.scene(inspection.facts), inspection.verdict is Verdict.NORMAL
    proof = proof_of(rules.theory, scene, inspector.reasoning.timeout, is_normal=is_normal)
    if proof is None:
        details["notes"] = [*details.get("notes", ()), "Prover9 found no proof to save"]
    return replace(inspection, proof=proof, details=details)


def with_progress(
    items: Iterable[T], count: Callable[[], int | None], doing: str = "checking"
) -> Generator[T, None, None]:
    """Shows a bar on standard error, if that is a terminal. Only then is `count` called."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (doing, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        yield from progress.track(items, total=count())
