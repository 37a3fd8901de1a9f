"""Plane geometry on outlines, with no NumPy.

Points are complex numbers wherever they are turned: a product with one of length 1 is a rotation.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise

from logicad_rules.language.declarations import Box

Polygon = tuple[tuple[float, float], ...]

# This bounds the search for a rigid motion.
_MOST_ANCHORS = 8


def bounds(outline: Sequence[tuple[float, float]]) -> Box:
    xs, ys = zip(*outline, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def rigid_motion(matches: Sequence[tuple[complex, Sequence[complex]]]) -> tuple[complex, complex]:
    """The turn and shift that bring some candidate of each point nearest to it, by trying pairs of them."""
    pairs = [(before, now) for now, candidates in matches for before in candidates][:_MOST_ANCHORS]
    motions = [(1 + 0j, 0j), *((1 + 0j, now - before) for before, now in pairs)]
    for (before, now), (other_before, other_now) in combinations(pairs, 2):
        if before != other_before and now != other_now:
            turn = (other_now - now) / (other_before - before)
            turn /= abs(turn)
            motions.append((turn, (now + other_now - turn * (before + other_before)) / 2))

    def cost(motion: tuple[complex, complex]) -> float:
        turn, shift = motion
        total = 0.0
        for now, candidates in matches:
            before = (now - shift) / turn
            # Of motions that fit a symmetric product alike, the smallest is the likeliest.
            total += min(abs(before - each) for each in candidates) + abs(now - before) / 10
        return total

    return min(motions, key=cost)


def unmatched(outlines: Sequence[Polygon], others: Sequence[Polygon]) -> list[Polygon]:
    """Those on which none of the others lies. Empty unless each of the others lies on one."""
    left = {outline: middle_of(outline) for outline in outlines}
    for other in others:
        middle = middle_of(other)
        nearest = min(left, key=lambda each: abs(left[each] - middle), default=None)
        if nearest is None or not coincide(nearest, other):
            return []
        del left[nearest]
    return list(left)


def coincide(one: Polygon, other: Polygon) -> bool:
    box = bounds(one)
    return abs(middle_of(one) - middle_of(other)) <= max(box.right - box.left, box.bottom - box.top)


def moved(outline: Polygon, turn: complex, shift: complex = 0) -> Polygon:
    points = (turn * complex(*point) + shift for point in outline)
    return tuple((point.real, point.imag) for point in points)


def middle_of(outline: Polygon) -> complex:
    box = bounds(outline)
    return complex(box.left + box.right, box.top + box.bottom) / 2


def lying_in(zones: Sequence[Polygon], outlines: Iterable[Polygon]) -> list[Polygon]:
    return [each for each in outlines if all(_holds(zone, middle_of(each)) for zone in zones)]


def _holds(zone: Polygon, point: complex) -> bool:
    """A zone is convex, so a point inside it lies on the same side of all its edges."""
    corners = [complex(*corner) - point for corner in (*zone, zone[0])]
    return len({(one.conjugate() * other).imag >= 0 for one, other in pairwise(corners)}) == 1


def remoteness(point: complex, box: Box) -> tuple[float, float]:
    """Of the boxes that hold the point, the smallest is the nearest."""
    x, y = point.real, point.imag
    distance = math.hypot(max(box.left - x, 0, x - box.right), max(box.top - y, 0, y - box.bottom))
    return distance, area_of(box)


def area_of(box: Box) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def region_of(point: complex, box: Box) -> str:
    def third(value: float, first: float, last: float) -> int:
        return (3 * value > 2 * first + last) + (3 * value > first + 2 * last)

    row = ("top", "", "bottom")[third(point.imag, box.top, box.bottom)]
    column = ("left", "", "right")[third(point.real, box.left, box.right)]
    return f"near the {f'{row} {column}'.strip()}" if row or column else "in the middle"
