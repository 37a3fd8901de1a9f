"""From the boxes of the marks to their shapes, and from those to the canvas."""

from dataclasses import replace

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.image import load_photo
from logicad_perception.measures.shapes import Shape, disc, fill, regions
from logicad_perception.measures.thickness import thickest
from logicad_perception.measures.view import View
from logicad_perception.parts.canvas import Canvas
from logicad_perception.parts.pretrained import LOG
from logicad_perception.parts.references import References
from logicad_perception.parts.settings import SETTINGS
from logicad_perception.parts.train.annotations import AnnotatedPhoto, lay_marks
from logicad_perception.parts.train.segmenter import Segmenter


def annotate(references: References) -> tuple[Canvas, list[AnnotatedPhoto]]:
    LOG.info("tracing the marks")
    photos = [load_photo(marked.path) for marked in references.photos]
    width, height = photos[0].size
    segmenter = Segmenter()
    bulk = {part.name for part in references.parts if part.bulk}
    scale = SETTINGS.mask_side / max(width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    shapes, thicknesses = list[list[Shape]](), dict[str, list[float]]()
    for marked, photo in zip(references.photos, photos, strict=True):
        proposals = segmenter.proposals(photo, [mark.box for mark in marked.marks])
        shapes.append([])
        for mark, proposal in zip(marked.marks, proposals, strict=True):
            box = np.array(mark.box, float) * size[0] / photo.width
            shapes[-1].append(_tidy(cv2.resize(proposal, size) > 0, box, mark.part in bulk))
            thicknesses.setdefault(mark.part, []).append(thickest(shapes[-1][-1].mask) / scale)

    canvas = Canvas.resolving(width, height, min(float(np.median(each)) for each in thicknesses.values()))
    return canvas, [
        lay_marks(references, marked, photo, canvas, [_redraw(shape, size, canvas) for shape in own])
        for marked, photo, own in zip(references.photos, photos, shapes, strict=True)
    ]


def outline_marks(references: References, name: str) -> list[tuple[str, list[list[float]]]]:
    shown = tuple(each for each in references.photos if each.name == name)[:1]
    if not shown:
        return []
    canvas, (photo,) = annotate(replace(references, photos=shown, view=View()))
    to_photo = canvas.frame(photo.size).to_photo
    return [(each.mark.part, to_photo(each.shape.outline).round(1).tolist()) for each in photo.annotations]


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


def _redraw(shape: Shape, size: tuple[int, int], canvas: Canvas) -> Shape:
    picture = np.zeros(size[::-1], np.uint8)
    picture[shape.window] = shape.mask * 255
    return Shape.of(canvas.stretch(picture) > 127)
