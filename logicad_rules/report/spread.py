"""How one measure's values spread against its limits and move over a batch, in a fixed amount of memory."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

_MOST_BINS = 2048
_BARS = 48
_MOST_PERIODS = 96
# Beyond this a value is a fault, and sums of its squares would overflow.
_HUGE = 1e100


class Bar(NamedTuple):
    """Places are shares of the chart's width, and heights are shares of its height."""

    left: float
    width: float
    kept: float
    missed: float
    title: str


class Chart(NamedTuple):
    bars: list[Bar]
    # Where the allowed range starts and ends, and each limit's place and value.
    band: tuple[float, float] | None
    limits: list[tuple[float, float]]


class Period(NamedTuple):
    """The values of some products that were checked one after another."""

    size: int
    total: float
    least: float
    most: float
    missed: int

    def merged(self, other: "Period | None") -> "Period":
        if other is None:
            return self
        least, most = min(self.least, other.least), max(self.most, other.most)
        return Period(
            self.size + other.size, self.total + other.total, least, most, self.missed + other.missed
        )


class TrendPoint(NamedTuple):
    """`place` is a share of the chart's width, and the values are shares of its height, from the top."""

    place: float
    mean: float
    least: float
    most: float
    missed: bool


class Trend(NamedTuple):
    points: list[TrendPoint]
    # Where the allowed range starts and ends.
    band: tuple[float, float] | None


@dataclass
class Spread:
    rule: str
    term: str
    limit: str
    low: float | None
    high: float | None
    count: int = 0
    missed: int = 0
    least: float = math.inf
    most: float = -math.inf
    mean: float = 0
    _squares: float = 0
    _whole: bool = True
    # By the lower end of a bin, and whether its values kept the limit. Bins widen as the values spread.
    _bins: Counter[tuple[float, bool]] = field(default_factory=Counter)
    _step: float = 0
    # By their order in the batch. Periods lengthen as it goes on.
    _periods: dict[int, Period] = field(default_factory=dict)
    _period_length: int = 1

    def add(self, value: float, ok: bool, place: int) -> None:
        """`place` is the number of products that were checked before this one."""
        value = max(-_HUGE, min(value, _HUGE))
        self.count += 1
        self.missed += not ok
        self.least, self.most = min(self.least, value), max(self.most, value)
        self._whole &= value == int(value)
        before = self.mean
        self.mean += (value - before) / self.count
        self._squares += (value - before) * (value - self.mean)
        self._bins[self._bin(value), ok] += 1
        if len(self._bins) > _MOST_BINS:
            self._step = 2.0 ** math.ceil(math.log2((self.most - self.least) * 4 / _MOST_BINS))
            bins, self._bins = self._bins, Counter()
            for (start, kept), count in bins.items():
                self._bins[self._bin(start), kept] += count
        while place >= _MOST_PERIODS * self._period_length:
            self._period_length *= 2
            periods, self._periods = self._periods, {}
            for index, period in periods.items():
                self._periods[index // 2] = period.merged(self._periods.get(index // 2))
        index = place // self._period_length
        self._periods[index] = Period(1, value, value, value, not ok).merged(self._periods.get(index))

    @property
    def deviation(self) -> float:
        return math.sqrt(self._squares / max(1, self.count - 1))

    @property
    def is_steady(self) -> bool:
        """Always the one value that the rule allows, which leaves nothing to chart."""
        return self.least == self.most == self.low == self.high and not self.missed

    @property
    def cpk(self) -> float | None:
        """The process capability: from the mean to the nearer limit, in units of three standard deviations.

        It is negative for a mean outside the limits, and None without a range or without any spread.
        """
        if self.low == self.high or not self.deviation:
            return None
        above = math.inf if self.low is None else self.mean - self.low
        below = math.inf if self.high is None else self.high - self.mean
        return min(above, below) / (3 * self.deviation)

    def urgency(self) -> tuple[int, float]:
        """Sorts those most often out first, and then those nearest to a limit."""
        return -self.missed, math.inf if self.cpk is None else self.cpk

    def trend(self, checked: int) -> Trend:
        """A run chart over a batch of so many products."""
        least, most = min([self.least, *self._ends]), max([self.most, *self._ends])
        spare = (most - least) / 10 or max(1, abs(most) / 10)

        def height(value: float) -> float:
            return min(max((most + spare - value) / (most - least + 2 * spare), 0), 1)

        columns = math.ceil(checked / self._period_length)
        points = [
            TrendPoint(
                (index + 0.5) / columns, height(total / size), height(low), height(high), missed=missed > 0
            )
            for index, (size, total, low, high, missed) in self._periods.items()
        ]
        band = (0 if self.high is None else height(self.high), 1 if self.low is None else height(self.low))
        return Trend(points, band if self._ends else None)

    def chart(self) -> Chart:
        least, most = min([self.least, *self._ends]), max([self.most, *self._ends])
        step = (most - least) / _BARS or max(1, abs(most) / _BARS)
        if self._whole:
            # Bars over unequal numbers of whole values would show a comb that is not there.
            step, least = math.ceil(step), math.floor(least) - 0.5
        columns = int((most - least) / step) + 1
        spare = max(2, (12 - columns) // 2)
        total = columns + 2 * spare

        def place(value: float) -> float:
            return ((value - least) / step + spare) / total

        heights: Counter[tuple[int, bool]] = Counter()
        for (start, ok), count in self._bins.items():
            heights[int((max(start, least) - least) / step), ok] += count
        used = sorted({column for column, _ in heights})
        tallest = max(heights[column, True] + heights[column, False] for column in used)
        bars = []
        for column in used:
            kept, missed = heights[column, True], heights[column, False]
            title = f"{kept + missed:,} at about {least + (column + 0.5) * step:.5g}"
            # One reject among thousands must still show.
            shares = [max(count / tallest, 0.04) if count else 0 for count in (kept, missed)]
            bars.append(Bar((column + spare) / total, 1 / total, shares[0], shares[1], title))
        # The bar of a count that is on its limit stands inside the band.
        slack = 0.5 * (self._whole and step == 1 and all(end == int(end) for end in self._ends))
        slack *= not self.limit.startswith(("< ", "> "))
        band = (
            0 if self.low is None else place(self.low - slack),
            1 if self.high is None else place(self.high + slack),
        )
        return Chart(bars, band if self._ends else None, [(place(end), end) for end in self._ends])

    @property
    def _ends(self) -> list[float]:
        return sorted({max(-_HUGE, min(end, _HUGE)) for end in (self.low, self.high) if end is not None})

    def _bin(self, value: float) -> float:
        return value // self._step * self._step if self._step else value
