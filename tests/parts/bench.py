"""A drawn product whose every measure is known: chips, a plate, a wire and a heap of grain on a bench."""

import cv2
import numpy as np
from PIL import Image

RULES = """
sort colour: red, green
part chip: colour
part plate
part wire
part grain bulk
part red_chip = chip where kind = red
part left_chip = chip in left_half
part large_chip = chip where length in 75 .. 120

reference "reference.png":
    chip red at 68, 68, 132, 132
    chip green at 218, 68, 282, 132
    chip red at 468, 68, 532, 132
    plate at 418, 238, 582, 482
    wire at 118, 286, 422, 314
    grain at 90, 420, 170, 500
    grain at 200, 450, 280, 530

zone left_half at 0, 0, 400, 600
zone tab at 460, 260, 540, 300 follows plate
ignore at 700, 0, 800, 600

rule three_chips: count(chip) = 3
rule one_wire: count(wire) = 1 and gap(wire, plate) <= 5
"""
CHIPS = (("red", 100, 100), ("green", 250, 100), ("red", 500, 100))
_COLOURS = {"red": (200, 40, 40), "green": (40, 170, 60), "blue": (40, 60, 220), "orange": (235, 130, 30)}


def draw(chips=CHIPS, plate=(500, 360, 0), wires=((120, 420, 300),), grain=240, holes=(), crumbs=(), seed=1):
    """A plate is its center and its turn against the clock, a wire its two ends and its height."""
    random = np.random.default_rng(seed)
    pixels = np.full((600, 800, 3), (150, 140, 125), np.uint8)
    for x, y in random.integers((60, 400), (60 + max(grain, 1), 550), (8 * grain, 2)).tolist():
        shade = (np.array((235, 200, 90)) * random.uniform(0.6, 1)).tolist()
        cv2.ellipse(pixels, (x, y), (6, 3), random.uniform(0, 180), 0, 360, shade, -1, cv2.LINE_AA)
    for left, right, y in wires:
        cv2.rectangle(pixels, (left, y - 12), (right, y + 11), (240, 240, 240), -1)
    if plate:
        corners = cv2.boxPoints((plate[:2], (159, 239), -plate[2])) - 0.5
        cv2.fillConvexPoly(pixels, np.round(corners * 16).astype(np.int32), (30, 50, 110), cv2.LINE_AA, 4)
    for colour, x, y, *size in chips:
        radius = size[0] if size else 30
        cv2.circle(pixels, (x, y), radius, _COLOURS[colour], -1, cv2.LINE_AA)
        cv2.circle(pixels, (x, y), radius // 2, (250, 250, 250), 2, cv2.LINE_AA)
    for x, y in holes:
        cv2.circle(pixels, (x, y), 26, (110, 100, 90), -1, cv2.LINE_AA)
        cv2.circle(pixels, (x, y), 12, (15, 15, 15), -1, cv2.LINE_AA)
    for x, y in crumbs:
        star = [
            (x + r * np.cos(a), y + r * np.sin(a))
            for a, r in zip(np.arange(10) * 0.63, (34, 16) * 5, strict=True)
        ]
        cv2.fillPoly(pixels, [np.array(star, np.int32)], (220, 30, 220), cv2.LINE_AA)
    return Image.fromarray((pixels + random.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8))
