"""Files that end in zeros where data should be: preallocated and not yet written, or from a broken copy.

The decoders of PNG, WebP and AVIF may take zeros for data, and in an uncompressed file they are black.
"""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_FEWEST_ZEROS = 64
_PNG_END = b"IEND\xaeB`\x82"
# In WebP and AVIF a plain area compresses to zeros too, but to under one for 5,000 pixels.
_PIXELS_A_ZERO = 2000
# In grey levels. Anything darker may be a sensor's noise on black.
_LIT = 3
# In pixels, the stretch over which a row is compared with the one before it.
_STRETCH = 16


def ends_in_zeros(image: Any) -> bool:
    """Whether the file of an image not yet loaded ends in many, other than as a PNG's padding."""
    if not (file := getattr(image, "fp", None)) or file.closed:
        return False
    count = _FEWEST_ZEROS
    if image.format in ("WEBP", "AVIF"):
        count += image.width * image.height // _PIXELS_A_ZERO
    file.seek(max(0, file.seek(0, os.SEEK_END) - count))
    if file.read() != bytes(count):
        return False
    file.seek(0)
    return not file.read().rstrip(b"\0").endswith(_PNG_END)


def is_unfinished(format: str | None, pixels: Image.Image) -> bool:
    """For a file that `ends_in_zeros`. Rows are stored from the top or, as in BMP, from the bottom."""
    rows = np.asarray(pixels.convert("L"))
    return format in ("PNG", "WEBP", "AVIF") or _breaks_off(rows) or _breaks_off(rows[::-1])


def _breaks_off(rows: NDArray[np.uint8]) -> bool:
    """Whether the picture stops dead in the middle of a row.

    A border starts with a whole row, and the edge of an object or of a turned picture narrows or fades.
    """
    width = rows.shape[1]
    levels = np.abs(rows.astype(np.int16) - rows[-1, -1]).ravel()
    end = levels.size - int(np.argmax(levels[::-1] > 0))
    if not (end % width and width + _STRETCH <= end <= levels.size - width):
        return False
    last_written = levels[end - width : end]
    above_missing = last_written[: -end % width]
    last, above_last = (levels[each - _STRETCH : each].sum() for each in (end, end - width))
    return bool(np.median(last_written) > 0 and np.median(above_missing) >= _LIT and 2 * last >= above_last)
