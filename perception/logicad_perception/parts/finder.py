"""One photo through a lesson: the instances of each marked part, and the doubts about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from logicad_perception.arrays import Labels, Pixels, patches
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.backbone import Backbone
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.edges import label_pixels
from logicad_perception.parts.foreign import find_foreign, is_other_product
from logicad_perception.parts.head import CELLS
from logicad_perception.parts.instances import find_instances
from logicad_perception.parts.kinds import describe
from logicad_perception.parts.lesson import Lesson
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.quality import Quality
from logicad_perception.parts.references import References
from logicad_rules.language.measures import FOREIGN


@dataclass(frozen=True)
class Found:
    """An instance on the canvas. `kinds` are those that it may be, the likeliest first."""

    shape: Shape
    kinds: tuple[str, ...] = ()


# The ways to read one region as instances, the likeliest first.
Readings = Sequence[Sequence[Found]]


@dataclass(frozen=True)
class Sighting:
    """`flaw` says why the photo cannot prove a product good, if it cannot."""

    pixels: Pixels
    labels: Labels
    regions: Mapping[str, Sequence[Readings]]
    flaw: str | None

    def doubts(self) -> dict[str, list[Shape]]:
        """The parts whose number or kinds are in doubt, each with the instances that this is about."""
        shapes = {
            name: [
                each.shape
                for readings in regions
                for each in max(readings, key=len)
                if len(readings) > 1 or len(each.kinds) > 1
            ]
            for name, regions in self.regions.items()
        }
        return {name: own for name, own in shapes.items() if own}


class Finder:
    def __init__(self, lesson: Lesson, references: References) -> None:
        self.lesson = lesson
        self.inspected = lesson.canvas.inspected(references.inspect, references.ignore)
        self._mostly_inspected = patches(self.inspected, PATCH).mean((2, 3)) > 0.7
        cells = patches(self.inspected, PATCH // CELLS).all((2, 3)).astype(np.uint8)
        self._inner = cv2.erode(np.pad(cells, 1), np.ones((3, 3), np.uint8))[1:-1, 1:-1] > 0
        self._backbone = Backbone(lesson.graph.tobytes())
        self._sorts = {part.name: part.kinds.constants for part in references.parts if part.kinds}

    def find(self, pixels: Pixels) -> Sighting:
        lesson = self.lesson
        shown = lesson.backdrop.shown(pixels, self.inspected)
        features = self._backbone.features(pixels, shown)
        chances = lesson.head.chances(features, shown)
        # Seats and strays are judged below. Here every pixel goes to a part or to the background.
        known = chances[:-2] + 1e-6
        labels = label_pixels(pixels, known / known.sum(0)) * self.inspected
        miscoloured: list[Shape] = []

        def found(shape: Shape, pattern: Pattern) -> Found:
            if not pattern.kinds:
                return Found(shape)
            visible = shape.where(labels[shape.window] == pattern.label)
            description = describe(visible if visible.area else shape, pixels, features, shown)
            kinds = pattern.kinds.candidates(description)
            if not kinds and not any(map(shape.overlap, miscoloured)):
                miscoloured.append(shape)
            return Found(shape, kinds or self._sorts[pattern.name])

        instances = find_instances(labels, chances, lesson.patterns)
        regions = {
            pattern.name: [
                [[found(shape, pattern) for shape in reading] for reading in readings]
                for readings in own.readings
            ]
            for pattern, own in zip(lesson.patterns, instances, strict=True)
        }
        distances = np.zeros(shown.shape, np.float32)
        distances[shown] = lesson.memory.distances(features)
        judged = shown & self._mostly_inspected
        impostors = [shape for own in instances for shape in own.impostors]
        foreign = find_foreign(distances, judged, chances[-1], impostors, self._inner)
        regions[FOREIGN] = [[[Found(shape)]] for shape in foreign]
        # What was seen and is no good instance must not just vanish. It is one doubt, to keep readings few.
        leftovers = [*impostors, *(shape for own in instances for shape in own.scraps), *miscoloured]
        if unexplained := [Found(shape) for shape in leftovers if not any(map(shape.overlap, foreign))]:
            regions[FOREIGN].append([unexplained, []])
        flaw = Quality.of(pixels, self.inspected).flaw(lesson.quality)
        if not flaw and is_other_product(distances, judged):
            flaw = "the photo is unlike the references"
        return Sighting(pixels, labels, regions, flaw)
