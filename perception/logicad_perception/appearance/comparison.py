"""Detections, with how the product compares with the good photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist

import cv2
import numpy as np

from logicad_perception.appearance.known_defects import KnownDefects
from logicad_perception.appearance.memory_bank import MemoryBank
from logicad_perception.appearance.signatures import Example, Signatures
from logicad_perception.arrays import Floats, Labels, Mask, patches, shrink
from logicad_perception.measures.detections import Detection, Detections, Instances
from logicad_perception.settings import PATCH, SETTINGS
from logicad_rules.sources import FOREIGN

_MAPS = ("unlike", "missing", "known_defect")
_REACH = np.ones((2 * SETTINGS.neighbour_reach + 1,) * 2, np.uint8)


@dataclass(frozen=True, eq=False)
class Appearance:
    """`photos` are the good ones' hashes. `usual` has, for each of the `signatures`, its part's patches.

    `never` are those far from wherever a good photo shows a part that keeps its place. From `odd` on, a
    patch is further from the bank than good photos get.
    """

    photos: tuple[str, ...]
    bank: MemoryBank
    signatures: tuple[Signatures, ...]
    usual: Mask
    never: Mask
    odd: float
    defects: KnownDefects | None = None

    @classmethod
    def of(cls, photos: Sequence[str], bank: MemoryBank, good: Sequence[Detections]) -> "Appearance":
        signatures, usual, never = [], [], []
        for part in (name for name in good[0].regions if name != FOREIGN):
            found = [_likeliest(each, part) for each in good]
            examples = [
                Example(owner, photo.pixels, _light(photo), each)
                for owner, (photo, own) in enumerate(zip(good, found, strict=True))
                for each in own[: SETTINGS.most_signatures]
            ]
            # A part that few good photos show gets no limit of its own, so its patches stay with the rest.
            if sum(map(bool, found)) >= SETTINGS.fewest_good:
                signatures.append(Signatures.of(part, examples))
                nothing = np.zeros(bank.shown.shape)
                covered = [sum((_cover(each, bank.shown) for each in own), nothing) for own in found]
                usual.append(np.quantile(covered, 1 - SETTINGS.usual_share, 0) > SETTINGS.least_cover)
                near = cv2.dilate(np.any(covered, 0).astype(np.uint8), _REACH).view(bool)
                never.append(~near & usual[-1].any() & bank.rigid)
        middle, high = np.quantile(np.log(bank.worst()), [0.5, NormalDist().cdf(1)])
        odd = np.exp(middle + SETTINGS.odd_deviations * (high - middle))
        places = np.array(usual, bool) & bank.rigid, np.array(never, bool)
        return cls(tuple(photos), bank, tuple(signatures), *places, float(odd))

    def maps(self, features: Floats, on_photo: Mask | None, held_out: int) -> Floats:
        """The `_MAPS`, the last only if there are bad photos."""
        blend = self.bank.blend(features, held_out)
        scores = [*self.bank.scores(blend, held_out)]
        scores += [self.bank.smoothed(self.defects.scores(blend))] if self.defects else []
        maps = np.zeros((len(scores), *self.bank.shown.shape), np.float32)
        maps[:, self.bank.shown] = scores
        # Beyond the photo's border there are only its outermost pixels, drawn out.
        return maps if on_photo is None else maps * patches(on_photo, PATCH).any((2, 3))

    def compare(self, detections: Detections, maps: Floats, held_out: int) -> Detections:
        detections = self._without_scenery(detections, maps[0])
        light, regions = cache(lambda: _light(detections)), dict(detections.regions)
        territories = self._territories(detections)

        def scored(one: Detection, own: Signatures, territory: Mask) -> Detection:
            match = cache(lambda: own.print_match(detections.pixels, one, held_out))
            scalars = {
                "discolour": lambda: own.colour_difference(detections.pixels, light(), one, held_out),
                "misprint": lambda: (found := match()) and max(0, 1 - found[0]),
                "turn": lambda: (found := match()) and found[1],
            }
            return replace(one, scalars=scalars, territory=territory)

        for own in self.signatures:
            regions[own.part] = [
                [
                    [
                        scored(one, own, territories[one] if one in territories else self._patches(one))
                        for one in reading
                    ]
                    for reading in readings
                ]
                for readings in regions[own.part]
            ]
        rest = self.bank.shown.copy()
        for territory in territories.values():
            rest &= ~territory
        named = {"rest": rest, **dict(zip(_MAPS, maps, strict=False))}
        return replace(detections, regions=regions, maps={name: each.view for name, each in named.items()})

    def _without_scenery(self, detections: Detections, unlike: Floats) -> Detections:
        """What looks just as the good photos do, where none of them has that part, is not that part."""
        regions = dict(detections.regions)
        for own, never in zip(self.signatures, self.never, strict=True):
            if (scenery := never & (unlike < SETTINGS.scenery_score)).any():
                regions[own.part] = [
                    readings
                    for readings in regions[own.part]
                    if not all(scenery[self._patches(one)].all() for reading in readings for one in reading)
                ]
        return replace(detections, regions=regions)

    def _territories(self, detections: Detections) -> dict[Detection, Mask]:
        """Each instance's patches: its own, and the free ones nearby where its part belongs."""
        found = [
            (one, usual)
            for own, usual in zip(self.signatures, self.usual, strict=True)
            for one in _likeliest(detections, own.part)
        ]
        if not found:
            return {}
        covers = np.array([_cover(one, self.bank.shown) for one, _ in found])
        owners: Labels = np.where(covers.max(0) > SETTINGS.least_cover, covers.argmax(0), -1)
        places = np.moveaxis(np.indices(owners.shape)[::-1], 0, -1) + 0.5
        away = [
            np.where(usual, np.linalg.norm(places - one.shape.center / PATCH, axis=2), np.inf)
            for one, usual in found
        ]
        owners = np.where((owners < 0) & np.isfinite(np.min(away, 0)), np.argmin(away, 0), owners)
        return {
            one: (owners == index) | (cover >= min(SETTINGS.shared_cover, max(cover.max(), 1e-6)))
            for index, ((one, _), cover) in enumerate(zip(found, covers, strict=True))
        }

    def _patches(self, one: Detection) -> Mask:
        return _cover(one, self.bank.shown) > 0


def _likeliest(detections: Detections, part: str) -> Instances:
    return [one for readings in detections.regions[part] for one in readings[0]]


def _cover(one: Detection, grid: Mask) -> Floats:
    """The share of each patch that shows the instance."""
    shape = one.seen
    (row, above), (column, before) = divmod(shape.top, PATCH), divmod(shape.left, PATCH)
    padded = np.pad(shape.mask, ((above, -shape.bottom % PATCH), (before, -shape.right % PATCH)))
    shares, cover = shrink(padded * np.uint8(255), PATCH) / 255, np.zeros(grid.shape)
    cover[row : row + shares.shape[0], column : column + shares.shape[1]] = shares
    return cover


def _light(detections: Detections) -> Floats:
    return np.array(cv2.mean(detections.pixels, detections.in_view.view(np.uint8))[:3])
