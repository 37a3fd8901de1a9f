"""The terms and formulas that can be learned. Each prints as it is written in a rule file."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from typing import NamedTuple

Value = bool | int | float | str
Values = Mapping["Measured", Value]


class Measured(NamedTuple):
    """A measure applied to parts or zones, such as `area(juice)`."""

    measure: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.measure}({', '.join(self.arguments)})" if self.arguments else self.measure

    def __sub__(self, other: "Measured") -> "Combined":
        return Combined(self, "-", other)

    def __truediv__(self, other: "Measured") -> "Combined":
        return Combined(self, "/", other)

    @property
    def operands(self) -> tuple["Measured", ...]:
        return (self,)

    def number(self, values: Values) -> float | None:
        value = values.get(self)
        return None if isinstance(value, str) else value


def of(measure: str, *arguments: str) -> Measured:
    return Measured(measure, arguments)


class Combined(NamedTuple):
    """The difference or the ratio of two measures."""

    first: Measured
    operator: str
    second: Measured

    def __str__(self) -> str:
        return f"{self.first} {self.operator} {self.second}"

    @property
    def operands(self) -> tuple[Measured, ...]:
        return self.first, self.second

    def number(self, values: Values) -> float | None:
        first, second = self.first.number(values), self.second.number(values)
        if first is None or second is None:
            return None
        return first - second if self.operator == "-" else first / second if second else None


Term = Measured | Combined


def numeral(value: float) -> str:
    return f"{Decimal(repr(float(value) + 0)).normalize():f}"


@dataclass(frozen=True)
class Range:
    term: Term
    low: float = -inf
    high: float = inf

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.term} = {numeral(self.low)}"
        if self.low == -inf:
            return f"{self.term} <= {numeral(self.high)}"
        if self.high == inf:
            return f"{self.term} >= {numeral(self.low)}"
        return f"{self.term} in {numeral(self.low)} .. {numeral(self.high)}"

    def holds(self, values: Values) -> bool:
        return (value := self.term.number(values)) is not None and self.low <= value <= self.high


@dataclass(frozen=True)
class OneOf:
    term: Measured
    options: tuple[Value, ...]

    def __str__(self) -> str:
        return " or ".join(f"{self.term} = {option}" for option in self.options)

    def holds(self, values: Values) -> bool:
        return values.get(self.term) in self.options


@dataclass(frozen=True)
class Same:
    term: Measured
    other: Measured

    def __str__(self) -> str:
        return f"{self.term} = {self.other}"


@dataclass(frozen=True)
class Not:
    term: Measured

    def __str__(self) -> str:
        return f"not {self.term}"


@dataclass(frozen=True)
class Implies:
    given: OneOf
    then: OneOf

    def __str__(self) -> str:
        return f"({self.given} -> {self.then})"


@dataclass(frozen=True)
class ForAll:
    """`cases` are the body's term for each cell of a grid, or for the first instances of a part."""

    variable: str
    domain: str
    body: Range
    cases: tuple[Term, ...]

    def __str__(self) -> str:
        return f"forall {self.variable} in {self.domain}: {self.body}"


Guard = Range | OneOf
Formula = Range | OneOf | Same | Not | Implies | ForAll
