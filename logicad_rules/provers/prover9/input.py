"""Ground formulas as Prover9 input that a person can read."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from math import prod
from typing import NamedTuple

from logicad_rules.facts.scene import Scene
from logicad_rules.language.diagnostics import printable
from logicad_rules.provers.prover9.atoms import MOST_PAIRED, Atoms, Lemmas
from logicad_rules.provers.prover9.symbols import Symbols
from logicad_rules.theory.claims import Claim, narrow
from logicad_rules.theory.entries import count_of, entry_of
from logicad_rules.theory.evaluate import Range
from logicad_rules.theory.formulas import (
    And,
    AtLeast,
    Entry,
    Formula,
    Not,
    Or,
    Within,
    all_of,
    negate,
    within,
)
from logicad_rules.theory.printing import show_formula
from logicad_rules.theory.theory import Clause, Theory, by_rule

_SETTINGS = """\
% Only capitals start variables, so that `washer` is a constant.
set(prolog_style_variables).
% The search is complete and discards nothing, so running out of clauses shows that there is no proof.
clear(auto).
clear(auto_denials).
clear(auto_limits).
set(binary_resolution).
set(unit_deletion).
set(paramodulation).
"""
# Prover9 multiplies a formula out into clauses. Past this many, its parts get names instead.
_MOST_CLAUSES = 64
_MOST_COUNTERS = 20_000
_MOST_CLOSED_SHOWN = 200
_WIDTH = 110


class _Text(NamedTuple):
    text: str
    clauses: int = 1
    compound: bool = False
    has_or: bool = False
    # Empty unless it is a conjunction.
    conjuncts: tuple[str, ...] = ()


class Writer:
    """Write every formula first, and take the background last."""

    def __init__(self) -> None:
        self.symbols = Symbols()
        self._atoms = Atoms(self.symbols)
        self._definitions: list[str] = []
        self._names = 0

    def formula(self, formula: Formula) -> str:
        return self._write(formula, holds=True).text

    def background(self, assumed: Iterable[Claim]) -> tuple[str, Lemmas]:
        """Σ_fa and the arithmetic, for a problem that includes the `assumed` claims."""
        known: dict[Entry, Range] = {}
        lemmas = self._atoms.lemmas(known if narrow(known, assumed) else {})
        axioms = [
            line for entry, each in self._atoms.axioms() if each for line in (comment(str(entry)), *each)
        ]
        meanings = [comment(f"{name}: {show_formula(each)}") for each, name in self._atoms.conditions.items()]
        text = section(
            "Σ_fa: each entry has exactly one value. Written out for the values that occur here.", axioms
        )
        if meanings:
            title = "Arithmetic, which Prover9 lacks: a symbol for each comparison, and lemmas for it."
            text += section(title, meanings + lemmas.valid)
        if self._definitions:
            title = "Names for large formulas. `tally(k, i, n)`: in count k, n of the first i members hold."
            text += section(title, self._definitions)
        return text, lemmas

    def _write(self, formula: Formula, *, holds: bool) -> _Text:
        match formula:
            case Not(operand):
                return self._write(operand, holds=not holds)
            case And(operands) | Or(operands):
                parts = [self._write(operand, holds=holds) for operand in operands]
                return self._both(parts) if isinstance(formula, And) == holds else self._either(parts)
            case Within(Entry() as entry, low, high):
                literals = [
                    _Text(each if holds else _flip(each)) for each in self._atoms.within(entry, low, high)
                ]
                return self._both(literals) if holds else self._either(literals)
            case AtLeast(count, operands) if (
                len(operands) * min(count, len(operands) - count) < _MOST_COUNTERS
            ):
                members = [self._write(operand, holds=holds) for operand in operands]
                return self._tally(count if holds else len(operands) - count + 1, members)
            case bool():
                return _Text("$T" if formula == holds else "$F")
        symbol = self._atoms.condition(formula)
        return _Text(symbol if holds else _flip(symbol))

    def _both(self, parts: Sequence[_Text]) -> _Text:
        if len(parts) == 1:
            return parts[0]
        clauses, has_or = sum(part.clauses for part in parts), any(part.has_or for part in parts)
        conjuncts = tuple(each for part in parts for each in part.conjuncts or [part.text])
        return _Text(_join("&", parts), clauses, True, has_or, conjuncts)

    def _either(self, parts: Sequence[_Text]) -> _Text:
        if len(parts) == 1:
            return parts[0]
        too_many = prod(part.clauses for part in parts) > _MOST_CLAUSES
        # Prover9 can crash on a `|` within an `&` within a `|`, where the inner one is redundant.
        parts = [
            self._named(part) if too_many or (part.conjuncts and part.has_or) else part for part in parts
        ]
        return _Text(_join("|", parts), prod(part.clauses for part in parts), True, True)

    def _named(self, part: _Text) -> _Text:
        """Negation has been pushed down to the atoms, so the name need only imply its formula."""
        if part.clauses == 1:
            return part
        self._names += 1
        name = self.symbols.of(f"case_{self._names}", "case")
        self._definitions += (f"{name} -> {each}" for each in part.conjuncts or [part.text])
        return _Text(name)

    def _tally(self, count: int, members: Sequence[_Text]) -> _Text:
        self._names += 1
        tally, number = self.symbols.of("tally", "tally"), self._names
        for seen, member in enumerate(map(self._named, members), start=1):
            for needed in range(max(1, count - len(members) + seen), min(count, seen) + 1):
                name = f"{tally}({number}, {seen}, {needed})"
                without = f"{tally}({number}, {seen - 1}, {needed}) | " if needed < seen else ""
                self._definitions.append(f"{name} -> {without}{member.text}")
                if needed > 1:
                    self._definitions.append(
                        f"{name} -> {without}{tally}({number}, {seen - 1}, {needed - 1})"
                    )
        return _Text(f"{tally}({number}, {len(members)}, {count})")


def _join(connective: str, parts: Sequence[_Text]) -> str:
    return f" {connective} ".join(f"({part.text})" if part.compound else part.text for part in parts)


def _flip(literal: str) -> str:
    return literal[1:] if literal.startswith("-") else f"-{literal}"


def comment(text: str) -> str:
    return "% " + textwrap.shorten(printable(text[:2000]), 1000, placeholder=" …")


def section(title: str, lines: Iterable[str], kind: str = "assumptions") -> str:
    return f"\n% {title}\nformulas({kind}).\n{''.join(map(_line, lines))}end_of_list.\n"


def _line(text: str) -> str:
    is_comment = text.startswith("%")
    if len(text) > _WIDTH:
        pieces = textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
        text = ("\n  %   " if is_comment else "\n      ").join(pieces)
    return f"  {text}\n" if is_comment else f"  {text}.\n"


def query_input(claims: Sequence[Claim]) -> tuple[str, Lemmas]:
    """Input that has a proof if the claims contradict each other."""
    writer = Writer()
    assumed = section("Can these all hold?", [writer.formula(claim.formula) for claim in claims])
    background, lemmas = writer.background(claims)
    return _SETTINGS + assumed + background, lemmas


def theory_input(theory: Theory, scene: Scene | None) -> str:
    """Γ and, for a scene, the goal ¬Σ0."""
    writer = Writer()
    theory, clauses = (scene.theory, scene.clauses) if scene else (theory, theory.clauses)
    written = [clause for clause in clauses if clause.rule.formula is not None]
    closed = [clause for clause in clauses if clause.rule.formula is None] + _other_closed(theory, clauses)
    bounds = [
        comment(f"Written out for up to {theory.bounds[part]} of {part}.") for part in theory.quantified
    ]
    text = section("Σ_norm: what a good product looks like.", [*bounds, *_rules(writer, written)])
    text += section("Σ_na: which names mean the same, and which do not.", _names(theory, writer.symbols))
    closure = section("Σ_dca: whatever is not listed must have its default.", _rules(writer, closed))
    defaults = section("Defaults: the entries that no fact mentions.", _defaults(scene, writer))
    goal = ""
    if scene:
        lines = [
            *map(comment, scene.lines),
            f"-({writer.formula(all_of(fact.formula for fact in scene.stated))})",
        ]
        title = "The goal, ¬Σ0. A proof shows that the facts break the rules, or contradict each other."
        goal = section(title, lines, "goals")
    background, _ = writer.background(scene.facts if scene else ())
    return f"{_heading(theory)}{text}{background}{closure}{defaults}{goal}"


def entailment_input(theory: Theory, scene: Scene) -> str:
    """Input that has a proof if the facts entail the rules."""
    writer = Writer()
    facts = section("Σ0, with its defaults.", [writer.formula(fact.formula) for fact in scene.facts])
    counted = all_of(within(count_of(part), 0, scene.theory.bounds[part]) for part in theory.quantified)
    failure = writer.formula(negate(all_of([counted, *(clause.formula for clause in scene.clauses)])))
    background, _ = writer.background(scene.facts)
    return (
        _heading(theory)
        + facts
        + background
        + section("The goal: no rule fails.", [f"-({failure})"], "goals")
    )


def _heading(theory: Theory) -> str:
    file = theory.file
    return (
        f"{comment(f'{file.product}, compiled from {file.path.name} (SHA-256 {file.sha256})')}\n\n{_SETTINGS}"
    )


def _rules(writer: Writer, clauses: Sequence[Clause]) -> Iterator[str]:
    for name, instances in by_rule(clauses).items():
        rule = instances[0].rule
        yield comment(f"{name}: {rule.text}" if rule.text else name)
        if rule.formula:
            yield comment(rule.formula.span.text)
        label = writer.symbols.of(name, "rule")
        yield from (f"{writer.formula(clause.formula)} # label({label})" for clause in instances)


def _other_closed(theory: Theory, clauses: Sequence[Clause]) -> list[Clause]:
    """Σ_dca for entries that nothing here mentions. No proof needs them, but they show what it means."""
    mentioned = {entry for clause in clauses for entry in clause.entries}
    entries = (
        entry_of(theory.file, predicate, arguments)
        for predicate in theory.file.vocabulary.predicates.values()
        for arguments in islice(
            product(*(sort.constants for sort in predicate.arguments)), _MOST_CLOSED_SHOWN
        )
    )
    return theory.closure(entry for entry in entries if entry not in mentioned)


def _names(theory: Theory, symbols: Symbols) -> Iterator[str]:
    vocabulary = theory.file.vocabulary
    for sort in vocabulary.sorts.values():
        yield comment(f"sort {sort.name}: {', '.join(sort.constants)}")
        names = (
            [symbols.of(constant) for constant in sort.constants]
            if len(sort.constants) <= MOST_PAIRED
            else []
        )
        for place, name in enumerate(names[:-1], start=1):
            yield " & ".join(f"{name} != {other}" for other in names[place:])
    for constant, words in vocabulary.synonyms.items():
        yield comment(f"synonym {constant}: {', '.join(words)}")
        # A word with several meanings is no equation. In a fact it becomes one reading for each meaning.
        if plain := [word for word in words if vocabulary.meanings(word) == [constant]]:
            yield " & ".join(f"{symbols.of(word)} = {symbols.of(constant)}" for word in plain)


def _defaults(scene: Scene | None, writer: Writer) -> Iterator[str]:
    if scene is None:
        yield comment("They depend on the facts: compile with --facts.")
    elif scene.gaps:
        yield comment(f"None apply: {scene.gaps[0].reason}")
    else:
        yield from (writer.formula(fact.formula) for fact in scene.defaults)
