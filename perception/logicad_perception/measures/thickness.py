"""How thick a region is, as the diameter of a disc inside it."""

from bisect import bisect_left

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, patches

# A part this many times longer than thick, such as a cable, is known by its thickness more than by its area.
SLENDER = 10

# The way along a region is counted in steps, of which this many make its thickness.
_STEPS = 4


def thickest(mask: Mask) -> float:
    """The largest disc that fits anywhere."""
    return float(_room(mask).max())


def thinnest(mask: Mask) -> float:
    """The largest disc that can travel from one end of a connected region to the other, however it bends."""
    room = _room(mask)
    widest = int(room.max())
    # The very tips taper, so the journey runs between the roomiest places near them.
    start, goal = ((room * end).argmax() for end in _ends(room > 0, max(1, widest // _STEPS)))

    def is_stuck(diameter: int) -> bool:
        numbers = cv2.connectedComponents((room >= diameter).view(np.uint8))[1].ravel()
        return bool(not numbers[start] or numbers[start] != numbers[goal])

    return bisect_left(range(widest + 1), True, key=is_stuck) - 1


def _room(mask: Mask) -> Floats:
    """The largest disc around each pixel of the mask, padded by one."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.rint(np.maximum(2 * depth - 1, 0))


def _ends(mask: Mask, step: int) -> list[Mask]:
    """What lies within two thicknesses of the two places that are farthest apart along the region."""
    height, width = mask.shape
    coarse = np.asarray(patches(np.pad(mask, ((0, -height % step), (0, -width % step))), step).any((2, 3)))
    first = _walk(coarse, _walk(coarse, coarse.argmax()).argmax())
    near = min(2 * _STEPS, first.max() / 2)
    ends = (coarse & (steps <= near) for steps in (first, _walk(coarse, first.argmax())))
    return [end.repeat(step, 0).repeat(step, 1)[:height, :width] for end in ends]


def _walk(mask: Mask, start: np.intp) -> Floats:
    """The steps to each cell of the mask from the one with that flat index, and -1 outside it."""
    # The geodesic distance of scikit-image or SciPy takes longer to import than several photos do to check.
    reached, steps = np.zeros(mask.shape, np.uint8), np.where(mask, 0, -1)
    reached.flat[start] = 1
    while (new := mask & (cv2.dilate(reached, np.ones((3, 3), np.uint8)) > reached)).any():
        reached[new] = 1
        steps[new] = steps.max() + 1
    return steps
