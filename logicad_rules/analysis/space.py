"""The scenes that a rule file can tell apart, and their facts."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product

from logicad_rules import limits
from logicad_rules.analysis.plausible import physical_constraints
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.region import Region
from logicad_rules.language.declarations import Predicate
from logicad_rules.language.numbers import Number
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.provers.texts import Texts
from logicad_rules.provers.z3.nearest import Values, exactly
from logicad_rules.theory.entries import count_of, default_of, defined, is_closed, observed
from logicad_rules.theory.evaluate import simplify
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, entries_of, negate
from logicad_rules.theory.printing import show_fact
from logicad_rules.theory.theory import Theory


class Space:
    """A scene gives a value to each entry that the rules mention, and to some `others`.

    It has no more instances than the theory is written out for.
    """

    def __init__(self, theory: Theory, others: Iterable[Entry] = ()) -> None:
        self.file = file = theory.file
        self._within_bounds = theory.within_bounds
        self._defined: dict[Entry, Formula] = {}
        for entry in (*map(count_of, theory.bounds), *theory.entries, *others):
            self._include(observed(entry))
            self._include(entry)
        # The value of each entry in the empty scene.
        self.origin = {entry: default_of(file, entry) or 0 for entry in self._defined}
        # N, with Σ_dca for all of them.
        self.clauses = (*theory.clauses, *theory.closure(e for e in self.origin if e not in theory.entries))

    def _include(self, entry: Entry) -> None:
        """Adds the entry, after the counts that say whether it is defined."""
        condition = defined(self.file, entry)
        for each in entries_of(condition):
            if each not in self._defined:
                self._include(each)
        self._defined[entry] = condition

    @property
    def normal(self) -> list[Formula]:
        return [clause.formula for clause in self.clauses]

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.origin, self.normal)

    @cached_property
    def stateable(self) -> Formula:
        """The condition that facts can state the scene."""
        return all_of([self._within_bounds, *self.texts.stateable().values()])

    def region(self, formulas: Sequence[Formula], deadline: float) -> Region | None:
        """Where the formulas hold: in scenes that a photo could show, if there are such."""
        texts = Texts(self.origin, [*formulas, *self.normal])
        given, stateable = [*formulas, self._within_bounds], list(texts.stateable().values())
        for physical in dict.fromkeys([all_of(physical_constraints(self.file, self.origin)), True]):
            if (region := Region([*given, *stateable, physical])).possible(deadline):
                return region
        if stateable and Region([*given, texts.settled()]).possible(deadline):
            raise Undecided("no text was found that tells the patterns apart")
        return None

    def smallest(self, formulas: Sequence[Formula], deadline: float) -> Values | None:
        region = self.region(formulas, deadline)
        return region.nearest(self.origin, deadline) if region else None

    def counterexample(
        self, given: Sequence[Formula], claimed: Sequence[Formula], deadline: float
    ) -> Values | None:
        """The smallest scene that keeps all that is `given` and breaks a claim. None proves the claims."""
        if not claimed:
            return None
        # Claims that follow are left out first, as their alternatives would tie all the entries together.
        breach = any_of(Region(given).feasible(map(negate, claimed), deadline))
        return None if breach is False else self.smallest([*given, breach], deadline)

    def stated(self, values: Mapping[Entry, Number], insist: Collection[Entry] = ()) -> Values:
        """The values that facts must state: no pattern, no undefined measure, and no default but `insist`."""
        known = exactly(values)
        return {
            entry: values[entry]
            for entry, condition in self._defined.items()
            if (values[entry] != default_of(self.file, entry) or entry in insist)
            and simplify(condition, known)
            and observed(entry) is entry
        }

    def facts(self, values: Mapping[Entry, Number], insist: Collection[Entry] = ()) -> tuple[str, ...]:
        stated = self.stated(values, insist)
        return tuple(show_fact(entry, value, value) for entry, value in stated.items()) or ("nothing",)


def declared_entries(predicate: Predicate) -> Iterator[Entry]:
    """The predicate's entries, up to one more than grounding allows."""
    places = product(*(sort.constants for sort in predicate.arguments))
    return (Entry(predicate.name, each, predicate.value) for each in islice(places, limits.GROUND_SIZE + 1))


def unknown_word(*files: RuleFile) -> str:
    word = "something_else"
    while any(file.vocabulary.spelling(word) for file in files):
        word += "_again"
    return word


def undeclared_entry(predicate: Predicate, *files: RuleFile) -> Entry:
    """An entry of a `closed` predicate, under a word that none of the files knows."""
    first = next(declared_entries(predicate))
    return first._replace(arguments=(unknown_word(*files), *first.arguments[1:]))


def forbidden_entries(theory: Theory) -> list[Entry]:
    """For each `closed` predicate an entry that it shuts out and no rule mentions, declared if possible."""
    file = theory.file
    found = []
    for predicate in file.vocabulary.predicates.values():
        if predicate.closed is not None:
            spare = (e for e in declared_entries(predicate) if e not in theory.entries and is_closed(file, e))
            found.append(next(spare, undeclared_entry(predicate, file)))
    return found
