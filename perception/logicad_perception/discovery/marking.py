"""The parts that were found, as marks on a few of the good photos."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.appearance.outline import convex
from logicad_perception.discovery.recurrence import Instances
from logicad_perception.discovery.survey import Shot
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.measures.shapes import disc, regions


@dataclass(frozen=True)
class FoundPart:
    """`instances` and `kinds` have an item for each shot. A part that has one look has no kinds."""

    name: str
    instances: tuple[Instances, ...]
    merit: float
    kinds: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return len(self.instances[0])


class FoundMark(NamedTuple):
    part: str
    kind: str | None
    box: tuple[int, ...]


@dataclass(frozen=True)
class Marking:
    """The first of the `shots` shows them most clearly. A lower part comes before those on top of it."""

    shots: tuple[Shot, ...]
    parts: tuple[FoundPart, ...]

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def main_part(self) -> FoundPart:
        return max(self.parts, key=lambda part: part.merit)

    @property
    def references(self) -> dict[str, list[FoundMark]]:
        """The marks by photo: the first shot, and those that show other kinds."""
        looks = [[part.kinds[index] for part in self.parts if part.kinds] for index in range(len(self.shots))]
        return {
            shot.name: [
                FoundMark(
                    part.name,
                    part.kinds[index] if part.kinds else None,
                    tuple(map(round, shot.to_photo.box(each.shape))),
                )
                for part in self.parts
                for each in part.instances[index]
            ]
            for index, shot in enumerate(self.shots)
            if looks.index(looks[index]) == index
        }

    @property
    def covers_product(self) -> bool:
        """Whether there is little to see beside the marks, so that the rest needs no inspection."""
        return median(map(self._marked_share, range(len(self.shots)))) >= THRESHOLDS.marked_share

    def without(self, names: Collection[str]) -> "Marking":
        return replace(self, parts=tuple(part for part in self.parts if part.name not in names))

    def without_kinds(self, names: Collection[str]) -> "Marking":
        parts = (replace(part, kinds=()) if part.name in names else part for part in self.parts)
        return replace(self, parts=tuple(parts))

    def renamed(self, names: Mapping[str, str]) -> "Marking":
        parts = (replace(part, name=names.get(part.name, part.name)) for part in self.parts)
        return replace(self, parts=tuple(parts))

    def _marked_share(self, index: int) -> float:
        """Of the shot's edges. Those that run off it are mostly scenery or neighbours, and count less."""
        edges = self.shots[index].edges.astype(np.uint8)
        (height, width), weights = edges.shape, np.ones(edges.shape)
        for cluster in regions(cv2.dilate(edges, disc(1))):
            if not min(cluster.left, cluster.top, width - cluster.right, height - cluster.bottom):
                weights[cluster.window][cluster.mask] = THRESHOLDS.scenery_weight
        points = np.concatenate([each.shape.outline for part in self.parts for each in part.instances[index]])
        hull = convex(points, THRESHOLDS.hull_margin).astype(np.int32)
        inside = cv2.fillConvexPoly(np.zeros_like(edges), hull, (1,)) > 0
        marked = int(edges[inside].sum())
        return float(marked / max(1, marked + (edges * weights)[~inside].sum()))
