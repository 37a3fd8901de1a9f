import socket

import huggingface_hub
import numpy as np
import pytest
from sklearn.neighbors import LocalOutlierFactor

from logicad_perception.vlm.outliers import outlier
from logicad_perception.vlm.prompts import OFF_TOPIC
from tests.scripted_server import FACTS, failure

GOOD = [
    "Left: two tangerines and one nectarine. Right: granola with banana chips and almonds.",
    "The left compartment has a peach and two mandarins, and the right one holds cereal, "
    "dried banana and nuts.",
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


@pytest.mark.slow
def test_local_embeddings_stand_in_for_a_server_that_has_none(check, server):
    stray = "A blurred picture of a street at night."
    server.script |= {"describe": [*GOOD, stray], "embed": failure(404)}
    server.script["formalise"] = lambda request: OFF_TOPIC if stray in request.text else FACTS
    result = check()
    assert (result["verdict"], result["notes"]) == ("normal", [])
    assert [each["text"] for each in result["descriptions"] if not each["kept"]] == [stray]
    assert check()["tokens"]["calls"] == 0
    assert len(server.of("embed")) == 1


@pytest.mark.parametrize(
    ("others", "dissent"),
    [
        (GOOD, "Left: three tangerines. Right: granola with banana chips."),
        ([GOOD[0]] * 2, GOOD[1].replace("two", "three")),
    ],
)
@pytest.mark.slow
def test_a_dissent_counts_however_it_is_worded(check, server, others, dissent):
    """By these embeddings, a text in other words lies further off than one with another count."""
    server.script["describe"] = [*others, dissent]
    three = FACTS.replace("tangerine, 2", "tangerine, 3")
    server.script["formalise"] = lambda request: three if dissent in request.text else FACTS
    result = check("--embeddings", "local")
    assert result["verdict"] == "unknown"
    assert dissent in [each["text"] for each in result["descriptions"] if each["kept"]]


@pytest.mark.slow
def test_a_cached_model_loads_without_asking_the_hub(check, server, monkeypatch):
    server.script["describe"] = [*GOOD, "A box of fruit."]
    check("--embeddings", "local")
    connect, addresses = socket.socket.connect, set()

    def only_to_the_server(self, address):
        addresses.add(address)
        if address != server.server_address:
            raise OSError("offline")
        return connect(self, address)

    huggingface_hub.close_session()
    monkeypatch.setattr(socket.socket, "connect", only_to_the_server)
    assert check("--embeddings", "local", "--no-reply-cache")["notes"] == []
    assert addresses == {server.server_address}
