import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from logicad_perception.image import bit_depth, load_photo
from logicad_rules import LogicadError, loads

GREY = np.zeros((20, 40), np.uint8)
GREY[:, :10] = 200
GREY[:5] = 90
UPRIGHT = Image.fromarray(GREY).convert("RGB")
TWELVE = GREY.astype(np.uint16) * 16 + 5


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def encoded(ending, array):
    return cv2.imencode(ending, array)[1].tobytes()


def white_is_zero(array):
    tiff, tag = saved(Image.fromarray(array), "TIFF"), struct.pack("<HHI", 262, 3, 1)
    return tiff.replace(tag + b"\1", tag + b"\0")


def with_significant_bits(png, bits):
    chunk = b"sBIT" + bytes([bits])
    return png[:33] + struct.pack(">I5sI", 1, chunk, zlib.crc32(chunk)) + png[33:]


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
        *(saved(UPRIGHT, kind) for kind in ("PNG", "TIFF", "BMP", "GIF", "PPM", "TGA", "JPEG2000")),
        saved(UPRIGHT, "MPO", save_all=True, append_images=[UPRIGHT], quality=100),
        encoded(".bmp", np.dstack([GREY] * 3 + [GREY * 0])),
        np.dstack([GREY] * 3 + [GREY * 0]),
        GREY,
        GREY[..., None],
        np.asarray(UPRIGHT),
        UPRIGHT,
        Image.open(io.BytesIO(rotated("JPEG", 6, Image.Transpose.ROTATE_90))),
        white_is_zero(65535 - GREY.astype(np.uint16) * 257),
        saved(Image.fromarray(TWELVE), "TIFF", tiffinfo={281: 4095}),
        with_significant_bits(saved(Image.fromarray(TWELVE), "PNG"), 12),
        with_significant_bits(saved(Image.fromarray(TWELVE * 16), "PNG"), 12),
        b"P5 40 20 4095 " + TWELVE.astype(">u2").tobytes(),
        b"P6 40 20 4095 " + np.dstack([TWELVE] * 3).astype(">u2").tobytes(),
        saved(UPRIGHT, "WEBP", lossless=True),
        *(saved(UPRIGHT, kind) + bytes(999) for kind in ("PNG", "BMP")),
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
        rotated("JPEG", 4, Image.Transpose.FLIP_TOP_BOTTOM),
        rotated("JPEG", 5, Image.Transpose.TRANSPOSE),
        rotated("JPEG", 7, Image.Transpose.TRANSVERSE),
        rotated("JPEG", 8, Image.Transpose.ROTATE_270),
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
        (saved(UPRIGHT, "EPS"), "empty, damaged or not"),
        (saved(UPRIGHT, "TIFF", tiffinfo={254: 1}), "raw file"),
        (np.zeros((3, 20, 40), np.uint8), "its shape is"),
        (np.zeros((0, 0), np.uint8), "its shape is"),
        (np.zeros((20, 40, 3)), "which float64 is white"),
        (7, "expected a path"),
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


def test_the_callers_image_is_left_as_it_is():
    image = Image.open(io.BytesIO(rotated("JPEG", 6, Image.Transpose.ROTATE_90)))
    assert load_photo(image).size == (40, 20)
    assert (image.size, image.getexif()[0x010F]) == ((20, 40), "camera")


@pytest.mark.parametrize("ending", [".png", ".tif", ".pnm", None])
@pytest.mark.parametrize("samples", [TWELVE, np.dstack([TWELVE] * 3)], ids=["grey", "colour"])
def test_twelve_bits_in_sixteen_need_a_depth_from_elsewhere(samples, ending):
    photo = encoded(ending, samples) if ending else samples
    assert np.array_equal(load_photo(photo, 12), UPRIGHT)
    with pytest.raises(LogicadError, match=r"12 or fewer of its 16 bits.*`bits 12`"):
        load_photo(photo)
    with pytest.raises(LogicadError, match="the value 3205, past the 10 bits"):
        load_photo(photo, 10)


