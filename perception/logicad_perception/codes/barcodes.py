"""Barcodes, QR codes and Data Matrix codes, by zxing-cpp."""

from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
import zxingcpp

from logicad_perception.arrays import Floats, Pixels
from logicad_perception.codes.cutout import Cutout, warped
from logicad_perception.measures.frame import Affine

# zxing-cpp scans along rows and columns, so a slanted barcode is found only in a turned copy.
_TURNS = range(0, 90, 15)
_SCANNED_ALONG_ROWS = zxingcpp.BarcodeFormats(
    [zxingcpp.BarcodeFormat.AllLinear, zxingcpp.BarcodeFormat.PDF417]
)
# A smaller cutout is enlarged, as turning would blur its finest bars.
_SMALL_SIDE = 500
_SHARPENING_SIGMAS = 0.7, 2
# Some kinds of barcode have a weak check digit or none, so one scan proves little.
_LEAST_SCANS = 2
_ITF = zxingcpp.BarcodeFormat.ITF
# As shares of the code's length.
_LEAST_HEIGHT = 0.07
_QUIET_ZONE = 0.04


def read_code(cutout: Cutout) -> str | None:
    """None, unless several scans give one text and no scan gives another."""
    match Counter(_scans(cutout)).most_common():
        case [(text, scans)] if scans >= _LEAST_SCANS:
            return text
    return None


def _scans(cutout: Cutout) -> Iterator[str]:
    """The text of each code whose middle lies on the subject, in each turned copy, plain and sharpened."""
    grey: Pixels = np.asarray(cv2.cvtColor(cutout.pixels, cv2.COLOR_RGB2GRAY))
    size, zoom = np.array(grey.shape[::-1]), 1.5 if max(grey.shape) < _SMALL_SIDE else 1
    versions = (grey, zxingcpp.Binarizer.LocalAverage), (_sharpened(grey), zxingcpp.Binarizer.FixedThreshold)
    for turn in _TURNS:
        around = Affine.of(1 / zoom, turn, size / 2)
        extent = np.abs(around.inverse.matrix[:, :2]) @ size
        to_cutout = Affine.of(shift=-extent / 2).then(around)
        formats = _SCANNED_ALONG_ROWS if turn % 45 else None
        for pixels, binarizer in versions:
            for code in zxingcpp.read_barcodes(
                warped(pixels, to_cutout, extent), formats, binarizer=binarizer
            ):
                at = code.position
                box = to_cutout(
                    [(e.x, e.y) for e in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
                )
                if cutout.holds(box.mean(0)) and (code.symbology != _ITF or _is_whole(cutout, box)):
                    yield code.text


def _is_whole(cutout: Cutout, box: Floats) -> bool:
    """A piece of an ITF barcode may be a valid one.

    A scan reads a piece where the code runs out of sight, and in the few rows that leave it at a slant.
    """
    ends = (box[:2] + box[:1:-1]) / 2
    length, height = np.linalg.norm([ends[1] - ends[0], box[3] - box[0]], axis=1)
    return bool(
        height > _LEAST_HEIGHT * length and cutout.shows(ends + _QUIET_ZONE * (ends - ends[::-1])).all()
    )


def _sharpened(grey: Pixels) -> Pixels:
    """By unsharp masking, and with Otsu's threshold moved to the middle grey."""
    smooth, blurred = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in _SHARPENING_SIGMAS)
    threshold, _ = cv2.threshold(smooth, 0, 255, cv2.THRESH_OTSU)
    return np.asarray(cv2.addWeighted(smooth, 3, blurred, -2, 127 - threshold))
