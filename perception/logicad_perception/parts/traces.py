"""A reference on the canvas, with each mark as the pixels of its part."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from logicad_perception.arrays import Floats, Labels, Mask, Pixels
from logicad_perception.measures.shapes import Shape, hull
from logicad_perception.parts.canvas import Canvas
from logicad_perception.parts.references import MarkedPhoto, References
from logicad_perception.parts.strays import mean_colour
from logicad_rules import LogicadError
from logicad_rules.language.declarations import Mark

# The label of pixels that teach nothing.
UNLABELLED = 255


@dataclass(frozen=True)
class Trace:
    """`shape` goes on under the `covering` parts that lie on top. `visible` and `colour` do not."""

    mark: Mark
    shape: Shape
    covering: frozenset[str]
    visible: Shape
    colour: Floats


@dataclass(frozen=True)
class TracedPhoto:
    """`looks` gives each pixel 0, `UNLABELLED`, or its place in `References.looks` counted from 1."""

    name: str
    width: int
    pixels: Pixels
    looks: Labels
    traces: tuple[Trace, ...]


def lay_marks(
    references: References, marked: MarkedPhoto, photo: Image.Image, canvas: Canvas, shapes: Sequence[Shape]
) -> TracedPhoto:
    """`shapes` are those of the marks, in order. Each lies on top of the earlier ones."""
    inspected = canvas.inspected(references.inspect, references.ignore)
    pixels, looks = canvas.draw(photo), np.zeros(canvas.shape, np.uint8)
    owners = np.full(canvas.shape, -1)
    laid = [
        (mark, shape.where(inspected[shape.window])) for mark, shape in zip(marked.marks, shapes, strict=True)
    ]
    for index, (mark, shape) in enumerate(laid):
        looks[shape.window][shape.mask] = 1 + references.looks.index((mark.part, mark.kind))
        owners[shape.window][shape.mask] = index
    looks[~inspected] = UNLABELLED

    traces = []
    for index, (mark, shape) in enumerate(laid):
        visible = shape.where(owners[shape.window] == index)
        if not shape.area:
            raise LogicadError(
                f"{describe_mark(mark, marked.name)} is too small, or not in what is inspected"
            )
        if visible.area < 0.05 * shape.area:
            raise LogicadError(
                f"{describe_mark(mark, marked.name)} is hidden by a later mark: mark what lies below first"
            )
        whole = _painted(shape, canvas)
        outer = hull(whole)
        covering = set()
        for later, top in laid[index + 1 :]:
            if later.part != mark.part and np.count_nonzero(outer[top.window][top.mask]) > 0.6 * top.area:
                whole[top.window] |= top.mask
                covering.add(later.part)
        colour = mean_colour(pixels[visible.window], visible.mask)
        traces.append(Trace(mark, Shape.of(whole), frozenset(covering), visible, colour))
    return TracedPhoto(marked.name, photo.width, pixels, looks, tuple(traces))


def describe_mark(mark: Mark, photo: str) -> str:
    corners = ", ".join(f"{side:.0f}" for side in mark.box)
    return f"the mark `{mark.part} at {corners}` on `{photo}`"


def _painted(shape: Shape, canvas: Canvas) -> Mask:
    mask = np.zeros(canvas.shape, bool)
    mask[shape.window] = shape.mask
    return mask
