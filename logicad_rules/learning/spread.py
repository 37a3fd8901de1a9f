"""How a quantity scatters over the good photos, and how far a new good photo may lie from their mean."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, median, stdev
from typing import NamedTuple

from scipy.special import fdtrc, stdtrit

from logicad_rules.learning.samples import FEWEST, Table, Values

# Measures have longer tails than a normal distribution, and are taken to have those of this Student's t.
_TAIL_FREEDOM = 25
# Kinds get limits of their own if that narrows them this much, and is this unlikely to be chance.
_NARROWING = 0.7
_SIGNIFICANCE = 0.001
# A photo is odd at this many times the reach that the others allow, so that a long tail is not cut off.
_ODD = 1.5
# The risk of one limit among a typical twenty, at which quantities are compared before their number is known.
NOMINAL_RISK = 0.0005


class Term(NamedTuple):
    """A measure, or the difference or ratio of two."""

    first: str
    operator: str = ""
    second: str = ""

    def __str__(self) -> str:
        return " ".join(self).strip()

    @property
    def measures(self) -> tuple[str, ...]:
        return (self.first, self.second) if self.operator else (self.first,)

    def value(self, values: Values) -> float | None:
        match self.operator, [values.get(measure) for measure in self.measures]:
            case "", [int() | float() as first]:
                return first
            case "-", [int() | float() as first, int() | float() as second]:
                return first - second
            case "/", [int() | float() as first, int() | float() as second] if second:
                return first / second
        return None


@dataclass(frozen=True)
class Spread:
    """`groups` has each photo's value under the kind of the part `by`, or all under None.

    `slack` is how far a value moves through no fault of the product.
    """

    groups: Mapping[str | None, Mapping[str, float]]
    by: str | None
    slack: float

    @cached_property
    def freedom(self) -> int:
        return sum(len(group) - 1 for group in self.groups.values())

    @cached_property
    def means(self) -> Mapping[str | None, float]:
        return {kind: fmean(group.values()) for kind, group in self.groups.items()}

    @cached_property
    def squares(self) -> float:
        return sum((x - self.means[kind]) ** 2 for kind, group in self.groups.items() for x in group.values())

    @property
    def pooled(self) -> float:
        return math.sqrt(self.squares / self.freedom)

    def reach(self, kind: str | None, risk: float) -> float:
        """How far from the mean a new value lies but for the chance `risk`: Student's prediction interval."""
        values = list(self.groups[kind].values())
        # Kinds share their photos to estimate the deviation, but one that scatters more keeps its own.
        deviation = max(self.pooled, stdev(values) if self.by and len(values) > 1 else 0)
        freedom = 1 / (1 / self.freedom + 1 / _TAIL_FREEDOM)
        scatter = stdtrit(freedom, 1 - risk / 2) * deviation * math.sqrt(1 + 1 / len(values))
        # Many photos can show a tail that is longer still.
        farthest = max(abs(value - self.means[kind]) for value in values)
        return max(math.hypot(scatter, 2 * self.slack), farthest + deviation)

    @cached_property
    def width(self) -> float:
        """The reach of the kind with the most photos, to compare quantities by."""
        return self.reach(max(self.groups, key=lambda kind: len(self.groups[kind])), NOMINAL_RISK)

    def odd_photos(self, most: int) -> dict[str, tuple[float, Sequence[float]]]:
        """Each with its value and the others'. Several are set aside at once, lest they hide each other."""
        middles = {kind: median(group.values()) for kind, group in self.groups.items()}
        photos = [(name, kind) for kind, group in self.groups.items() if len(group) > 2 for name in group]
        photos.sort(key=lambda each: -abs(self.groups[each[1]][each[0]] - middles[each[1]]))
        for number in range(min(most, len(photos), self.freedom - FEWEST + 1), 0, -1):
            aside = dict(photos[:number])
            groups = {
                kind: {name: value for name, value in group.items() if name not in aside}
                for kind, group in self.groups.items()
            }
            if all(groups.values()):
                rest, (name, kind) = replace(self, groups=groups), photos[number - 1]
                if abs(self.groups[kind][name] - rest.means[kind]) > _ODD * rest.reach(kind, NOMINAL_RISK):
                    return {
                        name: (self.groups[kind][name], list(groups[kind].values()))
                        for name, kind in aside.items()
                    }
        return {}


def spread_of(
    table: Table, term: Term, parts: Sequence[str], least_slack: float, *, by_kinds: bool = True
) -> Spread | None:
    """None, unless enough photos show all the `parts`. Their kinds are the first to be tried for grouping."""
    samples = {
        sample.name: (sample, value)
        for sample in table.samples
        if (value := term.value(sample.values)) is not None
        and all(sample.values.get(f"count({part})") != 0 for part in parts)
    }
    if len(samples) < FEWEST:
        return None
    moves = defaultdict(list)
    for sample, value in samples.values():
        if (disturbed := term.value(sample.disturbed)) is not None:
            moves[sample.disturbance].append(abs(disturbed - value))
    # One copy on which a part was misread must not widen the limit, so it takes two to count.
    slack = max([least_slack, *(sorted(own)[(len(own) - 1) // 2] for own in moves.values() if len(own) > 1)])
    whole = Spread({None: {name: value for name, (_, value) in samples.items()}}, None, slack)
    if not by_kinds:
        return whole
    for part in (name for name in dict.fromkeys([*parts, *table.file.parts]) if table.file.parts[name].kinds):
        groups: dict[str | None, dict[str, float]] = defaultdict(dict)
        for name, (sample, value) in samples.items():
            kind = sample.values.get(f"kind({part})")
            groups[None if kind is None else str(kind)][name] = value
        if None not in groups and len(groups) > 1 and _tells(by_kind := Spread(groups, part, slack), whole):
            return by_kind
    return whole


def _tells(by_kind: Spread, whole: Spread) -> bool:
    """An analysis of variance."""
    if by_kind.freedom < FEWEST - 1 or by_kind.width > _NARROWING * whole.width:
        return False
    between = whole.freedom - by_kind.freedom
    ratio = (whole.squares - by_kind.squares) / between / max(by_kind.pooled**2, 1e-12)
    return bool(fdtrc(between, by_kind.freedom, ratio) < _SIGNIFICANCE)
