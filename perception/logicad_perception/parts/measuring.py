"""The value of each measure, in one reading of a photo."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from logicad_perception.arrays import Floats
from logicad_perception.measures.shapes import Shape, axes
from logicad_perception.measures.thickness import thickest, thinnest
from logicad_perception.measures.zones import Placed, Pose, wrap
from logicad_perception.parts.finder import Finder, Found, Sighting
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.scenery import Scenery
from logicad_rules.language.declarations import Part, Selection, Zone
from logicad_rules.language.measures import SHIFTS

Value = bool | int | float | str

# Hues run from here once around, so that the cut lies in pink and not in red.
_FIRST_HUE = -45


@dataclass(frozen=True)
class Setting:
    """What stays the same from photo to photo.

    `unit` is the length of a pixel of the canvas. `poses` are the followed parts' on the first reference.
    """

    finder: Finder
    parts: Mapping[str, Part]
    zones: Mapping[str, Zone]
    unit: float
    poses: Mapping[str, Pose]

    def pattern(self, name: str) -> Pattern | None:
        """None for `foreign`, and what is selected from it."""
        return next((each for each in self.finder.lesson.patterns if each.name == self.marked(name)), None)

    def marked(self, name: str) -> str:
        """The marked part that `name` selects from, or is."""
        part = self.parts.get(name)
        return self.marked(part.selection.of) if part and part.selection else name


@dataclass
class Reading:
    """One choice for every doubt. `marked` has each marked part's instances, each of one kind at most."""

    setting: Setting
    sighting: Sighting
    marked: Mapping[str, Sequence[Found]]
    _selected: dict[str, Sequence[Found]] = field(default_factory=dict)

    def instances(self, name: str) -> Sequence[Found]:
        if name in self.marked:
            return self.marked[name]
        if name not in self._selected:
            selection = self.setting.parts[name].selection
            assert selection
            self._selected[name] = [
                each for each in self.instances(selection.of) if self._keeps(selection, each)
            ]
        return self._selected[name]

    def zone(self, name: str) -> Placed | None:
        """None, if it follows a part of which there is not exactly one."""
        zone, lesson = self.setting.zones[name], self.setting.finder.lesson
        placed = Placed.at(zone.box, lesson.canvas.scale)
        if not zone.follows or zone.follows not in self.setting.poses:
            return placed
        leaders = self.instances(zone.follows)
        if len(leaders) != 1:
            return None
        before = self.setting.poses[zone.follows]
        return placed.following(before, Pose.of(leaders[0].shape, before.period))

    def value(self, measure: str, arguments: Sequence[str]) -> Value | None:
        """None, where the measure is undefined."""
        if measure in SHIFTS:
            return self._length(self._shift[SHIFTS.index(measure)]) + 0 if self._shift else None
        name, other = arguments[0], arguments[-1]
        if name not in self.setting.parts and name in self.setting.zones:
            zone = self.zone(name)
            return self._colour(measure, [zone.shape(self.setting.finder.inspected)]) if zone else None
        if any(map(self._has_lost_its_zone, arguments)):
            return None
        found = self.instances(name)
        shapes = [each.shape for each in found]
        match measure:
            case "count_in":
                zone = self.zone(other)
                centers = np.reshape([shape.center for shape in shapes], (-1, 2))
                return int(zone.holds(centers).sum()) if zone else None
            case "area_in":
                zone = self.zone(other)
                return self.area(sum(map(zone.pixels_of, shapes))) if zone else None
            case "gap" | "contact":
                return self._between(measure, shapes, [each.shape for each in self.instances(other)])
            case "kind":
                kinds = {each.kinds[0] for each in found}
                return kinds.pop() if len(kinds) == 1 else None
            case "mixed":
                return len({each.kinds for each in found}) > 1 if len(found) > 1 else None
        return self._of_part(measure, name, shapes)

    @cached_property
    def _shift(self) -> tuple[float, float] | None:
        finder = self.setting.finder
        now = Scenery.of(self.sighting.pixels, self.sighting.labels, finder.inspected)
        return now.shift_from(finder.lesson.scenery)

    def _has_lost_its_zone(self, name: str) -> bool:
        """A selection by a zone that cannot be placed is not known to be empty."""
        part = self.setting.parts.get(name)
        if not (part and (selection := part.selection)):
            return False
        return bool(selection.zone and not self.zone(selection.zone)) or self._has_lost_its_zone(selection.of)

    def _of_part(self, measure: str, name: str, shapes: Sequence[Shape]) -> int | float | None:
        match measure, shapes:
            case "count", _:
                return len(shapes)
            case "area", _:
                return self.area(sum(shape.area for shape in shapes))
            case _, []:
                return None
            case "left_edge", _:
                return self._length(min(shape.left for shape in shapes))
            case "right_edge", _:
                return self._length(max(shape.right for shape in shapes))
            case "top_edge", _:
                return self._length(min(shape.top for shape in shapes))
            case "bottom_edge", _:
                return self._length(max(shape.bottom for shape in shapes))
            case "brightness" | "saturation" | "hue", _:
                return self._colour(measure, [self._visible(name, shape) for shape in shapes])
            case "center_x", [shape]:
                return self._length(shape.center[0])
            case "center_y", [shape]:
                return self._length(shape.center[1])
            case "width", [shape]:
                return self._length(shape.right - shape.left)
            case "height", [shape]:
                return self._length(shape.bottom - shape.top)
            case "length", [shape]:
                return self._length(shape.extent[0])
            case "breadth", [shape]:
                return self._length(shape.extent[1])
            case "thinnest", [shape]:
                return self._length(thinnest(shape.filled))
            case "thickest", [shape]:
                return self._length(thickest(shape.filled))
            case "angle", [shape]:
                pattern = self.setting.pattern(name)
                period, axis = (pattern.period or 180, pattern.axis) if pattern else (180, 0)
                return round(wrap(-shape.angle, period, axis), 1) + 0
        return None

    def _keeps(self, selection: Selection, found: Found) -> bool:
        if selection.zone and not ((zone := self.zone(selection.zone)) and zone.holds(found.shape.center)):
            return False
        if selection.kind and selection.kind != found.kinds[0]:
            return False
        values = [self._of_part(limit.measure, selection.of, [found.shape]) for limit in selection.limits]
        return all(
            value is not None and float(limit.low) <= value <= float(limit.high)
            for value, limit in zip(values, selection.limits, strict=True)
        )

    def _between(self, measure: str, firsts: Sequence[Shape], seconds: Sequence[Shape]) -> float | None:
        if not firsts or not seconds:
            return None
        points = np.concatenate([shape.outline for shape in firsts])
        distances, second = _nearest(points, seconds)
        if measure == "gap":
            inside = any(first.covers(shape.outline[0]) for shape in seconds for first in firsts)
            return self._length(0 if inside else max(0, distances.min() - 1))
        meeting = points[distances <= distances.min() + 2].mean(0)
        frame = axes(wrap(second.angle, 90))
        corners = second.outline @ frame.T
        shares = (frame @ meeting - corners.min(0)) / np.maximum(np.ptp(corners, axis=0), 1)
        # It meets the side that it lies farthest towards. The other share runs along that side.
        outward = np.abs(shares - 0.5) * np.ptp(corners, axis=0) - np.ptp(corners, axis=0) / 2
        return round(float(shares[outward.argmin()].clip(0, 1)), 3)

    def _visible(self, name: str, shape: Shape) -> Shape:
        pattern = self.setting.pattern(name)
        if not pattern:
            return shape
        return shape.where(self.sighting.labels[shape.window] == pattern.label)

    def _colour(self, measure: str, shapes: Sequence[Shape]) -> float | None:
        seen = [shape for shape in shapes if shape.area]
        if not seen:
            return None
        means = [cv2.mean(self.sighting.pixels[each.window], each.mask.view(np.uint8))[:3] for each in seen]
        mean = np.array([[np.average(means, 0, [each.area for each in seen])]], np.float32) / 255
        hue, saturation, _ = cv2.cvtColor(mean, cv2.COLOR_RGB2HSV).ravel().tolist()
        values = {
            "brightness": 100 * cv2.cvtColor(mean, cv2.COLOR_RGB2GRAY).item(),
            "saturation": 100 * saturation,
            "hue": (hue - _FIRST_HUE) % 360 + _FIRST_HUE,
        }
        return round(float(values[measure]), 1)

    def _length(self, pixels: float) -> float:
        return _rounded(pixels, self.setting.unit, 1)

    def area(self, pixels: int) -> float:
        return _rounded(pixels, self.setting.unit**2, 0)


