"""Where the product lies on the photo, if it is located."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from logicad_rules.language.measures import Defined, Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.reading import Reading

_place = partial(measure, defined=Defined.ALWAYS, unit=Unit.LENGTH, needs_good=True)


@_place(words=Words.of("the product's place from the left", "far left", "far right", "the product"))
def product_x(reading: Reading) -> float | None:
    return reading.scalar("product_x")


@_place(words=Words.of("the product's place from the top", "high", "low", "the product"))
def product_y(reading: Reading) -> float | None:
    return reading.scalar("product_y")


@_place(
    unit=Unit.DEGREES,
    scale=(-180, 180),
    words=Words.of("the product's angle", "far clockwise", "far against the clock", "the product"),
)
def product_angle(reading: Reading) -> float | None:
    return reading.scalar("product_angle")
