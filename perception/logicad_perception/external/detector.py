"""From a user's predictions to detections: parts by their names, and doubts by their confidence."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from logicad_perception.arrays import Mask
from logicad_perception.external.predictions import Prediction, predictions_of
from logicad_perception.measures.detections import Alternatives, Detection, Detections
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.measured import MeasuredParts
from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.measures.shapes import ELONGATED, Shape
from logicad_perception.measures.view import View
from logicad_perception.measures.zones import wrap
from logicad_perception.parts.canvas import shape_fault
from logicad_perception.parts.marks_file import classes_meant
from logicad_perception.parts.references import boxes_of, read_marked
from logicad_rules import LoadError, LogicadError, Rules
from logicad_rules.sources import FOREIGN, listing

# A detection below the first confidence is dropped, and one below the second may or may not be there.
POSSIBLE, SURE = 0.25, 0.7
# Two detections of one part with this intersection over union may be the same thing, found twice.
_DUPLICATE = 0.7
_MOST_DETECTIONS = 5000
# In grey levels, the range of a photo that shows nothing.
_BLANK = 16

Predict = Callable[[Image.Image], object]


def measure_detections(
    rules: Rules, references: Path | None = None, detector: Predict | None = None
) -> MeasuredParts:
    """Measures the detections that come with each photo, or else those that `detector` gives for it.

    No reference is needed. If the rule file has one, lengths and zones are in the first one's pixels.
    """
    file = rules.file
    first = read_marked(file.references[0], file, references) if file.references else None
    if mistakes := list(View.of(file, first).mistakes(file.zones.values())):
        raise LoadError(mistakes)
    return _MeasuredDetections(rules, first, detector)


class _MeasuredDetections(MeasuredParts):
    def __init__(self, rules: Rules, first: MarkedPhoto | None, predict: Predict | None) -> None:
        self._predict = predict
        self._class_of = lru_cache(1000)(self._find_class)
        details = {"references_sha256": {first.name: first.sha256}} if first else {}
        own = getattr(predict, "fingerprint", "")
        super().__init__(
            rules, self, first, f"detections {own} {first and (first.sha256, boxes_of(first))}", details
        )

    def detect(self, photo: Image.Image) -> Detections:
        if not self._predict:
            raise LogicadError("no detections came with the photo: give `detections=` or a `detector=`")
        return self._read(photo, self._predict(photo))

    def _detect(self, photo: Image.Image, given: object) -> Detections:
        return self.detect(photo) if given is None else self._read(photo, given)

    def _on_first(self, first: MarkedPhoto) -> Detections:
        marks = [Prediction(f"{mark.part} {mark.kind or ''}".strip(), box=mark.box) for mark in first.marks]
        return self._detect(first.load(), None if self._predict else marks)

    def _read(self, photo: Image.Image, given: object) -> Detections:
        size = self._view.size or photo.size
        if fault := shape_fault(photo.size, size):
            raise LogicadError(f"the photo {fault}")
        frame = Frame((photo.height, photo.width), Affine.of(), Affine.of(size[0] / photo.width))
        in_view, pixels = self._view.mask(frame, photo.size), np.asarray(photo)
        found = {
            name: list[tuple[Detection, bool]]()
            for name, part in self._file.parts.items()
            if not part.selection
        }
        found[FOREIGN], unknown = [], set()
        try:
            kept = [each for each in predictions_of(given) if each.confidence >= POSSIBLE]
        except (TypeError, ValueError, LookupError) as error:
            raise LogicadError(f"cannot read the detections: {error}") from None
        if len(kept) > _MOST_DETECTIONS:
            raise LogicadError(f"there are over {_MOST_DETECTIONS:,} detections on one photo")
        for each in sorted(kept, key=lambda each: -each.confidence):
            part, kinds = self._class_of(each.name)
            try:
                shape, only_a_box = each.shape(photo.size)
            except (TypeError, ValueError, LookupError) as error:
                raise LogicadError(f"cannot read a detection of `{each.name}`: {error}") from None
            found[part].append((_detection(shape, kinds, only_a_box), each.confidence >= SURE))
            unknown |= {each.name} if part == FOREIGN and each.name != FOREIGN else set()
        amounts = {FOREIGN, *(name for name, part in self._file.parts.items() if part.bulk)}
        regions = {
            name: (_amounts if name in amounts else _instances)(own, in_view) for name, own in found.items()
        }
        blank = not kept and np.ptp(pixels[::4, ::4], (0, 1)).max() < _BLANK
        notes = [f"no part is called {listing(sorted(unknown))}, so that is `foreign`"] * bool(unknown)
        return Detections(
            frame, pixels, in_view, regions, "the photo is blank" if blank else None, notes=notes
        )

    def _find_class(self, name: str) -> tuple[str, tuple[str, ...]]:
        """The part, and the kinds that it may be."""
        meant = classes_meant(name, self._file)
        if len(parts := list(dict.fromkeys(part.name for part, _ in meant))) > 1:
            raise LogicadError(f"the class `{name}` may mean {listing(parts)}; name the part in it too")
        return parts[0] if parts else FOREIGN, tuple(kind for _, kind in meant if kind)


def _detection(shape: Shape, kinds: tuple[str, ...], only_a_box: bool) -> Detection:
    if only_a_box:
        return Detection(shape, kinds, period=0, only_a_box=True)
    if shape.extent[0] >= ELONGATED * shape.extent[1]:
        return Detection(shape, kinds, axis=90 if abs(wrap(shape.angle, 180)) > 45 else 0)
    return Detection(shape, kinds, period=90 if shape.rectangular else 0)


def _instances(found: Sequence[tuple[Detection, bool]], in_view: Mask) -> list[Alternatives]:
    """Those whose centroid is in view. `found` has the likeliest first, each with whether it is sure."""
    kept: list[tuple[Detection, bool]] = []
    centers = np.empty((len(found), 2))
    for one, sure in found:
        x, y = one.shape.center.astype(int)
        if not in_view[y, x]:
            continue
        near = np.abs(centers[: len(kept)] - (x, y)).max(1) <= max(one.shape.mask.shape)
        twin = next((index for index in np.flatnonzero(near) if _same(one.shape, kept[index][0].shape)), None)
        if twin is not None:
            other, other_sure = kept[twin]
            kept[twin] = replace(other, kinds=tuple(dict.fromkeys(other.kinds + one.kinds))), other_sure
        # A sure twin is a doubt, or it could make up for a missing instance.
        if twin is None or sure:
            centers[len(kept)] = x, y
            kept.append((one, sure and twin is None))
    return [[[one]] if sure else [[one], []] for one, sure in kept]


def _amounts(found: Sequence[tuple[Detection, bool]], in_view: Mask) -> list[Alternatives]:
    """What is in view of each region, with no pixel counted twice."""
    regions: list[Alternatives] = []
    free = in_view.copy() if found else in_view
    for one, sure in found:
        if (shape := one.shape.where(free[one.shape.window])).area:
            free[shape.window] &= ~shape.mask
            regions.append([[replace(one, shape=shape)], []][: 1 if sure else 2])
    return regions


def _same(one: Shape, other: Shape) -> bool:
    shared = one.overlap(other, filled=False)
    return shared > _DUPLICATE * (one.area + other.area - shared)
