"""Which candidates recur: those of one photo as groups of instances, matched on the other photos."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

import numpy as np

from logicad_perception.discovery.candidates import Candidate
from logicad_perception.discovery.thresholds import THRESHOLDS

Instances = tuple[Candidate, ...]


class Group(NamedTuple):
    """The instances of one part on each photo, and how well they match from photo to photo."""

    instances: tuple[Instances, ...]
    match: float

    @property
    def quality(self) -> float:
        return fmean(each.quality for own in self.instances for each in own)

    @property
    def area(self) -> float:
        """Of one instance."""
        return fmean(each.shape.area for own in self.instances for each in own)

    @property
    def merit(self) -> float:
        """Large things make steadier parts, and more of the product is theirs."""
        return float(self.quality * self.match * (self.area * len(self.instances[0])) ** 0.1)


def recurring(photos: Sequence[Sequence[Candidate]]) -> list[Group]:
    """The best groups that lie apart or within each other. A lower one comes before those on top of it."""
    chosen: list[Group] = []
    for group in sorted(groups_of(photos), key=lambda each: -each.merit):
        if len(chosen) < THRESHOLDS.most_parts and all(_fit_together(group, each) for each in chosen):
            chosen = _visible(sorted([*chosen, group], key=lambda each: -each.area))
    return chosen


def groups_of(photos: Sequence[Sequence[Candidate]]) -> Iterator[Group]:
    first, *others = photos
    for seed in first:
        own = _disjoint([seed, *(each for each in first if _are_twins(seed, each))])
        instances, matches = [own], []
        for candidates in others:
            scores = {each: max(_match(one, each) for one in own) for each in candidates}
            ranked = sorted(candidates, key=lambda each: -scores[each] * each.quality**0.5)
            found = _disjoint(each for each in ranked if scores[each] >= THRESHOLDS.least_match)[: len(own)]
            instances.append(found)
            matches += [scores[each] for each in found]
        group = Group(tuple(instances), fmean(matches or [1]))
        if (
            all(len(each) == len(own) for each in instances)
            and group.quality * group.match >= THRESHOLDS.solid_group
            and not any(map(_has_more, instances, photos))
        ):
            yield group


def _has_more(instances: Instances, candidates: Iterable[Candidate]) -> bool:
    solid = (each for each in candidates if each.quality >= THRESHOLDS.solid_quality)
    twins = (each for each in solid if _are_twins(instances[0], each))
    return len(_disjoint([*instances, *twins])) > len(instances)


def _are_twins(one: Candidate, two: Candidate) -> bool:
    """Whether they are instances of one part on one photo."""
    return bool(
        _shape_distance(one, two) < THRESHOLDS.twin_shape
        and one.features @ two.features > THRESHOLDS.twin_features
        and np.linalg.norm(one.colour - two.colour) < THRESHOLDS.twin_colour
    )


def _match(one: Candidate, two: Candidate) -> float:
    """Colour has no say, as the light or the kind may differ between photos."""
    return float(one.features @ two.features) - THRESHOLDS.shape_weight * _shape_distance(one, two)


def _shape_distance(one: Candidate, two: Candidate) -> float:
    return math.hypot(math.log(one.shape.area / two.shape.area), math.log(one.elongation / two.elongation))


def _disjoint(candidates: Iterable[Candidate]) -> Instances:
    kept: list[Candidate] = []
    for candidate in candidates:
        if all(_overlap(candidate, each) < THRESHOLDS.apart for each in kept):
            kept.append(candidate)
    return tuple(kept)


def _overlap(one: Candidate, two: Candidate) -> float:
    return max(one.shared(two), two.shared(one))


def _fit_together(one: Group, two: Group) -> bool:
    return all(
        _overlap(a, b) < THRESHOLDS.apart
        or (
            _overlap(a, b) > THRESHOLDS.within
            and min(a.shared(b), b.shared(a)) < 1 - THRESHOLDS.least_visible
        )
        for own, other in zip(one.instances, two.instances, strict=True)
        for a, b in product(own, other)
    )


def _visible(groups: Sequence[Group]) -> list[Group]:
    """Without those that the later ones cover, and so stand in for."""
    return [
        group
        for index, group in enumerate(groups)
        if all(
            sum(lower.shared(top) for later in groups[index + 1 :] for top in later.instances[photo])
            < 1 - THRESHOLDS.least_visible
            for photo, own in enumerate(group.instances)
            for lower in own
        )
    ]
