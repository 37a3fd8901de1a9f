"""The paper's second score: how far a description, summarised as JSON, lies from that of a good photo."""

import json
from concurrent.futures import Future
from threading import Lock

from PIL import Image

from logicad_perception.vlm import prompts
from logicad_perception.vlm.background import start
from logicad_perception.vlm.embeddings import Embeddings
from logicad_perception.vlm.endpoint import Endpoint
from logicad_perception.vlm.looking import Looker
from logicad_perception.vlm.reply import Reply, unfenced
from logicad_perception.vlm.tokens import Tokens
from logicad_rules.language.rule_file import RuleFile


class FormatEmbedding:
    """It only ranks, and has no say in the verdict."""

    def __init__(
        self,
        file: RuleFile,
        endpoint: Endpoint,
        embeddings: Embeddings,
        looker: Looker,
        good_photo: Image.Image,
    ) -> None:
        self._file = file
        self._endpoint = endpoint
        self._embeddings = embeddings
        self._looker = looker
        self._good_photo = good_photo
        self._good: Future[str | None] | None = None
        self._lock = Lock()

    def good_summary(self, tokens: Tokens) -> Future[str | None]:
        """Asked for once, or again after a failure, at the cost of the result that comes first."""
        with self._lock:
            good = self._good
            if good is None or (good.done() and (good.exception() or not good.result())):
                good = self._good = start(self._summarise_good_photo, tokens)
            return good

    def summary(self, description: Reply, tokens: Tokens) -> str | None:
        """JSON in one fixed form, or None if the model gives none."""
        if description.flaw:
            return None
        reply = self._endpoint.chat(prompts.summarise(self._file, description.text), tokens)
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

    def _summarise_good_photo(self, tokens: Tokens) -> str | None:
        (description,) = self._looker.look(self._good_photo, None, 1, tokens).descriptions
        return self.summary(description, tokens)
