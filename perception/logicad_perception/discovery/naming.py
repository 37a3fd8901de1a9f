"""Parts and their kinds get plain names from what can be seen, such as `red_round_part`."""

import colorsys
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import cv2
import numpy as np

from logicad_perception.arrays import Floats
from logicad_perception.discovery.marking import FoundPart
from logicad_perception.discovery.recurrence import Group
from logicad_perception.discovery.survey import Shot
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.measures.shapes import Shape
from logicad_perception.settings import SETTINGS

# Each reaches up to its hue in degrees.
_HUES = (
    *((15, "red"), (42, "orange"), (70, "yellow"), (165, "green")),
    *((260, "blue"), (300, "purple"), (340, "pink"), (360, "red")),
)
# A number at the end would name an instance.
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


def named(groups: Sequence[Group], shots: Sequence[Shot]) -> tuple[FoundPart, ...]:
    """What holds most of all that was found is the `body`."""
    kinds, names = [_kinds(group, shots) for group in groups], []
    for group, own in zip(groups, kinds, strict=True):
        first, *twins = group.instances[0]
        others = sum(each.area * len(each.instances[0]) for each in groups if each is not group)
        is_body = not twins and group.area > others
        words = (
            "" if own else colour_name(np.median(_colours(group), 0)),
            shape_name(first.shape),
            "body" if is_body else "part",
        )
        # `part` alone is a word of the language.
        names.append("_".join(filter(None, words)) if any(words[:2]) or is_body else "varying_part")
    return tuple(
        FoundPart(name, group.instances, group.merit, own)
        for name, group, own in zip(_distinct(names), groups, kinds, strict=True)
    )


def _kinds(group: Group, shots: Sequence[Shot]) -> tuple[str, ...]:
    """The kind on each shot, if the part's colour changes between them far more than the backdrop's."""
    colours = _colours(group)
    if not any(
        _distance(colours[one], colours[two])
        > max(THRESHOLDS.kinds_apart, 2 * _distance(shots[one].backdrop, shots[two].backdrop))
        for one, two in combinations(range(len(shots)), 2)
    ):
        return ()
    firsts = [
        next(
            index
            for index, other in enumerate(colours)
            if _distance(colour, other) < THRESHOLDS.kinds_apart / 2
        )
        for colour in colours
    ]
    kinds = sorted(set(firsts))
    names = dict(zip(kinds, _distinct(colour_name(colours[each]) for each in kinds), strict=True))
    return tuple(names[each] for each in firsts)


def _colours(group: Group) -> list[Floats]:
    return [np.median([each.colour for each in own], 0) for own in group.instances]


def _distance(one: Floats, two: Floats) -> float:
    return float(np.linalg.norm((one - two) * (SETTINGS.lightness_weight, 1, 1)))


def colour_name(lab: Floats) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(
        *cv2.cvtColor(np.array([[lab]], np.float32), cv2.COLOR_Lab2RGB)[0, 0]
    )
    if value < 0.2 or saturation < 0.3:
        return "black" if value < 0.25 else "grey" if value < 0.65 else "white"
    name = next(name for end, name in _HUES if 360 * hue <= end)
    return "brown" if name in ("orange", "yellow") and value < 0.55 else name


def shape_name(shape: Shape) -> str:
    """Empty for a shape that has no plain word."""
    length, breadth = shape.extent
    if length > 2.5 * breadth:
        return "long"
    if shape.rectangular:
        return "square" if length < 1.25 * breadth else "oblong"
    if shape.solidity > 0.93 and abs(shape.area / (math.pi / 4 * length * breadth) - 1) < 0.1:
        return "round" if length < 1.25 * breadth else "oval"
    return ""


def _distinct(names: Iterable[str]) -> list[str]:
    """The second `red_part` becomes `second_red_part`."""
    seen, result = Counter[str](), []
    for name in names:
        result.append(f"{_ORDINALS[seen[name] - 1]}_{name}" if seen[name] else name)
        seen[name] += 1
    return result
