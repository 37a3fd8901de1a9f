"""The images of a request."""

import base64
import hashlib
import math
from collections.abc import Sequence
from functools import cached_property

from PIL import Image, ImageDraw, ImageOps

from logicad_perception.jpeg import as_jpeg


class PromptImage:
    """A copy of the pixels alone, scaled down to fit a square of `side`."""

    def __init__(self, image: Image.Image, side: int) -> None:
        self.image = image.convert("RGB")
        self.image.thumbnail((side, side))
        self.image.info.clear()
        # Most open models spend a token on 32 by 32 pixels, or fewer tokens.
        self.patches = self.image.width * self.image.height // 32**2
        self.sha256 = pixels_sha256(self.image)

    @cached_property
    def url(self) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(self.image)).decode()}"


def pixels_sha256(image: Image.Image) -> str:
    return hashlib.sha256(f"{image.size}".encode() + image.tobytes()).hexdigest()


def montage(pictures: Sequence[PromptImage], side: int) -> PromptImage:
    """The photo with its numbered crops below it, in no more pixels than a square of `side` has."""
    photo, *crops = (picture.image for picture in pictures)
    columns = max(3, math.ceil(math.sqrt(2 * len(crops))))
    cell = max(photo.width // columns, 96)
    size = max(photo.width, columns * cell), photo.height + cell * math.ceil(len(crops) / columns)
    page = Image.new("RGB", size, "white")
    page.paste(photo)
    for index, crop in enumerate(crops):
        row, column = divmod(index, columns)
        left, top = column * cell + 4, photo.height + row * cell + 4
        page.paste(ImageOps.pad(crop, (cell - 8, cell - 32), color="white"), (left, top + 24))
        ImageDraw.Draw(page).text((left, top), f"crop {index + 1}", fill="black", font_size=18)
    return PromptImage(page, int(max(size) * side / math.sqrt(page.width * page.height)))
