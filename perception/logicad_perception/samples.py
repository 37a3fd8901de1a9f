"""Photos with 16 bits a sample, of which an industrial camera may fill only the low 10, 12 or 14."""

import re
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

_DEPTHS = (10, 12, 14, 16)
_WHITE = 2**16 - 1
# Pillow keeps only the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one.
_DEEP_COLOUR = re.compile(r"RGB[AX]?;16([BLN])")
_OPPOSITE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


class Samples(NamedTuple):
    values: NDArray[Any]
    # The value of white, if the file states it.
    white: int | None = None
    white_is_zero: bool = False

    @classmethod
    def of(cls, image: Any) -> "Samples":
        """Of a Pillow image that `is_deep`."""
        if image.format == "PPM" and image.tile and image.tile[0].codec_name == "ppm":
            return _of_netpbm(image)
        significant = _significant_bits(image) if image.format == "PNG" and image.tile else None
        values = _colour(image) if len(image.getbands()) > 1 else np.asarray(image)
        if significant:
            # The standard has them scaled up to 16 bits, but not every camera does.
            unscaled = not values.max() >> significant and (values % 2 ** (16 - significant)).max() > 1
            return cls(values, 2**significant - 1 if unscaled else _WHITE)
        tags, names = getattr(image, "tag_v2", {}), ExifTags.Base
        stated = (2 ** tags.get(names.BitsPerSample, [16])[0] - 1, tags.get(names.MaxSampleValue, [0])[0])
        # Some programs write the brightest value of the photo itself there.
        white = next((each for each in stated if each in [2**bits - 1 for bits in range(9, 16)]), None)
        return cls(values, white, tags.get(names.PhotometricInterpretation) == 0)

    @property
    def bits_needed(self) -> int | None:
        """The least usual depth that holds them. None if the file states its own."""
        if self.white:
            return None
        # Fewer bits that were shifted or scaled up leave a pattern in the low ones, even in a dark photo.
        if not (self.values % 16).any() or not (self.values % 257).any():
            return 16
        return next(bits for bits in _DEPTHS if self.values.max() < 2**bits)

    def in_8_bits(self, bits: int | None) -> NDArray[np.uint8]:
        """A photo is never stretched by its own content, or a dark part would look like a lit one."""
        if not (self.white or bits or self.bits_needed == 16):
            raise ValueError(
                f"it fills {self.bits_needed} or fewer of its 16 bits, so it is dark or the camera has no "
                "more; declare the camera's depth in the rule file, such as `bits 12` or `bits 16`"
            )
        white = self.white or 2 ** (bits or 16) - 1
        if (highest := self.values.max()) > white:
            source = (
                "that the file states" if self.white else "of the rule file or its references; declare `bits`"
            )
            raise ValueError(f"it has the value {highest}, past the {white.bit_length()} bits {source}")
        values = white - self.values if self.white_is_zero else self.values
        return (values.astype(np.uint32) * 256 // (white + 1)).astype(np.uint8)


def is_deep(image: Image.Image) -> bool:
    tiles = getattr(image, "tile", ())
    if image.format == "PPM":
        return image.mode == "I" or any(tile.codec_name == "ppm" and tile.args[1] > 255 for tile in tiles)
    return image.mode.startswith("I;16") or any(_DEEP_COLOUR.search(str(tile.args)) for tile in tiles[:1])


def _colour(image: Any) -> Any:
    def swapped(argument: Any) -> Any:
        match = isinstance(argument, str) and _DEEP_COLOUR.fullmatch(argument)
        return argument[:-1] + _OPPOSITE[match[1]] if match else argument

    twin: Any = Image.open(image.fp, formats=[image.format])
    twin.seek(image.tell())
    twin.tile = [
        tile._replace(
            args=tuple(map(swapped, tile.args)) if isinstance(tile.args, tuple) else swapped(tile.args)
        )
        for tile in twin.tile
    ]
    low = np.asarray(twin)
    return (np.asarray(image, np.uint16) << 8 | low)[..., :3]


def _significant_bits(png: Any) -> int | None:
    png.fp.seek(0)
    chunk = re.search(rb"\0\0\0[\x01-\x04]sBIT([\x09-\x0f])", png.fp.read(png.tile[0].offset))
    return ord(chunk[1]) if chunk else None


def _of_netpbm(image: Any) -> Samples:
    """Pillow would scale each sample in Python, and colour down to 8 bits."""
    (tile,) = image.tile
    shape = (image.height, image.width, *([3] if image.mode == "RGB" else []))
    image.fp.seek(tile.offset)
    values = np.frombuffer(image.fp.read(2 * int(np.prod(shape))), ">u2")
    if values.size < np.prod(shape):
        raise ValueError("the file is truncated")
    return Samples(values.reshape(shape), tile.args[1] if tile.args[1] < _WHITE else None)
