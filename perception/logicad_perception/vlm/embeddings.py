"""Cosine distances between text embeddings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from logicad_perception.vlm.endpoint import BadResponse, Endpoint
from logicad_perception.vlm.hub import LocalModel
from logicad_perception.vlm.settings import LOCAL, Settings
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError

LOCAL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

# How servers say that they have no such route or model, as against being busy or broken.
_NOT_OFFERED = (200, 400, 401, 403, 404, 405, 410, 422, 501)


class NoEmbeddings(LogicadError):
    """Neither the endpoint nor this machine has any."""


class Embeddings:
    """From the endpoint until it turns out to have none, and from then on local."""

    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self._endpoint = endpoint
        self._name = settings.embeddings
        self._remote = settings.embeddings != LOCAL
        self._local = LocalModel(LOCAL_MODEL, "AutoModel", "embedding locally")

    def distances(self, texts: Sequence[str], tokens: Tokens) -> list[list[float]]:
        """1 − cosine, between each pair."""
        if len(set(texts)) == 1:
            return [[0.0] * len(texts) for _ in texts]
        question = ["distances", self._endpoint.url, self._name, texts]
        return self._endpoint.cache.answer(question, lambda: _distances(self._vectors(texts, tokens)), tokens)

    def _vectors(self, texts: Sequence[str], tokens: Tokens) -> Any:
        if self._remote:
            try:
                return _read_vectors(self._endpoint.embed(texts, tokens), len(texts))
            except BadResponse as error:
                if error.status not in _NOT_OFFERED:
                    raise
                self._remote = False
        try:
            return self._local.run(partial(_mean_pooled, texts))
        except LogicadError as error:
            if self._name == LOCAL:
                raise
            raise NoEmbeddings(f"the server has no `{self._name}`, and {error}") from None


def _read_vectors(body: Any, count: int) -> Any:
    try:
        rows = sorted(body["data"], key=lambda row: row.get("index", 0))
        vectors = np.array([row["embedding"] for row in rows], dtype=float)
        lengths = np.linalg.norm(vectors, axis=1)
        if lengths.shape == (count,) and np.isfinite(lengths).all() and lengths.all():
            return vectors
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        pass
    raise BadResponse("the answer holds no embeddings")


def _mean_pooled(texts: Sequence[str], tokeniser: Any, model: Any) -> Any:
    inputs = tokeniser(list(texts), padding=True, truncation=True, return_tensors="pt").to(model.device)
    # A sum, since the cosine ignores length.
    return (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1).cpu().numpy()


def _distances(vectors: Any) -> list[list[float]]:
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return [[max(0.0, round(1 - float(cosine), 6)) for cosine in row] for row in units @ units.T]
