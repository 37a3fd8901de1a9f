"""Σ_na for words that the rule file lacks: the model says which constant each means, if any."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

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


def declarations(synonyms: Mapping[str, str | None]) -> list[str]:
    return sorted(f"synonym {constant}: {word}" for word, constant in synonyms.items() if constant)


class Synonyms:
    def __init__(self, rules: Rules, predicates: Collection[str], endpoint: Endpoint) -> None:
        self._predicates = predicates
        self._rules = rules
        self._endpoint = endpoint
        self._with = lru_cache(64)(self._load_with)

    def resolve(self, facts: list[str], tokens: Tokens) -> tuple[list[str], dict[str, str | None]]:
        """The facts in the file's own words, and the constant that each unknown word means, if any."""
        unknown = list(dict(found for fact in facts for found in self._unknown_words(fact)).items())
        questions = {word: start(self._decide, word, sort, tokens) for word, sort in unknown[:MOST_QUESTIONS]}
        chosen = {word: awaited(question) for word, question in questions.items()}
        rules = self._with("\n".join(declarations(chosen))) if any(chosen.values()) else None
        if rules is None:
            return facts, {word: None for word, constant in chosen.items() if not constant}
        # The engine keeps a word where only that tells two counts of one thing apart.
        return [
            incomplete(f"`{line[:100]}` counts one thing under several words")
            if any(chosen.get(word) for word, _ in self._unknown_words(line))
            else line
            for line in rules.scene(facts).lines
        ], chosen

    def _unknown_words(self, fact: str) -> Iterator[tuple[str, Sort]]:
        vocabulary = self._rules.file.vocabulary
        for name, arguments in _ATOM.findall(fact):
            predicate = vocabulary.predicate(name)
            if predicate and predicate.name in self._predicates:
                words = map(normalise, arguments.split(","))
                for word, sort in zip(words, prompts.places(predicate), strict=False):
                    is_name = sort.constants and word != "irrel" and _WORD.fullmatch(word)
                    if is_name and not vocabulary.spelling(word):
                        yield word, sort

    def _decide(self, word: str, sort: Sort, tokens: Tokens) -> str | None:
        reply = self._endpoint.chat(prompts.synonym(word, sort), tokens)
        answer = "" if reply.flaw else normalise(reply.text.strip("\"'`*. "))
        return next((each for each in sort.constants if normalise(each) == answer), None)

    def _load_with(self, added: str) -> Rules | None:
        file = self._rules.file
        try:
            return loads(f"{file.sources[0].text}\n{added}\n", file.path)
        except LoadError:
            return None
