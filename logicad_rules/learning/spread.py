"""How a term scatters over the good photos: its outliers, and its prediction interval for a new photo."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from functools import cached_property
from statistics import fmean, median, median_low, stdev

from scipy.special import stdtr, stdtrit
from scipy.stats import f_oneway

from logicad_rules.learning.samples import FEWEST, Sample, Table
from logicad_rules.learning.terms import Range, Term, numeral, of

# Measures have longer tails than a normal distribution, and are taken to have those of this Student's t.
_TAIL_FREEDOM = 25
# A limit lies at least this many times as far from the mean as the farthest photo, for tails longer still.
_BEYOND = 1.5
# A mask that jumps on one copy will jump farther on some new photo: by up to this many times as much.
_JUMPS = 3
# Kinds get limits of their own if that narrows them this much, and is this unlikely to be chance.
_NARROWING = 0.7
_SIGNIFICANCE = 0.001
# A photo is odd from a little inside the limit that the others set, as it would widen that by half.
_ODD = 0.95
# With fewer degrees of freedom, some term is narrow by chance, so an outlier must lie that much farther out.
_SURE = 20
# The risk of one limit among a typical twenty.
NOMINAL_RISK = 0.0005

Kind = str | None


@dataclass(frozen=True)
class Spread:
    """`groups` has each photo's value under the kind of the part `by`, or all under None.

    `slack` is how far a value usually moves through no fault of the product, and `jumps` how much farther it
    moved on each photo's augmented copy. `outliers` are in no group; each has its value and its kind.
    """

    groups: Mapping[Kind, Mapping[str, float]]
    by: str | None
    slack: float
    jumps: Mapping[str, float]
    outliers: Mapping[str, tuple[float, Kind]] = field(default_factory=dict)

    @cached_property
    def freedom(self) -> int:
        return sum(len(group) - 1 for group in self.groups.values())

    @cached_property
    def means(self) -> Mapping[Kind, float]:
        return {kind: fmean(group.values()) for kind, group in self.groups.items()}

    @cached_property
    def _squares(self) -> Mapping[Kind, float]:
        return {
            kind: sum((x - mean) ** 2 for x in self.groups[kind].values())
            for kind, mean in self.means.items()
        }

    @property
    def pooled(self) -> float:
        return math.sqrt(sum(self._squares.values()) / self.freedom)

    def _student(self, kind: Kind) -> tuple[float, float]:
        """The degrees of freedom and the scale of a new value's distance from the mean."""
        photos = len(self.groups[kind])
        # Kinds share their photos to estimate the deviation, but one that scatters more keeps its own.
        deviation = max(self.pooled, math.sqrt(self._squares[kind] / max(1, photos - 1)))
        return 1 / (1 / self.freedom + 1 / _TAIL_FREEDOM), deviation * math.sqrt(1 + 1 / photos)

    def scatter(self, kind: Kind, risk: float) -> float:
        """How far to one side of the mean a new value lies but for the chance `risk`."""
        freedom, scale = self._student(kind)
        return float(stdtrit(freedom, 1 - risk) * scale)

    def risk(self, kind: Kind, distance: float) -> float:
        """The inverse of `scatter`."""
        freedom, scale = self._student(kind)
        return float(stdtr(freedom, -distance / scale)) if scale else 0

    @cached_property
    def noise(self) -> float:
        """How far a mask that misbehaves may move a value."""
        return _JUMPS * max(
            (size for name, size in self.jumps.items() if name not in self.outliers), default=0
        )

    def reach(self, kind: Kind, risk: float) -> float:
        """Half the width of a limit: Student's prediction interval, widened for slack and for long tails."""
        farthest = max(abs(value - self.means[kind]) for value in self.groups[kind].values())
        return max(math.hypot(self.scatter(kind, risk / 2), 2 * self.slack), self.noise, _BEYOND * farthest)

    @cached_property
    def _widths(self) -> Mapping[Kind, float]:
        return {kind: self.reach(kind, NOMINAL_RISK) for kind in self.groups}

    @property
    def width(self) -> float:
        """The reach of the kind with the most photos, to compare terms by."""
        return self._widths[max(self.groups, key=lambda kind: len(self.groups[kind]))]

    def without_outliers(self, most: int, samples: Mapping[str, Sample], term: Term) -> "Spread":
        """Those that the others' limit would reject. Several are tried at once, lest they hide each other."""
        middles = {kind: median(group.values()) for kind, group in self.groups.items()}
        photos = [
            (name, (value, kind))
            for kind, group in self.groups.items()
            for name, value in group.items()
            if len(group) > 2 and not samples[name].trusted
        ]
        photos.sort(key=lambda each: -abs(each[1][0] - middles[each[1][1]]))
        aside = dict(photos[: max(0, min(most, self.freedom - FEWEST + 1))])
        while aside:
            groups = {
                kind: {name: value for name, value in group.items() if name not in aside}
                for kind, group in self.groups.items()
            }
            if not all(groups.values()):
                aside.popitem()
                continue
            rest = Spread(groups, self.by, self.slack, self.jumps, aside)
            far = {name: aside[name] for name in aside if rest._is_outlier(samples[name], term)}
            if far == aside:
                return rest
            aside = far
        return self

    def _is_outlier(self, sample: Sample, term: Term) -> bool:
        value, kind = self.outliers[sample.name]
        mean, reach, copy = self.means[kind], self._widths[kind], term.number(sample.augmented)
        # If a copy of the photo measures as usual, the measure is at fault and not the product.
        is_borne_out = copy is None or _BEYOND * abs(copy - mean) > reach
        return is_borne_out and abs(value - mean) > _ODD * reach * sample.tolerance * max(
            1, _SURE / self.freedom
        )

    def reasons(self, what: str) -> dict[str, str]:
        """Why each outlier is one."""
        reasons = {}
        for name, (value, kind) in self.outliers.items():
            scale = abs(value - self.means[kind])
            reasons[name] = (
                f"{what} is {span([value], scale)}, not {span([*self.groups[kind].values()], scale)}"
            )
        return reasons


