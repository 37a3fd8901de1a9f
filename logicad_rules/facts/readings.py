"""Statements, to the members of F: readings, and counts of one entry under different words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from math import prod
from operator import itemgetter

from logicad_rules.facts.statements import Both, Either, Literal, Nothing, Statement, join
from logicad_rules.language.declarations import NUMBER, TEXT, Sort
from logicad_rules.language.numbers import Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import decode
from logicad_rules.theory.claims import COUNTED, FEW_READINGS, READING, Claim, Links, narrow
from logicad_rules.theory.entries import default_of, defined, is_amount
from logicad_rules.theory.evaluate import Range
from logicad_rules.theory.formulas import (
    Entry,
    Formula,
    Within,
    add,
    all_of,
    any_of,
    at_most,
    equals,
    implies,
    negate,
    within,
)
from logicad_rules.theory.printing import show_fact


@dataclass(frozen=True, eq=False)
class Fact(Claim):
    """A member of F: what an explanation keeps or drops as a whole."""

    lines: tuple[str, ...]
    is_default: bool = False


def is_observable(entry: Entry) -> bool:
    return entry.predicate not in (READING, COUNTED)


def value_fact(file: RuleFile, entry: Entry, value: Number) -> Fact:
    return _plain(file, Literal(entry, value, value, True, None))


def to_facts(file: RuleFile, statements: Sequence[Statement], *, defaults: bool) -> list[Fact]:
    """The statements must be all of the scene's that mention any of their entries."""
    if len(statements) == 1 and isinstance(statements[0], Literal):
        return [_plain(file, statements[0])]
    whole = join(Both, statements)
    recounted: set[Entry] = set()
    words = _words(whole, recounted)
    # A word that may mean several entries is printed for all of them or for none.
    whole = _forget_words(
        whole, keep={(entry.predicate, each) for entry in recounted for each in words[entry]}
    )
    if isinstance(whole, Literal):
        return [_plain(file, whole)]
    parts = whole.parts if isinstance(whole, Both) else (whole,)
    in_readings = {entry for part in parts if isinstance(part, Either) for entry in part.entries}

    facts: list[Fact] = []
    joint: list[Literal | Either] = []
    counts: dict[Entry, list[Literal]] = defaultdict(list)
    for part in parts:
        match part:
            case Literal(words=None):
                facts.append(_plain(file, part))
            case Literal(entry) if entry not in in_readings:
                counts[entry].append(part)
            case Literal() | Either():
                joint.append(part)
    for counted in counts.values():
        facts += (_plain(file, each) for each in _recounted(counted))
    stated = {part.entry for part in parts if isinstance(part, Literal)}
    defaulted = in_readings - stated if defaults else set()
    facts += (_joint(file, group, defaulted) for group in Links(joint).groups())
    return facts


def _words(statement: Statement, recounted: set[Entry]) -> dict[Entry, set[tuple[str, ...]]]:
    """The words for each counted entry. Those that one reading may count under two go into `recounted`."""
    found: dict[Entry, set[tuple[str, ...]]] = {}
    match statement:
        case Literal() if statement.words is not None:
            found[statement.entry] = {statement.words}
        case Both() | Either():
            for part in statement.parts:
                for entry, spellings in _words(part, recounted).items():
                    if isinstance(statement, Both) and entry in found and len(found[entry] | spellings) > 1:
                        recounted.add(entry)
                    found.setdefault(entry, set()).update(spellings)
    return found


def _forget_words(statement: Statement, keep: set[tuple[str, tuple[str, ...]]]) -> Statement:
    match statement:
        case Literal() if (statement.entry.predicate, statement.words) not in keep:
            return Literal(statement.entry, statement.low, statement.high, statement.positive, None)
        case Both() | Either():
            return join(type(statement), [_forget_words(part, keep) for part in statement.parts])
    return statement


