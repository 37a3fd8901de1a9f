"""How one rule file reads the facts that are written for another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice

from logicad_rules.analysis.space import declared_entries, unknown_word
from logicad_rules.language.declarations import NUMBER, TEXT, TRUTH, Predicate, Sort
from logicad_rules.language.numbers import INFINITY, Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.strings import Pattern
from logicad_rules.language.words import normalise
from logicad_rules.theory.entries import NoSuchMeasure, default_of, defined, entry_of, is_closed, observed
from logicad_rules.theory.formulas import Entry, Formula, add, equals, negate, within
from logicad_rules.theory.printing import show_fact, show_formula
from logicad_rules.theory.theory import Theory

_HALF = Fraction(1, 2)
_MOST_ENTRIES = 3


def counterpart(file: RuleFile, entry: Entry) -> Entry | None:
    """This file's entry for one of another file, if there is exactly one."""
    predicate = file.vocabulary.predicate(entry.predicate)
    if predicate is None or len(predicate.arguments) != len(entry.arguments):
        return None
    closed = predicate.closed is not None
    places = [
        _meanings(file, word, sort, closed)
        for word, sort in zip(entry.arguments, predicate.arguments, strict=True)
    ]
    if any(len(meanings) != 1 for meanings in places):
        return None
    found = _entry(file, predicate, tuple(meanings[0] for meanings in places))
    if found is None or _form(found.sort) != _form(observed(entry).sort):
        return None
    return found._replace(sort=entry.sort) if isinstance(entry.sort, Pattern) else found


def lacks(file: RuleFile, name: str) -> bool:
    """Whether the word names no part and no zone of the file."""
    return not any(each in file.parts or each in file.zones for each in file.vocabulary.meanings(name))


def by_denial(entry: Entry, value: Number) -> list[str]:
    """Facts that give a constant as the value by denying all the others."""
    others = [
        f"not {show_fact(entry, index, index)}" for index in entry.sort.index.values() if index != value
    ]
    fact = show_fact(entry, value, value)
    return others or [f"{fact} or not {fact}"]


@dataclass(frozen=True)
class Misreading:
    """A way to state an entry that the other file cannot read, or reads otherwise.

    `spelt` is the entry in the words at issue, and `values` are those worth trying, the most telling first.
    `lacking` are the parts and zones that the other file does not have, if that is all that is at issue.
    """

    word: str
    entry: Entry
    spelt: Entry
    values: tuple[Formula, ...]
    lacking: tuple[str, ...] = ()

    def redundant_facts(self, value: Number) -> Iterator[str]:
        """Facts with the word that, as we read them, follow from the plain fact of the value."""
        sort = self.entry.sort
        others = (0, 1) if sort is TRUTH else sort.index.values() or (0, 1, value + 1)
        yield show_fact(self.spelt, value, value)
        for other in islice((each for each in dict.fromkeys(others) if each != value), _MOST_ENTRIES):
            fact = show_fact(self.spelt, other, other)
            yield from (f"not {fact}", f"{fact} or not {fact}")

    def facts(self, value: Number) -> Iterator[str]:
        yield show_fact(self.spelt, value, value)
        if self.entry.sort is NUMBER and value == 0:
            # A count of none adds nothing to a count under another word, but a denial speaks of the total.
            yield f"not {show_fact(self.spelt, 1, INFINITY)}"
        if self.entry.sort is NUMBER:
            # Only where values are whole does this range pin one down.
            yield show_fact(self.spelt, value - _HALF, value + _HALF)


