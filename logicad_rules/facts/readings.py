"""Statements that `or` links, as one fact: its few readings one by one, or a formula for them all."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, product
from math import prod
from operator import itemgetter

from logicad_rules.facts.literals import Fact, added_up, formula_of, show_literal
from logicad_rules.facts.statements import Both, Either, Literal, Nothing, Statement
from logicad_rules.language.declarations import NUMBER, Sort
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.theory.claims import COUNTED, FEW_READINGS, READING, Claim, narrow
from logicad_rules.theory.entries import default_of, defined, is_amount
from logicad_rules.theory.evaluate import Range
from logicad_rules.theory.formulas import (
    Entry,
    Formula,
    add,
    all_of,
    any_of,
    at_most,
    equals,
    implies,
    within,
)


def joint_fact(file: RuleFile, statements: Sequence[Statement], defaulted: set[Entry]) -> Fact:
    """One fact for statements that `or` and their entries link."""
    lines, ordered = zip(
        *sorted([(_show(each), each) for each in statements], key=itemgetter(0)), strict=True
    )
    whole = Both(ordered)

    def formula() -> Formula:
        return _Encoding(file).formula(ordered, defaulted)

    readings = _each_reading(file, whole, defaulted) if _count_readings(whole) <= FEW_READINGS else []
    entries = [entry for reading in readings for claim in reading for entry in claim.entries]
    possible = [each for each in readings if narrow({}, each)]
    return (
        _FewReadings(lines, possible, [*entries, *whole.entries], formula)
        if possible
        else Fact(formula(), lines)
    )


class _FewReadings(Fact):
    """Its readings settle most scenes, so its formula is written only if a solver needs it."""

    _write: Callable[[], Formula]

    def __init__(
        self,
        lines: tuple[str, ...],
        readings: list[list[Claim]],
        entries: Sequence[Entry],
        write: Callable[[], Formula],
    ) -> None:
        hull: dict[Entry, Range] = {}
        narrow(hull, readings[0])
        for reading in readings[1:]:
            known: dict[Entry, Range] = {}
            narrow(known, reading)
            hull = {e: (min(a, known[e][0]), max(b, known[e][1])) for e, (a, b) in hull.items() if e in known}
        vars(self).update(
            lines=lines,
            readings=readings,
            entries=tuple(dict.fromkeys(entries)),
            ranges=[(entry, ends) for entry, ends in hull.items() if ends[0] == ends[1] or is_amount(entry)],
            _write=write,
        )

    @cached_property
    def formula(self) -> Formula:
        return self._write()


def _count_readings(statement: Statement) -> int:
    if isinstance(statement, Both | Either):
        return (prod if isinstance(statement, Both) else sum)(map(_count_readings, statement.parts))
    return 1


def _each_reading(file: RuleFile, whole: Statement, defaulted: set[Entry]) -> list[list[Claim]]:
    """What each reading says, with its counts added up and its defaults."""
    claims: dict[Literal, Claim] = {}
    defaults = {
        entry: Claim(equals(entry, default))
        for entry in whole.entries
        if entry in defaulted and (default := default_of(file, entry)) is not None
    }
    readings = []
    for literals in _literals(whole):
        said = [each for each in literals if each.words is None]
        counts: dict[Entry, list[Literal]] = {}
        for each in literals:
            if each.words is not None:
                counts.setdefault(each.entry, []).append(each)
        for counted in counts.values():
            said += counted if len(counted) == 1 else added_up(counted)
        mentioned = {each.entry for each in literals}
        readings.append(
            [claims.get(each) or claims.setdefault(each, Claim(formula_of(file, each))) for each in said]
            + [claim for entry, claim in defaults.items() if entry not in mentioned]
        )
    return readings


def _literals(statement: Statement) -> list[tuple[Literal, ...]]:
    """The disjunctive normal form."""
    if isinstance(statement, Both):
        return [tuple(chain(*each)) for each in product(*map(_literals, statement.parts))]
    if isinstance(statement, Either):
        return [each for part in statement.parts for each in _literals(part)]
    return [(statement,) if isinstance(statement, Literal) else ()]


class _Encoding:
    """One formula for all the readings of some statements. An unknown for each `or` picks its alternative."""

    def __init__(self, file: RuleFile) -> None:
        self._file = file
        self._choices = 0

    def formula(self, statements: Sequence[Statement], defaulted: set[Entry]) -> Formula:
        mentions: dict[Entry, list[tuple[Formula, Literal]]] = defaultdict(list)
        for statement in statements:
            for chosen, literal in self._guarded(statement, True):
                mentions[literal.entry].append((chosen, literal))
        formulas: list[Formula] = []
        for entry, guarded in mentions.items():
            formulas += (
                implies(chosen, formula_of(self._file, each))
                for chosen, each in guarded
                if each.words is None
            )
            formulas += self._counts(
                entry, [(chosen, each) for chosen, each in guarded if each.words is not None]
            )
            default = default_of(self._file, entry)
            if entry in defaulted and default is not None:
                formulas.append(any_of([*(chosen for chosen, _ in guarded), equals(entry, default)]))
        # These follow from the rest. They settle most limits at once, however many readings there are.
        hull = _hull(Both(tuple(statements)))
        for entry in defaulted.intersection(mentions).difference(hull):
            default, literals = default_of(self._file, entry), [each for _, each in mentions[entry]]
            if default is not None and all(map(_hull, literals)):
                ends = [default, *(end for each in literals for end in (each.low, each.high))]
                hull[entry] = min(ends), max(ends)
        formulas += (within(entry, *hull[entry]) for entry in mentions if entry in hull)
        return all_of(formulas)

    def _guarded(self, statement: Statement, chosen: Formula) -> Iterator[tuple[Formula, Literal]]:
        """Each literal, with the condition under which the reading includes it."""
        match statement:
            case Literal():
                yield chosen, statement
            case Both(parts):
                for part in parts:
                    yield from self._guarded(part, chosen)
            case Either(parts):
                self._choices += 1
                alternatives = Sort.of("reading", tuple(f"alternative_{n + 1}" for n in range(len(parts))))
                choice = Entry(READING, (f"{statement.entries[0]} {self._choices}",), alternatives)
                for index, part in enumerate(parts):
                    yield from self._guarded(part, all_of([chosen, equals(choice, index)]))

    def _counts(self, entry: Entry, guarded: list[tuple[Formula, Literal]]) -> Iterator[Formula]:
        counts = {
            each.words: Entry(COUNTED, (f"{entry} as {', '.join(each.words or ())}",), NUMBER)
            for _, each in guarded
        }
        for words, count in counts.items():
            same = [(chosen, each) for chosen, each in guarded if each.words == words]
            yield from (implies(chosen, within(count, each.low, each.high)) for chosen, each in same)
            yield any_of([*(chosen for chosen, _ in same), equals(count, 0)])
            yield at_most(count, entry)
        at_most_sum = at_most(entry, add((1, count) for count in counts.values()))
        yield implies(
            any_of(chosen for chosen, _ in guarded), all_of([defined(self._file, entry), at_most_sum])
        )


def _hull(statement: Statement) -> dict[Entry, Range]:
    """For each amount that every reading states, a range that holds them all."""
    match statement:
        case Literal(entry, low, high, positive=True, words=None) if is_amount(entry):
            return {entry: (low, high)}
        case Both(parts):
            return {entry: ends for part in parts for entry, ends in _hull(part).items()}
        case Either(parts):
            hulls = [_hull(part) for part in parts]
            return {
                entry: (min(each[entry][0] for each in hulls), max(each[entry][1] for each in hulls))
                for entry in hulls[0]
                if all(entry in each for each in hulls)
            }
    return {}


def _show(statement: Statement) -> str:
    """With declared names, but for a count whose word tells it from another count of the same entry."""
    match statement:
        case Literal():
            entry, words = statement.entry, statement.words
            return show_literal(statement, Entry(entry.predicate, words, entry.sort) if words else entry)
        case Nothing():
            return "nothing"
        case Both(parts) | Either(parts):
            shown = (f"({_show(part)})" if isinstance(part, Both | Either) else _show(part) for part in parts)
            return " and ".join(shown) if isinstance(statement, Both) else " or ".join(dict.fromkeys(shown))
