"""When two spellings are one word: up to letter case, spaces or underscores, and plural."""

import re
import unicodedata

from inflection import pluralize

_SEPARATORS = re.compile(r"[\s_-]+")


def normalise(word: str) -> str:
    return _SEPARATORS.sub("_", unicodedata.normalize("NFC", word.casefold())).strip("_")


def _plurals(word: str) -> set[str]:
    if len(word) < 2 or not word[-1].isalpha():
        return set()
    # `pluralize` alone leaves `pasta` and `rice` as they are, and misses `mangoes`.
    regular = {word + "es"} if word.endswith(("s", "x", "z", "ch", "sh")) else {word + "s"}
    return {pluralize(word), *regular, *([word + "es"] if word.endswith("o") else [])}


class Words:
    """A set of declared words. Plurals are formed and never stripped, as a stem might be another word."""

    def __init__(self) -> None:
        self._declared: dict[str, str] = {}
        self._singulars: dict[str, str | None] = {}

    def add(self, word: str) -> str:
        """Declare a word. Returns its first spelling, which stands for all the others."""
        known = self.find(word)
        if known is not None:
            return known
        self._declared[normalise(word)] = word
        for plural in _plurals(normalise(word)):
            # `axes` could be `axe` or `axis`, so it is neither.
            self._singulars[plural] = None if plural in self._singulars else word
        return word

    def find(self, word: str) -> str | None:
        normal = normalise(word)
        found = self._declared.get(normal) or self._singulars.get(normal)
        return found or next(
            (self._declared[each] for each in sorted(_plurals(normal)) if each in self._declared), None
        )
