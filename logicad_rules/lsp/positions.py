"""The editor's lines and columns, to offsets into the tidied text and back."""

import re
from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher
from itertools import accumulate

from lsprotocol.types import Position, Range, TextEdit
from pygls.workspace import PositionCodec

from logicad_rules.language.diagnostics import Span
from logicad_rules.language.text import tidy

# The protocol knows fewer line ends than Python does.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]*\Z")


class Lines:
    """`text` is as the editor has it, with any line ends and any form of accents."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        lines = _LINE.findall(text)
        # Only after a line end is there an empty last line.
        self._lines: list[str] = lines[:-1] if text and text[-1] not in "\r\n" else lines
        self._units = codec.client_num_units
        self._starts = list(accumulate((len(tidy(line)) for line in self._lines), initial=0))[:-1]

    def offset(self, position: Position) -> int:
        row = min(position.line, len(self._lines) - 1)
        line = self._lines[row].rstrip("\r\n")
        column = bisect_left(range(len(line)), position.character, key=lambda end: self._units(line[:end]))
        return self._starts[row] + len(tidy(line[:column]))

    def position(self, offset: int) -> Position:
        row = bisect_right(self._starts, offset) - 1
        line, ahead = self._lines[row].rstrip("\r\n"), offset - self._starts[row]
        column = bisect_right(range(len(line) + 1), ahead, key=lambda end: len(tidy(line[:end]))) - 1
        return Position(row, self._units(line[:column]))

    def range(self, span: Span) -> Range:
        return Range(self.position(span.start), self.position(span.end))

    def edits(self, new: str) -> list[TextEdit]:
        """They turn the text into this tidied one, and touch only the lines that differ."""
        old, after = _LINE.findall(tidy("".join(self._lines))), _LINE.findall(new)
        starts = list(accumulate(map(len, old), initial=0))
        line_end = "\r\n" if self._lines[0].endswith("\r\n") else "\n"
        return [
            TextEdit(
                Range(self.position(starts[first]), self.position(starts[last])),
                "".join(after[start:end]).replace("\n", line_end),
            )
            for change, first, last, start, end in SequenceMatcher(None, old, after).get_opcodes()
            if change != "equal"
        ]
