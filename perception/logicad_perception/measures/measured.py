"""The source of facts that measures what a detector finds."""

from collections.abc import Iterable, Mapping, Sequence

import cv2
from PIL import Image

from logicad_perception.arrays import Floats
from logicad_perception.image import load_photo
from logicad_perception.measures.detections import Detection, Detections, Detector
from logicad_perception.measures.doubt import agreed, choices, doubts, state
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.observed import Instance, MarkedPhoto, PartsObservation, Polygon
from logicad_perception.measures.reading import Reading
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import Pose, corners
from logicad_perception.observation import Context
from logicad_rules import LogicadError, Rules, incomplete
from logicad_rules.sources import FOREIGN, Box, Entry, Unit, Value


class MeasuredParts:
    """It never changes, so several threads may observe at once.

    `first` is the first reference, if there is one. `details` go into each result.
    """

    def __init__(
        self,
        rules: Rules,
        detector: Detector,
        first: MarkedPhoto | None = None,
        fingerprint: str = "",
        details: Mapping[str, object] | None = None,
    ) -> None:
        self.detector, self.fingerprint = detector, fingerprint
        self.predicates = tuple(rules.file.vocabulary.measures)
        self._rules, self._file, self._details = rules, rules.file, details or {}
        self._marks = first.marks if first else ()
        self._view = View(rules.file.inspect, rules.file.ignore, first.size if first else None)
        self._poses: dict[str, Pose] = {}
        if followed := sorted({zone.follows for zone in rules.file.zones.values() if zone.follows}):
            self._poses = self._first_poses(followed, first)

    def observe(self, photo: Image.Image, context: Context | None = None) -> PartsObservation:
        """What the rules need to know of an RGB photo."""
        if isinstance(context, list | tuple):
            return self.measure(photo, context)
        return self.measure(photo)

    def measure(self, photo: Image.Image, entries: Sequence[Entry] | None = None) -> PartsObservation:
        """These measures, or by default those that the rules use."""
        return self.facts_of(self.detector.detect(photo), entries)

    def facts_of(self, detections: Detections, entries: Sequence[Entry] | None = None) -> PartsObservation:
        entries = self._rules.measures if entries is None else entries
        sources = {entry: self._sources(entry.arguments) for entry in entries}
        wanted = set[str]().union(*sources.values())
        readings, complete = self._readings(detections, wanted)
        unsure = {name: shapes for name, shapes in doubts(detections.regions).items() if name in wanted}

        # Most measures are touched by no doubt, and are the same in every reading.
        likeliest, to_photo = readings[0], detections.frame.to_photo
        open_ = [entry for entry in entries if sources[entry] & unsure.keys()]
        certain = _values(likeliest, (entry for entry in entries if not sources[entry] & unsure.keys()))
        values = [certain | _values(reading, open_) for reading in readings]
        flaw = detections.flaw or (None if complete else "too many instances are in doubt")
        if not flaw and likeliest.unseen:
            flaw = f"part of the zone `{min(likeliest.unseen)}` is off the photo or not inspected"
        facts = state(values if complete else [certain]) + ([incomplete(flaw)] if flaw else [])

        from_reference = detections.frame.to_reference.inverse.then(to_photo)

        def on_photo(boxes: Iterable[Box]) -> tuple[Polygon, ...]:
            return tuple(_polygon(from_reference(corners(box))) for box in boxes)

        return PartsObservation(
            "\n".join(facts),
            self._details,
            values={entry: values[0][entry] for entry in entries if entry in values[0]},
            doubtful=frozenset(set().union(*values).difference(agreed(values)) if complete else open_),
            flaw=flaw,
            readings=tuple(values),
            instances={
                name: tuple(_instance(each, likeliest) for each in likeliest.instances(name) or ())
                for name in (*self._file.parts, FOREIGN)
            },
            zones={
                name: _polygon(to_photo(zone.corners))
                for name in self._file.zones
                if (zone := likeliest.place(name))
            },
            unsure={name: tuple(_outline(each, to_photo) for each in own) for name, own in unsure.items()},
            marked={
                name: on_photo(mark.box for mark in self._marks if mark.part == name)
                for name in dict.fromkeys(mark.part for mark in self._marks)
            },
            inspected=on_photo(self._file.inspect),
            ignored=on_photo(self._file.ignore),
            unit=(self._file.millimetres_per_pixel or 1) / from_reference.scale,
        )

    def _readings(self, detections: Detections, wanted: set[str]) -> tuple[list[Reading], bool]:
        picks, complete = choices(detections.regions, wanted)
        return [Reading(self._file, self._view, self._poses, detections, pick) for pick in picks], complete

    def _sources(self, names: Iterable[str | None]) -> set[str]:
        """The detected parts that these parts and zones are found through."""
        found: set[str] = set()
        for name in filter(None, names):
            if zone := self._file.zones.get(name):
                found |= self._sources([zone.follows])
            elif (part := self._file.parts.get(name)) and part.selection:
                found |= self._sources([part.selection.of, part.selection.zone])
            else:
                found.add(name)
        return found

    def _first_poses(self, followed: Sequence[str], first: MarkedPhoto | None) -> dict[str, Pose]:
        if not first:
            raise LogicadError(f"a zone follows `{followed[0]}`, so a `reference` must show where that lies")
        (reading,), _ = self._readings(self.detector.detect(load_photo(first.path)), set())
        poses = {}
        for name in followed:
            found = reading.instances(name) or ()
            if len(found) != 1:
                raise LogicadError(
                    f"a zone follows `{name}`, so `{first.name}` must show exactly one, not {len(found)}"
                )
            poses[name] = reading.pose(found[0])
        return poses


def _values(reading: Reading, entries: Iterable[Entry]) -> dict[Entry, Value]:
    measured = ((entry, reading.value(entry.predicate, entry.arguments)) for entry in entries)
    return {entry: value for entry, value in measured if value is not None}


def _instance(found: Detection, reading: Reading) -> Instance:
    shape, to_photo = found.shape, reading.frame.to_photo
    return Instance(
        _outline(shape, to_photo),
        to_photo.box(shape),
        _polygon(to_photo([shape.center]))[0],
        found.kinds[0] if found.kinds else None,
        reading.in_units(shape.area * reading.scale**2, Unit.AREA),
    )


def _outline(shape: Shape, to_photo: Affine) -> Polygon:
    return _polygon(to_photo(cv2.approxPolyDP(shape.outline, 0.7, closed=True).reshape(-1, 2)))


def _polygon(points: Floats) -> Polygon:
    return tuple((x, y) for x, y in points.astype(float).round(1).tolist())
