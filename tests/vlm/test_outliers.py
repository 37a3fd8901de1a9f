import numpy as np
import pytest
from sklearn.neighbors import LocalOutlierFactor

from benchmarks.scripted_server import failure
from logicad_perception.vlm.outliers import outlier

GOOD = [
    "Left: two tangerines and one nectarine. Right: granola with banana chips and almonds.",
    "The left compartment has a peach and two mandarins, and the right one holds cereal, dried banana and nuts.",
]


def apart(*points):
    return np.abs(np.subtract.outer(points, points))


@pytest.mark.parametrize(
    ("points", "odd"),
    [
        ((0, 0.1, 0.8), 2),
        ((0.8, 0, 0), 0),
        ((0, 0, 0), None),
        ((0, 0, 0.05), None),
        ((0, 0.4, 0.8), None),
        ((0, 0.9), None),
        ((0, 0.1, 0.9, 0.05, 0.1), 2),
    ],
)
def test_only_a_text_that_stands_apart_is_dropped(points, odd):
    assert outlier(apart(*points)) == odd


def test_the_usual_neighbour_count_would_be_blind():
    assert -1 not in LocalOutlierFactor(n_neighbors=2, metric="precomputed").fit_predict(apart(0, 0.1, 0.8))


@pytest.mark.parametrize(
    ("third", "kept"),
    [
        ("A blurred picture of a street at night.", False),
        ("Left: three tangerines. Right: granola with banana chips.", True),
    ],
)
def test_local_embeddings_stand_in_for_a_server_that_has_none(check, server, third, kept):
    server.script |= {"describe": [*GOOD, third], "embed": failure(404)}
    result = check()
    assert result["notes"] == []
    assert {each["text"]: each["kept"] for each in result["descriptions"]} == dict.fromkeys(GOOD, True) | {
        third: kept
    }
    assert check()["tokens"]["calls"] == 0
    assert len(server.of("embed")) == 1
