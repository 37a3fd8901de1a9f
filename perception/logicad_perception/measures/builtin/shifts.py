"""How far the unmarked scenery has moved since the first reference, if the detector knows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from logicad_rules.language.measures import Defined, Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.reading import Reading

_shift = partial(measure, defined=Defined.ALWAYS, unit=Unit.LENGTH)


@_shift(words=Words.of("the scenery's sideways shift", "far left", "far right", "the scenery"))
def shift_x(reading: Reading) -> float | None:
    return reading.scalar("shift_x")


@_shift(words=Words.of("the scenery's vertical shift", "high", "low", "the scenery"))
def shift_y(reading: Reading) -> float | None:
    return reading.scalar("shift_y")
