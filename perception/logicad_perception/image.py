"""The one loader of photos."""

import io
import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from logicad_rules import LogicadError

Photo = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 80_000_000

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")

# Our own, lower limit refuses such a photo with a clear message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# These are about metadata, which is dropped.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def load_photo(photo: Photo) -> Image.Image:
    """The photo as a viewer shows it: upright, 8-bit RGB, on white where it is clear, without metadata."""
    name = f"`{photo}`" if isinstance(photo, str | os.PathLike) else "the photo"
    try:
        if isinstance(photo, np.ndarray):
            return _as_rgb(Image.fromarray(photo))
        if isinstance(photo, Image.Image):
            return _as_rgb(ImageOps.exif_transpose(photo))
        with Image.open(io.BytesIO(photo) if isinstance(photo, bytes) else photo, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            # A phone's JPEG may hold previews as further frames; other frames would go unchecked.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                raise LogicadError(f"{name} holds several pictures: save each as a file of its own")
            _turn_upright(image)
            pixels = _as_rgb(image)
    except Image.DecompressionBombError:
        raise LogicadError(
            f"{name} has over {MAX_PIXELS // 1_000_000} million pixels: scale it down"
        ) from None
    except UnidentifiedImageError:
        raise LogicadError(
            f"{name} is empty, damaged or not a PNG, JPEG, TIFF, BMP or WebP picture"
        ) from None
    except (OSError, SyntaxError, TypeError, ValueError, EOFError) as error:
        raise LogicadError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    pixels.info.clear()
    return pixels


def _turn_upright(image: Image.Image) -> None:
    # Pillow writes the other tags out again, and fails on the ill-typed ones that some cameras save.
    exif = image.getexif()
    for tag in set(exif) - {ExifTags.Base.Orientation}:
        del exif[tag]
    ImageOps.exif_transpose(image, in_place=True)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode in ("F", "I"):
        # Nothing says which value is white.
        raise ValueError("its pixels are signed or have 32 bits; save it unsigned, with 8 or 16 bits")
    if image.mode.startswith("I;16"):
        # Pillow's own conversion clips 16-bit grey instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
