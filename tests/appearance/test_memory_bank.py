"""The maps, on made-up features: a ground with one spot that every good picture has."""

import numpy as np
import pytest

from logicad_perception.appearance.known_defects import KnownDefects
from logicad_perception.appearance.memory_bank import MemoryBank

SHOWN = np.ones((9, 10), bool)
GROUND, SPOT, STAIN = np.random.default_rng(0).normal(0, 1, (3, 160))


def picture(seed, spots=((2, 2),), stains=()):
    features = GROUND + np.random.default_rng(seed + 1).normal(0, 0.1, (*SHOWN.shape, 160))
    for look, places in ((SPOT, spots), (STAIN, stains)):
        for place in places:
            features[place] += look
    return features[SHOWN].astype(np.float32)


def bank(rigid):
    return MemoryBank.of([picture(seed) for seed in range(10)], np.arange(10), SHOWN, rigid=rigid)


@pytest.fixture(scope="module", params=[True, False], ids=["rigid", "loose"])
def either(request):
    return bank(request.param)


def maps(bank, features, held_out=-1):
    return bank.scores(bank.blend(features, held_out), held_out).reshape(2, *SHOWN.shape)


def peak(scores):
    return np.unravel_index(scores.argmax(), scores.shape)


def test_a_new_good_picture_scores_about_one(either):
    assert maps(either, picture(50)).max((1, 2)) == pytest.approx([1, 1], abs=0.25)


def test_something_new_is_unlike_where_it_lies(either):
    unlike, _ = maps(either, picture(50, stains=[(6, 7)]))
    assert unlike.max() > 2 and peak(unlike) == (6, 7)


def test_what_all_good_pictures_show_is_missing_where_it_belongs(either):
    _, missing = maps(either, picture(50, spots=()))
    assert missing.max() > 2 and peak(missing) == (2, 2)


def test_only_a_rigid_product_keeps_its_parts_near_their_places():
    slipped, moved = picture(50, spots=[(3, 3)]), picture(50, spots=[(7, 8)])
    assert maps(bank(True), slipped).max() < 2 < maps(bank(True), moved).max()
    assert maps(bank(False), moved).max() < 2


def test_a_picture_that_is_held_out_scores_as_a_new_one(either):
    assert maps(either, picture(3)).max() < 0.3
    assert maps(either, picture(3), held_out=3).max((1, 2)) == pytest.approx([1, 1], abs=0.25)


def test_a_bad_picture_teaches_a_defect_that_is_too_faint_to_be_unlike(either):
    def stained(seed, place, strength, look=STAIN):
        features = picture(seed)
        features[np.ravel_multi_index(place, SHOWN.shape)] += strength * look
        return features

    bad = stained(40, (6, 7), 0.3)
    known = KnownDefects.of(either, [*map(picture, range(10))], [(bad, maps(either, bad)[0].ravel())])

    def score(features):
        return either.smoothed(known.scores(either.blend(features))).reshape(SHOWN.shape)

    good, faint = [picture(seed) for seed in range(50, 60)], stained(60, (4, 3), 0.09)
    assert maps(either, faint)[0].max() < 1.3
    assert max(score(each).max() for each in good) < 1.8 < score(faint).max()
    assert peak(score(faint)) == (4, 3)
    assert score(stained(60, (4, 3), 0.09, look=STAIN[::-1])).max() < 1.8
    assert score(picture(3)).max() < 0.5
