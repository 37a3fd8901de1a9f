"""One reading of a photo, with every doubt settled one way, and the value of any measure in it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.detections import Detection, Detections, Instances
from logicad_perception.measures.frame import Frame
from logicad_perception.measures.order import reading_order
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import PlacedZone, Pose, corners
from logicad_rules.sources import (
    MEASURES,
    REAL,
    SIZE,
    Box,
    Defined,
    Entry,
    Measure,
    RuleFile,
    Selection,
    Unit,
    Value,
)

Subject = Instances | PlacedZone
Known = dict[object, tuple[Value | None, list[Floats]]]

# The cells this near to a peak, and within this share of its height, are part of it.
_PEAK_REACH, _NEAR_PEAK = 3, 0.2


@dataclass
class Reading:
    """`found` has the instances of each part that is no selection, each of one kind at most.

    `poses` are those of the followed parts on the first reference. `unseen` collects the zones that a measure
    needed and that were out of view, and `places` what each measure pointed at. Readings may share `known`,
    the values of single instances.
    """

    file: RuleFile
    view: View
    poses: Mapping[str, Pose]
    detections: Detections
    found: Mapping[str, Instances]
    known: Known = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)
    places: dict[Entry, list[Floats]] = field(default_factory=dict)
    _pointed: list[Floats] = field(default_factory=list)
    _subjects: dict[str, Subject | None] = field(default_factory=dict)

    def value(self, entry: Entry) -> Value | None:
        """In the rule file's units. None, where the measure is undefined or is of something not seen."""
        subjects = [subject for each in entry.arguments if (subject := self.subject(each)) is not None]
        if len(subjects) < len(entry.arguments):
            return None
        singles = [
            (each[0].shape, each[0].kinds) for each in subjects if isinstance(each, list) and len(each) == 1
        ]
        key = (entry.predicate, *singles)
        if len(singles) == len(subjects) and key in self.known:
            value, self._pointed = self.known[key]
        else:
            self._pointed = []
            value = self._compute(MEASURES[entry.predicate], subjects)
            if len(singles) == len(subjects):
                self.known[key] = value, self._pointed
        if self._pointed:
            self.places[entry] = self._pointed
        return value

    def subject(self, name: str) -> Subject | None:
        """A part, an instance or a zone.

        None for an instance that is not there, a zone that is not seen, and a selection that is open.
        """
        if name not in self._subjects:
            self._subjects[name] = self._zone(name) if name in self.file.zones else self._part(name)
        return self._subjects[name]

    def instances(self, name: str) -> Instances | None:
        subject = self.subject(name)
        return None if isinstance(subject, PlacedZone) else subject

    def place(self, name: str) -> PlacedZone | None:
        """Where a zone lies, in view or not. None, if it follows a part of which there is not exactly one."""
        zone, to_frame = self.file.zones[name], self.frame.to_reference.inverse
        if not zone.follows or zone.follows not in self.poses:
            return PlacedZone(zone.box, to_frame)
        match self.instances(zone.follows):
            case [leader]:
                motion = self.pose(leader).motion_from(self.poses[zone.follows])
                return PlacedZone(zone.box, motion.then(to_frame))
        return None

    # The rest is what measures are written with.

    @property
    def frame(self) -> Frame:
        return self.detections.frame

    @property
    def scale(self) -> float:
        """The first reference's pixels in one of the frame."""
        return self.frame.to_reference.scale

    def box(self, one: Detection) -> Box:
        """On the first reference."""
        return self.frame.to_reference.box(one.shape)

    def pose(self, one: Detection) -> Pose:
        """On the first reference."""
        x, y = self.frame.to_reference(one.shape.center).tolist()
        return Pose(x, y, one.shape.angle + self.frame.to_reference.turn, one.period)

    def visible(self, subject: Subject) -> list[Shape]:
        """The pixels that show it."""
        if isinstance(subject, PlacedZone):
            shapes = [subject.shape(self.detections.in_view)]
        else:
            shapes = [each.visible or each.shape for each in subject]
        return [shape for shape in shapes if shape.area]

    def mask(self, subject: Subject) -> Mask:
        mask = np.zeros(self.frame.shape, bool)
        for shape in self.visible(subject):
            mask[shape.window] |= shape.mask
        return mask

    def colour(self, subject: Subject) -> tuple[float, float, float] | None:
        """Its mean red, green and blue, from 0 to 1."""
        shapes, pixels = self.visible(subject), self.detections.pixels
        means = [cv2.mean(pixels[each.window], each.mask.view(np.uint8))[:3] for each in shapes]
        return tuple(np.average(means, 0, [each.area for each in shapes]) / 255) if shapes else None

    def cells(self, name: str, mask: Mask) -> Mask:
        """The cells of a score map of which a mask covers over a third, or else the most covered."""
        shape = self.detections.maps[name]().shape if name in self.detections.maps else (1, 1)
        cover = cv2.resize(mask.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
        return np.asarray((cover > 1 / 3) | ((cover == cover.max()) & (cover > 0)))

    def peak(self, name: str, cells: Mask) -> float | None:
        """The mean of a score map's two highest `cells`. The overlay outlines the high ones."""
        if name not in self.detections.maps or not cells.any():
            return None
        scores = self.detections.maps[name]()
        highest = np.sort(scores[cells])[-2:]
        high = np.argwhere(cells & (scores >= highest[-1] - _NEAR_PEAK * abs(highest[-1])))
        high = high[np.abs(high - high[scores[*high.T].argmax()]).max(1) <= _PEAK_REACH]
        squares = (high[:, None, ::-1] + corners(Box(0, 0, 1, 1))).reshape(-1, 2).astype(np.float32)
        self._pointed = [cv2.convexHull(squares)[:, 0] * np.divide(self.frame.shape, scores.shape)[::-1]]
        return float(highest.mean())

    def scalar(self, name: str) -> float | None:
        return self.detections.scalars[name]() if name in self.detections.scalars else None

    def in_units(self, amount: float, unit: Unit) -> float:
        """Rounded to what a pixel of the frame can tell."""
        factor = (self.file.millimetres_per_pixel or 1) ** unit.dimension
        step = factor * self.scale**unit.dimension
        decimals = max(0, -math.floor(math.log10(step) + 0.5)) + {Unit.AREA: 0, Unit.NONE: 3}.get(unit, 1)
        return round(float(amount) * factor, decimals) + 0

    def _compute(self, measure: Measure, subjects: Sequence[Subject]) -> Value | None:
        arguments: list[Subject | Detection] = []
        for subject in subjects:
            if isinstance(subject, PlacedZone):
                arguments.append(subject)
            elif _meets(subject, measure.defined):
                arguments.append(subject[0] if measure.defined is Defined.IF_SINGLE else subject)
            else:
                return None
        value = measure.compute(self, *arguments)
        if value is None or measure.value not in (REAL, SIZE):
            return value
        return self.in_units(float(value), measure.unit) if math.isfinite(float(value)) else None

    def _zone(self, name: str) -> PlacedZone | None:
        zone = self.place(name)
        if zone and not self.view.shows(zone, self.detections.in_view):
            self.unseen.add(name)
            return None
        return zone

    def _part(self, name: str) -> Instances | None:
        if instance := self.file.instance(name):
            return (self.instances(instance.part) or ())[instance.number - 1 : instance.number] or None
        part = self.file.parts.get(name)
        if not (part and (selection := part.selection)):
            return self._in_order(self.found[name])
        found, zone = self.instances(selection.of), self.subject(selection.zone) if selection.zone else ()
        if found is None or zone is None:
            return None
        if isinstance(zone, PlacedZone):
            found = [each for each in found if zone.holds(each.shape.center).all()]
        keeps = [self._keeps(selection, each) for each in found]
        return None if None in keeps else self._in_order(list(compress(found, keeps)))

    def _in_order(self, found: Instances) -> Instances:
        if len(found) < 2:
            return list(found)
        centers = self.frame.to_reference([each.shape.center for each in found])
        heights = [box.bottom - box.top for box in map(self.box, found)]
        return [found[index] for index in reading_order(centers, float(np.median(heights)))]

    def _keeps(self, selection: Selection, one: Detection) -> bool | None:
        """None, if that depends on a value that cannot be told."""
        if selection.kind and selection.kind != one.kinds[0]:
            return False
        keeps: bool | None = True
        for name, low, high in selection.limits:
            value = self._compute(MEASURES[name], [[one]])
            if value is None and not MEASURES[name].may_lack:
                keeps = None
            elif value is None or not low <= float(value) <= high:
                return False
        return keeps


def _meets(part: Instances, need: Defined) -> bool:
    match need:
        case Defined.IF_PRESENT:
            return len(part) > 0
        case Defined.IF_SINGLE:
            return len(part) == 1
        case Defined.IF_SEVERAL:
            return len(part) > 1
        case Defined.IF_UNMIXED:
            return len({each.kinds for each in part}) == 1
    return True
