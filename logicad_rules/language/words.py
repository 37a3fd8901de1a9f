"""When two spellings are one word: up to letter case, spaces or underscores, and English plural."""

import re
import unicodedata

# A hyphen only joins two words. Anywhere else it is a sign, as in the grade `A-` or in `below -5`.
_SEPARATORS = re.compile(r"(?<=[^\s_-])(?:-|[\s_]+-[\s_]+)(?=[^\s_-])|[\s_]+")

# Singular and plural endings. A word takes every pair that fits, as a plural too many does no harm.
_ENDINGS = (
    *((ending, f"{ending}es") for ending in ("s", "x", "z", "ch", "sh", "o")),
    *(("y", "ies"), ("lf", "lves"), ("af", "aves"), ("ife", "ives"), ("sis", "ses"), ("axis", "axes")),
    *(("dex", "dices"), ("trix", "trices"), ("tenna", "tennae"), ("radius", "radii"), ("medium", "media")),
    *(("foot", "feet"), ("tooth", "teeth"), ("mouse", "mice"), ("man", "men"), ("child", "children")),
)
_SINGULARS = tuple(singular for singular, _ in _ENDINGS)


def normalise(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    return _SEPARATORS.sub("_", unicodedata.normalize("NFC", word.casefold())).strip("_")


def _plurals(word: str) -> set[str]:
    # A letter has no plural: `size_xs` is not `size_x`.
    if len(word.rpartition("_")[2]) < 2 or not word[-1].isalpha():
        return set()
    if not word.endswith(_SINGULARS):
        return {f"{word}s"}
    plurals = {
        word.removesuffix(singular) + plural for singular, plural in _ENDINGS if word.endswith(singular)
    }
    return plurals if word.endswith("s") else {*plurals, f"{word}s"}


class Words:
    """A set of declared words. Plurals are formed and never stripped, as a stem might be another word."""

    def __init__(self) -> None:
        self._declared: dict[str, str] = {}
        self._by_plural: dict[str, str | None] = {}

    def add(self, word: str) -> str:
        """Declare a word. Returns its first spelling, which stands for all the others."""
        known = self.find(word)
        if known is not None:
            return known
        self._declared[normalise(word)] = word
        for plural in _plurals(normalise(word)):
            # `axes` could be `axe` or `axis`, so it is neither.
            self._by_plural[plural] = None if plural in self._by_plural else word
        return word

    def find(self, word: str) -> str | None:
        normal = word if word in self._declared else normalise(word)
        if found := self._declared.get(normal) or self._by_plural.get(normal):
            return found
        # The declared word may be the plural.
        plurals = self._declared.keys() & _plurals(normal)
        return self._declared[min(plurals)] if plurals else None
