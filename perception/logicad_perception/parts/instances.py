"""From labelled pixels to the instances of each part."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Labels
from logicad_perception.measures.shapes import Shape, disc, hull, regions
from logicad_perception.measures.thickness import SLENDER, thickest
from logicad_perception.parts.canvas import PATCH
from logicad_perception.parts.head import mean_chances
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.splitting import split

# Shares of the smallest marked instance. Below these, a region is a speck, no scrap worth a doubt,
# no instance, perhaps none, and perhaps a piece of another part.
_SPECK = 0.03
_SCRAP = 0.08
_POSSIBLE = 0.2
_SURE = 0.3
_FRAGMENT = 0.6
# A fragment goes to a part that it touches, if the head gives that part this chance there.
_RIVAL = 0.15
# Above these strangenesses, a region is perhaps not the part, and surely not.
_SUSPECT = 0.45
_IMPOSTOR = 0.7


class Instances(NamedTuple):
    """`readings` has, for each region of a part, the ways to read it as instances, the likeliest first.

    `impostors` are nearer to the part than to anything else on the references, and yet are not the part.
    `scraps` look like the part, and are too small to be one.
    """

    readings: list[list[list[Shape]]]
    impostors: list[Shape]
    scraps: list[Shape]


def find_instances(labels: Labels, chances: Floats, patterns: Sequence[Pattern]) -> list[Instances]:
    """For each pattern. Fragments get their true label in `labels`."""
    pieces = {pattern.label: _pieces(labels, pattern) for pattern in patterns}
    counted = [pattern for pattern in patterns if not pattern.bulk]
    fragments = [
        (share, piece, pattern)
        for pattern in counted
        for piece in pieces[pattern.label]
        if (share := piece.area / pattern.smallest) < _FRAGMENT
    ]
    changed: set[int] = set()
    for _, piece, pattern in sorted(fragments, key=lambda fragment: fragment[0]):
        changed.update(_give_away(piece, pattern, counted, labels, chances))
    return [
        _read(_pieces(labels, each) if each.label in changed else pieces[each.label], each, labels, chances)
        for each in patterns
    ]


def _pieces(labels: Labels, pattern: Pattern) -> list[Shape]:
    own = Shape.of(labels == pattern.label)
    if not own.area:
        return []
    # Opening takes off the fringes and hairlines that would join instances, or stretch an edge.
    brush = disc(int(np.clip(pattern.thickness / 12, 1, 4)))
    opened = cv2.morphologyEx(np.pad(own.mask, 1).astype(np.uint8), cv2.MORPH_OPEN, brush)[1:-1, 1:-1]
    least = min(_SURE * pattern.smallest, PATCH**2) if pattern.bulk else _SPECK * pattern.smallest
    return [region.inside(own) for region in regions(opened, least)]


def _give_away(
    piece: Shape, pattern: Pattern, rivals: Sequence[Pattern], labels: Labels, chances: Floats
) -> tuple[int, ...]:
    """Where two parts look alike, the head may share one thing between them. Gives the labels changed."""
    rim = piece.grown(5, labels.shape)
    touching = np.bincount(labels[rim.window][rim.mask], minlength=len(chances))
    there = mean_chances(chances, piece)
    for rival in sorted(rivals, key=lambda rival: -there[rival.label]):
        apart = rival is not pattern and pattern.label not in rival.covering
        if apart and there[rival.label] >= _RIVAL and touching[rival.label] > 0.1 * (rim.area - piece.area):
            around = labels[rim.window]
            around[rim.mask & (around == pattern.label)] = rival.label
            return pattern.label, rival.label
    return ()


def _read(pieces: Sequence[Shape], pattern: Pattern, labels: Labels, chances: Floats) -> Instances:
    found = Instances([], [], [])
    if pattern.bulk:
        found.readings.extend([[piece]] for piece in pieces)
        return found
    is_slender = pattern.smallest > SLENDER * pattern.thickness**2
    for region, seen in _with_cover(pieces, labels, pattern):
        share = seen.area / pattern.smallest
        if share < _POSSIBLE:
            if share >= _SCRAP:
                found.scraps.append(seen)
            continue
        own, seat, stray = mean_chances(chances, seen)[[pattern.label, -2, -1]]
        # A piece of a cut cable is short, and yet as much a cable as before.
        size = max(share, thickest(seen.mask) / pattern.thickness) if is_slender else share
        # Being too small and looking strange are each excusable alone, but not together.
        strangeness = (seat + stray) / (own + seat + stray + 1e-9) / min(size, 1) ** 2
        if strangeness > _IMPOSTOR:
            found.impostors.append(seen)
        elif strangeness > _SUSPECT or share < _SURE:
            found.readings.append([[], *split(region, pattern.shapes)])
        else:
            found.readings.append(split(region, pattern.shapes))
    return found


def _with_cover(pieces: Sequence[Shape], labels: Labels, pattern: Pattern) -> Iterator[tuple[Shape, Shape]]:
    """Each region of a part, which goes on under whatever lies on top of it, and what is seen of it."""
    if not (pattern.covering and pieces):
        yield from zip(pieces, pieces, strict=True)
        return
    visible = np.zeros(labels.shape, bool)
    for piece in pieces:
        visible[piece.window] |= piece.mask
    own = Shape.of(visible)
    cover = np.zeros(256, np.uint8)
    cover[list(pattern.covering)] = 1
    # Grown a little, to bridge the seam that opening left between the two.
    grown = cv2.dilate(cv2.LUT(labels[own.window], cover), disc(2)).astype(bool)
    for joined in regions(own.mask | grown):
        region = joined.inside(own)
        seen = visible[region.window] & region.mask
        if seen.any():
            yield region.where(seen | hull(seen)), region.where(seen)
