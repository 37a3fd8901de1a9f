"""The names that a rule file declares, and what a word in a rule or a fact refers to."""

import re
from collections.abc import Sequence
from itertools import chain

from logicad_rules.language.declarations import Instance, Predicate, Sort
from logicad_rules.language.strings import Pattern
from logicad_rules.language.words import Words, normalise

NUMBERED = re.compile(r"(.+)_([1-9][0-9]{0,8})")


class Vocabulary:
    """Filled while a file is loaded, and only read after that."""

    def __init__(self) -> None:
        self.sorts: dict[str, Sort] = {}
        # The declared ones.
        self.predicates: dict[str, Predicate] = {}
        # The built-in ones of a file that has parts.
        self.measures: dict[str, Predicate] = {}
        self.synonyms: dict[str, list[str]] = {}
        # The parts whose instances have names.
        self.numbered: set[str] = set()
        # For each predicate with texts for values, the patterns that rules hold those against.
        self.patterns: dict[str, list[Pattern]] = {}
        self._sorts_by_word: dict[str, Sort] = {}
        self._predicate_words = Words()
        self._constant_words = Words()
        self._meanings: dict[str, dict[str, None]] = {}
        self._sorts_with: dict[str, list[Sort]] = {}

    @property
    def asked(self) -> dict[str, Predicate]:
        """The declared predicates that a language model may be asked about."""
        return {name: predicate for name, predicate in self.predicates.items() if not predicate.external}

    def add_sort(self, sort: Sort) -> None:
        self.sorts[sort.name] = self._sorts_by_word[normalise(sort.name)] = sort
        for constant in sort.constants:
            self._sorts_with.setdefault(constant, []).append(sort)

    def add_predicate(self, predicate: Predicate, *, measured: bool = False) -> None:
        self._predicate_words.add(predicate.name)
        (self.measures if measured else self.predicates)[predicate.name] = predicate

    def add_constant(self, word: str) -> str:
        """Returns the constant's declared spelling, which is an earlier one if that is the same word."""
        constant = self._constant_words.add(word)
        self._meanings.setdefault(constant, {constant: None})
        return constant

    def add_synonym(self, word: str, constant: str) -> None:
        meanings = self._meanings.setdefault(self._constant_words.add(word), {})
        if constant not in meanings:
            meanings[constant] = None
            self.synonyms.setdefault(constant, []).append(word)

    def add_pattern(self, predicate: Predicate, pattern: Pattern) -> None:
        if pattern not in self.patterns.setdefault(predicate.name, []):
            self.patterns[predicate.name].append(pattern)

    def sort(self, word: str) -> Sort | None:
        return self._sorts_by_word.get(normalise(word))

    def share_a_sort(self, constants: Sequence[str]) -> bool:
        """The parts and the zones count as sorts."""
        measured = (sort for measure in self.measures.values() for sort in measure.arguments)
        sorts = chain(self._sorts_with.get(constants[0], ()), measured)
        return any(all(constant in sort.index for constant in constants) for sort in sorts)

    def predicate(self, word: str) -> Predicate | None:
        name = self._predicate_words.find(word)
        return None if name is None else self.predicates.get(name) or self.measures[name]

    def spelling(self, word: str) -> str | None:
        """The constant or synonym, as it is declared, that is the same word."""
        return self._constant_words.find(word)

    def instance(self, word: str, sort: Sort | None = None) -> Instance | None:
        """The instance that a word such as `Pin 2` names, unless it is declared to mean something else."""
        if (
            word[-1:].isdigit()
            and self.numbered
            and (sort is None or sort.has_instances)
            and not self.meanings(word, sort)
        ):
            match = NUMBERED.fullmatch(normalise(word))
            parts = [each for each in self.meanings(match[1]) if each in self.numbered] if match else []
            if match and len(parts) == 1:
                return Instance(parts[0], int(match[2]))
        return None

    def meanings(self, word: str, sort: Sort | None = None) -> list[str]:
        """The constants, of `sort` if one is given, that the word may stand for."""
        meanings = self._meanings.get(self.spelling(word) or "", ())
        return [constant for constant in meanings if sort is None or constant in sort.index]
