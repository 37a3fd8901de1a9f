"""Annotations: a reference on the canvas, with a mask for each mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logicad_perception.arrays import Floats, Labels, Mask, Pixels
from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.measures.shapes import Shape, hull
from logicad_perception.parts.canvas import Crop
from logicad_perception.parts.references import References, describe_mark
from logicad_perception.parts.train.foreign_objects import mean_colour
from logicad_rules import LogicadError
from logicad_rules.sources import Mark

# The label of pixels that teach nothing.
UNLABELLED = 255


@dataclass(frozen=True)
class Annotation:
    """`shape` goes on under the `covering` parts that lie on top. `visible` and `colour` do not."""

    mark: Mark
    shape: Shape
    covering: frozenset[str]
    visible: Shape
    colour: Floats


@dataclass(frozen=True)
class AnnotatedPhoto:
    """`class_map` gives each pixel 0, `UNLABELLED`, or its place in `References.classes` counted from 1."""

    name: str
    crop: Crop
    class_map: Labels
    annotations: tuple[Annotation, ...]

    @property
    def pixels(self) -> Pixels:
        return self.crop.pixels


def lay_marks(
    references: References, marked: MarkedPhoto, crop: Crop, inspected: Mask, shapes: Sequence[Shape]
) -> AnnotatedPhoto:
    """`shapes` are those of the marks, in order. Each lies on top of the earlier ones."""
    pixels, class_map = crop.pixels, np.zeros(inspected.shape, np.uint8)
    owners = np.full(inspected.shape, -1)
    laid = [
        (mark, shape.where(inspected[shape.window])) for mark, shape in zip(marked.marks, shapes, strict=True)
    ]
    for index, (mark, shape) in enumerate(laid):
        class_map[shape.window][shape.mask] = 1 + references.classes.index((mark.part, mark.kind))
        owners[shape.window][shape.mask] = index
    class_map[~inspected] = UNLABELLED

    annotations = []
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
        whole = _painted(shape, inspected)
        outer = hull(whole)
        covering = set()
        for later, top in laid[index + 1 :]:
            if later.part != mark.part and np.count_nonzero(outer[top.window][top.mask]) > 0.6 * top.area:
                whole[top.window] |= top.mask
                covering.add(later.part)
        colour = mean_colour(pixels[visible.window], visible.mask)
        annotations.append(Annotation(mark, Shape.of(whole), frozenset(covering), visible, colour))
    return AnnotatedPhoto(marked.name, crop, class_map, tuple(annotations))


def _painted(shape: Shape, like: Mask) -> Mask:
    mask = np.zeros_like(like)
    mask[shape.window] = shape.mask
    return mask
