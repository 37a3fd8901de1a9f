"""The parser's errors, in a user's words."""

import re
import unicodedata
from typing import Any

from lark import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from logicad_rules.language.diagnostics import Diagnostic, Span, suggest

DECLARATIONS = (
    *("product", "include", "sort", "synonym", "predicate", "ask", "focus", "rule", "property", "example"),
    *("part", "reference", "good", "bad", "zone", "scale", "bits", "inspect", "ignore", "allow"),
)
DECIMAL_COMMA = "write decimals with a point, as in `1.5`, and no sign between thousands"

_WORD = re.compile(r"[\w.]+|.", re.S)
_OPERATORS = {
    "&": "and",
    "|": "or",
    "~": "not",
    "=>": "->",
    "<>": "!=",
    "=<": "<=",
    "…": "..",
    "⇒": "->",
    "⇔": "<->",
}
_SHOWN = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "COLON": "`:`",
    "FACTS": "`:`",
    "COMMA": "`,`",
    "OPEN": "`(`",
    "CLOSE": "`)`",
    "LBRACE": "`{`",
    "END_SET": "`}`",
    "EQUAL": "`=`",
    "DOTS": "`..`",
    "COMPARE": "an operator",
}
_OPTIONS = (
    "functional",
    "external",
    "default",
    "closed",
    "bulk",
    "where",
    "grid",
    "by",
    "follows",
    "at",
    "px",
    "mm",
    "from",
)
_KEYWORDS = (*DECLARATIONS, *_OPTIONS, "passes", "violates", "unknown", "and", "or", "in")


def explain_syntax_error(error: UnexpectedInput, within: Span) -> Diagnostic:
    text = within.source.text
    start = within.start + (error.pos_in_stream or 0)
    assert isinstance(error, UnexpectedToken | UnexpectedCharacters)
    state: Any = error.interactive_parser
    expected = state.accepts()
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        last = Span(within.source, start, within.start + (error.token.end_pos or 0))
        return Diagnostic(f"the declaration stops short after `{last.text}`", last, _expectation(expected))
    word = _WORD.match(text, start)
    span = Span(within.source, start, word.end() if word else start)
    found = f"`{span.text}`" if span.text.isprintable() else unicodedata.name(span.text, "character").lower()
    if span.text in ('"', "“", "„") and not expected.isdisjoint(("STRING", "TEXT")):
        return Diagnostic("this text has no closing quote", span, 'end it with `"` on the same line')
    return Diagnostic(f"unexpected {found}", span, _hint(span, expected))


def _hint(span: Span, expected: set[str]) -> str:
    text, word = span.source.text, span.text
    if re.fullmatch(r"\d,\d", text[span.start - 1 : span.start + 2]):
        return DECIMAL_COMMA
    if word.lower() == "matches" and "MATCHES" in expected:
        return 'put the pattern in double quotes: `matches "L[0-9]{4}"`'
    if word in "'‘’`«»”":
        return 'put text in double quotes: "like this"'
    before = text[max(0, span.start - 80) : span.start].rstrip()
    if expected == {"IN", "COMMA"} and re.search(r"(?:[∀∃]|forall|exists)\s*\w+$", before):
        return "say what the variable ranges over, as in `forall x in item: …`"
    if word.lower() in ("mm", "cm", "px", "°", "%") and before[-1:].isdigit() and "PLUS" in expected:
        return "a number in a formula has no unit; `scale` puts all lengths in millimetres"
    if word[:1].isdigit() and "NUMBER" in expected:
        return "a number has at most 30 digits on each side of its point"
    if word[:1].isdigit() and "NAME" in expected:
        return f"a name starts with a letter, as in `size_{word}`"
    if word in "-–" and text[span.start - 1 : span.start].isalpha():
        return "join the words of a name with `_`"
    if meant := _OPERATORS.get(text[span.start - 1 : span.end]) or _OPERATORS.get(word):
        return f"write `{meant}`"
    if word == ";" and "$END" in expected:
        return "join the parts of a formula with `and`; nothing else needs an end mark"
    return suggest(
        word, (keyword for keyword in _KEYWORDS if keyword.upper() in expected), _expectation(expected)
    )


def _expectation(expected: set[str]) -> str:
    if "SUM" in expected:
        return "expected a name, a number or a formula"
    shown = [words for terminal, words in _SHOWN.items() if terminal in expected]
    shown += [f"`{keyword}`" for keyword in _KEYWORDS[len(DECLARATIONS) :] if keyword.upper() in expected]
    if "RULE" in expected:
        shown.append("a declaration such as `sort`, `predicate`, `part` or `rule`")
    *others, last = dict.fromkeys(shown or ["the end of the declaration"])
    return f"expected {', '.join(others)}{' or ' if others else ''}{last}"
