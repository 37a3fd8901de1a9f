"""Exact numbers, as they are read and printed."""

from decimal import Context, Decimal
from fractions import Fraction

Number = int | Fraction
# A float is only ever an infinite end of a range.
Bound = int | Fraction | float

INFINITY = float("inf")

_DIGITS = Context(prec=60)


def exact(value: str | Number) -> Number:
    """The number as an `int` where it is whole, since those are many times faster than fractions."""
    if isinstance(value, int):
        return value
    if isinstance(value, str) and value.isdecimal():
        return int(value)
    fraction = Fraction(value) if isinstance(value, str) else value
    return fraction.numerator if fraction.denominator == 1 else fraction


def lies_in(value: Bound, low: Bound, high: Bound) -> bool:
    """`low <= value <= high`. With whole numbers alone it takes a third of the time that fractions do."""
    if type(value) is not Fraction:
        return low <= value <= high
    above, below = value.as_integer_ratio()
    for end, sign in (low, 1), (high, -1):
        if type(end) is not float:
            top, bottom = end.as_integer_ratio()
            if sign * (above * bottom - top * below) < 0:
                return False
    return True


def show(value: Bound) -> str:
    """A decimal where one is exact, and otherwise a fraction such as `1/3`."""
    if isinstance(value, int | float):
        return str(value)
    decimal = _DIGITS.divide(Decimal(value.numerator), Decimal(value.denominator))
    text = f"{decimal:f}"
    return text if decimal == value and len(text.partition(".")[2]) <= 30 else str(value)
