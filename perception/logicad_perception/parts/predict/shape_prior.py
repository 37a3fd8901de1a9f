"""What the marks say of a part's size and shape."""

from dataclasses import dataclass

from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.predict.kinds import Kinds


@dataclass(frozen=True)
class ShapePrior:
    """`covering` are the labels of the parts that lie on top of it.

    `smallest` is the least area that a mark showed, and `thickness` its usual thickness. `shapes` has one
    mark of each size, without holes, from small to large. `period` is the turn after which its angle
    repeats: 180 for a long part, 90 for a square one, 0 for a round one. `axis` is 90 if it was marked
    upright, and otherwise 0.
    """

    name: str
    label: int
    bulk: bool
    covering: tuple[int, ...]
    smallest: int
    thickness: float
    shapes: tuple[Shape, ...]
    period: int
    axis: int
    kinds: Kinds | None
