"""The geometry of one connected region of the canvas."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask

# A region that fills this much of the smallest rectangle around it has straight sides to measure.
_RECTANGULAR = 0.86
# A region this many times longer than broad has a long axis.
ELONGATED = 1.2
# So many points place a side's line as well as all of them do.
_LINE_POINTS = 100
_LINE_STEPS = 6


@dataclass(frozen=True, eq=False)
class Shape:
    """`mask`, whose first pixel lies at `left`, `top`. A pixel reaches from its index to the next."""

    mask: Mask
    left: int = 0
    top: int = 0

    @classmethod
    def of(cls, mask: Mask, left: int = 0, top: int = 0) -> "Shape":
        """The shape cut down to its own box."""
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8)) if mask.size else (0, 0, 0, 0)
        return cls(mask[y : y + height, x : x + width].astype(bool), left + x, top + y)

    def where(self, mask: Mask) -> "Shape":
        """What is left of it under a `mask` of its own size."""
        return Shape.of(self.mask & mask, self.left, self.top)

    def inside(self, outer: "Shape") -> "Shape":
        """A shape that was found in the mask of `outer`, placed on the canvas."""
        return Shape(self.mask, outer.left + self.left, outer.top + self.top)

    def grown(self, reach: int, canvas: tuple[int, ...]) -> "Shape":
        """With all that lies within `reach` of it, as far as a `canvas` of that shape goes."""
        mask = cv2.dilate(np.pad(self.mask, reach).astype(np.uint8), disc(reach)).astype(bool)
        left, top = self.left - reach, self.top - reach
        return Shape(
            mask[max(0, -top) : canvas[0] - top, max(0, -left) : canvas[1] - left], max(0, left), max(0, top)
        )

    def overlap(self, other: "Shape", *, filled: bool = True) -> int:
        """How many pixels they share, by default with their holes filled."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        if left >= right or top >= bottom:
            return 0
        first, second = (
            (each.filled if filled else each.mask)[
                top - each.top : bottom - each.top, left - each.left : right - each.left
            ]
            for each in (self, other)
        )
        return int(np.count_nonzero(first & second))

    @property
    def window(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    @property
    def right(self) -> int:
        return self.left + int(self.mask.shape[1])

    @property
    def bottom(self) -> int:
        return self.top + int(self.mask.shape[0])

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def filled(self) -> Mask:
        """The mask without its holes."""
        return fill(self.mask)

    @cached_property
    def outline(self) -> Floats:
        """The middles of the outermost pixels, as x and y."""
        longest = max(_outlines(self.mask), key=len)
        return np.add(longest[:, 0], (self.left + 0.5, self.top + 0.5), dtype=np.float32)

    @cached_property
    def border(self) -> Floats:
        """Like `outline`, but of all its pieces and around its holes too."""
        contours = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        return np.add(np.concatenate(contours)[:, 0], (self.left + 0.5, self.top + 0.5), dtype=np.float32)

    @cached_property
    def center(self) -> Floats:
        moments = self._moments
        x, y = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        return np.array([self.left + x + 0.5, self.top + y + 0.5])

    @cached_property
    def angle(self) -> float:
        """The direction of the long axis, in degrees clockwise from the right, from 0 to 180."""
        _, (first, second), angle = self._rectangle
        if not self.rectangular and max(first, second) > ELONGATED * min(first, second):
            moments = self._moments
            return math.degrees(math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2) % 180
        return (angle + self._lean(angle) + 90 * (second > first)) % 180

    @property
    def rectangular(self) -> bool:
        first, second = self._rectangle[1]
        return self._moments["m00"] >= _RECTANGULAR * (first + 1) * (second + 1)

    @property
    def solidity(self) -> float:
        """The share of its convex hull that it fills, holes included."""
        return float(self.filled.sum() / (hull(self.mask) | self.filled).sum())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """Its length along `angle` and its breadth across it."""
        spans = np.ptp(self.outline @ axes(self.angle).T, axis=0) + 1
        return float(spans.max()), float(spans.min())

    @cached_property
    def _moments(self) -> dict[str, float]:
        return cv2.moments(self.filled.astype(np.uint8), binaryImage=True)

    @cached_property
    def _rectangle(self) -> cv2.typing.RotatedRect:
        return cv2.minAreaRect(self.outline)

    def _lean(self, angle: float) -> float:
        """How far the four sides lean from `angle`. One stray pixel can turn the smallest rectangle."""
        middle, sides, _ = self._rectangle
        outline = self.outline[:: 1 + len(self.outline) // (4 * _LINE_POINTS)]
        points = (outline - middle) @ axes(angle).T / (np.maximum(sides, 1) / 2)
        # Each side's points as how far along it and how far across they lie, a row for each side.
        along, across = points.T[[0, 0, 1, 1]], points.T[[1, 1, 0, 0]]
        on_side = (np.abs(along) < 0.85) & (across * [[-1], [1], [-1], [1]] > 0.5)
        kept, lengths = on_side.sum(1) > 4, np.maximum(sides, 1)[[0, 0, 1, 1], None]
        if not kept.any():
            return 0
        slopes, scatter = _lines(
            (along * lengths / 2)[kept], (across * lengths[::-1] / 2)[kept], on_side[kept]
        )
        leans = np.degrees(np.arctan(slopes)) * np.array([1, 1, -1, -1])[kept]
        return float(np.average(leans, weights=lengths[kept, 0] ** 3 / (scatter + 0.25)))


def _lines(x: Floats, y: Floats, used: Mask) -> tuple[Floats, Floats]:
    """For each row, the slope of Huber's line through its `used` points, and their variance about it."""
    weights = used / used.sum(1, keepdims=True)
    for _ in range(_LINE_STEPS):
        run, rise = (each - (weights * each).sum(1, keepdims=True) for each in (x, y))
        slopes = (weights * run * rise).sum(1) / ((weights * run * run).sum(1) + 1e-9)
        errors = rise - slopes[:, None] * run
        weights = used / np.maximum(np.abs(errors), 0.5)
        weights /= weights.sum(1, keepdims=True)
    return slopes, np.var(errors, 1, where=used)


def axes(angle: float) -> Floats:
    """Two rows: the direction of `angle`, and the one a quarter turn clockwise from it."""
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return np.array([[cosine, sine], [-sine, cosine]])


def fill(mask: Mask) -> Mask:
    return cv2.drawContours(mask.astype(np.uint8), _outlines(mask), -1, (1,), cv2.FILLED).astype(bool)


def hull(mask: Mask) -> Mask:
    """The convex hull of a mask that is not empty."""
    rows = np.flatnonzero(mask.any(1))
    first, last = mask[rows].argmax(1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(1)
    ends = np.c_[np.r_[first, last], np.r_[rows, rows]].astype(np.int32)
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), cv2.convexHull(ends), (1,)).astype(bool)


def regions(mask: Mask, smallest: float = 0) -> list[Shape]:
    """The connected regions of at least `smallest` pixels."""
    whole = Shape.of(mask)
    if not whole.mask.size:
        return []
    count, _ = cv2.connectedComponents(whole.mask.view(np.uint8), connectivity=4)
    # Most parts are one region, and its box is known.
    if count == 2:
        return [whole] if whole.area >= smallest else []
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(whole.mask.view(np.uint8), connectivity=4)
    return [
        Shape(numbers[y : y + height, x : x + width] == number, whole.left + x, whole.top + y)
        for number, (x, y, width, height, area) in enumerate(boxes.tolist())
        if number and area >= smallest
    ]


def disc(radius: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def _outlines(mask: Mask) -> list[Floats]:
    return list(cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])
