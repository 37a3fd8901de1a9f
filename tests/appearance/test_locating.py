"""Locating a drawn key, which needs no model."""

import cv2
import numpy as np
import pytest
from PIL import Image

from logicad_perception.appearance.locating import fit_locator
from logicad_perception.appearance.outline import convex
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.zones import wrap

KEY = np.array(
    [(-70, -30), (-20, -30), (-20, -10), (70, -10), (70, 25), (50, 25), (50, 10), (-20, 10), (-70, 30)]
)


def photo(*poses, seed=0, light=1, shape=KEY):
    pixels = np.full((300, 480, 3), (70, 80, 90), np.uint8)
    for x, y, turn in poses:
        corners = Affine.of(1, turn, (x - 0.5, y - 0.5))(shape)
        cv2.fillPoly(pixels, [(16 * corners).round().astype(np.int32)], (200, 170, 60), cv2.LINE_AA, 4)
    noise = np.random.default_rng(seed).normal(0, 3, pixels.shape)
    return Image.fromarray((pixels * light + noise).clip(0, 255).astype(np.uint8))


def fitted(poses):
    good = [photo(pose, seed=seed) for seed, pose in enumerate(poses)]
    return fit_locator(convex(KEY + np.array([140, 150]), 0.12), photo((140, 150, 0)), good)


@pytest.fixture(scope="module")
def steady():
    return fitted([(140 + shift, 150 - shift, shift / 3) for shift in (-6, -3, 0, 3, 6)])


def place(locator, picture):
    match = locator.locate(picture)
    motion = locator.motion(match.pose)
    return locator.finds(match), *motion((140, 150)), motion.turn


@pytest.mark.parametrize("pose", [(143, 148, 4), (150, 160, 90), (130, 140, 180), (360, 170, -135)])
@pytest.mark.parametrize("light", [0.7, 1.2])
def test_the_product_is_found_in_any_place_and_rotation(steady, pose, light):
    found, x, y, turn = place(steady, photo(pose, light=light))
    assert found and (x, y) == pytest.approx(pose[:2], abs=1.5)
    assert wrap(turn - pose[2], 360) == pytest.approx(0, abs=1.5)


def test_a_photo_of_another_size_gives_the_same_pose(steady):
    assert place(steady, photo((150, 140, 7)).resize((960, 600))) == pytest.approx(
        (True, 150, 140, 7), abs=1.5
    )


def test_an_empty_photo_has_no_product(steady):
    assert not place(steady, photo())[0]


def test_a_whole_neighbour_does_not_stand_in_for_a_broken_product(steady):
    picture = photo((140, 150, 0), (370, 150, 0))
    picture.paste((70, 80, 90), (170, 100, 230, 200))
    assert place(steady, picture)[1] == pytest.approx(140, abs=8)


def test_of_two_products_the_one_at_the_usual_place_is_found_however_far_they_wander():
    locator = fitted([(x, 150, 0) for x in (90, 130, 150, 170, 380)])
    picture = photo((150, 150, 0), (370, 150, 0))
    picture.paste((70, 80, 90), (195, 100, 230, 200))
    assert place(locator, picture)[1] == pytest.approx(150, abs=8)
    assert place(locator, photo((370, 150, 0)))[1] == pytest.approx(370, abs=2)


def test_products_that_turn_are_aligned_with_each_other():
    locator = fitted([(200 + turn / 4, 150, turn) for turn in (-150, -80, 30, 100, 170)])
    assert place(locator, photo((220, 140, 60))) == pytest.approx((True, 220, 140, 60), abs=1.5)


def test_things_of_no_one_shape_are_not_located():
    random = np.random.default_rng(0)
    good = [photo((140, 150, 0), shape=random.uniform(-70, 70, (9, 2))) for _ in range(6)]
    assert fit_locator(convex(KEY + np.array([140, 150]), 0.12), photo((140, 150, 0)), good) is None
