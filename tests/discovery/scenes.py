"""Shots and candidates made of boxes, so that no model is needed."""

import numpy as np

from logicad_perception.discovery.candidates import Candidate
from logicad_perception.discovery.marking import Marking
from logicad_perception.discovery.naming import named
from logicad_perception.discovery.recurrence import recurring
from logicad_perception.discovery.survey import Shot
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import Shape

SIDE = 280
GREY, RED, YELLOW, BLUE = (50, 0, 0), (50, 70, 50), (88, -5, 80), (40, 15, -60)


def thing(box, look, colour=GREY, quality=0.9):
    """Things of one `look` have the same features."""
    left, top, right, bottom = box
    shape = Shape(np.ones((bottom - top, right - left), bool), left, top)
    return Candidate(shape, quality, np.array(colour, float), np.eye(16)[look])


def board(cap=RED, screws=4):
    corners = [(50, 50), (210, 50), (50, 160), (210, 160)][:screws]
    return [
        thing((40, 40, 240, 190), 0, BLUE),
        thing((110, 100, 170, 130), 1, cap),
        *(thing((x, y, x + 20, y + 20), 2) for x, y in corners),
    ]


def shot(name="photo.png", things=(), backdrop=(20, 20, 20), look=0):
    edges = np.zeros((SIDE, SIDE), bool)
    for each in things:
        edges[*each.shape.outline.astype(int).T[::-1]] = True
    pixels = np.full((2 * SIDE, 2 * SIDE, 3), backdrop, np.uint8)
    return Shot(str(name), pixels, edges, np.tile(np.eye(16)[look], (400, 1)), Affine.of(2))


def marking_of(photos, names=("a.png", "b.png", "c.png"), backdrops=((20, 20, 20),) * 3):
    shots = tuple(map(shot, names, photos, backdrops))
    return Marking(shots, named(recurring(photos), shots))
