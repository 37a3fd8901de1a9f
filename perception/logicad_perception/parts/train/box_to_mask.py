"""From the boxes of the marks to their shapes, and from those to the canvas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from PIL.Image import Image

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.frame import Affine, Frame
from logicad_perception.measures.shapes import Shape, disc, fill, regions
from logicad_perception.measures.view import View
from logicad_perception.parts.canvas import LOST, Canvas
from logicad_perception.parts.pretrained import LOG
from logicad_perception.parts.references import References
from logicad_perception.parts.train.annotations import AnnotatedPhoto, lay_marks
from logicad_perception.parts.train.fit_canvas import fit_canvas
from logicad_perception.parts.train.segmenter import Segmenter
from logicad_perception.settings import SETTINGS
from logicad_rules import LogicadError

# Learning teaches again if it leaves a photo out, and the page does after each edit.
_remembered: dict[object, Shape] = {}
_MOST_REMEMBERED = 500


def annotate(
    references: References, good: Sequence[Image], *, fine: bool = False
) -> tuple[Canvas, list[AnnotatedPhoto]]:
    """The canvas for these references and good photos, and the references on it."""
    photos, masks = [marked.load() for marked in references.photos], _masks(references)
    canvas = fit_canvas(references, photos, masks, good, fine=fine)
    inspected, annotated = canvas.inspected(references.view), []
    if not inspected.any():
        raise LogicadError("`inspect` and `ignore` leave nothing of the photo")
    for marked, photo, own in zip(references.photos, photos, masks, strict=True):
        crop = canvas.crop(photo)
        if crop.flaw == LOST:
            raise LogicadError(
                f"the product cannot be found on the reference `{marked.name}`: use another photo"
            )
        shapes = [_redraw(shape, photo.size, crop.frame) for shape in own]
        annotated.append(lay_marks(references, marked, crop, inspected, shapes))
    return canvas, annotated


def outline_marks(references: References, name: str) -> list[tuple[str, list[list[float]]]]:
    shown = tuple(each for each in references.photos if each.name == name)[:1]
    if not shown:
        return []
    _, (photo,) = annotate(replace(references, photos=shown, view=View()), ())
    to_photo = photo.crop.frame.to_photo
    return [(each.mark.part, to_photo(each.shape.outline).round(1).tolist()) for each in photo.annotations]


def _masks(references: References) -> list[list[Shape]]:
    """Of each reference's marks, on its photo scaled to `mask_side`."""
    segmenter, bulk = cache(Segmenter), frozenset(part.name for part in references.parts if part.bulk)
    masks = []
    if len(_remembered) > _MOST_REMEMBERED:
        _remembered.clear()
    for marked in references.photos:
        keys = [(marked.sha256, mark.box, mark.part in bulk) for mark in marked.marks]
        shapes = {key: shape for key in keys if (shape := _remembered.get(key))}
        if new := [key for key in keys if key not in shapes]:
            LOG.info("tracing the marks")
            scale, size = SETTINGS.mask_side / max(marked.size), _mask_size(marked.size)
            proposals = segmenter().proposals(marked.load(), [box for _, box, _ in new])
            for key, proposal in zip(new, proposals, strict=True):
                mask = cv2.resize(proposal, size) > 0
                shapes[key] = _remembered[key] = _tidy(mask, np.array(key[1], float) * scale, key[2])
        masks.append([shapes[key] for key in keys])
    return masks


def _mask_size(size: tuple[int, int]) -> list[int]:
    return [max(1, round(side * SETTINGS.mask_side / max(size))) for side in size]


def _tidy(proposal: Mask, box: Floats, bulk: bool) -> Shape:
    """The proposal as one region in the box, or the whole box where there is no one thing in it."""
    left, top = np.floor(box[:2]).clip(0, np.array(proposal.shape[::-1]) - 1).astype(int)
    right, bottom = np.ceil(box[2:]).astype(int)
    margin = 2
    inside = np.zeros_like(proposal)
    inside[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin] = True
    whole = np.zeros_like(proposal)
    whole[top:bottom, left:right] = True

    closed = cv2.morphologyEx((proposal & inside).astype(np.uint8), cv2.MORPH_CLOSE, disc(2))
    found = regions(closed)
    if not found:
        return Shape.of(whole)
    largest = max(found, key=lambda shape: shape.area)
    kept = np.zeros_like(proposal)
    for shape in found:
        if shape.area >= 0.2 * largest.area:
            kept[shape.window] |= shape.mask
    # A sample of a heap is either one piece, or a stretch of the heap in which no piece stands out.
    if bulk and (kept.sum() < 0.4 * whole.sum() or kept.sum() > 0.88 * whole.sum()):
        return Shape.of(whole)
    filled = fill(kept)
    for hole in regions(filled & ~kept, SETTINGS.true_hole * filled.sum()):
        filled[hole.window] &= ~hole.mask
    return Shape.of(filled)


def _redraw(shape: Shape, size: tuple[int, int], frame: Frame) -> Shape:
    picture = np.zeros(_mask_size(size)[::-1], np.uint8)
    picture[shape.window] = shape.mask * 255
    to_mask = frame.to_photo.then(Affine.of(np.divide(_mask_size(size), size)))
    return Shape.of(to_mask.cut(picture, frame.shape) > 127)
