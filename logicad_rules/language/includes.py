"""A rule file together with the files that it includes."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from logicad_rules import limits
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import Diagnostic, Source
from logicad_rules.language.parse import parse
from logicad_rules.language.syntax import Phrase, String
from logicad_rules.language.text import count_tokens, decode, read_bytes, tidy, under

Reader = Callable[[Path], bytes]


def read_rule_file(path: Path) -> bytes:
    return read_bytes(path, limits.RULE_FILE_BYTES)


def portable(path: str) -> str:
    """A path as a rule file gives it, which may have been typed on Windows."""
    return path.replace("\\", "/")


class Sources:
    """Reads each file once, however many others include it."""

    def __init__(self, problems: list[Diagnostic], read_file: Reader) -> None:
        self.read: dict[str, Source] = {}
        self.hash = hashlib.sha256()
        self._problems = problems
        self._read_file = read_file
        self._size = 0
        self._tokens = 0

    def declarations(self, path: Path, content: bytes, including: tuple[str, ...] = ()) -> Iterator[Phrase]:
        self._size += len(content)
        if self._size > limits.RULE_FILE_BYTES:
            raise LogicadError(
                f"with `{path}` the rules are over the limit of {limits.RULE_FILE_BYTES:,} bytes"
            )
        self.hash.update(content)
        identity = os.path.realpath(path)
        source = self.read[identity] = Source(path, tidy(decode(content, path)))
        self._tokens += count_tokens(source.text)
        if self._tokens > limits.TOKENS:
            raise LogicadError(
                f"with `{path}` the rules are over the limit of {limits.TOKENS:,} words and signs"
            )
        for declaration in parse(source, self._problems):
            if declaration.kind == "include":
                yield from self._include(declaration.items[0], (*including, identity))
            elif declaration.kind != "product" or not including:
                yield declaration

    def _include(self, name: String, including: tuple[str, ...]) -> Iterator[Phrase]:
        path = under(name.span.source.path.parent, portable(name.text))
        identity = os.path.realpath(path)
        if identity in including:
            hint = "move what the files share into one that includes neither"
            self._problems.append(Diagnostic(f"`{name.text}` ends up including itself", name.span, hint))
        elif identity not in self.read:
            try:
                if len(self.read) > limits.INCLUDED_FILES:
                    raise LogicadError(f"more than {limits.INCLUDED_FILES} files are included")
                yield from self.declarations(path, self._read_file(path), including)
            except LogicadError as error:
                hint = "an included file is a rule file, and its path starts from the file that includes it"
                self._problems.append(Diagnostic(str(error), name.span, hint))
                yield Phrase("unread", (), name.span)
