"""Keywords, names, strings and comments, for text that may not parse."""

import re
from functools import cache

from logicad_rules.language.grammar import parser

NAME = re.compile(r"[^\W\d][\w\u0300-\u036f\u0900-\u0eff]*")
# What the grammar takes for names, but means something in every file.
BUILT_IN = (
    "true",
    "false",
    "irrel",
    "abs",
    "index",
    "neighbours",
    "pairs",
    "number",
    "real",
    "text",
    "nothing",
)

_STRING_OR_COMMENT = re.compile(r'"(?:\\"|[^"\n])*"?|[“„][^“”"\n]*[“”"]?|(#.*)')


@cache
def keywords() -> dict[str, list[str]]:
    """The words of each of the grammar's terminals that is a keyword."""
    return {
        each.name: re.findall(r"(?<![\\\w])[a-z]\w+", re.split(r"\(\?[=!]", each.pattern.value)[0])
        for each in parser("rules").terminals
        if "i" in each.pattern.flags and each.name != "FACTS"
    }


def masked(text: str, *, strings: bool = True) -> str:
    """Each character of a comment is a space, and each of a string is a quote."""
    return _STRING_OR_COMMENT.sub(
        lambda found: " " * len(found[0]) if found[1] else '"' * len(found[0]) if strings else found[0], text
    )
