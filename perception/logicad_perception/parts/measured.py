"""A taught product, ready to measure photos."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import cv2
from PIL import Image

from logicad_perception.arrays import Floats
from logicad_perception.measures.observed import Instance, PartsObservation, Polygon
from logicad_perception.measures.shapes import Shape
from logicad_perception.measures.zones import Placed, Pose
from logicad_perception.parts.doubt import agreed, choices, state
from logicad_perception.parts.finder import Finder, Found
from logicad_perception.parts.lesson import Lesson
from logicad_perception.parts.measuring import Reading, Setting, Value
from logicad_perception.parts.references import References
from logicad_rules import LogicadError, Rules, incomplete
from logicad_rules.language.declarations import Box
from logicad_rules.language.measures import FOREIGN
from logicad_rules.theory.formulas import Entry


class MeasuredParts:
    """What `teach` gives. It never changes, so several threads may observe at once."""

    def __init__(self, rules: Rules, references: References, lesson: Lesson) -> None:
        file = rules.file
        self._measures = rules.measures
        self._canvas = lesson.canvas
        self._details = {
            "references_sha256": {photo.name: photo.sha256 for photo in references.photos},
            "models_sha256": dict(lesson.models),
        }
        unit = (file.millimetres_per_pixel or 1) / lesson.canvas.scale
        self._setting = Setting(Finder(lesson, references), file.parts, file.zones, unit, {})
        self._require_zones_in_view()
        if followed := {zone.follows for zone in file.zones.values() if zone.follows}:
            self._setting = replace(self._setting, poses=self._poses(followed, references))

    def observe(self, photo: Image.Image, measures: Sequence[Entry] | None = None) -> PartsObservation:
        """The `measures` of an RGB photo of the references' shape; by default those that the rules use."""
        entries = self._measures if measures is None else measures
        sources = {entry: self._sources(entry.arguments) for entry in entries}
        sighting = self._setting.finder.find(self._canvas.draw(photo))
        wanted = set[str]().union(*sources.values())
        picks, complete = choices(sighting.regions, wanted)
        readings = [Reading(self._setting, sighting, pick) for pick in picks]

        # Most measures are touched by no doubt, and are the same in every reading.
        doubts = sighting.doubts()
        doubted = wanted & doubts.keys()
        open_ = [entry for entry in entries if sources[entry] & doubted]
        certain = _values(readings[0], (entry for entry in entries if not sources[entry] & doubted))
        values = [certain | _values(reading, open_) for reading in readings]
        likeliest, scale = readings[0], photo.width / self._canvas.size[0]
        zones = {name: zone for name in self._setting.zones if (zone := likeliest.zone(name))}
        flaw = sighting.flaw or self._lost(zones) or (None if complete else "too many instances are in doubt")
        facts = state(values if complete else [certain]) + ([incomplete(flaw)] if flaw else [])

        return PartsObservation(
            "\n".join(facts),
            self._details,
            {entry: values[0][entry] for entry in entries if entry in values[0]},
            frozenset(set().union(*values).difference(agreed(values)) if complete else open_),
            flaw,
            {
                name: tuple(_instance(found, likeliest, scale) for found in likeliest.instances(name))
                for name in (*self._setting.parts, FOREIGN)
            },
            {name: _polygon(zone.corners * scale) for name, zone in zones.items()},
            tuple(_outline(shape, scale) for name in sorted(doubted) for shape in doubts[name]),
        )

    def _require_zones_in_view(self) -> None:
        """Nothing is ever found in a zone that is not, so a rule that wants it empty would always hold."""
        canvas, inspected = self._canvas, self._setting.finder.inspected
        for zone in self._setting.zones.values():
            if zone.box.left >= canvas.width or zone.box.top >= canvas.height:
                raise LogicadError(
                    f"the zone `{zone.name}` lies outside the first reference, "
                    f"of {canvas.width} × {canvas.height} pixels"
                )
            # Some cells of a grid may well be ignored.
            if not zone.cell_of and not inspected[Placed.at(zone.box, canvas.scale).window].any():
                raise LogicadError(f"the zone `{zone.name}` is not in what is inspected")

    def _lost(self, zones: Mapping[str, Placed]) -> str | None:
        size = self._canvas.size
        for name, placed in zones.items():
            if not placed.is_within(size) and Placed(placed.box).is_within(size):
                return f"the zone `{name}` has moved off the photo"
        return None

    def _sources(self, names: Iterable[str | None]) -> set[str]:
        """The marked parts that these parts and zones are found through."""
        found: set[str] = set()
        for name in filter(None, names):
            if zone := self._setting.zones.get(name):
                found |= self._sources([zone.follows])
            elif (part := self._setting.parts.get(name)) and part.selection:
                found |= self._sources([part.selection.of, part.selection.zone])
            else:
                found.add(name)
        return found

    def _poses(self, followed: set[str], references: References) -> dict[str, Pose]:
        first = references.photos[0]
        sighting = self._setting.finder.find(self._canvas.draw(first.load()))
        (pick,), _ = choices(sighting.regions, set())
        poses = {}
        for name in sorted(followed):
            found, pattern = (
                Reading(self._setting, sighting, pick).instances(name),
                self._setting.pattern(name),
            )
            if len(found) != 1 or not pattern:
                raise LogicadError(
                    f"a zone follows `{name}`, so `{first.name}` must show exactly one, not {len(found)}"
                )
            poses[name] = Pose.of(found[0].shape, pattern.period)
        return poses


def _values(reading: Reading, entries: Iterable[Entry]) -> dict[Entry, Value]:
    measured = ((entry, reading.value(entry.predicate, entry.arguments)) for entry in entries)
    return {entry: value for entry, value in measured if value is not None}


def _instance(found: Found, reading: Reading, scale: float) -> Instance:
    shape = found.shape
    return Instance(
        _outline(shape, scale),
        Box(shape.left * scale, shape.top * scale, shape.right * scale, shape.bottom * scale),
        _polygon(shape.center[None] * scale)[0],
        found.kinds[0] if found.kinds else None,
        reading.area(shape.area),
    )


def _outline(shape: Shape, scale: float) -> Polygon:
    return _polygon(cv2.approxPolyDP(shape.outline, 0.7, closed=True).reshape(-1, 2) * scale)


def _polygon(points: Floats) -> Polygon:
    return tuple((x, y) for x, y in points.astype(float).round(1).tolist())
