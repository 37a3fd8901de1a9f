"""A product whose parts need no model: white squares on black."""

import hashlib
import io

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from logicad_rules import Inspector
from logicad_rules.analysis.editing.learned import checksum


def photo(places=(50, 150, 250), size=(400, 300)):
    picture, content = Image.new("RGB", size), io.BytesIO()
    for left in places:
        ImageDraw.Draw(picture).rectangle((left, 50, left + 39, 89), "white")
    picture.save(content, "PNG")
    return content.getvalue()


def pin_of(content):
    return hashlib.sha256(content).hexdigest()[:12]


PINS = f"""\
product pins

part pin

reference "a.png" sha256 "{pin_of(photo())}":
    pin at 50, 50, 90, 90
    pin at 150, 50, 190, 90
    pin at 250, 50, 290, 90

rule three "There are three pins": count(pin) = 3
"""


def with_detector(rules):
    """An inspector that takes each square for the file's first part."""

    def detect(picture):
        squares = ndimage.find_objects(ndimage.label(np.asarray(picture)[..., 0] > 127)[0])
        name = next(iter(rules.file.parts))
        return [
            {"name": name, "box": (x.start, y.start, x.stop, y.stop), "confidence": 1} for y, x in squares
        ]

    return Inspector(rules, detector=detect if rules.file.parts else None)


def tagged(heading, lines):
    """A rule as `learn` writes it."""
    body = "".join(f"\n{line}" for line in lines)
    return f"{heading}  # learned {checksum(heading + body)}{body}\n"
