"""Whether something is in view. What is not seen is never reported as empty."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.frame import Frame
from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.measures.zones import PlacedZone, contains
from logicad_rules.sources import Box, Diagnostic, RuleFile, Zone

# A sliver of a zone may be out of view, as the cell of a tray is that sits by the photo's border. It must be
# thinner than these shares of the frame's longer side and of the zone's shorter one, too thin to hide a part.
_SLIVER_OF_FRAME = 0.01
_SLIVER_OF_ZONE = 0.05
_MOST_SAMPLES = 1000


@dataclass(frozen=True)
class View:
    """What the rule file wants inspected, in the pixels of a first reference of this `size`, if any.

    Nothing is inspected outside `outline`, if there is one: a convex polygon around the located product.
    """

    inspect: Sequence[Box] = ()
    ignore: Sequence[Box] = ()
    size: tuple[int, int] | None = None
    outline: Sequence[tuple[float, float]] = ()

    @classmethod
    def of(cls, file: RuleFile, first: MarkedPhoto | None) -> "View":
        return cls(file.inspect, file.ignore, first.size if first else None)

    def mask(self, frame: Frame, photo_size: tuple[int, int]) -> Mask:
        """The pixels of the frame that are inspected, and lie on the photo."""
        window = slice(0, frame.shape[0]), slice(0, frame.shape[1])
        on_photo = contains(Box(0, 0, *photo_size), *frame.to_photo.grid(*window))
        return on_photo & self._inspects(*frame.to_reference.grid(*window))

    def includes_any(self, box: Box) -> bool:
        """Whether some of a box on the first reference is inspected."""
        edges = np.array([box, *self.inspect, *self.ignore, (0, 0, *(self.size or (0, 0)))], float)
        x, y = edges[:, ::2].ravel(), edges[:, 1::2].reshape(-1, 1)
        # What is left of the box, if anything, has its top left corner where two of these edges cross.
        return bool(np.any(contains(box, x, y) & self._expects(x, y)))

    def mistakes(self, zones: Iterable[Zone]) -> Iterator[Diagnostic]:
        """Nothing is ever found in a zone that is not looked at, so a rule that wants it empty would hold."""
        for zone in zones:
            if self.size and (zone.box.left >= self.size[0] or zone.box.top >= self.size[1]):
                fault = "lies outside the first reference, of {} × {} pixels".format(*self.size)
            # Some cells of a grid may well be ignored.
            elif not zone.cell_of and not self.includes_any(zone.box):
                fault = "is not in what is inspected"
            else:
                continue
            yield Diagnostic(f"the zone `{zone.name}` {fault}", zone.span, "move or remove it")

    def shows(self, zone: PlacedZone, in_view: Mask) -> bool:
        """Whether all of the zone that was inspected on the first reference is in view where it lies now."""
        height, width = in_view.shape
        if contains(Box(0, 0, width, height), *zone.corners.T).all() and in_view[zone.window].all():
            return True
        left, top, right, bottom = zone.box
        sides = right - left, bottom - top
        sliver = min(
            _SLIVER_OF_FRAME * max(height, width) / zone.to_frame.scale, _SLIVER_OF_ZONE * min(sides)
        )
        across, down = (min(math.ceil(2 * side / sliver), _MOST_SAMPLES) for side in sides)
        x, y = np.meshgrid(np.linspace(left, right, across), np.linspace(top, bottom, down))
        places = zone.to_frame(np.dstack([x, y])).astype(np.float32) - 0.5
        seen = cv2.remap(in_view.view(np.uint8), places[..., 0], places[..., 1], cv2.INTER_NEAREST)
        expected = self._expects(x, y)
        # A zone that misses the product altogether is not thereby empty.
        hidden = (expected if expected.any() else replace(self, outline=())._expects(x, y)) & (seen == 0)
        return not cv2.erode(np.pad(hidden, 1).view(np.uint8), np.ones((3, 3), np.uint8)).any()

    def _expects(self, x: Floats, y: Floats) -> Mask:
        return self._inspects(x, y) & (not self.size or contains(Box(0, 0, *self.size), x, y))

    def _inspects(self, x: Floats, y: Floats) -> Mask:
        inside = np.full(np.broadcast_shapes(x.shape, y.shape), not self.inspect)
        for box in self.inspect:
            inside |= contains(box, x, y)
        for box in self.ignore:
            inside &= ~contains(box, x, y)
        if len(self.outline):
            points = cv2.convexHull(np.array(self.outline, np.float32))[:, 0].astype(float)
            for (left, top), (across, down) in zip(points, np.roll(points, -1, 0) - points, strict=True):
                inside &= across * (y - top) >= down * (x - left)
        return inside
