"""Where a part lies, how large it is, and how it is turned."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from logicad_rules.language.declarations import SIZE, TRUTH
from logicad_rules.language.measures import Defined, Unit, Words, measure

if TYPE_CHECKING:
    from logicad_perception.measures.detections import Detection, Instances
    from logicad_perception.measures.reading import Reading
    from logicad_perception.measures.zones import PlacedZone

_edge = partial(measure, "part", unit=Unit.LENGTH, scale=(0, math.inf))
_place = partial(_edge, defined=Defined.IF_SINGLE)
_size = partial(_place, value=SIZE)


@_edge(words=Words.of("the left edge of {0}", "far left", "far right", "the left edge of {0}"))
def left_edge(reading: Reading, part: Instances) -> float:
    return min(reading.box(each).left for each in part)


@_edge(words=Words.of("the right edge of {0}", "far left", "far right", "the right edge of {0}"))
def right_edge(reading: Reading, part: Instances) -> float:
    return max(reading.box(each).right for each in part)


@_edge(words=Words.of("the top of {0}", "high", "low", "the top of {0}"))
def top_edge(reading: Reading, part: Instances) -> float:
    return min(reading.box(each).top for each in part)


@_edge(words=Words.of("the bottom of {0}", "high", "low", "the bottom of {0}"))
def bottom_edge(reading: Reading, part: Instances) -> float:
    return max(reading.box(each).bottom for each in part)


@_place(words=Words.of("the sideways position of {0}", "far left", "far right"))
def center_x(reading: Reading, one: Detection) -> float:
    return reading.pose(one).x


@_place(words=Words.of("the vertical position of {0}", "high", "low"))
def center_y(reading: Reading, one: Detection) -> float:
    return reading.pose(one).y


@_size(words=Words.of("the width of {0}", "narrow", "wide"))
def width(reading: Reading, one: Detection) -> float:
    return reading.box(one).right - reading.box(one).left


@_size(words=Words.of("the height of {0}", "short", "tall"))
def height(reading: Reading, one: Detection) -> float:
    return reading.box(one).bottom - reading.box(one).top


@_size(words=Words.of("the length of {0}", "short", "long"))
def length(reading: Reading, one: Detection) -> float:
    return one.shape.extent[0] * reading.scale


@_size(words=Words.of("the breadth of {0}", "narrow", "broad"))
def breadth(reading: Reading, one: Detection) -> float:
    return one.shape.extent[1] * reading.scale


@_size(words=Words.of("the thinnest place of {0}", "thin at its thinnest", "thick at its thinnest"))
def thinnest(reading: Reading, one: Detection) -> float | None:
    from logicad_perception.measures import thickness

    return None if one.only_a_box else thickness.thinnest(one.shape.filled) * reading.scale


@_size(words=Words.of("the thickest place of {0}", "thin at its thickest", "thick at its thickest"))
def thickest(reading: Reading, one: Detection) -> float | None:
    from logicad_perception.measures import thickness

    return None if one.only_a_box else thickness.thickest(one.shape.filled) * reading.scale


_SOLID = Words(
    "the solidity of {0}", "{0} has a piece missing from its outline", "{0} has too full an outline"
)


@measure("part", value=SIZE, defined=Defined.IF_SINGLE, scale=(0, 1), words=_SOLID)
def solidity(reading: Reading, one: Detection) -> float | None:
    return None if one.only_a_box else one.shape.solidity


_TURNED = Words(
    "the angle of {0}", "{0} is turned {by}too far clockwise", "{0} is turned {by}too far anticlockwise"
)


@_place(unit=Unit.DEGREES, scale=None, words=_TURNED)
def angle(reading: Reading, one: Detection) -> float | None:
    from logicad_perception.measures.zones import wrap

    return (
        None
        if one.only_a_box
        else wrap(-one.shape.angle - reading.frame.to_reference.turn, one.period or 180, one.axis)
    )


@measure(
    "part",
    "part",
    value=SIZE,
    unit=Unit.LENGTH,
    words=Words.of("the gap between {0} and {1}", "close to {1}", "far from {1}"),
)
def gap(reading: Reading, first: Instances, second: Instances) -> float | None:
    from logicad_perception.measures.distances import closest

    pair = closest([each.shape for each in first], [each.shape for each in second])
    return pair and pair.gap * reading.scale


_MEETS = "{0} meets {1} too near its "


@measure(
    "part",
    "part",
    scale=(0, 1),
    words=Words("where {0} meets {1}", _MEETS + "top or left end", _MEETS + "bottom or right end"),
)
def contact(reading: Reading, first: Instances, second: Instances) -> float | None:
    from logicad_perception.measures.distances import closest

    pair = closest([each.shape for each in first], [each.shape for each in second])
    return pair and pair.contact(reading.frame.to_reference.turn)


# The rest of it may be the noise of an edge that runs along the other's.
_INSIDE = 0.95
_WHERE = Words("whether {0} is inside {1}", "{0} is not inside {1}", "{0} is inside {1}")


@measure("part", "part or zone", value=TRUTH, words=_WHERE)
def inside(reading: Reading, part: Instances, outer: Instances | PlacedZone) -> bool:
    """Each instance lies in the zone, or within the outline of one other instance."""
    shapes = [each.shape for each in part]
    if not isinstance(outer, Sequence):
        return all(outer.pixels_of(shape) >= _INSIDE * shape.area for shape in shapes)
    return all(
        any(
            shape.overlap(each.shape) >= _INSIDE * shape.filled.sum()
            for each in outer
            if each.shape is not shape
        )
        for shape in shapes
    )
