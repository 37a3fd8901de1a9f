"""The source of facts that measures what a detector finds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace

import cv2
from PIL import Image

from logicad_perception.arrays import Floats
from logicad_perception.measures.detections import Detection, Detections, Detector
from logicad_perception.measures.doubt import agreed, choices, doubts, state
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.observed import Instance, MarkedPhoto, PartsObservation, Polygon
from logicad_perception.measures.reading import Known, Reading
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import Pose, corners
from logicad_perception.observation import Context
from logicad_rules import LogicadError, Rules, incomplete
from logicad_rules.sources import FOREIGN, Box, Entry, Unit, Value

# Measures, or a function that gives them for the number of instances of each part.
Wanted = Sequence[Entry] | Callable[[Mapping[str, int]], Sequence[Entry]]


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
        self._view = View.of(rules.file, first)
        self._poses: dict[str, Pose] = {}
        if followed := sorted({zone.follows for zone in rules.file.zones.values() if zone.follows}):
            self._poses = self._first_poses(followed, first)

    def with_detector(self, detector: Detector) -> "MeasuredParts":
        other = copy(self)
        other.detector = detector
        return other

    def observe(self, photo: Image.Image, context: Context | None = None) -> PartsObservation:
        """What the rules need to know of an RGB photo."""
        return self.measure(photo, detections=context.detections if context else None)

    def measure(
        self, photo: Image.Image, entries: Wanted | None = None, detections: object = None
    ) -> PartsObservation:
        """These measures, or by default those that the rules use. `detections` are the caller's own."""
        return self.facts_of(replace(self._detect(photo, detections), photo=photo), entries)

    def facts_of(self, detections: Detections, entries: Wanted | None = None) -> PartsObservation:
        readings, asked, complete, wanted = self._settle(detections, entries)
        unsure = {name: shapes for name, shapes in doubts(detections.regions).items() if name in wanted}
        likeliest, to_photo = readings[0], detections.frame.to_photo

        # Most measures are touched by no doubt, and are the same in every reading.
        every = dict.fromkeys(entry for own in asked for entry in own)
        open_ = {entry for entry in every if unsure and self._sources(entry.arguments) & unsure.keys()}
        certain = _values(likeliest, (entry for entry in every if entry not in open_))
        values = [
            certain | _values(reading, (entry for entry in own if entry in open_))
            for reading, own in zip(readings, asked, strict=True)
        ]
        flaw = detections.flaw or (None if complete else "too many instances are in doubt")
        if not flaw and likeliest.unseen:
            flaw = f"part of the zone `{min(likeliest.unseen)}` is off the photo or not inspected"
        facts = state(values if complete else [certain]) + ([incomplete(flaw)] if flaw else [])

        from_reference = detections.frame.to_reference.inverse.then(to_photo)

        def on_photo(boxes: Iterable[Box]) -> tuple[Polygon, ...]:
            return tuple(_polygon(from_reference(corners(box))) for box in boxes)

        product = (_polygon(from_reference(detections.outline)),) if len(detections.outline) else ()
        return PartsObservation(
            "\n".join(facts),
            {**self._details, "notes": list(detections.notes)} if detections.notes else self._details,
            values={entry: values[0][entry] for entry in every if entry in values[0]},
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
            places={
                entry: tuple(_polygon(to_photo(each)) for each in own)
                for entry, own in likeliest.places.items()
            },
            inspected=on_photo(self._file.inspect) or product,
            ignored=on_photo(self._file.ignore),
            unit=(self._file.millimetres_per_pixel or 1) / from_reference.scale,
        )

    def _detect(self, photo: Image.Image, given: object) -> Detections:
        if given is not None:
            raise LogicadError("`detections=` cannot be given where the built-in detector finds the parts")
        return self.detector.detect(photo)

    def _settle(
        self, detections: Detections, entries: Wanted | None
    ) -> tuple[list[Reading], list[Sequence[Entry]], bool, set[str]]:
        """The readings, what to measure in each, whether they are all, and the parts that this depends on."""

        def asked_of(reading: Reading) -> Sequence[Entry]:
            if isinstance(entries, Sequence):
                return entries
            parts = self._file.parts if entries else self._rules.quantified
            return (entries or self._rules.measures_for)(
                {part: len(reading.instances(part) or ()) for part in parts}
            )

        first = entries if isinstance(entries, Sequence) else () if entries else self._rules.measures
        wanted = self._sources({name for entry in first for name in entry.arguments})
        # Further instances can bring up measures of further parts, whose doubts then count too.
        while True:
            readings, complete = self._readings(detections, wanted)
            asked = [asked_of(reading) for reading in readings]
            needed = self._sources({name for own in asked for entry in own for name in entry.arguments})
            if needed <= wanted:
                return readings, asked, complete, wanted
            wanted |= needed

    def _readings(self, detections: Detections, wanted: set[str]) -> tuple[list[Reading], bool]:
        picks, complete = choices(detections.regions, wanted)
        known: Known = {}
        view = replace(self._view, outline=detections.core)
        return [Reading(self._file, view, self._poses, detections, pick, known) for pick in picks], complete

    def _sources(self, names: Iterable[str]) -> set[str]:
        return set(self._file.found_through(names))

    def _on_first(self, first: MarkedPhoto) -> Detections:
        return self.detector.detect(first.load())

    def _first_poses(self, followed: Sequence[str], first: MarkedPhoto | None) -> dict[str, Pose]:
        if not first:
            raise LogicadError(f"a zone follows `{followed[0]}`, so a `reference` must show where that lies")
        (reading,), _ = self._readings(self._on_first(first), set())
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
    measured = ((entry, reading.value(entry)) for entry in entries)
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
    return tuple(zip(*points.astype(float).round(1).T.tolist(), strict=True))
