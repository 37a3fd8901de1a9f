"""From what is in doubt to readings, and from the readings' values to facts."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from logicad_perception.measures.detections import Alternatives, Detection, Instances
from logicad_perception.measures.shapes import Shape
from logicad_rules import quoted
from logicad_rules.sources import TEXT, Entry, Value

MOST_READINGS = 48

Regions = Mapping[str, Sequence[Alternatives]]


def doubts(regions: Regions) -> dict[str, list[Shape]]:
    """The parts whose number or kinds are in doubt, each with the instances that this is about."""
    shapes = {
        name: [
            each.shape for ways in own for each in max(ways, key=len) if len(ways) > 1 or len(each.kinds) > 1
        ]
        for name, own in regions.items()
    }
    return {name: own for name, own in shapes.items() if own}


def choices(regions: Regions, wanted: set[str]) -> tuple[list[Mapping[str, Instances]], bool]:
    """Each way to settle the doubts about the `wanted` parts, the likeliest first, and whether these are all.

    Where there are too many, the others are only those with the fewest and with the most instances.
    """
    options = [
        (name, _settled(readings)[: None if name in wanted else 1])
        for name, own in regions.items()
        for readings in own
    ]
    complete = math.prod(len(ways) for _, ways in options) <= MOST_READINGS
    if complete:
        picks = list(itertools.product(*(ways for _, ways in options)))
    else:
        picks = [
            tuple(ways[0] for _, ways in options),
            tuple(min(ways, key=len) for _, ways in options),
            tuple(max(reversed(ways), key=len) for _, ways in options),
        ]
    found: list[Mapping[str, Instances]] = []
    for pick in picks:
        choice = {name: list[Detection]() for name in regions}
        for (name, _), instances in zip(options, pick, strict=True):
            choice[name] += instances
        found.append(choice)
    return found, complete


def _settled(readings: Alternatives) -> list[Instances]:
    """The readings of one region, with each instance of one kind."""
    ways = (
        itertools.product(
            *([replace(each, kinds=(kind,)) for kind in each.kinds] or [each] for each in reading)
        )
        for reading in readings
    )
    return [way for own in ways for way in itertools.islice(own, MOST_READINGS + 1)]


def agreed(readings: Sequence[Mapping[Entry, Value]]) -> dict[Entry, Value]:
    first, *others = readings
    return {
        entry: value for entry, value in first.items() if all(other.get(entry) == value for other in others)
    }


def state(readings: Sequence[Mapping[Entry, Value]]) -> list[str]:
    """A fact for each value that all readings share, and one more that lists how they differ."""
    shared = agreed(readings)
    rests = [
        " and ".join(_fact(entry, value) for entry, value in reading.items() if entry not in shared)
        for reading in readings
    ]
    facts = [_fact(entry, value) for entry, value in shared.items()]
    if all(rests):
        facts.append(" or ".join(f"({rest})" if " and " in rest else rest for rest in dict.fromkeys(rests)))
    return facts


def _fact(entry: Entry, value: Value) -> str:
    if isinstance(value, bool):
        return str(entry) if value else f"not {entry}"
    if entry.sort is TEXT:
        value = quoted(str(value))
    # The syntax of facts has no exponents.
    text = f"{Decimal(str(value)).normalize():f}" if isinstance(value, float) else value
    return f"{entry.predicate}({', '.join([*entry.arguments, str(text)])})"
