"""A language model as a source of facts: its descriptions of a product must agree on the verdict."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logicad_perception.observation import Context, Observation
from logicad_perception.vlm.describer import Described, Describer
from logicad_perception.vlm.prompts import OFF_TOPIC
from logicad_perception.vlm.settings import Settings
from logicad_rules import Result, Rules, Verdict, incomplete


class _Judged(NamedTuple):
    facts: list[str]
    result: Result


class AgreedDescriber:
    """A `FactSource`. The model is asked about `predicates` alone, and can state no other."""

    def __init__(
        self, rules: Rules, settings: Settings, references: Path | None, predicates: Collection[str]
    ) -> None:
        self._rules = rules
        self._describer = Describer(rules, settings, references, predicates)
        self.predicates = predicates
        self.fingerprint = self._describer.fingerprint

    def observe(self, photo: Image.Image, context: Context) -> Observation:
        return self._agreed(self._describer.describe(photo, context), context.facts)

    def formalise(self, description: str, known: str = "") -> Observation:
        """The facts of a description that was written elsewhere. `known` are the caller's facts."""
        return self._agreed(self._describer.formalise(description), known)

    def _agreed(self, described: Described, known: str) -> Observation:
        judged = {each: self._judged(each.facts, known) for each in described.descriptions if each.facts}
        kept = [each for each in judged if not each.outlier]
        # Embeddings follow wording more than meaning, so the outlier may be the one that saw a defect.
        if all(judged[each].result.verdict is Verdict.NORMAL for each in kept):
            kept += (
                each
                for each, (facts, result) in judged.items()
                if result.verdict is not Verdict.NORMAL and facts != [OFF_TOPIC]
            )
        descriptions = [
            {"text": each.text, "kept": each in kept}
            | ({"facts": judged[each].facts, "verdict": judged[each].result.verdict} if each.facts else {})
            for each in described.descriptions
        ]
        facts = self._consensus([judged[each] for each in kept], known)
        return Observation("\n".join(facts), {**described.details, "descriptions": descriptions})

    def _judged(self, facts: list[str], known: str) -> _Judged:
        """Defaults alone never pass, since the model may not have looked."""
        result = self._rules.check([known, *facts])
        if result.verdict is Verdict.NORMAL and not any(
            each.entries for each in self._rules.scene(facts).stated
        ):
            return self._judged([incomplete("the model stated no facts")], known)
        return _Judged(facts, result)

    def _consensus(self, judged: Sequence[_Judged], known: str) -> list[str]:
        """The most typical facts if all have one verdict, and otherwise facts that are `unknown`.

        Joined with `or`, a description that contradicts itself would drop out of the readings.
        """
        facts, results = zip(*judged, strict=True)
        outcomes = list(map(_outcome, results))
        counts = Counter(outcomes).most_common()
        if len({result.verdict for result in results}) == 1:
            return judged[outcomes.index(counts[0][0])].facts
        dispute = incomplete(f"the descriptions disagree: {', '.join(f'{n} {each}' for each, n in counts)}")
        first, *others = (self._rules.scene(each).lines for each in facts)
        shared = [dispute, *(line for line in first if all(line in other for other in others))]
        # A count that all state may still be only a part of the total in one of them.
        return shared if self._rules.check([known, *shared]).verdict is Verdict.UNKNOWN else [dispute]


def _outcome(result: Result) -> str:
    why = ", ".join(sorted(result.violated)) or result.reason
    return f"{result.verdict} ({why})" if why else result.verdict
