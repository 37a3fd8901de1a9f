"""The LogicAD pipeline: a photo, to descriptions, to facts."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logicad_perception.observation import Observation
from logicad_perception.vlm import prompts
from logicad_perception.vlm.agreement import agreed, dissents, judged
from logicad_perception.vlm.background import start
from logicad_perception.vlm.embeddings import Embeddings, NoEmbeddings
from logicad_perception.vlm.endpoint import Endpoint, NoEndpoint
from logicad_perception.vlm.facts import read_facts
from logicad_perception.vlm.format_embedding import FormatEmbedding
from logicad_perception.vlm.looking import Look, Looker
from logicad_perception.vlm.outliers import FEWEST, outlier
from logicad_perception.vlm.reply import MAX_CHARACTERS, Reply
from logicad_perception.vlm.settings import Settings
from logicad_perception.vlm.synonyms import Decision, Synonyms
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LogicadError, Result, Rules, incomplete


class _Formalised(NamedTuple):
    facts: Sequence[str]
    result: Result
    decisions: Sequence[Decision]


class Describer:
    """Threads may share it. A failing server raises; a flawed answer gives facts that cannot pass."""

    def __init__(self, rules: Rules, settings: Settings, references: Path | None = None) -> None:
        try:
            self._endpoint = Endpoint(settings)
        except NoEndpoint as error:
            raise LogicadError(f"{error}; measured parts need neither: see `logicad-rules demo`") from None
        self._rules = rules
        self._settings = settings
        self._looker = Looker(rules.file, self._endpoint, settings, references)
        self._embeddings = Embeddings(self._endpoint, settings)
        self._synonyms = Synonyms(rules, self._endpoint)
        good_photo = self._looker.good_photo
        self._format = (
            FormatEmbedding(rules.file, self._endpoint, self._embeddings, self._looker, good_photo)
            if good_photo and settings.format_embedding
            else None
        )

    def observe(self, photo: Image.Image, measured: Observation | None = None) -> Observation:
        """The declared predicates' facts. `measured` places the zones, and counts in comparing verdicts."""
        return self._observation(
            lambda tokens: self._looker.look(photo, measured, self._settings.samples, tokens),
            measured.facts if measured else "",
        )

    def formalise(self, description: str) -> Observation:
        """The facts of a description that was written elsewhere."""
        if len(description) > MAX_CHARACTERS:
            raise LogicadError(f"the description is over the limit of {MAX_CHARACTERS:,} characters")
        text = description.encode(errors="replace").decode().strip()
        reply = Reply(text, None if text else "the description is empty")
        return self._observation(lambda _: Look([reply], [], []), "")

    def _observation(self, look: Callable[[Tokens], Look], measured: str) -> Observation:
        tokens = Tokens()
        good_summary = self._format and self._format.good_summary(tokens)
        descriptions, regions, notes = look(tokens)

        # They start while the outlier is being looked for, which saves a round trip.
        @cache
        def formalising(description: Reply) -> Future[_Formalised]:
            return start(self._formalised, description, measured, tokens)

        for description in descriptions if self._settings.agreement else descriptions[:1]:
            formalising(description)
        summary = self._format and start(self._format.summary, descriptions[0], tokens)

        odd = self._outlier(descriptions, tokens, notes)
        kept = [index for index in range(len(descriptions)) if index != odd]
        if not self._settings.agreement:
            # The samples are alike in all but chance, so the first is as random as the paper's choice.
            kept, odd = kept[:1], None
        read = {index: formalising(descriptions[index]).result() for index in kept}
        if odd is not None:
            read[odd] = formalising(descriptions[odd]).result()
            if dissents(read[odd].facts, read[odd].result, [read[index].result for index in kept]):
                kept = sorted(read)
        facts = agreed(self._rules, [(read[index].facts, read[index].result) for index in kept], measured)
        decisions = dict.fromkeys(decision for index in kept for decision in read[index].decisions)
        notes += (
            f"to keep the model's reading, add: {each.declaration}" for each in decisions if each.constant
        )
        details: dict[str, object] = {
            "model": self._settings.model,
            "descriptions": [
                {"text": text, "kept": index in kept}
                | (
                    {"facts": list(read[index].facts), "verdict": read[index].result.verdict}
                    if index in read
                    else {}
                )
                for index, (text, _) in enumerate(descriptions)
            ],
            "regions": [{"label": label, "box": [round(edge) for edge in box]} for label, box in regions],
            "synonyms": dict(iter(decisions)),
        }
        if self._format and summary and good_summary:
            own = summary.result() if kept[0] == 0 else self._format.summary(descriptions[kept[0]], tokens)
            try:
                details["embedding_score"] = self._format.score(own, good_summary.result(), tokens)
            except NoEmbeddings as error:
                details["embedding_score"] = None
                notes.append(f"there is no `embedding_score`: {error}")
        return Observation("\n".join(facts), {**details, "tokens": tokens.totals(), "notes": notes})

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

    def _formalised(self, description: Reply, measured: str, tokens: Tokens) -> _Formalised:
        file = self._rules.file
        facts: Sequence[str] = [incomplete(description.flaw)] if description.flaw else []
        if description.text:
            reply = self._endpoint.chat(
                prompts.formalise(file, description.text, shots=self._settings.shots), tokens
            )
            facts = [*facts, *read_facts(file, reply, description.text)]
        facts, decisions = self._synonyms.resolve(facts, tokens) if self._settings.synonyms else (facts, [])
        return _Formalised(*judged(self._rules, facts, measured), decisions)
