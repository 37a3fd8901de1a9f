"""Labels that are printed, stuck on a photo, turned and blurred."""

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from logicad_rules import Inspector, loads

SIZE = (900, 700)
CODES = {
    "EAN13": "4006381333931",
    "Code128": "L2027-0815",
    "Code39": "AB-4711",
    "ITF": "12345678",
    "QRCode": "https://example.org/p/4711",
    "DataMatrix": "SN 0815-4711",
}


def code(kind, text=None, module=3):
    made = zxingcpp.create_barcode(text or CODES[kind], getattr(zxingcpp.BarcodeFormat, kind))
    is_square = kind in ("QRCode", "DataMatrix")
    return _on_paper(
        Image.fromarray(np.array(zxingcpp.write_barcode_to_image(made, module * (1 + is_square))))
    )


def print_of(text, height=32):
    font = ImageFont.load_default(height)
    _, _, width, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox(
        (0, 0), text, font, spacing=12
    )
    ink = Image.new("L", (round(width), round(bottom)), 255)
    ImageDraw.Draw(ink).multiline_text((0, 0), text, 0, font, spacing=12)
    return _on_paper(ink)


def _on_paper(ink):
    paper = Image.new("L", (ink.width + 40, ink.height + 40), 255)
    paper.paste(ink, (20, 20))
    return paper.point(lambda level: 40 + level * 0.7).convert("RGBA")


def photo(*placed, turn=0, blur=0, seed=0):
    """Each label has its middle, or else lies in the photo's. Returns the photo and their detections."""
    scene, found = Image.new("RGB", SIZE, (110, 120, 130)), []
    for label, (x, y) in (each if isinstance(each, tuple) else (each, (450, 350)) for each in placed):
        turned, mask = label.rotate(turn, Image.Resampling.BICUBIC, expand=True), Image.new("L", SIZE)
        corner = x - turned.width // 2, y - turned.height // 2
        scene.paste(turned, corner, turned)
        mask.paste(turned.getchannel("A"), corner)
        found.append({"name": "label", "mask": np.asarray(mask) > 127})
    noise = np.random.default_rng(seed).normal(0, 4, (*SIZE[::-1], 1))
    return (np.asarray(scene.filter(ImageFilter.GaussianBlur(blur))) + noise).clip(0, 255).astype(
        np.uint8
    ), found


def check(rule, shown, declared="", **options):
    pixels, found = shown
    return Inspector(loads(f"part label {declared} rule r: {rule}")).check(
        pixels, detections=found, **options
    )
