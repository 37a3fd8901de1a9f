"""Limits that bad photos call for, as far as the good photos leave room."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import hypot, inf
from typing import NamedTuple

from logicad_rules.learning.findings import Condition, Heading, spoken
from logicad_rules.learning.limits import headings
from logicad_rules.learning.quantities import quantity
from logicad_rules.learning.samples import Sample, Table
from logicad_rules.learning.spread import rounded, seen, spread_of
from logicad_rules.learning.terms import Measured, Range, Term

# All the tightenings together may add this much to the chance of a false reject.
_BUDGET = 0.01
# A limit that exists is tightened unless a new one tells the bad photo apart this many times better.
_EXISTING_PREFERENCE = 1.25
# The measures of one part or zone that can get a limit for a bad photo's sake.
EXTRA_MEASURES = ("area", "length", "breadth", "thinnest", "thickest", "brightness", "saturation", "hue")
_SLACK = 0.01
# A side lies at least this many times as far from the mean as the farthest good photo on it.
_BEYOND = 1.2

# One side of a limit: its rule, its term, and -1 for the low side or 1 for the high one.
Side = tuple[Heading, Term, int]


class _Room(NamedTuple):
    """The middle of the good photos' `values`, and how far from it a side can lie."""

    middle: float
    reach: float
    values: list[float]


def choose_sides(
    table: Table,
    conditions: Sequence[Condition],
    passing: Sequence[Sample],
    is_written: Callable[[Condition], bool],
) -> dict[Side, float]:
    """The side that best tells each `passing` bad photo from the good ones, with its share of the budget.

    A side that the user has decided on would not be written, and is passed over.
    """
    existing = [
        (heading, formula)
        for heading, formula, _ in conditions
        if isinstance(formula, Range) and _can_be_tightened(table, formula.term.operands[0])
    ]
    limited = {limit.term for _, limit in existing}
    new = [each for each in _open_limits(table, passing) if each[1].term not in limited]
    share = _BUDGET / max(2, len(passing))
    votes: Counter[Side] = Counter()
    for sample in passing:
        scores = {
            (heading, limit.term, sign): beyond * (_EXISTING_PREFERENCE if limit.term in limited else 1)
            for heading, limit in existing + new
            for sign in (-1, 1)
            if (beyond := _beyond(table, heading, limit, sign, share, sample)) > 1
            and is_written(
                Condition(heading, Range(limit.term, high=1) if sign > 0 else Range(limit.term, 1), "")
            )
        }
        if scores:
            votes[max(scores, key=lambda side: scores[side])] += 1
    return {side: share * number for side, number in votes.items()}


def _beyond(table: Table, heading: Heading, limit: Range, sign: int, share: float, sample: Sample) -> float:
    """How many times as far out the photo lies as the side could."""
    value = limit.term.number(sample.values)
    if value is None or not all(guard.holds(sample.values) for guard in heading.when):
        return 0
    room = _tightest(table, heading, limit, sign, share)
    return sign * (value - room.middle) / room.reach if room else 0


def tightened(table: Table, conditions: Sequence[Condition], sides: Mapping[Side, float]) -> list[Condition]:
    result = list(conditions)
    for (heading, term, sign), share in sides.items():
        own = [
            (place, each.formula)
            for place, each in enumerate(result)
            if each.heading == heading and isinstance(each.formula, Range) and each.formula.term == term
        ]
        place, limit = own[0] if own else (len(result), Range(term))
        if found := _tightest(table, heading, limit, sign, share):
            mean, reach, values = found
            new = rounded(Range(term, mean - reach, mean + reach), reach / 10)
            limit = (
                replace(limit, high=min(new.high, limit.high))
                if sign > 0
                else replace(limit, low=max(new.low, limit.low))
            )
            result[place : place + 1] = [
                Condition(heading, limit, f"{seen(values, reach)}; set by bad photos")
            ]
    return result


def _can_be_tightened(table: Table, term: Measured) -> bool:
    """Counts and the areas of stray regions are far from normal, and a product's place is no defect.

    What a bad photo looks like is a known defect, whose rule costs fewer good products than a lower score.
    """
    if term.measure == "area":
        return table.file.part_of(term.arguments[0]) in (part.name for part in table.parts)
    return not term.measure.startswith(("count", "product_", "unlike", "missing", "known_defect"))


def _open_limits(table: Table, bad: Sequence[Sample]) -> Iterator[tuple[Heading, Range]]:
    measured: dict[Measured, None] = {term: None for sample in bad for term in sample.values}
    for term in measured:
        if term.measure in EXTRA_MEASURES and (name := term.arguments[0]) in (
            *(part.name for part in table.parts),
            *table.file.zones,
        ):
            text = f"The {spoken(name)} has its usual {term.measure}"
            parts = [name] if name in table.file.parts else []
            for each in quantity(table, f"{name}_{term.measure}", text, term, parts, 0):
                yield from ((heading, Range(term)) for _, heading in headings(table, each))


def _tightest(table: Table, heading: Heading, limit: Range, sign: int, share: float) -> _Room | None:
    """Where the side can lie for this much more risk, without cutting off a good photo that it admits."""
    term, measure = limit.term, limit.term.operands[0]
    guarded = [each for each in table.samples if all(guard.holds(each.values) for guard in heading.when)]
    values = [value for each in guarded if (value := term.number(each.values)) is not None]
    slack = _SLACK * abs(table.typical(term)) if measure.measure in EXTRA_MEASURES else 0
    spread = spread_of(replace(table, samples=guarded), term, [], slack, by_kinds=False)
    if not spread or limit.low == limit.high:
        return None
    mean = spread.means[None]
    reach = sign * ((limit.high if sign > 0 else limit.low) - mean)
    risk = min(0.5, share + (spread.risk(None, reach) if reach < inf else 0))
    farthest = max((far for value in values if (far := sign * (value - mean)) <= reach), default=0)
    reach = min(reach, max(hypot(spread.scatter(None, risk), spread.slack), spread.noise, _BEYOND * farthest))
    return _Room(mean, reach, values) if reach > 0 else None
