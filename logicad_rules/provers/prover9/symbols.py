"""Users' names as Prover9 symbols."""

import re
import unicodedata
from itertools import count

from logicad_rules.language.numbers import Bound, show

_RESERVED = (
    *("all", "exists", "v", "true", "false", "label", "answer", "action", "if", "end_if", "op", "lex"),
    *("set", "clear", "assign", "formulas", "clauses", "terms", "list", "end_of_list", "redeclare", "skolem"),
)
_LONGEST = 60


class Symbols:
    """Lower-case ASCII, as a capital starts a variable. Prover9 refuses one symbol in two roles."""

    def __init__(self) -> None:
        self._symbols: dict[tuple[str, str], str] = {}
        self._taken = set(_RESERVED)

    def of(self, name: str, role: str = "constant") -> str:
        if (name, role) not in self._symbols:
            letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
            words = re.sub(r"\W+", "_", letters.lower()).strip("_")
            plain = re.sub("[^a-z0-9_]", lambda odd: f"u{ord(odd[0]):x}", words)[:_LONGEST]
            plain = plain if plain[:1].isalpha() else f"n{plain}"
            symbol = next(
                each for n in count(1) if (each := f"{plain}_{n}" if n > 1 else plain) not in self._taken
            )
            self._taken.add(symbol)
            self._symbols[name, role] = symbol
        return self._symbols[name, role]

    def number(self, value: Bound) -> str:
        text = show(value)
        if len(text) > _LONGEST:
            return self.of(text, "number")
        return text if text.isdigit() else f'"{text}"'
