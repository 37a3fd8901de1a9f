"""A scene's text, to F: its facts, completed with defaults."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from logicad_rules import limits
from logicad_rules.errors import LogicadError
from logicad_rules.facts.combining import Combiner
from logicad_rules.facts.literals import Fact
from logicad_rules.facts.measured import MeasuredFacts
from logicad_rules.facts.statements import (
    Both,
    Literal,
    Nothing,
    Statement,
    Unreadable,
    limited_join,
    plain_chain,
    read_statement,
    too_many_atoms,
)
from logicad_rules.language.diagnostics import printable
from logicad_rules.language.strings import QUOTED
from logicad_rules.language.text import LINE_ENDS, count_tokens
from logicad_rules.theory.claims import components, narrow
from logicad_rules.theory.entries import count_of, default_of
from logicad_rules.theory.evaluate import Range
from logicad_rules.theory.formulas import Entry, Formula, Within, all_of, equals, walk
from logicad_rules.theory.theory import Clause, Theory

GAP = "..."

_END_OF_FACT = re.compile(f"[#;{LINE_ENDS}\ufeff](?:(?<=#)[^{LINE_ENDS}]*)?")
# In an argument in quotes, or a pattern, `;` and `#` are themselves.
_FACT_WITH_QUOTES = rf"(?i)#.*|((?:[(,]\s*(?:{QUOTED})(?=\s*[,)])|\bmatches\s*(?:{QUOTED})|[^;#\ufeff])+)"
_REMEMBERED_LINES = 20_000
_REMEMBERED_FACTS = 4_000
_REMEMBERED_LENGTH = 300


def incomplete(reason: str) -> str:
    """A line for a scene that may lack facts, as a cut-off answer does. Such a scene is never `normal`."""
    return f"{GAP} {printable(reason).replace(';', ',').replace('#', 'no. ')}"


def split_facts(text: str) -> list[str]:
    if '"' in text or "“" in text or "„" in text:
        lines = re.split(f"[{LINE_ENDS}]", text)
        pieces = [piece for line in lines for piece in re.findall(_FACT_WITH_QUOTES, line)]
    else:
        pieces = _END_OF_FACT.split(text)
    return [*filter(None, map(str.strip, pieces))]


class Gap(NamedTuple):
    """A line that might have said anything."""

    text: str
    reason: str


class Scene(NamedTuple):
    stated: list[Fact]
    defaults: list[Fact]
    gaps: list[Gap]
    # Σ_dca for the entries that only the facts mention.
    closure: tuple[Clause, ...]
    # Written out for as many instances as the facts speak of.
    theory: Theory

    @property
    def facts(self) -> list[Fact]:
        return self.stated + self.defaults

    @property
    def clauses(self) -> tuple[Clause, ...]:
        """N."""
        return self.theory.clauses + self.closure

    @property
    def lines(self) -> tuple[str, ...]:
        lines: list[str] = []
        for fact in self.stated:
            lines += fact.lines
        return tuple(lines + [gap.text for gap in self.gaps if gap.text] if self.gaps else lines)


@dataclass(eq=False, slots=True)
class _Line:
    statement: Statement
    entries: tuple[Entry, ...]
    atoms: int
    says_nothing: bool
    length: int
    # What it says if no other line mentions its entries, where that is known already.
    alone: list[Fact] | None = None


class SceneReader:
    """Scenes differ but their lines recur, so what short lines say, alone and together, is remembered."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self._file = theory.file
        self._measured = MeasuredFacts(self._file)
        self._combiner = Combiner(self._file, _REMEMBERED_FACTS)
        self._remembered = lru_cache(_REMEMBERED_LINES)(self._read_line)
        self._remembered_facts = lru_cache(_REMEMBERED_FACTS)(self._to_facts)
        self._defaults = {
            entry: Fact(fact.formula, fact.lines, is_default=True)
            for entry in theory.entries
            if (fact := self._combiner.default(entry))
        }

    def read(self, text: str) -> Scene:
        if len(text) > limits.SCENE_CHARACTERS:
            raise LogicadError(f"the facts are over the limit of {limits.SCENE_CHARACTERS:,} characters")
        pieces = split_facts(text)
        if len(pieces) > limits.SCENE_FACTS:
            raise LogicadError(f"the scene is over the limit of {limits.SCENE_FACTS:,} facts")
        if len(text) > limits.TOKENS and sum(map(count_tokens, pieces)) > limits.TOKENS:
            raise LogicadError(f"the scene is over the limit of {limits.TOKENS:,} words and signs")
        lines: list[_Line] = []
        gaps = [] if pieces else [Gap("", "there are no facts; write `nothing` for an empty scene")]
        mentions: list[Entry] = []
        atoms, says_nothing = 0, False
        for piece in pieces:
            line = self._remembered(piece) if len(piece) < _REMEMBERED_LENGTH else self._read_line(piece)
            if isinstance(line, Gap):
                gaps.append(line)
                continue
            lines.append(line)
            mentions += line.entries
            says_nothing |= line.says_nothing
            atoms += line.atoms
            if atoms > limits.SCENE_ATOMS:
                raise too_many_atoms("the scene", limits.SCENE_ATOMS)

        mentioned = set(mentions)
        stated: list[Fact] = []
        for group in zip(lines) if len(mentioned) == len(mentions) else components(lines):
            stated += (len(group) == 1 and group[0].alone) or self._facts(group, defaults=not gaps)
        if says_nothing:
            stated.append(Fact(all_of(self._at_default(dict.fromkeys(mentions))), ("nothing",)))
        defaults = [] if gaps else [fact for entry, fact in self._defaults.items() if entry not in mentioned]
        theory = self._theory
        if theory.quantified:
            theory = theory.up_to({part: _most(count_of(part), stated) for part in theory.quantified})
        unheard_of = mentioned.difference(theory.entries)
        closure = tuple(theory.closure(sorted(unheard_of, key=str))) if unheard_of else ()
        return Scene(stated, defaults, gaps, closure, theory)

    def _read_line(self, text: str) -> _Line | Gap:
        if text.startswith((GAP, "…")):
            return Gap(text, text.lstrip(".… ") or "some facts are left out")
        is_short = len(text) < _REMEMBERED_LENGTH
        if is_short and (measured := self._measured.read(text)):
            literal, fact = measured
            return _Line(literal, (literal.entry,), 1, False, len(text), [fact])
        connective, atoms = plain_chain(text if is_short else "")
        known = [each.statement for each in map(self._remembered, atoms) if isinstance(each, _Line)]
        try:
            is_known = 0 < len(known) == len(atoms)
            statement = limited_join(connective, known) if is_known else read_statement(self._file, text)
        except Unreadable as error:
            shown = text if len(text) <= 100 else text[:100] + "…"
            return Gap(text, f"cannot read `{shown}`: {str(error)[:200]}")
        parts = statement.parts if isinstance(statement, Both) else (statement,)
        return _Line(statement, statement.entries, statement.atoms, Nothing in map(type, parts), len(text))

    def _facts(self, lines: Sequence[_Line], *, defaults: bool) -> list[Fact]:
        if sum([line.length for line in lines]) >= _REMEMBERED_LENGTH:
            return Combiner(self._file).facts([line.statement for line in lines], defaults=defaults)
        if len(lines) == 1 and isinstance(lines[0].statement, Literal):
            lines[0].alone = self._to_facts(defaults, *lines)
            return lines[0].alone
        return self._remembered_facts(defaults, *lines)

    def _to_facts(self, defaults: bool, *lines: _Line) -> list[Fact]:
        return self._combiner.facts([line.statement for line in lines], defaults=defaults)

    def _at_default(self, entries: Iterable[Entry]) -> Iterator[Formula]:
        """What `nothing` says against any other fact of the scene."""
        for entry in entries:
            if (default := default_of(self._file, entry)) is not None:
                yield equals(entry, default)


def _most(count: Entry, facts: list[Fact]) -> int:
    """The most that the facts allow or, where ranges do not tell, the largest number that they name."""
    known: dict[Entry, Range] = {}
    narrow(known, (fact for fact in facts if fact.entries == (count,) or fact.readings))
    if isinstance(most := known.get(count, (0, None))[1], int):
        return most
    atoms = (node for fact in facts if count in fact.entries for node in walk(fact.formula))
    ends = (
        end
        for atom in atoms
        if isinstance(atom, Within) and atom.term == count
        for end in (atom.low, atom.high)
    )
    return max((end for end in ends if isinstance(end, int)), default=0)
