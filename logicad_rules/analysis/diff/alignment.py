"""Two rule files in one set of formulas, with links that make both read the same facts."""

from collections.abc import Iterator, Mapping
from math import prod

from logicad_rules import limits
from logicad_rules.analysis.diff.wording import by_denial, counterpart
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.space import Space, declared_entries, undeclared_entry
from logicad_rules.language.declarations import TRUTH, Predicate
from logicad_rules.language.numbers import Number
from logicad_rules.theory.entries import default_of, is_closed
from logicad_rules.theory.formulas import Entry, Formula, add, all_of, any_of, equals, implies
from logicad_rules.theory.printing import show_fact
from logicad_rules.theory.rewriting import renamed
from logicad_rules.theory.theory import Theory


class Alignment:
    """Scenes in our words, which `links` tie to the entries that `their_rules` are about.

    Stating an entry that is open to us can only keep a scene normal, so scenes state all of those.
    """

    def __init__(self, ours: Theory, theirs: Theory) -> None:
        self._ours, self._theirs = ours.file, theirs.file
        wanted = (*Space(theirs).origin, *_closed_otherwise(ours, theirs))
        self.space = Space(ours, filter(None, (counterpart(ours.file, entry) for entry in wanted)))
        sources: dict[Entry, Entry] = {}
        for entry in self.space.origin:
            if image := counterpart(theirs.file, entry):
                sources.setdefault(image, entry)
        self.links: list[Formula] = []
        # Where the defaults differ, it matters whether a fact states the entry.
        self._stated: dict[Entry, Entry] = {}
        # Where they know more values, it matters whether facts name the value or deny all our others.
        self._denied: dict[Entry, Entry] = {}
        their_space = Space(theirs, sources)
        names = {entry: self._link(sources.get(entry), entry) for entry in their_space.origin}
        # Either way of putting it takes more facts, so it counts against a scene's size.
        self.space.origin.update(dict.fromkeys((*self._stated.values(), *self._denied.values()), 0))
        self.links.append(renamed(theirs.within_bounds, names))
        self.their_rules = [renamed(formula, names) for formula in their_space.normal]

    def facts(self, values: Mapping[Entry, Number]) -> tuple[str, ...]:
        insisted = {entry for entry, flag in self._stated.items() if values[flag]}
        denied = {entry for entry, flag in self._denied.items() if values[flag]}
        facts = (
            fact
            for entry, value in self.space.stated(values, insisted).items()
            for fact in (by_denial(entry, value) if entry in denied else [show_fact(entry, value, value)])
        )
        return tuple(facts) or ("nothing",)

    def _link(self, entry: Entry | None, image: Entry) -> Entry:
        """Links their entry `image` to ours, and gives the entry that stands for it in their rules."""
        apart = image._replace(predicate=f"$their {image.predicate}")
        their_default = default_of(self._theirs, image)
        unstated = their_default is None or equals(apart, their_default)
        if entry is None:
            self.links.append(unstated)
            return apart
        default = default_of(self._ours, entry)
        same_values = entry.sort is image.sort or entry.sort.constants == image.sort.constants != ()
        if same_values and default in (None, their_default):
            return entry
        if default is None:
            self.links.append(self._same(entry, apart))
            return apart
        flag = self._stated[entry] = Entry("$stated", (str(entry),), TRUTH)
        self.links.append(implies(equals(flag, 1), self._same(entry, apart)))
        self.links.append(implies(equals(flag, 0), all_of([equals(entry, default), unstated])))
        return apart

    def _same(self, entry: Entry, image: Entry) -> Formula:
        if not entry.sort.constants:
            return equals(add([(1, entry), (-1, image)]), 0)
        meanings = self._theirs.vocabulary.meanings
        pairs = [
            (index, image.sort.index[meaning])
            for constant, index in entry.sort.index.items()
            for meaning in meanings(constant, image.sort)
        ]
        cases = [all_of([equals(entry, ours), equals(image, theirs)]) for ours, theirs in pairs]
        if further := sorted(set(image.sort.index.values()) - {theirs for _, theirs in pairs}):
            flag = self._denied[entry] = Entry("$denied", (str(entry),), TRUTH)
            cases.append(all_of([equals(flag, 1), any_of(equals(image, index) for index in further)]))
        return any_of(cases)


def _closed_otherwise(ours: Theory, theirs: Theory) -> Iterator[Entry]:
    """Entries that their `closed` forbids and ours allows. One stands for all that no rule mentions."""
    for predicate in theirs.file.vocabulary.predicates.values():
        own = ours.file.vocabulary.predicate(predicate.name)
        if own is None or predicate.closed is None or _closure(own) == _closure(predicate):
            continue
        yield undeclared_entry(predicate, ours.file, theirs.file)
        for each in (own, predicate):
            if prod(len(sort.constants) for sort in each.arguments) > limits.GROUND_SIZE:
                raise Undecided(f"`{each.name}` has over {limits.GROUND_SIZE:,} entries to compare")
            for candidate in declared_entries(each):
                entry = counterpart(ours.file, candidate)
                image = entry and counterpart(theirs.file, entry)
                if not entry or not image or entry in ours.entries or not is_closed(theirs.file, image):
                    continue
                if not is_closed(ours.file, entry):
                    yield entry
                    break


def _closure(predicate: Predicate) -> object:
    sorts = [sort.constants for sort in (*predicate.arguments, predicate.value)]
    return predicate.closed, predicate.default, sorts
