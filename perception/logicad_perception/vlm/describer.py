"""The LogicAD pipeline: a photo, to descriptions, to the facts of each."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logicad_perception.observation import Context
from logicad_perception.vlm.background import start
from logicad_perception.vlm.embeddings import Embeddings, NoEmbeddings
from logicad_perception.vlm.endpoint import Endpoint
from logicad_perception.vlm.facts import read_facts, restricted
from logicad_perception.vlm.format_embedding import FormatEmbedding
from logicad_perception.vlm.images import pixels_sha256
from logicad_perception.vlm.outliers import FEWEST, outlier
from logicad_perception.vlm.prompts import Prompts
from logicad_perception.vlm.reply import MAX_CHARACTERS, Reply
from logicad_perception.vlm.settings import Settings
from logicad_perception.vlm.synonyms import Synonyms, declarations
from logicad_perception.vlm.text_extraction import Extracted, TextExtractor
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError, Rules, incomplete
from logicad_rules.sources import awaited, digest


@dataclass(frozen=True, eq=False)
class Description:
    text: str
    # Empty if it was not formalised.
    facts: list[str]
    outlier: bool


class Described(NamedTuple):
    descriptions: list[Description]
    # Further JSON fields for the result.
    details: dict[str, object]


class Describer:
    """Threads may share it. A failing server raises; a flawed answer gives facts that cannot pass."""

    def __init__(
        self, rules: Rules, settings: Settings, references: Path | None, predicates: Collection[str]
    ) -> None:
        self._endpoint = endpoint = Endpoint(settings)
        self._file = rules.file
        self._settings = settings
        self._predicates = predicates
        self._prompts = prompts = Prompts(rules.file, predicates)
        self._extractor = extractor = TextExtractor(rules.file, prompts, endpoint, settings, references)
        self._embeddings = Embeddings(endpoint, settings)
        self._synonyms = Synonyms(rules, predicates, endpoint)
        good_photo = extractor.good_photo
        self._format = FormatEmbedding(prompts, endpoint, self._embeddings, extractor)
        shaping = replace(
            settings, good_photo=None, concurrency=0, request_timeout=0, retries=0, reply_cache=False
        )
        asked = prompts.describe([], guided=True), prompts.formalise("", shots=True)
        self.fingerprint = digest(
            [endpoint.url, repr(shaping), asked, good_photo and pixels_sha256(good_photo)]
        )

    def describe(self, photo: Image.Image, context: Context) -> Described:
        return self._described(partial(self._extractor.extract, photo, context, self._settings.samples))

    def formalise(self, description: str) -> Described:
        """For a description that was written elsewhere."""
        if len(description) > MAX_CHARACTERS:
            raise LogicadError(f"the description is over the limit of {MAX_CHARACTERS:,} characters")
        text = description.encode(errors="replace").decode().strip()
        reply = Reply(text, None if text else "the description is empty")
        return self._described(lambda _: Extracted([reply], [], []))

    def _described(self, extract: Callable[[Tokens], Extracted]) -> Described:
        tokens = Tokens()
        good_summary = self._settings.format_embedding and self._format.good_summary(tokens)
        replies, regions, notes = extract(tokens)
        # Formalising starts while the outlier is being looked for, which saves a round trip.
        formalising = cache(lambda reply: start(self._formalised, reply, tokens))
        for reply in replies if self._settings.agreement else replies[:1]:
            formalising(reply)
        summary = good_summary and start(self._format.summary, replies[0], tokens)

        odd = self._outlier(replies, tokens, notes)
        # The samples are alike in all but chance, so the first is as random as the paper's choice.
        first = int(odd == 0)
        read = [
            awaited(formalising(reply)) if self._settings.agreement or index == first else ([], {})
            for index, reply in enumerate(replies)
        ]
        synonyms = {word: constant for _, chosen in read for word, constant in chosen.items()}
        notes += (f"to keep the model's reading, add: {each}" for each in declarations(synonyms))
        details: dict[str, object] = {
            "model": self._settings.model,
            "regions": [{"label": label, "box": [round(edge) for edge in box]} for label, box in regions],
            "synonyms": synonyms,
        }
        if summary and good_summary:
            own = self._format.summary(replies[first], tokens) if first else awaited(summary)
            try:
                details["embedding_score"] = self._format.score(own, awaited(good_summary), tokens)
            except NoEmbeddings as error:
                details["embedding_score"] = None
                notes.append(f"there is no `embedding_score`: {error}")
        descriptions = [Description(replies[n].text, facts, n == odd) for n, (facts, _) in enumerate(read)]
        return Described(descriptions, {**details, "tokens": tokens.totals(), "notes": notes})

    def _outlier(self, descriptions: Sequence[Reply], tokens: Tokens, notes: list[str]) -> int | None:
        """None beside a flawed answer, since that might have reported anything."""
        flawed = any(description.flaw for description in descriptions)
        if flawed or not self._settings.outlier_filter or len(descriptions) < FEWEST:
            return None
        try:
            return outlier(self._embeddings.distances([each.text for each in descriptions], tokens))
        except NoEmbeddings as error:
            notes.append(f"no outlier was looked for: {error}")
            return None

    def _formalised(self, description: Reply, tokens: Tokens) -> tuple[list[str], dict[str, str | None]]:
        facts = [incomplete(description.flaw)] if description.flaw else []
        if description.text:
            prompt = self._prompts.formalise(description.text, shots=self._settings.shots)
            facts += read_facts(self._file, self._endpoint.chat(prompt, tokens), description.text)
        facts, synonyms = self._synonyms.resolve(facts, tokens) if self._settings.synonyms else (facts, {})
        # This comes last, since a synonym can make a line readable.
        return [restricted(self._file, self._predicates, fact) for fact in facts], synonyms
