"""From what is in doubt to readings, and from the readings' values to facts."""

import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

from logicad_perception.parts.finder import Found, Readings
from logicad_perception.parts.measuring import Value
from logicad_rules.theory.formulas import Entry

MOST_READINGS = 48

Choice = Mapping[str, Sequence[Found]]


def choices(regions: Mapping[str, Sequence[Readings]], wanted: set[str]) -> tuple[list[Choice], bool]:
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
    found: list[Choice] = []
    for pick in picks:
        choice = {name: list[Found]() for name in regions}
        for (name, _), instances in zip(options, pick, strict=True):
            choice[name] += instances
        found.append(choice)
    return found, complete


def _settled(readings: Readings) -> list[Sequence[Found]]:
    """The readings of one region, with each instance of one kind."""
    ways = (
        itertools.product(
            *([Found(each.shape, (kind,)) for kind in each.kinds] or [each] for each in reading)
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
    # The syntax of facts has no exponents.
    text = f"{Decimal(str(value)).normalize():f}" if isinstance(value, float) else value
    return f"{entry.predicate}({', '.join([*entry.arguments, str(text)])})"
