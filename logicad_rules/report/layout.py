"""Where on a photo a fault or a doubt lies. It knows outlines, and no pixels."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Literal, NamedTuple

from logicad_rules.engine.result import Measurement
from logicad_rules.engine.wording import called
from logicad_rules.language.declarations import Box
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.report.outlines import (
    Polygon,
    area_of,
    bounds,
    coincide,
    lying_in,
    middle_of,
    moved,
    region_of,
    remoteness,
    rigid_motion,
    unmatched,
)
from logicad_rules.theory.formulas import Entry

if TYPE_CHECKING:
    from logicad_perception.measures.observed import PartsObservation

COUNTS = ("count", "count_in")
# The measures that are places: the side of a `Box` that each edge is, and the axis of each centre.
_EDGES = {"left_edge": 0, "top_edge": 1, "right_edge": 2, "bottom_edge": 3}
_CENTRES = {"center_x": 1, "center_y": 1j}
# This bounds the search for how the product has moved since the first reference.
_MOST_MATCHED = 30


class Mark(NamedTuple):
    """Something to draw: what was `found` wrong, where something is `missing`, or what is `allowed`.

    Its x and y are shares of the photo's width and height.
    """

    kind: Literal["found", "missing", "allowed"]
    outline: Polygon


class Layout:
    """The parts and zones of one photo."""

    def __init__(self, file: RuleFile, observation: "PartsObservation", size: tuple[int, int]) -> None:
        self._file = file
        self.observation = observation
        self._size = size

    def marks_of(self, missed: Sequence[Measurement]) -> list[Mark]:
        marks: list[Mark] = []
        moves: dict[Polygon, complex] = {}
        for measurement in missed:
            entry, change = measurement.at_fault or measurement.entries[0], measurement.change
            outlines = self.subjects(entry)
            if entry.predicate in COUNTS and change:
                marks += self._miscounted(entry, too_few=change > 0)
            elif entry.predicate in _EDGES and change and outlines:
                marks += self._edge(_EDGES[entry.predicate], outlines, self._allowed(measurement, change))
            else:
                marks += [self.mark("found", outline) for outline in outlines]
                if entry.predicate in _CENTRES and change and outlines:
                    move = _CENTRES[entry.predicate] * sum(self._allowed(measurement, change)) / 2
                    moves[outlines[0]] = moves.get(outlines[0], 0) + move * self._turn
        marks += [self.mark("allowed", moved(outline, 1, move)) for outline, move in moves.items()]
        return list(dict.fromkeys(marks))

    def marks_around(self, entries: Sequence[Entry], instances: Sequence[str] = ()) -> list[Mark]:
        """The instances, or else what the entries are about. A count beside other entries is a condition."""
        telling = [entry for entry in entries if entry.predicate != "count"] or entries
        subjects = map(self._found, instances) if instances else map(self.subjects, telling)
        return [self.mark("found", outline) for outline in dict.fromkeys(chain.from_iterable(subjects))]

    def mark(self, kind: Literal["found", "missing", "allowed"], outline: Polygon) -> Mark:
        width, height = self._size
        return Mark(kind, tuple((x / width, y / height) for x, y in outline))

    def subjects(self, entry: Entry) -> list[Polygon]:
        """What a measure is about: the place where it is highest, or else its zone and the parts in that."""
        if places := self.observation.places.get(entry):
            return list(places)
        zones = self._zones(entry.arguments)
        found = [outline for name in entry.arguments for outline in self._found(name)]
        # A measure of one instance is about it wherever it lies.
        return zones + (found if any(map(self._file.instance, entry.arguments)) else lying_in(zones, found))

    def unsure(self, open_entries: Sequence[Entry]) -> dict[Polygon, list[Entry]]:
        """Each region that perception is unsure of, with the open entries that depend on it."""
        regions: dict[Polygon, list[Entry]] = {}
        for entry in open_entries:
            zones = self._zones(entry.arguments)
            for part in self._file.found_through(entry.arguments):
                outlines = self.observation.unsure.get(part, ())
                for outline in lying_in(zones, outlines) or outlines:
                    regions.setdefault(outline, []).append(entry)
        return regions

    def vacancies(self, part: str) -> list[Polygon]:
        """Where the first reference has this part and this photo has none."""
        return unmatched(self._expected.get(part, ()), self._found(part))

    def surplus(self, part: str) -> list[Polygon]:
        """The instances that the first reference does not account for, or all if that cannot be told."""
        found = self._found(part)
        return unmatched(found, self._expected.get(part, ())) or found

    def whereabouts(self, outline: Polygon, owner: str | None = None) -> str:
        """Such as `near the top left of the label`, or `near its top left` on the `owner` part or zone."""
        middle = middle_of(outline)
        if owner and len(own := self._zones([owner]) or self._found(owner)) == 1:
            return region_of(middle, bounds(own[0])).replace("the", "its")
        # A landmark is the only one of its part, and clearly larger than what it locates.
        landmarks = {
            name: found[0].box
            for name, found in self.observation.instances.items()
            if len(found) == 1
            and self._is_marked(name)
            and area_of(found[0].box) > 1.5 * area_of(bounds(outline))
        }
        if not landmarks:
            return f"{region_of(middle, Box(0, 0, *self._size))} of the photo"
        name = min(landmarks, key=lambda each: remoteness(middle, landmarks[each]))
        box, landmark = landmarks[name], called(self._file, name)
        beyond = {
            "left of": box.left - middle.real,
            "right of": middle.real - box.right,
            "above": box.top - middle.imag,
            "below": middle.imag - box.bottom,
        }
        side = max(beyond, key=beyond.__getitem__)
        return f"{side} {landmark}" if beyond[side] > 0 else f"{region_of(middle, box)} of {landmark}"

    def _is_marked(self, name: str) -> bool:
        return name in self._file.parts and not self._file.parts[name].selection

    def _found(self, name: str) -> list[Polygon]:
        """The outlines of a part's instances, or of the one that a name such as `pin_3` stands for."""
        if instance := self._file.instance(name):
            return self._found(instance.part)[instance.number - 1 : instance.number]
        return [each.outline for each in self.observation.instances.get(name, ())]

    def _zones(self, names: Iterable[str | None]) -> list[Polygon]:
        return [self.observation.zones[name] for name in names if name and name in self.observation.zones]

    def _miscounted(self, entry: Entry, *, too_few: bool) -> list[Mark]:
        name = entry.arguments[0]
        selection = part.selection if (part := self._file.parts.get(name)) else None
        zones = self._zones([*entry.arguments, selection.zone if selection else None])
        if not too_few:
            outlines = zones + lying_in(zones, self._found(name)) if zones else self.surplus(name)
            return [self.mark("found", each) for each in outlines]
        # What is there but was not selected, such as a pill that is too small, is itself the fault.
        if selection and (others := lying_in(zones, set(self._found(selection.of)) - set(self._found(name)))):
            return [self.mark("found", each) for each in sorted(others)]
        vacancies = lying_in(zones, self.vacancies(selection.of if selection else name))
        return [self.mark("missing", each) for each in vacancies or zones]

    def _allowed(self, measurement: Measurement, change: float) -> tuple[float, float]:
        """The least and the most pixels by which the part at fault may move to keep the limit."""
        low, high, value = measurement.low, measurement.high, measurement.value
        farthest = 1.0
        if low is not None and high is not None:
            nearer, farther = sorted((abs(low - value), abs(high - value)))
            farthest = farther / nearer if nearer else 1
        return change / self.observation.unit, change * farthest / self.observation.unit

    def _edge(self, side: int, outlines: Sequence[Polygon], allowed: tuple[float, float]) -> list[Mark]:
        """A line along the edge, and the band in which it should lie."""
        box = bounds([point for outline in outlines for point in moved(outline, 1 / self._turn)])

        def strip(first: float, last: float) -> Polygon:
            sides = list(box)
            sides[side % 2], sides[side % 2 + 2] = box[side] + first, box[side] + last
            left, top, right, bottom = sides
            return moved(((left, top), (right, top), (right, bottom), (left, bottom)), self._turn)

        return [self.mark("allowed", strip(*allowed)), self.mark("found", strip(0, 0))]

    @cached_property
    def _turn(self) -> complex:
        """The direction on the photo in which `center_x` grows, which the top edge of every mark has."""
        for outline in chain.from_iterable(self.observation.marked.values()):
            along = complex(*outline[1]) - complex(*outline[0])
            return along / abs(along) if along else 1
        return 1

    @cached_property
    def _expected(self) -> dict[str, list[Polygon]]:
        """The first reference's marks, moved onto the parts that were found. Empty if they lie otherwise."""
        marked = self.observation.marked
        found = {name: self._found(name) for name in sorted(marked, key=lambda name: len(marked[name]))}
        turn, shift = rigid_motion(
            [
                (middle_of(outline), [middle_of(each) for each in marked[name]])
                for name, outlines in found.items()
                for outline in outlines[:_MOST_MATCHED]
            ][:_MOST_MATCHED]
        )
        expected = {
            name: [moved(each, turn, shift) for each in outlines] for name, outlines in marked.items()
        }
        in_place = [
            any(coincide(outline, each) for each in expected[name])
            for name, outlines in found.items()
            for outline in outlines[:_MOST_MATCHED]
        ]
        # Loose parts, as in a bag, have no place of their own.
        return expected if 2 * sum(in_place) >= len(in_place) else {}
