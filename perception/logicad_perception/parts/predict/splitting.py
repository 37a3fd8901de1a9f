"""Splitting touching instances, by greedy template matching of the marked shapes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape, regions
from logicad_perception.settings import SETTINGS


class _Placement(NamedTuple):
    cover: Mask
    share: float


def split(region: Shape, marked: Sequence[Shape]) -> list[list[Shape]]:
    """The ways to read `region` as instances, the likeliest first. `marked` runs from small to large."""
    area, smallest, largest = region.filled.sum(), marked[0].area, marked[-1].area
    if area < (1 + SETTINGS.split_possible) * smallest or any(_fits(region, shape) for shape in marked):
        return [[region]]
    if area > SETTINGS.most_touching * largest:
        return [_heap(region, round(area / largest * share)) for share in (1, 0.8, 1.25)]

    scale = min(1, math.sqrt(SETTINGS.template_area / smallest))
    spread = np.linspace(0, len(marked) - 1, min(len(marked), SETTINGS.most_templates)).round().astype(int)
    templates = [template for index in spread for template in _turned(_shrunk(marked[index].mask, scale))]
    margin = max(max(template.shape) for template in templates) // 3 + 1
    small = _shrunk(region.filled, scale)
    room = np.pad(small, [(margin, max(margin, 3 * margin - side)) for side in small.shape])
    placed = sorted(_cover(room, templates), key=lambda placement: -placement.share)
    window = np.s_[margin : margin + small.shape[0], margin : margin + small.shape[1]]

    sure = max(1, sum(placement.share >= SETTINGS.split_sure for placement in placed))
    counts = [*range(sure, max(sure, len(placed)) + 1)]
    if sure > 1 and cv2.contourArea(region.outline) > SETTINGS.convex_share * cv2.contourArea(
        cv2.convexHull(region.outline)
    ):
        counts.append(1)
    return [
        _share_out(region, [_depth(placement.cover)[window] for placement in placed[:count]])
        if count > 1
        else [region]
        for count in counts
    ]


def _fits(region: Shape, marked: Shape) -> bool:
    return region.filled.sum() < 1.25 * marked.area and bool(
        np.allclose(region.extent, marked.extent, rtol=0.25)
    )


def _shrunk(mask: Mask, scale: float) -> Floats:
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    return cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)


def _turned(template: Floats) -> list[Floats]:
    padded = np.pad(template, max(template.shape) // 2 + 1)
    height, width = padded.shape
    motions = (
        cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1)
        for turn in range(0, 360, SETTINGS.template_turn)
    )
    turned = (cv2.warpAffine(padded, motion, (width, height)) for motion in motions)
    return [picture[Shape.of(picture > 0.1).window] for picture in turned]


def _cover(room: Floats, templates: Sequence[Floats]) -> list[_Placement]:
    """Lays one shape after another, and lets the earlier ones make way for each newcomer."""
    placed: list[_Placement] = []
    while len(placed) < 2 * SETTINGS.most_touching:
        trial = [*placed, _best(room, templates, placed)]
        if trial[-1].share < SETTINGS.split_possible / 2:
            break
        near = [i for i, old in enumerate(trial) if _depth(trial[-1].cover)[old.cover].max(initial=-9) > -2]
        for index in near * 2 * (len(near) > 1):
            trial[index] = _best(room, templates, trial[:index] + trial[index + 1 :])
        if min(placement.share for placement in trial) < SETTINGS.split_possible:
            break
        placed = trial
    return placed


def _best(room: Floats, templates: Sequence[Floats], others: Sequence[_Placement]) -> _Placement:
    """The placement that explains most of what `others` leave, and spills over least."""
    worth = 1.5 * room - 0.5
    for other in others:
        np.minimum(worth, 0, out=worth, where=other.cover)
    fits = [cv2.minMaxLoc(cv2.matchTemplate(worth, template, cv2.TM_CCORR)) for template in templates]
    index = max(range(len(fits)), key=lambda index: fits[index][1])
    (_, gain, _, (left, top)), template = fits[index], templates[index]
    cover = np.zeros(room.shape, bool)
    cover[top : top + template.shape[0], left : left + template.shape[1]] = template > 0.3
    return _Placement(cover, gain / float(template.sum()))


def _depth(mask: Mask) -> Floats:
    """How far inside each pixel lies; negative outside."""
    inside, outside = (cv2.distanceTransform(side.astype(np.uint8), cv2.DIST_L2, 3) for side in (mask, ~mask))
    return np.subtract(inside, outside)


def _share_out(region: Shape, depths: Sequence[Floats]) -> list[Shape]:
    return _pieces(
        region, np.argmax([cv2.resize(depth, region.mask.shape[::-1]) for depth in depths], axis=0)
    )


def _heap(region: Shape, count: int) -> list[Shape]:
    """Too many to lay out one by one: the region in `count` slices, which only their number gives meaning."""
    order = np.cumsum(region.mask).reshape(region.mask.shape) - 1
    slices = order * count // region.area
    return [region.where(slices == index) for index in range(count)]


def _pieces(region: Shape, owners: Floats) -> list[Shape]:
    pieces = []
    for owner in np.unique(owners[region.mask]):
        piece = max(regions(region.mask & (owners == owner)), key=lambda shape: shape.area)
        pieces.append(piece.inside(region))
    return pieces
