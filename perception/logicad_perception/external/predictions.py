"""What users' detectors give, read into one form."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.shapes import Shape
from logicad_rules import LogicadError

# The keys that libraries use, for one detection and for a column of them.
_KEYS = {
    "name": ("name", "names", "class_name", "label", "labels"),
    "confidence": ("confidence", "confidences", "conf", "confs", "score", "scores", "probability", "prob"),
    "box": ("box", "boxes", "xyxy"),
    "mask": ("mask", "masks"),
    "polygon": ("polygon", "polygons", "xyxyxyxy"),
}
_LIKE_A_CONFIDENCE = re.compile("conf|score|prob|certain|likel", re.I)
# A box may overshoot the photo by this share of it. One that goes further was found in another picture.
_OVERSHOOT = 0.1


class Prediction(NamedTuple):
    """A detection as it is given: a `mask` as an array or in COCO's RLE, or `polygons`, or else a `box`.

    Its coordinates are those of a picture of `size`, by default the photo. With (1, 1) they are shares.
    """

    name: str
    confidence: float = 1
    box: Any = None
    mask: Any = None
    polygons: Sequence[Any] = ()
    size: tuple[float, float] | None = None

    def shape(self, photo: tuple[int, int]) -> tuple[Shape, bool]:
        """Its pixels on a photo of this size, and whether they are only those of its box."""
        scale = np.divide(photo, self.size or photo)
        if self.size not in (None, (1, 1)) and not math.isclose(*scale, rel_tol=0.01):
            raise ValueError(
                "it was found in {:g} × {:g} pixels, but the photo has {} × {}".format(*self.size, *photo)
            )
        if self.mask is not None and (shape := Shape.of(_mask(self.mask, photo))).area:
            return shape, False
        if polygons := [_points(each, scale, photo) for each in self.polygons]:
            return _filled(polygons, photo), False
        if self.box is None:
            raise ValueError("it has no `box`, and no `mask` with anything in it")
        box = self.box
        if isinstance(box, Mapping):
            keys = ("x1", "y1", "x2", "y2") if "x1" in box else ("xmin", "ymin", "xmax", "ymax")
            box = [box[key] for key in keys]
        corners = _points(box, scale, photo)
        if len(corners) != 2 or np.any(corners[1] <= corners[0]):
            raise ValueError("its box is not left, top, right and bottom")
        start = np.clip(corners[0].round(), 0, np.subtract(photo, 1)).astype(int)
        width, height = np.clip(corners[1].round(), start + 1, photo).astype(int) - start
        return Shape(np.ones((height, width), bool), *start.tolist()), True


def predictions_of(given: Any) -> Iterator[Prediction]:
    """Of a `supervision.Detections`, a dict of columns, or a list of dicts."""
    if hasattr(given, "xyxy") and hasattr(given, "confidence"):
        given = {key: getattr(given, key, None) for key in ("xyxy", "confidence", "mask")} | getattr(
            given, "data", {}
        )
    if isinstance(given, Mapping):
        columns = _fields(given)
        lengths = {len(column) for column in columns.values()}
        if len(lengths) != 1 or isinstance(columns.get("name"), str):
            raise LogicadError("a dict of detections needs `boxes` or `masks`, and `labels`, of one length")
        given = [{key: column[row] for key, column in columns.items()} for row in range(lengths.pop())]
    if not (
        isinstance(given, list | tuple) and all(isinstance(each, Mapping | Prediction) for each in given)
    ):
        raise LogicadError(
            "detections are a `supervision.Detections`, a dict of `boxes`, `labels` and `scores`, "
            f"or a list of dicts with `name`, `box` and `confidence`, not this `{type(given).__name__}`"
        )
    for each in given:
        if isinstance(each, Mapping):
            fields = _fields(each)
            polygons = [fields.pop("polygon")] if "polygon" in fields else []
            each = Prediction(fields.pop("name", None), **fields, polygons=polygons)
        if not isinstance(each.name, str):
            raise LogicadError(
                "a detection has no class name: give it as `name`, in `labels`, or in `data['class_name']`"
            )
        if not 0 <= float(each.confidence) <= 1:
            raise LogicadError(f"the confidence of a `{each.name}` is {each.confidence}, not from 0 to 1")
        yield each._replace(name=str(each.name), confidence=float(each.confidence))


def _fields(given: Mapping[str, Any]) -> dict[str, Any]:
    fields = {
        field: given[key] for field, keys in _KEYS.items() for key in keys[::-1] if given.get(key) is not None
    }
    # A detection without a confidence is sure, so one under another key must not be overlooked.
    for key in () if "confidence" in fields else given:
        if given[key] is not None and _LIKE_A_CONFIDENCE.search(str(key)):
            raise LogicadError(f"a detection has `{key}`; if that is its confidence, call it `confidence`")
    return fields


def _array(value: Any) -> Floats:
    # A torch tensor may lie on a GPU, or carry gradients.
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def _points(value: Any, scale: Floats, photo: tuple[int, int]) -> Floats:
    points: Floats = _array(value).astype(float).reshape(-1, 2) * scale
    shares = points / photo
    if not np.all((shares > -_OVERSHOOT) & (shares < 1 + _OVERSHOOT)):
        raise ValueError("it lies outside the photo of {} × {} pixels".format(*photo))
    if points.max() <= 1:
        raise ValueError("its coordinates are shares of the photo, not pixels")
    return points


def _mask(value: Any, photo: tuple[int, int]) -> Mask:
    size = tuple(value["size"]) if isinstance(value, Mapping) else _array(value).squeeze().shape
    if size != photo[::-1]:
        raise ValueError(f"its mask has the shape {size}, not the photo's {photo[::-1]}")
    if isinstance(value, Mapping):
        from pycocotools import mask as rle  # type: ignore[import-untyped]

        value = rle.decode(
            rle.frPyObjects(dict(value), *size) if isinstance(value["counts"], list) else dict(value)
        )
    return np.ascontiguousarray(_array(value).squeeze() > 0.5)


def _filled(polygons: Sequence[Floats], photo: tuple[int, int]) -> Shape:
    inside = [np.clip(each - 0.5, 0, np.subtract(photo, 1)).round().astype(np.int32) for each in polygons]
    left, top, width, height = cv2.boundingRect(np.concatenate(inside))
    mask = np.zeros((height, width), np.uint8)
    for each in inside:
        cv2.fillPoly(mask, [each], (1,), offset=(-left, -top))
    return Shape.of(mask, left, top)
