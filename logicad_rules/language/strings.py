"""The sort `text`: how a string is written, the number that stands for it, and patterns."""

import json
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from logicad_rules import limits
from logicad_rules.language.declarations import Sort

# In straight quotes with JSON's escapes, or in the typographic quotes that word processors put in.
QUOTED = r'"(?:\\.|[^"\\\n])*"|[“„][^“”„"\n]*[“”"]'

_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+')
_CODE_POINTS = 0x110000
# The digits start here, so that the small numbers which solvers choose are readable.
_FIRST = ord("a")


def quoted(text: str) -> str:
    """Any string as it is written in a fact or a rule, as in `f"lot({quoted(scanned)})"`."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def unquoted(written: str) -> str:
    """A backslash that starts none of JSON's escapes is itself."""
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), written[1:-1])


def encode(text: str) -> int:
    """Entries hold numbers. In bijective numeration each string has a number, and each number a string."""
    if len(text) > limits.TEXT_CHARACTERS:
        raise ValueError(f"a text has at most {limits.TEXT_CHARACTERS:,} characters")
    number = 0
    for character in unicodedata.normalize("NFC", text):
        number = number * _CODE_POINTS + (ord(character) - _FIRST) % _CODE_POINTS + 1
    return number


def decode(number: int) -> str:
    characters = []
    while number > 0:
        number, digit = divmod(number - 1, _CODE_POINTS)
        characters.append(chr((digit + _FIRST) % _CODE_POINTS))
    return "".join(reversed(characters))


@dataclass(frozen=True, eq=False)
class Pattern(Sort):
    """Whether a text matches the regular expression `name`. Its entry stands beside that of the text."""

    compiled: Any = field(default=None, repr=False)

    def accepts(self, text: str) -> bool:
        return self.compiled.fullmatch(text.encode(errors="replace")) is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return pattern, (self.name,)


@cache
def pattern(expression: str) -> Pattern:
    """RE2 matches in linear time. An expression that it does not take raises `ValueError`."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(expression.encode(errors="replace"), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from None
    values = (f'not matching "{expression}"', f'matching "{expression}"')
    return Pattern(expression, 0, 1, constants=values, compiled=compiled)
