"""The paper's second score: how far a description, summarised as JSON, lies from that of a good photo."""

import json
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Lock

from PIL import Image

from logicad_perception.observation import Context
from logicad_perception.vlm.background import start
from logicad_perception.vlm.embeddings import Embeddings
from logicad_perception.vlm.endpoint import Endpoint
from logicad_perception.vlm.prompts import Prompts
from logicad_perception.vlm.reply import Reply, unfenced
from logicad_perception.vlm.text_extraction import TextExtractor
from logicad_perception.vlm.tokens import Tokens


@dataclass
class FormatEmbedding:
    """It only ranks, and has no say in the verdict."""

    _prompts: Prompts
    _endpoint: Endpoint
    _embeddings: Embeddings
    _extractor: TextExtractor
    _good: Future[str | None] | None = None
    _lock: Lock = field(default_factory=Lock)

    def good_summary(self, tokens: Tokens) -> Future[str | None] | None:
        """None with no good photo. It is asked for once, or again after a failure."""
        with self._lock:
            good, photo = self._good, self._extractor.good_photo
            if photo and (good is None or (good.done() and (good.exception() or not good.result()))):
                self._good = start(self._summarise, photo, tokens)
            return self._good

    def summary(self, description: Reply, tokens: Tokens) -> str | None:
        """JSON in one fixed form, or None if the model gives none."""
        if description.flaw:
            return None
        reply = self._endpoint.chat(self._prompts.summarise(description.text), tokens)
        try:
            summary = json.loads(unfenced(reply.text))
        except (ValueError, RecursionError):
            return None
        if reply.flaw or not summary or not isinstance(summary, dict):
            return None
        return json.dumps(summary, sort_keys=True, ensure_ascii=False).encode(errors="replace").decode()

    def score(self, summary: str | None, good_summary: str | None, tokens: Tokens) -> float | None:
        if summary is None or good_summary is None:
            return None
        return self._embeddings.distances([good_summary, summary], tokens)[0][1]

    def _summarise(self, photo: Image.Image, tokens: Tokens) -> str | None:
        (description,) = self._extractor.extract(photo, Context(), 1, tokens).descriptions
        return self.summary(description, tokens)
