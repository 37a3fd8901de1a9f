"""The product's outline on the first reference: all that goes along with it, and no background."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from logicad_perception.appearance.template import Thumbnail, edges_of
from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import disc
from logicad_perception.settings import SETTINGS


def convex(points: Floats, margin: float = 0) -> Floats:
    """The convex hull, widened by a share of its size."""
    hull = cv2.convexHull(np.asarray(points, np.float32))
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    around = margin * cv2.contourArea(hull) ** 0.5 * np.c_[np.cos(turns), np.sin(turns)]
    wider = cv2.convexHull((hull + around).reshape(-1, 2).astype(np.float32))
    return np.asarray(cv2.approxPolyDP(wider, 0.5, closed=True)[:, 0], float)


def with_unmarked(marked: Floats, views: Sequence[tuple[Thumbnail, Affine]], faint: float) -> Floats:
    """The marks' hull, with the edges that join it and keep their places beside it, as a bottle's neck does.

    Each view is a good photo with the map from the reference's pixels to its own. Fixed scenery keeps its
    place too, so the hull grows only so far.
    """
    first = views[0][0]
    shape, to_reference = first.pixels.shape[:2], first.from_photo.inverse
    cuts = (to_reference.then(pose).then(each.from_photo).cut(each.pixels, shape) for each, pose in views)
    mean = sum(edges_of(each, faint)[:6] for each in cuts) / len(views)
    steady: Mask = (np.linalg.norm(mean, axis=0) > SETTINGS.steady_edge).astype(np.uint8)
    grown: Mask = cv2.fillConvexPoly(
        np.zeros(shape, np.uint8), first.from_photo(marked).astype(np.int32), (1,)
    )
    # The marked parts' own edges are blurred beyond them, and are nothing new.
    rim, outline = cv2.dilate(grown, disc(3)), marked
    grown, steady = rim, cv2.dilate(steady, disc(1))
    while (wider := grown | np.bitwise_and(cv2.dilate(grown, disc(1)), steady)).sum() > grown.sum():
        grown = wider
        added = _points(cv2.erode(grown, disc(2)) > rim)
        trial = convex(np.concatenate([marked, to_reference(added)]))
        if _area(trial) > SETTINGS.most_unmarked * _area(marked):
            break
        outline = trial
    return outline


def shared(polygon: Floats, other: Floats) -> float:
    """The share of one convex polygon that lies in another."""
    area, _ = cv2.intersectConvexConvex(polygon.astype(np.float32), other.astype(np.float32))
    return max(area, 0) / max(_area(polygon), 1e-9)


def clipped(polygon: Floats, others: Iterable[Floats]) -> Floats:
    """What lies in all these convex polygons, which may be no point."""
    for other in others:
        area, common = cv2.intersectConvexConvex(polygon.astype(np.float32), other.astype(np.float32))
        if area <= 0:
            return np.empty((0, 2))
        polygon = common[:, 0]
    return polygon


def _points(mask: Mask) -> Floats:
    return np.argwhere(mask)[:, ::-1] + 0.5


def _area(polygon: Floats) -> float:
    return cv2.contourArea(polygon.astype(np.float32))
