"""SAM's masks of one photo as things that can be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, patches, shrink, unit
from logicad_perception.discovery.survey import Shot, lab_of
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.measures.shapes import Shape, disc, fill, regions
from logicad_perception.settings import PATCH


@dataclass(frozen=True, eq=False)
class Candidate:
    """`shape` has no holes. `quality` is from 0 to 1, `colour` in CIELAB, and `features` a unit vector."""

    shape: Shape
    quality: float
    colour: Floats
    features: Floats

    def shared(self, other: "Candidate") -> float:
        """The share of it that the other covers."""
        return self.shape.overlap(other.shape, filled=False) / self.shape.area

    @cached_property
    def elongation(self) -> float:
        length, breadth = self.shape.extent
        return length / breadth


def candidates_of(shot: Shot, maps: Floats, scores: Floats) -> list[Candidate]:
    """Without specks, scattered masks and what runs off the picture."""
    # SAM's stability score: how little a mask changes with its threshold.
    qualities = scores * (maps > 1).sum((1, 2)) / (maps > -1).sum((1, 2)).clip(1)
    lab = lab_of(shrink(shot.pixels, 2))
    found = []
    for index in np.flatnonzero(qualities >= THRESHOLDS.least_quality):
        mask = cv2.resize(maps[index], shot.edges.shape[::-1]) > 0
        if shape := _one_thing(mask):
            features = unit(patches(mask, PATCH // 2).mean((2, 3)).ravel() ** 2 @ shot.centred)
            found.append(Candidate(shape, float(qualities[index]), np.median(lab[mask], 0), features))
    return found


def without_doubles(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Non-maximum suppression. The best come first."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: -each.quality):
        if not any(_is_double(candidate.shape, each.shape) for each in kept):
            kept.append(candidate)
    return kept


def whole_boxes(shot: Shot, known: Sequence[Candidate]) -> Floats:
    """Around the largest clusters of edges and candidates, in shares of the width and height.

    Asked at a point, SAM has little faith in a thing that is made of several.
    """
    closed = cv2.morphologyEx(shot.edges.astype(np.uint8), cv2.MORPH_CLOSE, disc(THRESHOLDS.edge_gap))
    # Opening takes away lone lines, by which a thing may hang on to the scenery.
    solid = cv2.morphologyEx(fill(closed).astype(np.uint8), cv2.MORPH_OPEN, disc(THRESHOLDS.edge_gap))
    sources = regions(closed), regions(solid), [each.shape for each in known]
    boxes = [
        (each.left, each.top, each.right, each.bottom)
        for shapes in sources
        for each in sorted(shapes, key=lambda each: -each.mask.size)[: THRESHOLDS.most_wholes]
    ]
    return np.asarray(np.reshape(boxes, (-1, 4)) / (shot.edges.shape[::-1] * 2))


def likely_boxes(shot: Shot, known: Sequence[Candidate], seeds: Iterable[Candidate]) -> Floats:
    """Where the photo resembles a seed and has no candidate of its size, as a grid misses small things.

    The boxes are in shares of the width and height.
    """
    size, step = np.array(shot.edges.shape[::-1]), PATCH // 2
    taken = [(each.shape.center, each.shape.area) for each in known]
    boxes = []
    for seed in sorted(seeds, key=lambda each: -each.quality):
        if seed.quality < THRESHOLDS.solid_quality:
            break
        sides, area = np.array(seed.shape.mask.shape[::-1]), seed.shape.area
        likeness = cv2.resize((unit(shot.centred) @ seed.features).reshape(size[::-1] // step), size.tolist())
        likeness = cv2.blur(likeness, sides.tolist())
        peaks = likeness == cv2.dilate(likeness, np.ones(sides[::-1], np.uint8))
        for place in np.argwhere(peaks & (likeness >= THRESHOLDS.rival_peak * likeness.max()))[:, ::-1]:
            if not any((abs(place - at) < sides / 2).all() and 0.5 < own / area < 2 for at, own in taken):
                taken.append((place, area))
                boxes.append((np.array([place - 0.55 * sides, place + 0.55 * sides]) / size).ravel())
    return np.reshape(boxes[: THRESHOLDS.most_boxes], (-1, 4)).clip(0, 1)


def _one_thing(mask: Mask) -> Shape | None:
    pieces = regions(mask, THRESHOLDS.least_area * mask.size)
    largest = max(pieces, key=lambda each: each.area, default=None)
    if not largest or largest.area < THRESHOLDS.one_piece * mask.sum():
        return None
    points = largest.outline
    on_border = ((points < 2) | (points > np.subtract(mask.shape[::-1], 2))).any(1)
    return (
        None
        if on_border.mean() > THRESHOLDS.most_border
        else Shape(largest.filled, largest.left, largest.top)
    )


def _is_double(one: Shape, two: Shape) -> bool:
    shared = one.overlap(two, filled=False)
    return shared > THRESHOLDS.same_mask * (one.area + two.area - shared)