def _rounded(amount: float, unit: float, finer: int) -> float:
    """To the decimal that shows one `unit`, and `finer` ones beyond."""
    return round(float(amount) * unit, max(0, -math.floor(math.log10(unit) + 0.5)) + finer)


def _nearest(points: Floats, shapes: Sequence[Shape]) -> tuple[Floats, Shape]:
    """The shape that comes nearest to the points, and each point's distance to it."""

    def to_box(shape: Shape) -> float:
        beyond = np.maximum((shape.left, shape.top) - points, points - (shape.right, shape.bottom))
        return float(np.linalg.norm(beyond.clip(0), axis=1).min())

    # No shape is nearer than its box, which spares measuring most of them.
    (_, first), *others = sorted(((to_box(shape), shape) for shape in shapes), key=lambda pair: pair[0])
    best = _distances(points, first), first
    for least, shape in others:
        if least < best[0].min():
            best = min(best, (_distances(points, shape), shape), key=lambda pair: pair[0].min())
    return best


def _distances(points: Floats, shape: Shape) -> Floats:
    """From each point to the nearest pixel of the shape."""
    pixels = points.astype(int)
    origin = np.minimum(pixels.min(0), (shape.left, shape.top))
    width, height = np.maximum(pixels.max(0) + 1, (shape.right, shape.bottom)) - origin
    outside = np.ones((height, width), np.uint8)
    outside[Shape(shape.mask, shape.left - origin[0], shape.top - origin[1]).window] = ~shape.mask
    x, y = (pixels - origin).T
    return np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[y, x])
