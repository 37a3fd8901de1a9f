"""A memory bank of the good photos' patch features, and the two anomaly maps that it gives.

A patch is `unlike` the good photos by what is left of it once its nearest neighbours among them are blended
to match it. Something is `missing` where a patch that every good photo has finds no neighbour in this one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.settings import SETTINGS


class Blend(NamedTuple):
    """A picture's patches as standardised `rows`, and the neighbours in the bank that rebuild each one.

    `lengths` are those of what is left, and `distances` the two maps before they are scaled; all squared.
    """

    rows: Floats
    places: Floats
    pictures: Floats
    weights: Floats
    lengths: Floats
    distances: Floats

    def residuals(self, own: Floats, bank: Floats) -> Floats:
        """What is left of the picture's `own` values, given those of the `bank`'s patches × pictures."""
        return np.asarray(own - (self.weights[:, None] @ bank[self.places, self.pictures])[:, 0])


@dataclass(frozen=True, eq=False)
class MemoryBank:
    """`features` are patches × pictures × dimensions, for the patches that are `shown`.

    `owners` numbers the photo of each picture, and `distances` are its two maps with that photo held out.
    Patches are compared with those nearby if the product is `rigid`, and otherwise with all.
    """

    shown: Mask
    rigid: bool
    mean: Floats
    deviation: Floats
    projection: Floats
    features: Floats
    owners: Floats
    distances: Floats

    @classmethod
    def of(cls, pictures: Sequence[Floats], owners: Floats, shown: Mask, *, rigid: bool) -> "MemoryBank":
        """Each picture has a row of features for each patch."""
        rows = np.concatenate(pictures)
        mean, deviation = rows.mean(0), rows.std(0) + SETTINGS.least_deviation
        rows = _standardised(rows, mean, deviation)

        def projected(projection: Floats) -> "MemoryBank":
            features = (rows @ projection).reshape(len(pictures), -1, projection.shape[1]).swapaxes(0, 1)
            return cls(shown, rigid, mean, deviation, projection, features.copy(), owners, np.empty(0))

        # Good patches differ from their neighbours by light and by small shifts. Whitening mutes those ways.
        plain, own = projected(_principal(rows)), rows.reshape(len(pictures), -1, len(mean))
        differences = []
        for index, owner in enumerate(owners):
            places, others, _ = plain._neighbours(plain.features[:, index], owner)
            differences.append(own[index] - own[others[:, 0], places[:, 0]])
        whitening = whitening_of(np.concatenate(differences))
        bank = projected(whitening @ _principal(rows @ whitening))
        distances = [bank.blend(*each).distances for each in zip(pictures, owners, strict=True)]
        return replace(bank, distances=np.array(distances))

    def blend(self, features: Floats, held_out: int = -1) -> Blend:
        rows = _standardised(features, self.mean, self.deviation)
        query = rows @ self.projection
        places, pictures, missing = self._neighbours(query, held_out)
        offsets = self.features[places, pictures] - query[:, None]
        gram = offsets @ offsets.swapaxes(1, 2)
        ridge = SETTINGS.blend_ridge * np.einsum("ijj->i", gram) / gram.shape[1] + 1e-9
        weights = np.linalg.inv(gram + ridge[:, None, None] * np.eye(gram.shape[1])).sum(2)
        weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        residuals = (weights[:, None] @ offsets)[:, 0]
        # A defect leaves like residuals in the patches around it, which add up where noise cancels out.
        unlike = np.square(self.smoothed(residuals.T)).sum(0) / self._blurred_noise
        distances = np.array([unlike, self.smoothed(missing.clip(0))])
        return Blend(rows, places, pictures, weights, np.square(residuals).sum(1), distances)

    def scores(self, blend: Blend, held_out: int = -1) -> Floats:
        """`unlike` and `missing` of each patch. At their worst, good photos have about 1."""
        return np.asarray(self._relative(blend.distances, held_out) / self._typical)

    def smoothed(self, scores: Floats) -> Floats:
        return np.asarray(scores @ self._blurs[1])

    def worst(self) -> Floats:
        """How unlike the other photos each picture is, at its worst patch."""
        return np.asarray(self._peaks[:, 0] / self._typical[0])

    @cached_property
    def _peaks(self) -> Floats:
        return np.array(
            [self._relative(*each).max(1) for each in zip(self.distances, self.owners, strict=True)]
        )

    @cached_property
    def _typical(self) -> Floats:
        return np.asarray(np.median(self._peaks, 0)[:, None] + 1e-9)

    def _relative(self, distances: Floats, held_out: int) -> Floats:
        """Relative to how much each place varies among good products."""
        usual = self.distances[self.owners != held_out].mean(0)
        share = SETTINGS.local_share
        expected = share * usual @ self._blurs[0] + (1 - share) * usual.mean(1)[:, None]
        return np.asarray(distances / (expected + 1e-9))

    def _neighbours(self, query: Floats, held_out: int) -> tuple[Floats, Floats, Floats]:
        """The places and pictures of each patch's nearest neighbours, and what is missing at each place."""
        bank, (window, opposite) = self._lifted, self._window
        lifted = np.c_[-2 * query, np.einsum("ij,ij->i", query, query), np.ones(len(query), np.float32)]
        # Squared distances both ways round, as patches in reach × patches × pictures.
        if self.rigid:
            to_query = (lifted.take(window, 0) @ bank).swapaxes(0, 1)
            to_bank = to_query[opposite.T, window.T]
        else:
            to_query = (lifted @ bank.reshape(len(bank), -1)).reshape(len(query), *bank.shape[1:])
            to_bank = to_query.swapaxes(0, 1)
        kept = np.flatnonzero(self.owners != held_out)
        missing = to_query.min(0)[:, kept].min(1)
        pictures = kept[np.argsort(to_bank.min(0)[:, kept], 1)[:, : SETTINGS.neighbours]]
        patches = np.arange(len(query))[:, None]
        return window[patches, to_bank[:, patches, pictures].argmin(0)], pictures, missing

    @cached_property
    def _lifted(self) -> Floats:
        """With 1 and its squared length after each patch, so that one product gives squared distances."""
        lengths = np.square(self.features).sum(2, keepdims=True)
        lifted = np.concatenate([self.features, np.ones_like(lengths), lengths], 2)
        # The product is quickest with its right side laid out as it is read.
        return np.ascontiguousarray(lifted.transpose((0, 2, 1) if self.rigid else (2, 0, 1)))

    @cached_property
    def _window(self) -> tuple[Floats, Floats]:
        """The patches in each one's reach, and the place that it has in theirs."""
        count, reach = int(self.shown.sum()), SETTINGS.neighbour_reach
        own = np.arange(count)[:, None]
        if not self.rigid:
            return np.tile(own.T, (count, 1)), own
        numbers = np.full(self.shown.shape, -1)
        numbers[self.shown] = own.ravel()
        padded = np.pad(numbers, reach, constant_values=-1)
        window = np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1,) * 2)[self.shown]
        window = window.reshape(count, -1)
        places = np.arange(window.shape[1])
        return np.where(window < 0, own, window), np.where(window < 0, len(places) // 2, places[::-1])

    @cached_property
    def _blurred_noise(self) -> Floats:
        """The share of independent noise that smoothing leaves, which is larger at the border."""
        return np.asarray(np.square(self._blurs[1]).sum(0))

    @cached_property
    def _blurs(self) -> list[Floats]:
        places = np.argwhere(self.shown)
        squares = np.square(places[:, None] - places).sum(2)
        kernels = (np.exp(-squares / 2 / sigma**2) * (squares < 16) for sigma in (1, SETTINGS.map_blur))
        return [(kernel / kernel.sum(0)).astype(np.float32) for kernel in kernels]


def whitening_of(noise: Floats) -> Floats:
    """The map that evens out the directions in which these rows scatter."""
    variances, axes = np.linalg.eigh(noise.T @ noise / len(noise))
    return np.asarray(axes / np.sqrt(variances.clip(0) + SETTINGS.whitening_floor * variances.mean() + 1e-9))


def _standardised(rows: Floats, mean: Floats, deviation: Floats) -> Floats:
    """Halfway to unit length. Unscaled, dust outweighs defects; fully scaled, a plain area's noise does."""
    scores = (rows - mean) / deviation
    return np.asarray(scores / (np.einsum("ij,ij->i", scores, scores)[:, None] + 1e-9) ** 0.25)


def _principal(rows: Floats) -> Floats:
    return np.ascontiguousarray(np.linalg.eigh(rows.T @ rows)[1][:, -SETTINGS.dimensions :])
