"""The one loader of photos."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from logicad_perception.jpeg import INCOMPLETE, decode_whole
from logicad_perception.samples import Samples, is_deep
from logicad_perception.zeros import ends_in_zeros, is_unfinished
from logicad_rules import LogicadError
from logicad_rules.sources import RuleFile, photos_at

Photo = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 80_000_000

_COMMON_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
# Pillow would start Ghostscript for the first, and can only name the others.
_NO_PHOTOS = ("EPS", "WMF", "MPEG", "HDF5", "GRIB", "BUFR")
# These keep a fourth byte for each pixel, which many programs leave at 0. An array has no format.
_PADDED = ("BMP", "DIB", "TGA", None)
# By EXIF orientation. Pillow's own function also rewrites the other tags, and fails on ill-typed ones.
_TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Our own, lower limit refuses such a photo with a clear message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# These are about metadata, which is dropped.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def load_photo(photo: Photo, bits: int | None = None) -> Image.Image:
    """The photo as a viewer shows it: upright, 8-bit RGB, on white where it is clear, without metadata.

    `bits` is how many of 16 the camera fills, for a file that does not say. `bit_depth` gives it.
    """
    with _explained(photo):
        if isinstance(photo, Image.Image):
            return _pixels(photo, bits)
        if not isinstance(photo, str | os.PathLike | bytes | bytearray):
            return _pixels(_of_array(np.asarray(photo), bits), bits)
        with _stream(photo) as stream:
            return _pixels(_open(stream), bits)


def bit_depth(file: RuleFile, references: Path | None = None) -> int | None:
    """The rule file's `bits`, or else the depth that holds its 16-bit references and good photos, if any."""
    if file.bits:
        return file.bits
    named = [each.path(references) for each in (*file.references, *file.good)]
    return depth_of(chain.from_iterable(map(photos_at, named)))


def depth_of(photos: Iterable[Path | bytes]) -> int | None:
    """The least usual depth that holds those of these photos that have 16 bits and do not state theirs."""
    depths = []
    for photo in photos:
        # A photo that cannot be read gets its error from whoever needs it.
        with suppress(LogicadError), _explained(photo), _stream(photo) as stream:
            if is_deep(image := _open(stream)):
                depths.append(Samples.of(image).bits_needed)
    return max(filter(None, depths), default=None)


@contextmanager
def _explained(photo: Photo) -> Iterator[None]:
    """In this module, what is wrong with a photo is a `ValueError`."""
    name = f"`{os.fspath(photo)}`" if isinstance(photo, str | os.PathLike) else "the photo"
    try:
        yield
    except Image.DecompressionBombError:
        raise LogicadError(
            f"{name} has over {MAX_PIXELS // 1_000_000} million pixels: scale it down"
        ) from None
    except UnidentifiedImageError:
        raise LogicadError(
            f"{name} is empty, damaged or not a picture that Pillow reads, such as PNG, JPEG, TIFF or BMP"
        ) from None
    except (OSError, SyntaxError, TypeError, ValueError, EOFError, IndexError, RuntimeError) as error:
        raise LogicadError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _stream(photo: str | os.PathLike[str] | bytes | bytearray) -> IO[bytes]:
    return io.BytesIO(photo) if isinstance(photo, bytes | bytearray) else Path(photo).open("rb")


def _open(stream: IO[bytes]) -> Image.Image:
    if not stream.seekable():
        stream = io.BytesIO(stream.read())
    try:
        image = Image.open(stream, formats=_COMMON_FORMATS)
    except UnidentifiedImageError:
        # Importing the other decoders takes longer than checking a photo.
        Image.init()
        image = Image.open(stream, formats=[each for each in Image.ID if each not in _NO_PHOTOS])
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    tags = getattr(image, "tag_v2", {})
    if ExifTags.Base.DNGVersion in tags or tags.get(ExifTags.Base.NewSubfileType, 0) & 1:
        raise ValueError("it is a camera's raw file, of which only a preview can be read; save it as PNG")
    # A phone's JPEG may hold previews as further frames; other frames would go unchecked.
    if image.format != "MPO" and getattr(image, "is_animated", False):
        raise ValueError("it holds several pictures; save each as a file of its own")
    return image


def _of_array(array: NDArray[Any], bits: int | None) -> Image.Image:
    if not array.ndim:
        raise ValueError("expected a path, bytes, a Pillow image or an array")
    if not (array.size and array.ndim > 1 and array.shape[2:] in ((), (1,), (3,), (4,))):
        raise ValueError(f"its shape is {array.shape}, not (height, width) or (height, width, 3)")
    if array.dtype.kind != "u" or array.dtype.itemsize > 2:
        raise ValueError(f"nothing says which {array.dtype} is white; convert it to uint8 or uint16")
    array = array[..., 0] if array.shape[2:] == (1,) else array
    return Image.fromarray(Samples(array).in_8_bits(bits) if array.dtype.itemsize == 2 else array)


def _pixels(opened: Image.Image, bits: int | None) -> Image.Image:
    """A new image. `opened` may be the caller's, and is left as it is."""
    if opened.width * opened.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    is_suspect = ends_in_zeros(opened)
    if is_deep(opened):
        image = Image.fromarray(Samples.of(opened).in_8_bits(bits))
    elif opened.mode in ("F", "I"):
        # Nothing says which value is white.
        raise ValueError("its pixels are signed or have 32 bits; save it unsigned, with 8 or 16 bits")
    elif opened.format in ("JPEG", "MPO") and getattr(opened, "tile", None) and not opened.tell():
        image = decode_whole(opened)
    else:
        image = opened
    image.load()
    if is_suspect and is_unfinished(opened.format, image):
        raise ValueError(INCOMPLETE)
    # Loading a TIFF turns it, and takes the tag away.
    if (turn := _TURNS.get(opened.getexif().get(ExifTags.Base.Orientation))) is not None:
        image = image.transpose(turn)
    is_padding = opened.format in _PADDED and image.mode == "RGBA" and not image.getchannel("A").getbbox()
    if image.has_transparency_data and not is_padding:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image is opened or image.mode != "RGB":
        image = image.convert("RGB")
    image.info.clear()
    return image
