import io

import numpy as np
import pytest
from PIL import Image

from logicad_perception.image import load_photo
from logicad_rules import LogicadError

GREY = np.zeros((20, 40), np.uint8)
GREY[:, :10] = 200
GREY[:5] = 90
UPRIGHT = Image.fromarray(GREY).convert("RGB")


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def rotated(kind, orientation, transpose):
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif[0x010F] = "camera"
    return saved(
        UPRIGHT.transpose(transpose), kind, exif=exif, **({"quality": 100} if kind == "JPEG" else {})
    )


def with_text_for_a_resolution(jpeg):
    maker = b"\x01\x0f\x00\x02"
    assert jpeg.count(maker) == 1
    return jpeg.replace(maker, b"\x01\x1a\x00\x02")


@pytest.mark.parametrize(
    "content",
    [
        *(saved(UPRIGHT, kind) for kind in ("PNG", "TIFF", "BMP")),
        saved(UPRIGHT, "WEBP", lossless=True),
        saved(UPRIGHT.convert("L"), "PNG"),
        saved(UPRIGHT.convert("RGBA"), "PNG"),
        saved(UPRIGHT.quantize(), "PNG"),
        saved(UPRIGHT.convert("CMYK"), "JPEG", quality=100),
        *(saved(Image.fromarray(GREY.astype(np.uint16) * 257), kind) for kind in ("PNG", "TIFF")),
        saved(Image.fromarray((GREY.astype(np.uint16) * 257).astype(">u2")), "TIFF"),
        *(rotated(kind, 6, Image.Transpose.ROTATE_90) for kind in ("JPEG", "PNG", "TIFF")),
        with_text_for_a_resolution(rotated("JPEG", 6, Image.Transpose.ROTATE_90)),
        rotated("JPEG", 3, Image.Transpose.ROTATE_180),
        rotated("JPEG", 2, Image.Transpose.FLIP_LEFT_RIGHT),
    ],
    ids=lambda _: "",
)
def test_every_form_gives_the_same_pixels(content):
    photo = load_photo(content)
    assert (photo.mode, photo.size, photo.info) == ("RGB", UPRIGHT.size, {})
    assert np.abs(np.asarray(photo, int) - np.asarray(UPRIGHT)).max() <= 3


def test_what_is_clear_is_white():
    assert load_photo(saved(Image.new("RGBA", (2, 2), (9, 9, 9, 0)), "PNG")).getpixel((0, 0)) == (
        255,
        255,
        255,
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty, damaged or not"),
        (saved(UPRIGHT, "GIF"), "empty, damaged or not"),
        (saved(Image.effect_noise((99, 99), 50), "JPEG")[:2000], "truncated"),
        (saved(Image.effect_noise((99, 99), 50), "PNG")[:2000], "truncated"),
        (saved(UPRIGHT, "TIFF", save_all=True, append_images=[UPRIGHT]), "several pictures"),
        *((saved(UPRIGHT.convert(mode), "TIFF"), "32 bits") for mode in "IF"),
        (saved(Image.new("1", (10_000, 9_000)), "PNG"), "over 80 million pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_unusable_photo_names_the_cause(content, cause):
    with pytest.raises(LogicadError, match=cause):
        load_photo(content)