def spread_of(
    table: Table, term: Term, parts: Sequence[str], least_slack: float, *, by_kinds: bool = True
) -> Spread | None:
    """None, unless enough photos show all the `parts`. Their kinds are the first to be tried for grouping.

    Outliers are set aside first, so that a bad photo cannot make its term lose against another.
    """
    counts = [of("count", part) for part in parts]
    samples, values = {}, {}
    moves: dict[str | None, dict[str, float]] = defaultdict(dict)
    for sample in table.samples:
        if (value := term.number(sample.values)) is not None and 0 not in map(sample.values.get, counts):
            samples[sample.name], values[sample.name] = sample, value
            if (augmented := term.number(sample.augmented)) is not None:
                moves[sample.augmentation][sample.name] = abs(augmented - value)
    if len(samples) < FEWEST:
        return None
    usual = {name: median_low(own.values()) if len(own) > 1 else 0 for name, own in moves.items()}
    jumps = {photo: move - usual[name] for name, own in moves.items() for photo, move in own.items()}
    slack = max([least_slack, *usual.values()])
    # A part that looks as usual has its usual size, whatever its mask says.
    if term.operands[0].measure in ("area", "length") and parts:
        for name in table.looking_usual(parts[0]) & samples.keys():
            samples[name] = replace(samples[name], trusted=True)
    whole = Spread({None: values}, None, slack, jumps).without_outliers(table.exceptions, samples, term)
    for part in dict.fromkeys([*parts, *table.file.parts]) if by_kinds else ():
        if not table.file.parts[part].kinds:
            continue
        groups: dict[Kind, dict[str, float]] = defaultdict(dict)
        for name, sample in samples.items():
            kind = sample.values.get(of("kind", part))
            groups[None if kind is None else str(kind)][name] = values[name]
        if None not in groups and 1 < len(groups) <= len(samples) - FEWEST + 1:
            by_kind = Spread(dict(sorted(groups.items())), part, slack, jumps)
            if _differ(by_kind := by_kind.without_outliers(table.exceptions, samples, term), whole):
                return by_kind
    return whole


def _differ(by_kind: Spread, whole: Spread) -> bool:
    """Whether a limit for each kind is much narrower, and by an analysis of variance not by chance."""
    groups = [list(group.values()) for group in by_kind.groups.values()]
    return by_kind.width <= _NARROWING * whole.width and (
        by_kind.pooled < 1e-9 or bool(f_oneway(*groups).pvalue < _SIGNIFICANCE)
    )


def _round(value: float, scale: float, rounding: str = ROUND_HALF_EVEN) -> float:
    """To the second significant digit of `scale`."""
    step = Decimal(10) ** (math.floor(math.log10(scale or 1)) - 1)
    return float((Decimal(value) / step).to_integral_value(rounding) * step)


def rounded(limit: Range, scale: float) -> Range:
    """Outwards, to the second significant digit of `scale`."""
    return replace(
        limit, low=_round(limit.low, scale, ROUND_FLOOR), high=_round(limit.high, scale, ROUND_CEILING)
    )


def span(values: Sequence[float], scale: float) -> str:
    return " .. ".join(dict.fromkeys(numeral(_round(end(values), scale)) for end in (min, max)))


def seen(values: Sequence[float], scale: float) -> str:
    """The comment on a limit."""
    deviation = f", sd {numeral(_round(stdev(values), scale / 10))}" if len(values) > 1 else ""
    return f"seen {span(values, scale)}{deviation}, n = {len(values)}"
