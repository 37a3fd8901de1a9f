"""From the boxes of the marks to their shapes, and from those to the canvas."""

import cv2
import numpy as np
from PIL import Image

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape, disc, fill, regions
from logicad_perception.measures.thickness import thickest
from logicad_perception.parts.canvas import Canvas, require_shape
from logicad_perception.parts.masks import Segmenter
from logicad_perception.parts.references import MarkedPhoto, References
from logicad_perception.parts.traces import TracedPhoto, describe_mark, lay_marks
from logicad_rules import LogicadError
from logicad_rules.language.declarations import Mark

# Marks are first traced at this size, which settles how thick the parts are.
_TRACING_SIDE = 1024
# A hole below this share of its part is a flaw in the trace, such as a letter on a label.
_TRUE_HOLE = 0.1


def trace_references(references: References) -> tuple[Canvas, list[TracedPhoto]]:
    photos = [marked.load() for marked in references.photos]
    width, height = photos[0].size
    for marked, photo in zip(references.photos, photos, strict=True):
        require_shape(photo, width, height, f"the reference `{marked.name}`")
        for mark in marked.marks:
            _require_inside(mark, marked, photo)

    segmenter = Segmenter()
    bulk = {part.name for part in references.parts if part.bulk}
    scale = _TRACING_SIDE / max(width, height)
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


def _require_inside(mark: Mark, marked: MarkedPhoto, photo: Image.Image) -> None:
    # A box drawn up to the border often overshoots it a little.
    slack = 0.02 * max(photo.size)
    left, top, right, bottom = mark.box
    if (
        right > photo.width + slack
        or bottom > photo.height + slack
        or left >= photo.width
        or top >= photo.height
    ):
        raise LogicadError(
            f"{describe_mark(mark, marked.name)} lies outside the photo of "
            f"{photo.width} × {photo.height} pixels"
        )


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
    for hole in regions(filled & ~kept, _TRUE_HOLE * filled.sum()):
        filled[hole.window] &= ~hole.mask
    return Shape.of(filled)


def _redraw(shape: Shape, size: tuple[int, int], canvas: Canvas) -> Shape:
    picture = np.zeros(size[::-1], np.uint8)
    picture[shape.window] = shape.mask * 255
    return Shape.of(canvas.stretch(picture) > 127)
