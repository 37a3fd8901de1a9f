"""Places in a rule file, and messages that point at them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_SHOWN_COLUMNS = 100
# Among more words than this, the search for the nearest is not worth its time.
_MOST_COMPARED = 12_000


@dataclass(frozen=True)
class Source:
    path: Path
    text: str = field(repr=False)


class Span(NamedTuple):
    """The characters `source.text[start:end]`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    message: str
    span: Span
    help: str
    severity: str = "error"

    def __str__(self) -> str:
        span = self.span
        column = span.column - 1
        line = span.source.text[span.start - column :].partition("\n")[0].replace("\t", " ")
        skipped = max(0, column - _SHOWN_COLUMNS + 20)
        line, column = printable(line[skipped : skipped + _SHOWN_COLUMNS + 20]), column - skipped
        underline = "^" * max(1, _width(line[column : column + span.end - span.start]))
        number = str(span.line)
        return (
            f"{self.severity}: {printable(self.message)}\n"
            f"  {printable(str(span))}\n"
            f"  {number} | {line}\n"
            f"  {' ' * len(number)} | {' ' * _width(line[:column])}{underline}\n"
            f"  help: {printable(self.help)}"
        )


def printable(text: str) -> str:
    """Users' text as one line that cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    """A hint that names the known word nearest to a misspelt one."""
    from difflib import get_close_matches

    words = list(known)
    close = get_close_matches(word.casefold(), words, n=1) if len(words) <= _MOST_COMPARED else []
    return f"did you mean `{close[0]}`?" if close else otherwise


def listing(words: Iterable[str], most: int = 8) -> str:
    """`a`, `b`, `c` and 2 more."""
    quoted = [f"`{word}`" for word in words]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