def test_the_depth_is_that_of_the_references_so_a_dark_photo_stays_dark(tmp_path):
    (tmp_path / "good").mkdir()
    (tmp_path / "good/a.png").write_bytes(encoded(".png", TWELVE))
    (tmp_path / "plain.png").write_bytes(encoded(".png", GREY))

    def depth(text):
        return bit_depth(loads(text).file, tmp_path)

    assert depth('reference "good/a.png"') == depth('good "good"') == 12
    assert depth('bits 14\nreference "good/a.png"') == 14
    assert depth('reference "plain.png"') is depth('reference "missing.png"') is None
    assert np.asarray(load_photo(TWELVE // 8, 12)).max() == 25


NOISE = np.random.default_rng(0).integers(0, 255, (160, 240, 3), np.uint8)
PLAIN_BELOW = np.vstack([NOISE[:16].repeat(4, axis=1), np.zeros((400, 960, 3), np.uint8)])
WAYS_TO_SAVE = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]


@pytest.mark.parametrize("options", WAYS_TO_SAVE, ids=str)
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_jpeg_with_some_of_its_picture_missing_is_refused(mode, options):
    whole = saved(Image.fromarray(NOISE).convert(mode), "JPEG", **options)
    cut = len(whole) * 82 // 100
    for damaged in (
        whole[:cut] + whole[-2:],
        whole[:-60] + whole[-2:],
        whole[:cut].ljust(len(whole), b"\0"),
        whole[:cut].ljust(9 * len(whole), b"\0"),
        whole[:cut].ljust(len(whole) - 2, b"\0") + whole[-2:],
        # After a harmless flaw in the header.
        *[whole[:20] + b"xx" + whole[20:cut] + whole[-2:]] * (mode != "CMYK" and not options),
        # Where a picture's own code tables make zeros a plain area, nothing shows the hole.
        *[whole[:cut] + bytes(512) + whole[cut + 512 :]] * (not options),
    ):
        with pytest.raises(LogicadError, match="truncated"):
            load_photo(damaged)


@pytest.mark.parametrize("options", WAYS_TO_SAVE, ids=str)
@pytest.mark.parametrize("pixels", [NOISE, PLAIN_BELOW, NOISE * 0 + 128], ids=["noise", "plain", "grey"])
def test_a_whole_jpeg_may_be_padded_or_end_in_a_plain_area(pixels, options):
    whole = saved(Image.fromarray(pixels), "JPEG", **options)
    expected = Image.open(io.BytesIO(whole))
    spare = [whole[:-2] + bytes(99) + whole[-2:], whole[:-2] + b"xyz" * 5 + whole[-2:]] * (pixels is NOISE)
    for content in (whole, whole + bytes(999), whole + b"a phone's video", *spare):
        assert np.array_equal(load_photo(content), expected)


SCENE = Image.fromarray(cv2.GaussianBlur(NOISE, (0, 0), 1))


def bordered(left, top, right, bottom):
    return ImageOps.expand(SCENE, (left, top, right, bottom))


@pytest.mark.parametrize("kind", ["BMP", "TIFF", "PPM", "TGA", "PNG", "WEBP", "AVIF"])
@pytest.mark.parametrize(
    "picture", [SCENE, SCENE.convert("L"), bordered(2, 3, 2, 3)], ids=["colour", "grey", "bordered"]
)
def test_a_file_whose_end_is_zeros_is_refused(kind, picture):
    whole = saved(picture, kind)
    for percent in (31, 58, 82, 96):
        damaged = whole[: len(whole) * percent // 100].ljust(len(whole), b"\0")
        with pytest.raises(LogicadError):
            load_photo(damaged)


@pytest.mark.parametrize(
    "whole",
    [saved(SCENE, "WEBP", lossless=True), encoded(".pgm", NOISE[..., 0].astype(np.uint16) * 257)],
    ids=["lossless", "16 bits"],
)
def test_zeros_are_found_also_behind_an_image_that_the_caller_opened(whole):
    with pytest.raises(LogicadError, match="truncated"):
        load_photo(Image.open(io.BytesIO(whole[:-9001].ljust(len(whole), b"\0"))))


@pytest.mark.parametrize("kind", ["BMP", "TIFF", "PPM", "WEBP"])
def test_a_whole_photo_may_end_in_black(kind):
    disc = Image.new("L", SCENE.size)
    ImageDraw.Draw(disc).ellipse((60, 10, 260, 140), 255)
    framed = bordered(0, 9, 0, 9)
    for picture in (
        *(bordered(*sides) for sides in ((0, 0, 0, 900), (0, 40, 0, 0), (0, 0, 7, 5), (9, 9, 9, 9))),
        *(framed.rotate(angle, Image.Resampling.BILINEAR) for angle in (0.05, -0.2, 0.5, 2)),
        Image.composite(SCENE, Image.new("RGB", SCENE.size), disc),
        Image.fromarray(np.vstack([NOISE, NOISE // 250, NOISE * 0])),
        Image.new("RGB", SCENE.size),
    ):
        assert load_photo(saved(picture, kind)).size == picture.size
