"""Finding the product in any place and rotation: cross-correlation by FFT, and then alignment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from logicad_perception.appearance.template import Match, Template, Thumbnail, edges_of, pixel_side
from logicad_perception.arrays import Floats
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.zones import wrap
from logicad_perception.settings import SETTINGS

_HIGHEST = SETTINGS.highest_frequency


@dataclass(frozen=True, eq=False)
class Locator:
    """Poses start from the product's own pixels, which are the first reference's less its `centre`.

    They lead to the photo, scaled to that reference's `size`. `seen` has x, y and the angle on each good
    photo, and `least_fit` is their worst fit.
    """

    size: tuple[int, int]
    centre: Floats
    coarse: Template
    fine: Template
    seen: Floats
    least_fit: float

    def locate(self, photo: Image.Image) -> Match:
        """It looks first where the good photos have the product, so a neighbour cannot stand in for it."""
        small = thumbnails(photo, self.size, [each.to_product.scale for each in (self.coarse, self.fine)])
        match = self._usual.best(small)
        if not self.is_usual(match):
            turned = self._turned.best(small)
            match = turned if turned.fit > match.fit + SETTINGS.unusual_turn else match
        if self._apart(match.pose((0, 0)), np.median(self.seen[:, :2], 0)):
            # Of two products in view, the better fit would always be the good one.
            nearer = self._middle.best(small)
            if not self._is_empty(nearer) and not self._overlap(match, nearer):
                return nearer
        if self._is_empty(match):
            # In a whole photo, something else always fits fairly well.
            far = self._anywhere.best(small)
            match = far if self.is_usual(far) else match
        return match

    def motion(self, pose: Affine) -> Affine:
        """From the first reference to the photo."""
        return Affine.of(1, 0, -self.centre).then(pose)

    def is_usual(self, match: Match) -> bool:
        return match.fit >= self.least_fit - SETTINGS.usual_fit

    def finds(self, match: Match) -> bool:
        return match.fit >= self.least_fit - SETTINGS.lost_fit

    def _is_empty(self, match: Match) -> bool:
        return match.fit < self.least_fit - SETTINGS.empty_fit

    def _overlap(self, one: Match, other: Match) -> bool:
        """Whether they may be two fits of one product."""
        mask, to_product = self.coarse.mask, self.coarse.to_product
        there = to_product.then(one.pose).then(other.pose.inverse).then(to_product.inverse)
        return bool(there.cut(mask.astype(np.uint8), mask.shape)[mask].mean() > SETTINGS.most_overlap)

    def _apart(self, one: Floats, other: Floats) -> bool:
        return bool(math.dist(one, other) > SETTINGS.usual_reach * self.coarse.to_product.scale)

    @cached_property
    def _middle(self) -> "_Search":
        return _Search(replace(self, seen=np.median(self.seen, 0)[None]), SETTINGS.usual_reach, 180)

    @cached_property
    def _usual(self) -> "_Search":
        return _Search(self, SETTINGS.usual_reach, SETTINGS.usual_turn)

    @cached_property
    def _turned(self) -> "_Search":
        return _Search(self, SETTINGS.usual_reach, 180)

    @cached_property
    def _anywhere(self) -> "_Search":
        return _Search(self, SETTINGS.farthest_reach, 180)


class _Search:
    """Over the places within `reach` coarse pixels of those seen, and the angles within `turn` degrees."""

    def __init__(self, locator: Locator, reach: int, turn: float) -> None:
        self._coarse, self._fine = coarse, _ = locator.coarse, locator.fine
        step, places = coarse.to_product.scale, locator.seen[:, :2]
        radius = np.linalg.norm(coarse.to_product(np.argwhere(coarse.mask)[:, ::-1]), axis=1).max() / step
        self._radius = math.ceil(radius) + 2
        first = np.clip(places.min(0) / step - reach, 0, np.divide(locator.size, step))
        last = np.clip(places.max(0) / step + reach, first, np.divide(locator.size, step))
        self._span = (last - first).astype(int)[::-1] + 1
        self._shape = [cv2.getOptimalDFTSize(int(side) + 2 * self._radius) for side in self._span]
        self._to_photo = Affine.of(step, 0, (np.floor(first) - self._radius) * step)
        # From one angle to the next, the ends move by under three pixels.
        angles = np.linspace(-180, 180, 4 * int(np.clip(radius / 1.7, 10, 24)), endpoint=False)
        self._angles = [each for each in angles if np.abs(wrap(locator.seen[:, 2] - each, 360)).min() <= turn]
        turned = np.array([coarse.turned(each, self._radius) for each in self._angles])
        # Edges are smooth, so the upper half of their frequencies costs most of the time and tells little.
        rows, columns = (np.fft.fftfreq(self._shape[0]), np.fft.rfftfreq(self._shape[1]))
        self._kept = np.flatnonzero((np.abs(rows) <= _HIGHEST)[:, None] & (columns <= _HIGHEST))
        self._spectra = self._spectrum(turned).conj()
        self._down, self._across = (
            np.exp(2j * np.pi * np.outer(np.arange(span), each[np.abs(each) <= _HIGHEST])).astype(
                np.complex64
            )
            for span, each in zip(self._span, (rows, columns), strict=True)
        )
        self._across[:, 0] /= 2

    def best(self, photo: Sequence[Thumbnail]) -> Match:
        peaks = self._peaks(photo[0])
        rough = [self._coarse.align(photo[0], pose, 3 if len(peaks) > 1 else 1) for pose in peaks]
        rough.sort(key=lambda match: -match.fit)
        rivals = [each for each in rough[:3] if each.fit >= rough[0].fit - SETTINGS.rival_fit]
        exact = [self._fine.align(photo[1], each.pose, 6) for each in rivals]
        both = (Match((one.fit + two.fit) / 2, two.pose) for one, two in zip(rivals, exact, strict=True))
        return max(both, key=lambda match: match.fit)

    def _peaks(self, photo: Thumbnail) -> list[Affine]:
        cut = self._to_photo.then(photo.from_photo).cut(photo.pixels, self._shape)
        products = (self._spectra * self._spectrum(edges_of(cut, self._coarse.faint))).sum(1)
        # The inverse transform, for the places in the span alone.
        rows = self._down @ products.reshape(len(products), self._down.shape[1], -1)
        fits = (rows.reshape(-1, rows.shape[2]) @ self._across.T).real.reshape(len(rows), -1)
        best = fits.max(1)
        is_peak = (best >= np.roll(best, 1)) & (best >= np.roll(best, -1))
        is_peak &= best >= best.max() - 0.3 * abs(best.max())
        poses = []
        for index in sorted(np.flatnonzero(is_peak), key=lambda index: -best[index])[:4]:
            y, x = np.add(divmod(fits[index].argmax(), self._span[1]), self._radius + 0.5)
            poses.append(Affine.of(1, self._angles[index], self._to_photo((x, y))))
        return poses

    def _spectrum(self, planes: Floats) -> Floats:
        return np.fft.rfft2(planes, self._shape).reshape(*planes.shape[:-2], -1).take(self._kept, -1)


def thumbnails(photo: Image.Image, size: tuple[int, int], steps: Sequence[float]) -> list[Thumbnail]:
    """With pixels `steps` times as large as those of a photo of this `size`, the coarsest first."""
    found: list[Thumbnail] = []
    for step in reversed(steps):
        own = max(1, round(size[0] / step)), max(1, round(size[1] / step))
        photo = photo.resize(own, Image.Resampling.BOX, reducing_gap=1.5)
        found.insert(0, Thumbnail(np.asarray(photo), Affine.of(np.divide(own, size))))
    return found


def fit_locator(outline: Floats, reference: Image.Image, good: Sequence[Image.Image]) -> Locator | None:
    """For a convex `outline` on the reference. None, unless the good photos agree on the product's shape."""
    centre = (outline.min(0) + outline.max(0)) / 2
    outline, areas = outline - centre, (SETTINGS.coarse_area, SETTINGS.fine_area)
    steps = [pixel_side(outline, area) for area in areas]
    photos = [thumbnails(each, reference.size, steps) for each in (reference, *good)]

    def averaged(matches: Sequence[Match], share: float) -> Locator:
        """Over this share of the photos, those that fit best."""
        least = np.quantile([each.fit for each in matches], 1 - share)
        kept = [(own, each.pose) for own, each in zip(photos, matches, strict=False) if each.fit >= least]
        coarse, fine = (
            Template.of(outline, area, [(own[level], pose) for own, pose in kept])
            for level, area in enumerate(areas)
        )
        return Locator(reference.size, centre, coarse, fine, np.array([[*centre, 0]]), 1)

    def matched(locator: Locator) -> list[Match]:
        # A symmetric product fits several ways. It is taken to turn only if that clearly helps.
        searches = (
            _Search(locator, SETTINGS.farthest_reach, turn) for turn in (2 * SETTINGS.usual_turn, 180)
        )
        upright, free = ([search.best(each) for each in photos[1:]] for search in searches)
        helps = [two.fit > one.fit + SETTINGS.usual_fit for one, two in zip(upright, free, strict=True)]
        if sum(helps) > len(helps) / 10:
            return [first, *free]
        return [first, *(free[index] if turned else upright[index] for index, turned in enumerate(helps))]

    first = Match(1, Affine.of(1, 0, centre))
    matches = matched(locator := averaged([first], 1))
    if np.median([each.fit for each in matches[1:]]) < SETTINGS.similar_fit:
        return None
    for share in (0.6, 0.9):
        matches = matched(locator := averaged(matches, share))
    fits = np.array([each.fit for each in matches[1:]])
    if np.median(fits) < SETTINGS.rigid_fit:
        return None
    # A stray among the good photos must not make everything count as the product.
    least = max(fits.min(), np.median(fits) - SETTINGS.lost_fit)
    seen = np.array([[*each.pose((0, 0)), each.pose.turn] for each in matches if each.fit >= least])
    return replace(locator, seen=seen, least_fit=float(least))