def _holds(file: RuleFile, literal: Literal) -> Formula:
    entry = literal.entry
    inside = within(entry, literal.low, literal.high)
    said = [defined(file, entry), inside if literal.positive else negate(inside)]
    if entry.sort is TEXT and literal.positive:
        text = decode(int(literal.low))
        for pattern in file.vocabulary.patterns.get(entry.predicate, ()):
            said.append(equals(entry._replace(sort=pattern), int(pattern.accepts(text))))
    return all_of(said)


def _plain(file: RuleFile, literal: Literal) -> Fact:
    return Fact(_holds(file, literal), (_show_literal(literal, literal.entry),))


def _recounted(counts: list[Literal]) -> list[Literal]:
    """The entry lies between the largest count and their sum."""
    lows, highs = [], []
    for words in dict.fromkeys(count.words for count in counts):
        same = [count for count in counts if count.words == words]
        low, high = max(count.low for count in same), min(count.high for count in same)
        allowed = within(same[0].entry, low, high)
        if not isinstance(allowed, Within):
            # The counts under this word contradict each other, and are left for the prover to name.
            return same
        lows.append(allowed.low)
        highs.append(allowed.high)
    return [Literal(counts[0].entry, max(lows), sum(highs), True, None)]


def _joint(file: RuleFile, statements: Sequence[Statement], defaulted: set[Entry]) -> Fact:
    """One fact for statements that `or` and their entries link."""
    shown = sorted(zip(map(_show, statements), statements, strict=True), key=itemgetter(0))
    lines, ordered = zip(*shown, strict=True)
    whole = Both(ordered)

    def formula() -> Formula:
        return _Readings(file).formula(ordered, defaulted)

    readings = _each_reading(file, whole, defaulted) if _count_readings(whole) <= FEW_READINGS else []
    ranges: list[dict[Entry, Range]] = [{} for _ in readings]
    possible = [(each, known) for each, known in zip(readings, ranges, strict=True) if narrow(known, each)]
    if not possible:
        return Fact(formula(), lines)
    hull = possible[0][1]
    for _, known in possible[1:]:
        hull = {e: (min(a, known[e][0]), max(b, known[e][1])) for e, (a, b) in hull.items() if e in known}
    fact = object.__new__(_FewReadings)
    vars(fact).update(
        lines=lines,
        readings=[each for each, _ in possible],
        entries=tuple(
            {entry: None for each in readings for claim in each for entry in claim.entries}
            | dict.fromkeys(whole.entries)
        ),
        ranges=[(entry, ends) for entry, ends in hull.items() if ends[0] == ends[1] or is_amount(entry)],
        write_formula=formula,
    )
    return fact


class _FewReadings(Fact):
    """Its readings settle most scenes, so its formula is written only if a solver needs it."""

    write_formula: Callable[[], Formula]

    @cached_property
    def formula(self) -> Formula:  # type: ignore[override]
        return self.write_formula()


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
            said += counted if len(counted) == 1 else _recounted(counted)
        mentioned = {each.entry for each in literals}
        readings.append(
            [claims.get(each) or claims.setdefault(each, Claim(_holds(file, each))) for each in said]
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


class _Readings:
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
                implies(chosen, _holds(self._file, each)) for chosen, each in guarded if each.words is None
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


def _show_literal(literal: Literal, entry: Entry) -> str:
    text = show_fact(entry, literal.low, literal.high)
    return text if literal.positive else f"not {text}"


def _show(statement: Statement) -> str:
    """With declared names, but for a count whose word tells it from another count of the same entry."""
    match statement:
        case Literal():
            entry, words = statement.entry, statement.words
            return _show_literal(statement, Entry(entry.predicate, words, entry.sort) if words else entry)
        case Nothing():
            return "nothing"
        case Both(parts) | Either(parts):
            shown = (f"({_show(part)})" if isinstance(part, Both | Either) else _show(part) for part in parts)
            return " and ".join(shown) if isinstance(statement, Both) else " or ".join(dict.fromkeys(shown))
