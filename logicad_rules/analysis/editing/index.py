"""The symbol table of a rule file and its includes, as far as they can be read."""

import os
from functools import cached_property
from pathlib import Path

from logicad_rules.analysis.editing.occurrences import Occurrence, Resolver, Symbol
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.includes import Reader, Sources, read_rule_file
from logicad_rules.language.resolve import resolve
from logicad_rules.language.scope import Scope
from logicad_rules.language.syntax import Phrase
from logicad_rules.language.vocabulary import Vocabulary


class Index:
    """`read` gives each file's bytes, saved or not. `mistakes` counts those in the declarations."""

    def __init__(self, path: Path, read: Reader = read_rule_file) -> None:
        self.path, self.read = path, read
        content, sources, scope = read(path), Sources([], read), Scope(Vocabulary(), [])
        self.declarations = list(sources.declarations(path, content))
        # By real path, as a file may be included under any spelling.
        self.sources = sources.read
        # An empty file does not load, but it is where typing starts.
        self.file = resolve(path, content if self.declarations else b"product empty", scope, read)
        self.mistakes = len(scope.problems)

    @property
    def source(self) -> Source:
        return self.source_of(self.path)

    def source_of(self, path: Path) -> Source:
        return self.sources[os.path.realpath(path)]

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        resolver = Resolver(self.file)
        return [each for phrase in self.declarations for each in resolver.declaration(phrase)]

    @cached_property
    def declared(self) -> dict[Symbol, Span]:
        """Where each symbol is first declared."""
        return {each.symbol: each.span for each in reversed(self.occurrences) if each.declares}

    def at(self, path: Path, offset: int) -> Occurrence | None:
        """The name that the cursor is in or right behind, also in the number of `pin_2`."""
        source = self.source_of(path)
        place = len(source.text[:offset].rstrip("_0123456789"))
        own = (each for each in self.occurrences if each.span.source is source)
        return next((each for each in own if each.span.start <= offset and place <= each.span.end), None)

    def definition(self, path: Path, offset: int) -> Span | None:
        found = self.at(path, offset)
        return self.declared.get(found.symbol) if found else None

    def uses(self, symbol: Symbol) -> list[Occurrence]:
        return [each for each in self.occurrences if each.symbol == symbol]

    def declaration_before(self, source: Source, offset: int) -> Phrase | None:
        """The last declaration that starts at the offset or before it."""
        before = (each for each in reversed(self.declarations) if each.span.source is source)
        return next((each for each in before if each.span.start <= offset), None)
