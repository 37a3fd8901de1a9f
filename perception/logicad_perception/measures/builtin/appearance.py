"""How a part, a zone or the rest compares with the good photos. Without those, all are open."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from operator import or_
from typing import TYPE_CHECKING

from logicad_rules.language.declarations import SIZE
from logicad_rules.language.measures import Defined, Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.detections import Detection, Instances
    from logicad_perception.measures.reading import Reading
    from logicad_perception.measures.zones import PlacedZone

_score = partial(measure, value=SIZE, needs_good=True)


@_score("part or zone", words=Words("how unusual {0} looks", "", "{0} does not look like the good ones"))
def unlike(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    return _peak("unlike", reading, subject)


@_score("part or zone", words=Words("what {0} lacks", "", "something is missing from {0}"))
def missing(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    return _peak("missing", reading, subject)


@_score(
    defined=Defined.ALWAYS,
    words=Words("how unusual the product looks", "", "the product does not look like the good ones"),
)
def unlike_rest(reading: Reading) -> float | None:
    return _peak_of_rest("unlike", reading)


@_score(
    defined=Defined.ALWAYS, words=Words("what the product lacks", "", "something is missing from the product")
)
def missing_rest(reading: Reading) -> float | None:
    return _peak_of_rest("missing", reading)


_DEFECT = "how much {0} looks like a known defect", "", "{0} has a defect like one on the bad photos"


@_score("part or zone", words=Words(*_DEFECT), needs_bad=True)
def known_defect(reading: Reading, subject: Instances | PlacedZone) -> float | None:
    return _peak("known_defect", reading, subject)


@_score(
    defined=Defined.ALWAYS, words=Words(*(each.format("the product") for each in _DEFECT)), needs_bad=True
)
def known_defect_rest(reading: Reading) -> float | None:
    return _peak_of_rest("known_defect", reading)


@_score("part", words=Words("how far {0} is off its colour", "", "{0} has the wrong colour"))
def discolour(reading: Reading, part: Instances) -> float | None:
    values = [_scalar("discolour", each) for each in part]
    return None if None in values else max(filter(None, values), default=0)


@_score(
    "part",
    defined=Defined.IF_SINGLE,
    words=Words("how far the print of {0} is off", "", "{0} has the wrong print"),
)
def misprint(reading: Reading, one: Detection) -> float | None:
    return _scalar("misprint", one)


@_score(
    "part",
    defined=Defined.IF_SINGLE,
    unit=Unit.DEGREES,
    words=Words("the turn of {0}", "", "{0} is upside down or on its side"),
)
def turn(reading: Reading, one: Detection) -> float | None:
    return _scalar("turn", one)


def _scalar(name: str, one: Detection) -> float | None:
    return one.scalars[name]() if name in one.scalars else None


def _peak(name: str, reading: Reading, subject: Instances | PlacedZone) -> float | None:
    if name not in reading.detections.maps:
        return None
    own = (
        [each.territory for each in subject if each.territory is not None]
        if isinstance(subject, Sequence)
        else []
    )
    return reading.peak(name, reduce(or_, own) if own else reading.cells(name, reading.mask(subject)))


def _peak_of_rest(name: str, reading: Reading) -> float | None:
    """It is 0 where the parts leave no rest."""
    maps = reading.detections.maps
    return reading.peak(name, maps["rest"]()) or 0 if name in maps else None
