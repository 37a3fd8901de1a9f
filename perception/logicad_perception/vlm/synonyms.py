"""Σ_na for words that the rule file lacks: the model says which constant each means, if any."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from logicad_perception.vlm import prompts
from logicad_perception.vlm.background import start
from logicad_perception.vlm.endpoint import Endpoint
from logicad_perception.vlm.tokens import Tokens
from logicad_rules import LoadError, Rules, incomplete, loads
from logicad_rules.sources import Sort, awaited, normalise

# For one description. Further words stay unknown, which never lets a product pass.
MOST_QUESTIONS = 10

_ATOM = re.compile(r"\b(\w+) ?\(([^()]*)\)")
_WORD = re.compile(r"[^\W\d]\w{0,59}")


class Decision(NamedTuple):
    """`constant` is None for "none of these"."""

    word: str
    constant: str | None

    @property
    def declaration(self) -> str:
        return f"synonym {self.constant}: {self.word}"


class Synonyms:
    def __init__(self, rules: Rules, predicates: Collection[str], endpoint: Endpoint) -> None:
        self._predicates = predicates
        self._rules = rules
        self._endpoint = endpoint
        self._with = lru_cache(64)(self._load_with)

    def resolve(self, facts: list[str], tokens: Tokens) -> tuple[list[str], list[Decision]]:
        """The facts in the file's own words, as the engine reads them with the declarations pasted in."""
        unknown = dict(found for fact in facts for found in self._unknown_words(fact))
        questions = [start(self._decide, *each, tokens) for each in list(unknown.items())[:MOST_QUESTIONS]]
        decisions = [awaited(question) for question in questions]
        accepted = {each.word: each.declaration for each in decisions if each.constant}
        rules = self._with("\n".join(sorted(accepted.values()))) if accepted else None
        if rules is None:
            return facts, [each for each in decisions if not each.constant]
        # The engine keeps a word where only that tells two counts of one thing apart.
        return [
            incomplete(f"`{line[:100]}` counts one thing under several words")
            if any(word in accepted for word, _ in self._unknown_words(line))
            else line
            for line in rules.scene(facts).lines
        ], decisions

    def _unknown_words(self, fact: str) -> Iterator[tuple[str, Sort]]:
        vocabulary = self._rules.file.vocabulary
        for name, arguments in _ATOM.findall(fact):
            predicate = vocabulary.predicate(name)
            if predicate and predicate.name in self._predicates:
                words = map(normalise, arguments.split(","))
                for word, sort in zip(words, prompts.places(predicate), strict=False):
                    if (
                        sort.constants
                        and word != "irrel"
                        and _WORD.fullmatch(word)
                        and not vocabulary.spelling(word)
                    ):
                        yield word, sort

    def _decide(self, word: str, sort: Sort, tokens: Tokens) -> Decision:
        reply = self._endpoint.chat(prompts.synonym(word, sort), tokens)
        answer = "" if reply.flaw else normalise(reply.text.strip("\"'`*. "))
        return Decision(word, next((each for each in sort.constants if normalise(each) == answer), None))

    def _load_with(self, declarations: str) -> Rules | None:
        file = self._rules.file
        try:
            return loads(f"{file.sources[0].text}\n{declarations}\n", file.path)
        except LoadError:
            return None
