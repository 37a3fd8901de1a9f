"""Random scenes with a given verdict, drawn without rejection sampling.

The choices set a target for every entry, and the solver finds the nearest values that the verdict allows.
Lower choices give simpler scenes, and the same choices always give the same scene.
"""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple, TypeVar

from logicad_rules import limits
from logicad_rules.analysis.boundaries import Boundaries
from logicad_rules.analysis.bounds import written_out
from logicad_rules.analysis.proving import decided
from logicad_rules.analysis.region import Region
from logicad_rules.analysis.space import Space, declared_entries, undeclared_entry
from logicad_rules.analysis.testing.coverage import satisfiable_with
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LogicadError
from logicad_rules.language.declarations import Sort
from logicad_rules.language.diagnostics import listing, suggest
from logicad_rules.language.numbers import Number
from logicad_rules.provers.z3.nearest import clamp
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.evaluate import range_of
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of
from logicad_rules.theory.printing import show_fact
from logicad_rules.theory.theory import Clause, by_rule

T = TypeVar("T")

# Picks an index below its argument.
Choose = Callable[[int], int]

# Of each predicate, whether or not a rule mentions them.
_SPARE_ENTRIES = 20
_ORDERS = 100
_REMEMBERED = 256
# Proving that no more of many linked targets can be met takes the solver very long.
_LINKED_TARGETS = 12
_FITS_IN_A_FACT = re.compile(r"[^,()#;]+")


class _Goal(NamedTuple):
    """The rules that a scene is to violate and, if `faults` are given, in which of their clauses."""

    violated: tuple[str, ...] = ()
    faults: tuple[Clause, ...] = ()
    keeps_other_rules: bool = True
    keeps_other_clauses: bool = False


class Sampler:
    def __init__(self, rules: Rules) -> None:
        rules.require_rules()
        self._file = rules.file
        predicates = rules.file.vocabulary.predicates.values()
        spare = [entry for each in predicates for entry in islice(declared_entries(each), _SPARE_ENTRIES)]
        spare += (undeclared_entry(each, rules.file) for each in predicates if each.closed is not None)
        (theory,) = written_out(rules.theory, deadline=_deadline())
        self._space = Space(theory, spare)
        self._boundaries = Boundaries(self._space.normal, self._space.origin, self._space.texts.samples)
        self._region = lru_cache(_REMEMBERED)(self._find_region)
        self._values = lru_cache(_REMEMBERED)(self._find_values)
        self._kept = lru_cache(_REMEMBERED)(self._find_kept)
        self._words = cache(self._find_words)
        # Loading the solver now keeps it out of the time of the first scene.
        self.normal(lambda _: 0)

    def any(self, choose: Choose) -> str:
        kinds = [self._unconstrained, self.normal, *[self.anomalous] * bool(self._breakable)]
        return _pick(choose, kinds)(choose)

    def normal(self, choose: Choose) -> str:
        return self._scene(choose, [_Goal()])

    def anomalous(self, choose: Choose, violating: tuple[str, ...] = ()) -> str:
        names = violating or (_pick(choose, list(self._breakable)),)
        faults = tuple(_pick(choose, self._breakable[name]) for name in names)
        goals = [_Goal(names, faults, keeps_other_clauses=True), _Goal(names, faults), _Goal(names)]
        if not violating:
            goals[2] = _Goal(names, faults, keeps_other_rules=False)
        return self._scene(choose, goals[choose(2 if violating else 3) :])

    def require_breach(self, names: tuple[str, ...]) -> None:
        """Raises unless some scene violates these rules, or any rule if none is named."""
        known = [rule.name for rule in self._file.rules]
        for name in names:
            if name not in known:
                raise LogicadError(
                    f"unknown rule `{name}`; {suggest(name, known, f'there are {listing(known)}')}"
                )
        if not self._breakable or (names and self._region(_Goal(names), True) is None):
            raise LogicadError(f"no scene violates {listing(names) or 'any rule'}")

    def _unconstrained(self, choose: Choose) -> str:
        return self._scene(choose, [_Goal(keeps_other_rules=False)])

    def _scene(self, choose: Choose, goals: Iterable[_Goal]) -> str:
        """For the first of the goals that can be met."""
        edge = _pick(choose, [*[True] * len(self._boundaries.edges), *self._boundaries.edges] or [True])
        regions = (self._region(goal, each) for goal in goals for each in (edge, True))
        region = next(filter(None, regions), None)
        if region is None:
            raise LogicadError("the rules contradict each other")
        targets = [(entry, _pick(choose, values)) for entry, values in self._values(region).items()]
        if order := choose(_ORDERS):
            Random(order).shuffle(targets)
        values = region.nearest(dict(targets), _deadline(), most=_LINKED_TARGETS)
        stated = self._space.stated(values, _pick(choose, [(), (), (), values]))
        return "\n".join(self._fact(choose, *each) for each in stated.items()) or "nothing"

    def _fact(self, choose: Choose, entry: Entry, value: Number) -> str:
        predicate = self._file.vocabulary.predicate(entry.predicate)
        assert predicate
        places = zip(entry.arguments, predicate.arguments, strict=True)
        spelt = entry._replace(arguments=tuple(_pick(choose, self._words(*place)) for place in places))
        if entry.sort.constants:
            word = _pick(choose, self._words(entry.sort.constants[int(value)], entry.sort))
            spelt, value = spelt._replace(sort=Sort.of(entry.sort.name, (word,))), 0
        return show_fact(spelt, value, value)

    def _find_values(self, region: Region) -> dict[Entry, list[Number]]:
        """The boundary values that lie in the region's ranges."""
        found = {}
        for entry, values in self._boundaries.values.items():
            low, high = ends = range_of(entry, region.ranges)
            found[entry] = [value for value in values if low <= value <= high] or [clamp(values[0], ends)]
        return found

    def _find_words(self, constant: str, sort: Sort) -> list[str]:
        """The constant, and those of its synonyms that are unambiguous."""
        vocabulary = self._file.vocabulary
        synonyms = filter(_FITS_IN_A_FACT.fullmatch, vocabulary.synonyms.get(constant, ()))
        return [constant, *(word for word in synonyms if vocabulary.meanings(word, sort) == [constant])]

    @cached_property
    def _breakable(self) -> dict[str, list[Clause]]:
        stateable = Z3Prover(_deadline()).given([Claim(self._space.stateable)])
        return by_rule(each for each in self._space.clauses if decided(stateable.allows(each.negation)))

    def _breach(self, names: Sequence[str]) -> Formula:
        return all_of(any_of(each.negation for each in self._breakable.get(name, ())) for name in names)

    def _find_kept(self, names: tuple[str, ...]) -> list[Formula]:
        others = [clause for clause in self._space.clauses if clause.rule.name not in names]
        return satisfiable_with(others, all_of([self._breach(names), self._space.stateable]), _deadline())

    def _find_region(self, goal: _Goal, edge: Formula) -> Region | None:
        formulas = [
            edge,
            self._space.stateable,
            *([fault.negation for fault in goal.faults] or [self._breach(goal.violated)]),
        ]
        if goal.keeps_other_rules:
            formulas += self._kept(goal.violated)
        if goal.keeps_other_clauses:
            clauses = (clause for name in goal.violated for clause in self._breakable[name])
            formulas += (clause.formula for clause in clauses if clause not in goal.faults)
        return self._space.region(formulas, _deadline())


def _pick(choose: Choose, options: Sequence[T]) -> T:
    return options[choose(len(options))]


def _deadline() -> float:
    return time.monotonic() + limits.SOLVER_SECONDS
