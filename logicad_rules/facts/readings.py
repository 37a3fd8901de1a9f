"""Statements that `or` links, as one fact: its few readings one by one, or a formula for them all."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress, product
from math import prod

from logicad_rules.facts.literals import Fact, PlainFacts, formula_of, show_literal
from logicad_rules.facts.statements import Both, Compound, Either, Literal, Nothing, Statement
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

# Under look-alike words, many readings say the same, so more are listed than may be left.
_MOST_LISTED_ATOMS = 10_000


class JointFacts:
    """Recent facts that differ in words but have the same readings share their `rest`."""

    def __init__(self, plain: PlainFacts, remembered: int | None) -> None:
        self._plain = plain
        self._choice = lru_cache(remembered)(_Choice)

    def of(
        self, lines: tuple[str, ...], statements: tuple[Statement, ...], defaulted: frozenset[Entry]
    ) -> Fact:
        """One fact for statements that `or` and their entries link."""
        file, whole = self._plain.file, Both(statements)

        def formula() -> Formula:
            return _Encoding(file).formula(statements, defaulted)

        count = _count_readings(whole)
        if count <= FEW_READINGS or count * whole.atoms <= _MOST_LISTED_ATOMS:
            choice = self._choice(frozenset(self._readings(whole, defaulted)), frozenset(whole.entries))
            if 0 < len(choice.readings) <= FEW_READINGS:
                return _FewReadings(lines, choice, whole.entries, formula)
        return Fact(formula(), lines)

    def _readings(self, whole: Statement, defaulted: frozenset[Entry]) -> Iterator[frozenset[Fact]]:
        """What each says, with its counts added up and its defaults."""
        defaults = {entry: [fact] for entry in defaulted if (fact := self._plain.default(entry))}
        for literals in _literals(whole):
            said: dict[Entry, list[Literal]] = {}
            for each in literals:
                said.setdefault(each.entry, []).append(each)
            facts = defaults.copy()
            for entry, same in said.items():
                facts[entry] = self._plain.about_one_entry(*same)
            yield frozenset(chain(*facts.values()))


class _Reading(Claim):
    def __init__(self, known: dict[Entry, Range], rests: Sequence[Formula]) -> None:
        vars(self).update(ranges=known.items(), rest=Claim(all_of(rests)) if rests else None)

    @cached_property
    def formula(self) -> Formula:
        atoms = [within(entry, *ends) for entry, ends in self.ranges]
        return all_of([*atoms, self.rest.formula] if self.rest else atoms)


class _Choice(Claim):
    """That one of the readings holds. It keeps the possible ones, in an order that their facts decide."""

    def __init__(self, readings: frozenset[frozenset[Fact]], mentioned: frozenset[Entry]) -> None:
        facts = sorted(set().union(*readings), key=lambda fact: fact.lines)
        possible: list[_Reading] = []
        ranges: dict[Entry, list[Range]] = {entry: [] for fact in facts for entry in fact.entries}
        for flags in sorted([[*map(reading.__contains__, facts)] for reading in readings]):
            said, known = [*compress(facts, flags)], dict[Entry, Range]()
            if narrow(known, said):
                possible.append(_Reading(known, [each.rest.formula for each in said if each.rest]))
                for entry, ends in known.items():
                    ranges[entry].append(ends)
        hull = []
        for entry, column in ranges.items():
            if 0 < len(column) == len(possible):
                low, high = min(column)[0], max([ends[1] for ends in column])
                hull += [(entry, (low, high))] if low == high or is_amount(entry) else []
        entries = (*ranges, *sorted(mentioned.difference(ranges), key=str))
        vars(self).update(readings=possible, entries=entries, ranges=hull, rest=self)

    @cached_property
    def formula(self) -> Formula:
        return any_of([each.formula for each in self.readings])


class _FewReadings(Fact):
    """Its readings settle most scenes, so its formula is written only if a solver needs it."""

    _write: Callable[[], Formula]

    def __init__(
        self, lines: tuple[str, ...], choice: _Choice, entries: Sequence[Entry], write: Callable[[], Formula]
    ) -> None:
        every = tuple(dict.fromkeys([*entries, *choice.entries]))
        vars(self).update(
            lines=lines,
            readings=choice.readings,
            entries=every,
            ranges=choice.ranges,
            rest=choice,
            _write=write,
        )

    @cached_property
    def formula(self) -> Formula:
        return self._write()


def _count_readings(statement: Statement) -> int:
    if isinstance(statement, Compound):
        return (prod if isinstance(statement, Both) else sum)(map(_count_readings, statement.parts))
    return 1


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

    def formula(self, statements: Sequence[Statement], defaulted: frozenset[Entry]) -> Formula:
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


def show_statement(statement: Statement) -> str:
    """With declared names, but for a count whose word tells it from another count of the same entry."""
    if isinstance(statement, Literal):
        entry, words = statement.entry, statement.words
        return show_literal(statement, Entry(entry.predicate, words, entry.sort) if words else entry)
    if isinstance(statement, Nothing):
        return "nothing"
    shown = [
        f"({show_statement(part)})" if isinstance(part, Compound) else show_statement(part)
        for part in statement.parts
    ]
    return " and ".join(shown) if isinstance(statement, Both) else " or ".join(dict.fromkeys(shown))