class Misreadings:
    """Every `Misreading` by `theirs`. With none, each fact that `ours` can read means the same to both."""

    def __init__(self, ours: Theory, theirs: RuleFile) -> None:
        self._ours = ours.file
        self._theirs = theirs
        self._mentioned = dict.fromkeys(map(observed, ours.entries))
        self._words = cache(self._misread_words)

    def __iter__(self) -> Iterator[Misreading]:
        vocabulary = self._ours.vocabulary
        for predicate in (*vocabulary.predicates.values(), *vocabulary.measures.values()):
            if all(sort.constants for sort in predicate.arguments):
                yield from self._of(predicate)

    def _of(self, predicate: Predicate) -> Iterator[Misreading]:
        mentioned = [entry for entry in self._mentioned if entry.predicate == predicate.name]
        usual = mentioned[0].arguments if mentioned else tuple(s.constants[0] for s in predicate.arguments)
        if predicate.arguments and predicate.name in self._ours.vocabulary.measures:
            # What a measure takes and gives depends on its part.
            places = ((part, *usual[1:]) for part in self._ours.parts)
            samples = [*mentioned, *filter(None, (_entry(self._ours, predicate, each) for each in places))]
        elif predicate.value.constants:
            # A value that they lack may pass in some entries only.
            declared = (each for each in declared_entries(predicate) if not is_closed(self._ours, each))
            free = islice((each for each in declared if each not in self._mentioned), 1)
            samples = [*free, *mentioned] or [Entry(predicate.name, usual, predicate.value)]
        else:
            samples = mentioned[:1] or [Entry(predicate.name, usual, predicate.value)]
        other = self._theirs.vocabulary.predicate(predicate.name)
        if other and len(other.arguments) == len(predicate.arguments):
            yield from self._of_arguments(predicate, other, [each.arguments for each in mentioned] or [usual])
        for entry in dict.fromkeys(samples):
            yield from self._of_values(entry)

    def _of_arguments(
        self, predicate: Predicate, other: Predicate, known: list[tuple[str, ...]]
    ) -> Iterator[Misreading]:
        for place, (sort, their_sort) in enumerate(zip(predicate.arguments, other.arguments, strict=True)):
            for word, constant in self._words(
                sort, their_sort, predicate.closed is not None, other.closed is not None
            ):
                # The word shows best in an entry that a rule mentions, under our meaning or under theirs.
                meant = {constant, *self._theirs.vocabulary.meanings(word, their_sort)}
                telling = [each for each in known if each[place] in meant][:_MOST_ENTRIES] or known[:1]
                for around in telling:
                    before, after = around[:place], around[place + 1 :]
                    if entry := _entry(self._ours, predicate, (*before, constant, *after)):
                        spelt = entry._replace(arguments=(*before, word, *after))
                        found = self._any_value(word, entry, spelt, entry._replace(arguments=around))
                        known_to_them = self._theirs.vocabulary.meanings(word, their_sort)
                        yield found if known_to_them else self._with_lacking(found, [constant])

    def _of_values(self, entry: Entry) -> Iterator[Misreading]:
        other = counterpart(self._theirs, entry)
        if other is None:
            # A measure of the whole photo comes with having any part.
            names = [*map(self._ours.part_of, entry.arguments)] or self._ours.parts
            yield self._with_lacking(self._any_value(entry.predicate, entry, entry), names)
        elif show_formula(defined(self._ours, entry)) != show_formula(defined(self._theirs, other)):
            yield self._any_value(entry.predicate, entry, entry)
        elif entry.sort.constants:
            for word, constant in self._words(entry.sort, other.sort, False, False):
                words = tuple(word if each == constant else each for each in entry.sort.constants)
                spelt = entry._replace(sort=Sort.of(entry.sort.name, words))
                chosen = equals(entry, entry.sort.index[constant])
                yield Misreading(word, entry, spelt, (chosen, True))
        elif entry.sort is not other.sort:
            has_fraction = equals(add([(1, entry), (-1, Entry("$whole", (), NUMBER))]), _HALF)
            yield Misreading(
                entry.predicate, entry, entry, (has_fraction, within(entry, -INFINITY, -1), True)
            )

    def _any_value(self, word: str, entry: Entry, spelt: Entry, rival: Entry | None = None) -> Misreading:
        """They may read it as the entry `rival`. That shows only if the rival is not at its default."""
        entries = dict.fromkeys([entry, rival] if rival in self._mentioned else [entry])
        unusual = (negate(equals(each, default_of(self._ours, each) or 0)) for each in entries if each)
        return Misreading(word, entry, spelt, (*unusual, True))

    def _with_lacking(self, misreading: Misreading, names: Iterable[str]) -> Misreading:
        measure = misreading.entry.predicate
        theirs = self._theirs.vocabulary.predicate(measure)
        if measure not in self._ours.vocabulary.measures or (
            theirs and theirs.name not in self._theirs.vocabulary.measures
        ):
            return misreading
        return replace(misreading, lacking=tuple(name for name in names if lacks(self._theirs, name)))

    def _misread_words(
        self, sort: Sort, their_sort: Sort, closed: bool, theirs_closed: bool
    ) -> list[tuple[str, str]]:
        """Each word for a member of the sort that they read otherwise, with each of its meanings to us."""
        words = _words(self._ours, sort)
        if closed:
            words += [*_words(self._theirs, their_sort), unknown_word(self._ours, self._theirs)]
        owners: dict[str, str] = {}
        misread: list[tuple[str, str]] = []
        for word in dict.fromkeys(words):
            ours = _meanings(self._ours, word, sort, closed)
            theirs = _meanings(self._theirs, word, their_sort, theirs_closed)
            images = {each: _meanings(self._theirs, each, their_sort, theirs_closed) for each in ours}
            one_to_one = all(
                len(image) == 1 and owners.setdefault(image[0], each) == each
                for each, image in images.items()
            )
            if not one_to_one or {image[0] for image in images.values()} != set(theirs):
                misread += ((word, each) for each in ours)
        return misread


def _words(file: RuleFile, sort: Sort) -> list[str]:
    synonyms = file.vocabulary.synonyms
    return [*sort.constants, *(word for constant in sort.constants for word in synonyms.get(constant, ()))]


def _meanings(file: RuleFile, word: str, sort: Sort, closed: bool) -> list[str]:
    """Under `closed`, an unknown word is a constant of its own."""
    if instance := file.vocabulary.instance(word, sort):
        return [str(instance)]
    return file.vocabulary.meanings(word, sort) or [normalise(word)] * closed


def _entry(file: RuleFile, predicate: Predicate, arguments: tuple[str, ...]) -> Entry | None:
    try:
        return entry_of(file, predicate, arguments)
    except NoSuchMeasure:
        return None


def _form(sort: Sort) -> tuple[bool, bool, bool]:
    """A relation, a text, a constant or a number."""
    return sort is TRUTH, sort is TEXT, bool(sort.constants)
