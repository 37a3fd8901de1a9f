"""What the marks say of a part's size and shape."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logicad_perception.measures.shapes import ELONGATED, Shape
from logicad_perception.measures.thickness import thickest
from logicad_perception.measures.zones import wrap
from logicad_perception.parts.kinds import Kinds
from logicad_perception.parts.references import References
from logicad_perception.parts.traces import Trace
from logicad_rules.language.declarations import Part


@dataclass(frozen=True)
class Pattern:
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

    @classmethod
    def of(
        cls, part: Part, references: References, traces: Sequence[Trace], kinds: Kinds | None
    ) -> "Pattern":
        shapes = [Shape(trace.shape.filled) for trace in traces]
        sizes: list[Shape] = []
        for shape in sorted(shapes, key=lambda shape: shape.area):
            if not sizes or shape.area > 1.2 * sizes[-1].area:
                sizes.append(shape)
        if np.median([np.divide(*shape.extent) for shape in shapes]) >= ELONGATED:
            period = 180
        else:
            period = 90 if np.mean([shape.rectangular for shape in shapes]) > 0.5 else 0
        return cls(
            part.name,
            references.label(part.name),
            part.bulk,
            tuple(sorted({references.label(name) for trace in traces for name in trace.covering})),
            min(trace.visible.area for trace in traces),
            float(np.median([thickest(trace.visible.mask) for trace in traces])),
            tuple(sizes),
            period,
            90 if period == 180 and abs(wrap(shapes[0].angle, 180)) > 45 else 0,
            kinds,
        )
