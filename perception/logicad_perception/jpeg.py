"""Encoding a JPEG, and decoding one only if it is whole.

libjpeg fills what is missing with grey, reads zeros as picture data, and only warns. Pillow drops its
warnings; simplejpeg raises the first, and gives the same pixels.
"""

import io
import re
from typing import Any, cast

import simplejpeg
from PIL import Image

INCOMPLETE = "the file is truncated or damaged, so some of the picture is missing"

_END = b"\xff\xd9"
_DAMAGE = re.compile(r"premature end|bad \w+ code|instead of RST", re.I)
# Webcams leave a few spare bytes. They mean damage only where zeros have put the decoder out of step.
_SPARE_BYTES = re.compile(r"extraneous bytes before marker 0xd[0-79]")
_ZEROS = bytes(64)


def as_jpeg(image: Image.Image, quality: int = 90, **options: object) -> bytes:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=quality, **options)
    return content.getvalue()


def decode_whole(image: Any) -> Image.Image:
    """The pixels of a JPEG that Pillow has opened and not yet loaded."""
    image.fp.seek(0)
    content = image.fp.read()
    colours = "CMYK" if image.mode == "CMYK" else "RGB"
    try:
        pixels = simplejpeg.decode_jpeg(content, colours)
    except ValueError as warning:
        # A harmless warning hides any later one, but not the grey that stands for missing data.
        if _is_damage(str(warning), image, content, colours) or _ends_in_grey(image):
            raise ValueError(INCOMPLETE) from None
        pixels = None
    return cast(Image.Image, image) if pixels is None or colours == "CMYK" else Image.fromarray(pixels)


def _is_damage(warning: str, image: Any, content: bytes, colours: str) -> bool:
    if not _SPARE_BYTES.search(warning):
        return bool(_DAMAGE.search(warning))
    start = sum(len(segment) + 4 for _, segment in image.applist)
    unpadded = content[: content.find(_END, start)].rstrip(b"\0")
    try:
        # The last byte or two of the data may be zeros too.
        simplejpeg.decode_jpeg(unpadded + bytes(2) + _END, colours)
    except ValueError as again:
        return bool(_DAMAGE.search(str(again))) or _ZEROS in unpadded[start:]
    return False


def _ends_in_grey(image: Image.Image) -> bool:
    corner = image.crop((image.width - 4, image.height - 1, image.width, image.height))
    return set(corner.convert("RGB").tobytes()) == {128}
