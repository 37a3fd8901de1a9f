"""What a detector hands over: plain regions, from which all measures follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from PIL import Image

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.frame import Frame
from logicad_perception.measures.shapes import Shape


@dataclass(frozen=True, eq=False)
class Detection:
    """One instance of a part, or one region of a bulk part.

    `shape` goes on under the parts that lie on top of it, and `visible`, if given, does not. `kinds` are
    those that it may be, the likeliest first. Its angle repeats after `period` degrees, or is void with 0,
    and is stated near to `axis`. If it is `only_a_box`, what a box does not show is open.
    """

    shape: Shape
    kinds: tuple[str, ...] = ()
    visible: Shape | None = None
    period: int = 180
    axis: int = 0
    only_a_box: bool = False
    scalars: Mapping[str, Callable[[], float | None]] = field(default_factory=dict)
    # The cells of the score maps that are its own: where it lies, and where the good photos have it.
    territory: Mask | None = None

    @property
    def seen(self) -> Shape:
        """What shows of it, or all of it if nothing does."""
        return self.visible if self.visible and self.visible.area else self.shape


Instances = Sequence[Detection]
# The ways to read one region as instances, the likeliest first. A sure instance is `[[detection]]`.
Alternatives = Sequence[Instances]


@dataclass(frozen=True)
class Detections:
    """All that was found in one photo. `pixels`, `in_view` and the shapes lie in the `frame`.

    `in_view` is what was looked at. `regions` has each part that is no selection, and `foreign`. `flaw` says
    why the photo cannot prove a product good, if it cannot.

    A score map covers the frame at any resolution. Scalars that are lengths are in the first reference's
    pixels. Both are given as functions, so that only those that a rule needs take time.
    """

    frame: Frame
    pixels: Pixels
    in_view: Mask
    regions: Mapping[str, Sequence[Alternatives]]
    flaw: str | None = None
    maps: Mapping[str, Callable[[], Floats]] = field(default_factory=dict)
    scalars: Mapping[str, Callable[[], float | None]] = field(default_factory=dict)
    notes: Sequence[str] = ()
    # At full resolution, for measures that read fine print. `MeasuredParts` adds it.
    photo: Image.Image | None = None
    # Of a located product, on the first reference: all that is inspected, and what of it a zone must show.
    outline: Sequence[tuple[float, float]] = ()
    core: Sequence[tuple[float, float]] = ()


class Detector(Protocol):
    def detect(self, photo: Image.Image) -> Detections:
        """Several threads may call it at once."""
