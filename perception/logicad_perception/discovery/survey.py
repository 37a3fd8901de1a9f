"""A first look at all the good photos: where things are in them, and which few stand for the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.measures.frame import Affine
from logicad_perception.parts.predict.backbone import DEEP, Backbone
from logicad_perception.parts.train.export import export_backbone
from logicad_perception.settings import PATCH
from logicad_rules.sources import in_order

Window = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Shot:
    """The part of a good photo in which things are, with a row of `features` for each patch.

    `edges` are at half the size of `pixels`, and `to_photo` starts from there.
    """

    name: str
    pixels: Pixels
    edges: Mask
    features: Floats
    to_photo: Affine

    @cached_property
    def centred(self) -> Floats:
        """The features less what all patches share, such as the light, which tells no two things apart."""
        return np.asarray(self.features - self.features.mean(0))

    @cached_property
    def backdrop(self) -> Floats:
        """The median colour of the border, in CIELAB."""
        border = np.concatenate([*self.pixels[[0, -1]], self.pixels[:, 0], self.pixels[:, -1]])
        return np.asarray(np.median(lab_of(border[None])[0], 0))


def survey(photos: Mapping[str, Image.Image]) -> list[Shot]:
    """The same window of each photo."""
    window = find_window(list(photos.values()))
    sides = np.subtract(window[2:], window[:2]) * next(iter(photos.values())).size
    columns, rows = np.round(sides * (THRESHOLDS.patches / sides.prod()) ** 0.5).clip(1).astype(int).tolist()
    size, shown = (columns * PATCH, rows * PATCH), np.ones((rows, columns), bool)
    boxes = {name: np.reshape(window, (2, 2)) * photo.size for name, photo in photos.items()}
    cuts = {
        name: photos[name].resize(size, box=(*box[0], *box[1]), reducing_gap=2) for name, box in boxes.items()
    }
    backbone = Backbone(export_backbone([*map(np.asarray, cuts.values())], shown, int8=True))

    def shot(name: str) -> Shot:
        (first, last), pixels = boxes[name], np.asarray(cuts[name])
        edges, features = edges_of(np.asarray(cuts[name].reduce(2))), backbone.features(pixels, shown)[DEEP]
        return Shot(name, pixels, edges, features, Affine.of((last - first) / edges.shape[::-1], 0, first))

    return list(in_order(shot, photos, 2))


def find_window(photos: Sequence[Image.Image]) -> Window:
    """Around the edges of all the photos, in shares of their width and height."""
    scale = THRESHOLDS.thumbnail_side / (photos[0].width * photos[0].height) ** 0.5
    size = max(1, round(photos[0].width * scale)), max(1, round(photos[0].height * scale))
    small = (np.asarray(each.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)) for each in photos)
    points = np.concatenate([np.argwhere(edges_of(each))[:, ::-1] + 0.5 for each in small])
    if not len(points):
        return 0, 0, 1, 1
    first, last = np.quantile(points, [THRESHOLDS.stray_edges, 1 - THRESHOLDS.stray_edges], axis=0)
    margin = THRESHOLDS.window_margin * (last - first).max() + 2
    left, top, right, bottom = (np.array([first - margin, last + margin]) / size).clip(0, 1).ravel()
    return left, top, right, bottom


def lab_of(pixels: Pixels) -> Floats:
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def edges_of(pixels: Pixels) -> Mask:
    lab = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32), (0, 0), 1)
    strength = np.linalg.norm(np.dstack([cv2.Sobel(lab, -1, 1, 0), cv2.Sobel(lab, -1, 0, 1)]), axis=2)
    return np.asarray(
        strength > max(THRESHOLDS.faint_edge, THRESHOLDS.edge_share * np.quantile(strength, 0.995))
    )
