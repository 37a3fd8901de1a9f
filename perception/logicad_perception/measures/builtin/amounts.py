"""How many instances there are, how much of them, and of which kinds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from logicad_rules.language.declarations import NUMBER, SIZE, TRUTH
from logicad_rules.language.measures import Defined, Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.detections import Instances
    from logicad_perception.measures.reading import Reading
    from logicad_perception.measures.zones import PlacedZone


@measure("part", value=NUMBER, defined=Defined.ALWAYS, words=Words("the number of {0}"))
def count(reading: Reading, part: Instances) -> int:
    return len(part)


@measure("part", "zone", value=NUMBER, defined=Defined.ALWAYS, words=Words("the number of {0} in {1}"))
def count_in(reading: Reading, part: Instances, zone: PlacedZone) -> int:
    return int(zone.holds([each.shape.center for each in part]).sum())


@measure(
    "part",
    value=SIZE,
    defined=Defined.ALWAYS,
    unit=Unit.AREA,
    words=Words.of("the area of {0}", "small", "large"),
)
def area(reading: Reading, part: Instances) -> float:
    return sum(each.shape.area for each in part) * reading.scale**2


_AMOUNT = Words.of("the area of {0} in {1}", "little of {0} in {1}", "much of {0} in {1}", "there")


@measure("part", "zone", value=SIZE, defined=Defined.ALWAYS, unit=Unit.AREA, words=_AMOUNT)
def area_in(reading: Reading, part: Instances, zone: PlacedZone) -> float:
    return sum(zone.pixels_of(each.shape) for each in part) * reading.scale**2


_MIX = Words("the mix of kinds of {0}", "{0} is all of one kind", "{0} is of several kinds")


@measure("part", value=None, defined=Defined.IF_UNMIXED, words=Words("the kind of {0}"))
def kind(reading: Reading, part: Instances) -> str:
    return part[0].kinds[0]


@measure("part", value=TRUTH, defined=Defined.IF_SEVERAL, words=_MIX)
def mixed(reading: Reading, part: Instances) -> bool:
    return len({each.kinds for each in part}) > 1
