"""A template of the product's edges, and alignment with it by the inverse compositional method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.measures.frame import Affine
from logicad_perception.settings import SETTINGS


class Match(NamedTuple):
    """`pose` maps the product's own pixels to the photo's. `fit` is a correlation, and 1 at best."""

    fit: float
    pose: Affine


class Thumbnail(NamedTuple):
    """A small copy of a photo. `from_photo` leads to its pixels."""

    pixels: Pixels
    from_photo: Affine


@dataclass(frozen=True, eq=False)
class Template:
    """The good photos' mean `edges` within a `mask`, and the map from its pixels to the product's own.

    The rows of `solver` give the gain and the three motions that best explain a photo's edges.
    """

    to_product: Affine
    mask: Mask
    faint: float
    edges: Floats
    solver: Floats

    @classmethod
    def of(cls, outline: Floats, area: int, views: Sequence[tuple[Thumbnail, Affine]]) -> "Template":
        """`outline` is convex, and gets `area` pixels. Each view is a photo with the product's pose in it."""
        step = pixel_side(outline, area)
        to_product = Affine.of(step, 0, outline.min(0) - 2 * step)
        corners = to_product.inverse(outline).round().astype(np.int32)
        mask = cv2.fillConvexPoly(np.zeros(corners.max(0)[::-1] + 3, np.uint8), corners, (1,)) > 0

        def cuts(motion: Floats) -> list[Pixels]:
            moved = _moved(motion, mask).then(to_product)
            return [
                moved.then(pose).then(each.from_photo).cut(each.pixels, mask.shape) for each, pose in views
            ]

        strength = np.mean([np.linalg.norm(_gradients(each)[:, mask], axis=0) for each in cuts(np.zeros(3))])
        faint = max(4, SETTINGS.faint_share * float(strength))

        def mean(motion: Floats) -> Floats:
            return np.asarray(np.mean([edges_of(each, faint) for each in cuts(motion)], 0) * mask)

        edges = mean(np.zeros(3))
        slopes = [(mean(0.7 * motion) - mean(-0.7 * motion)) / 1.4 for motion in np.eye(3)]
        solver = np.linalg.pinv(np.reshape([edges, *slopes], (4, -1)).T).astype(np.float32)
        return cls(to_product, mask, faint, edges / np.linalg.norm(edges), solver)

    def align(self, photo: Thumbnail, pose: Affine, steps: int) -> Match:
        """The best pose that Gauss-Newton steps meet on their way from this one."""
        best = Match(-1, pose)
        for _ in range(steps):
            cut = self.to_product.then(pose).then(photo.from_photo).cut(photo.pixels, self.mask.shape)
            edges = edges_of(cut, self.faint)
            fit = float(np.vdot(self.edges, edges) / np.linalg.norm(edges * self.mask))
            best = max(best, Match(fit, pose), key=lambda match: match.fit)
            gain, *error = self.solver @ edges.ravel()
            motion = np.clip(np.negative(error) / max(gain, 0.1), -1, 1)
            if np.abs(motion).max() < 0.1:
                break
            pose = self.to_product.inverse.then(_moved(motion, self.mask)).then(self.to_product).then(pose)
        return best

    def turned(self, degrees: float, radius: int) -> Floats:
        """Its planes, turned about the product's origin, which comes to lie at `radius`, `radius`."""
        turn = Affine.of(self.to_product.scale, -degrees)
        cut = Affine.of(1, 0, (-radius - 0.5,) * 2).then(turn).then(self.to_product.inverse)
        planes = np.array([cut.cut(each, (2 * radius + 1,) * 2) for each in self.edges])
        # The gradients turn along with their places.
        vectors = np.tensordot(Affine.of(1, degrees).matrix[:, :2], [planes[:3], planes[3:6]], 1)
        return np.concatenate([*vectors, planes[6:]], dtype=np.float32)


def pixel_side(outline: Floats, area: int) -> float:
    """Of a picture in which the outline holds `area` pixels. It is never finer than the photo."""
    return max(1.0, float(cv2.contourArea(outline.astype(np.float32)) / area) ** 0.5)


def edges_of(pixels: Pixels, faint: float) -> Floats:
    """Seven planes: the direction of the gradients of CIELAB's three, and how busy the neighbourhood is.

    All edges well above `faint` count alike, so light hardly matters. The last plane knows a thread or a
    print whatever its phase.
    """
    gradients = _gradients(pixels)
    squares = np.einsum("kij,kij->ij", gradients, gradients)
    scale = 1 / np.sqrt(squares + faint**2)
    busy = cv2.GaussianBlur(np.sqrt(squares) * scale, (0, 0), 1.2)
    return np.concatenate([gradients * scale, [2 * (busy - 0.55)]])


def _gradients(pixels: Pixels) -> Floats:
    smooth = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32), (7, 7), 0.8)
    return np.array([*cv2.split(cv2.Sobel(smooth, -1, 1, 0)), *cv2.split(cv2.Sobel(smooth, -1, 0, 1))])


def _moved(motion: Floats, mask: Mask) -> Affine:
    """Right, down, and around the middle so far that the ends move by as many pixels."""
    middle = np.array(mask.shape[::-1]) / 2
    turn = np.degrees(motion[2] / middle.max())
    return Affine.of(1, 0, -middle).then(Affine.of(1, turn, middle + motion[:2]))
