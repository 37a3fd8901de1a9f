"""From labelled pixels to the instances of each part."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels
from logicad_perception.measures.shapes import Shape, disc, hull, regions
from logicad_perception.measures.thickness import SLENDER, thickest
from logicad_perception.parts.predict.head import mean_probabilities
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.predict.splitting import split
from logicad_perception.settings import PATCH, SETTINGS


class PartRegions(NamedTuple):
    """`readings` has, for each region of a part, the ways to read it as instances, the likeliest first.

    `impostors` are nearer to the part than to anything else on the references, and yet are not the part.
    `scraps` look like the part, and are too small to be one.
    """

    readings: list[list[list[Shape]]]
    impostors: list[Shape]
    scraps: list[Shape]


def find_instances(labels: Labels, probabilities: Floats, priors: Sequence[ShapePrior]) -> list[PartRegions]:
    """For each prior. Fragments get their true label in `labels`."""
    pieces = {prior.label: _pieces(labels, prior) for prior in priors}
    counted = [prior for prior in priors if not prior.bulk]
    fragments = [
        (share, piece, prior)
        for prior in counted
        for piece in pieces[prior.label]
        if (share := piece.area / prior.smallest) < SETTINGS.fragment_share
    ]
    changed: set[int] = set()
    for _, piece, prior in sorted(fragments, key=lambda fragment: fragment[0]):
        changed.update(_give_away(piece, prior, counted, labels, probabilities))
    return [
        _read(
            _pieces(labels, each) if each.label in changed else pieces[each.label],
            each,
            labels,
            probabilities,
        )
        for each in priors
    ]


def _pieces(labels: Labels, prior: ShapePrior) -> list[Shape]:
    own = Shape.of(labels == prior.label)
    if not own.area:
        return []
    # Opening takes off the fringes and hairlines that would join instances, or stretch an edge.
    brush = disc(int(np.clip(prior.thickness / 12, 1, 4)))
    opened = cv2.morphologyEx(np.pad(own.mask, 1).astype(np.uint8), cv2.MORPH_OPEN, brush)[1:-1, 1:-1]
    least = (
        min(SETTINGS.sure_share * prior.smallest, PATCH**2)
        if prior.bulk
        else SETTINGS.speck_share * prior.smallest
    )
    return [region.inside(own) for region in regions(opened, least)]


def _give_away(
    piece: Shape, prior: ShapePrior, rivals: Sequence[ShapePrior], labels: Labels, probabilities: Floats
) -> tuple[int, ...]:
    """Where two parts look alike, the head may share one thing between them. Gives the labels changed."""
    rim = piece.grown(5, labels.shape)
    touching = np.bincount(labels[rim.window][rim.mask], minlength=len(probabilities))
    there = mean_probabilities(probabilities, piece)
    for rival in sorted(rivals, key=lambda rival: -there[rival.label]):
        apart = rival is not prior and prior.label not in rival.covering
        if (
            apart
            and there[rival.label] >= SETTINGS.rival_probability
            and touching[rival.label] > 0.1 * (rim.area - piece.area)
        ):
            around = labels[rim.window]
            around[rim.mask & (around == prior.label)] = rival.label
            return prior.label, rival.label
    return ()


def _read(pieces: Sequence[Shape], prior: ShapePrior, labels: Labels, probabilities: Floats) -> PartRegions:
    found = PartRegions([], [], [])
    if prior.bulk:
        found.readings.extend([[piece]] for piece in pieces)
        return found
    is_slender = prior.smallest > SLENDER * prior.thickness**2
    for region, seen in _with_cover(pieces, labels, prior):
        share = seen.area / prior.smallest
        if share < SETTINGS.possible_share:
            if share >= SETTINGS.scrap_share:
                found.scraps.append(seen)
            continue
        own, seat, foreign = mean_probabilities(probabilities, seen)[[prior.label, -2, -1]]
        # A piece of a cut cable is short, and yet as much a cable as before.
        size = max(share, thickest(seen.mask) / prior.thickness) if is_slender else share
        # Being too small and looking strange are each excusable alone, but not together.
        score = (seat + foreign) / (own + seat + foreign + 1e-9) / min(size, 1) ** 2
        if score > SETTINGS.impostor_score:
            found.impostors.append(seen)
        elif score > SETTINGS.suspect_score or share < SETTINGS.sure_share:
            found.readings.append([[], *split(region, prior.shapes)])
        else:
            found.readings.append(split(region, prior.shapes))
    return found


def _with_cover(pieces: Sequence[Shape], labels: Labels, prior: ShapePrior) -> Iterator[tuple[Shape, Shape]]:
    """Each region of a part, which goes on under whatever lies on top of it, and what is seen of it."""
    if not (prior.covering and pieces):
        yield from zip(pieces, pieces, strict=True)
        return
    visible = np.zeros(labels.shape, bool)
    for piece in pieces:
        visible[piece.window] |= piece.mask
    own = Shape.of(visible)
    cover = np.zeros(256, np.uint8)
    cover[list(prior.covering)] = 1
    # Grown a little, to bridge the seam that opening left between the two.
    grown = cv2.dilate(cv2.LUT(labels[own.window], cover), disc(2)).astype(bool)
    for joined in regions(own.mask | grown):
        region = joined.inside(own)
        seen = visible[region.window] & region.mask
        if seen.any():
            yield region.where(seen | hull(seen)), region.where(seen)
