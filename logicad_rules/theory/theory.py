"""N: the rules with Σ_dca, as ground clauses."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache

from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.language.collector import without_collector
from logicad_rules.language.declarations import Rule
from logicad_rules.language.diagnostics import Span
from logicad_rules.language.measures import FOREIGN
from logicad_rules.language.resolve import CLOSED_PARTS
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Scope
from logicad_rules.language.syntax import Expression
from logicad_rules.theory.claims import Claim, Forest
from logicad_rules.theory.domains import DEFAULT_BOUND, Bindings, instances_in
from logicad_rules.theory.entries import count_of, default_of, is_closed, is_measure, observed
from logicad_rules.theory.formulas import Entry, Formula, all_of, equals, negate, within
from logicad_rules.theory.ground import Grounder

_REMEMBERED_THEORIES = 32
_REMEMBERED_CLAUSES = 100_000
_REMEMBERED_ENTRIES = 1_000


@dataclass(frozen=True, eq=False)
class Clause(Claim):
    """A whole rule or, if that starts with `forall` or comes from `closed`, one case of it."""

    rule: Rule
    # Those that its `forall`s stand for, such as `pin_2`.
    instances: tuple[str, ...] = ()
    # Whether they are not neighbours. Such pairs are many, and get margins only where they fail.
    is_remote: bool = False

    @cached_property
    def negation(self) -> Formula:
        return negate(self.formula)


class Theory:
    """Rules over instances are written out for as many of each part as `bounds` says.

    The clauses are exact where `within_bounds` holds, and weaker than the rules elsewhere. So whatever they
    refute is refuted, but they prove a scene good only together with `within_bounds`.
    """

    def __init__(self, file: RuleFile, scope: Scope) -> None:
        """Mistakes in the formulas go to `scope.problems`."""
        self.file = file
        self.rules = {rule.name: rule for rule in file.rules}
        # The clauses of each rule that ranges over no instances, and single clauses of the other rules.
        self._fixed: dict[Span, list[Clause]] = {}
        self._cases: dict[tuple[object, ...], tuple[Clause, int]] = {}
        self._declared: dict[Entry, None] = {}
        self._bounded = lru_cache(_REMEMBERED_THEORIES)(self._with_bounds)
        self._closing = lru_cache(_REMEMBERED_ENTRIES)(self._close)
        grounder = Grounder(file, scope)
        self._write_rules(grounder, scope)
        # The parts that the rules range over. The properties may range over more.
        self.quantified = tuple(grounder.ranged)
        self.properties = self._write_properties(grounder, scope)
        self.bounds: Mapping[str, int] = dict.fromkeys(grounder.ranged, DEFAULT_BOUND)

    def up_to(self, bounds: Mapping[str, int]) -> "Theory":
        """The same rules, for other numbers of instances."""
        wanted = tuple([(part, bounds.get(part, most)) for part, most in self.bounds.items()])
        return self._bounded(wanted) if wanted else self

    @cached_property
    def properties(self) -> dict[str, list[Clause]]:
        with self._grounding() as (grounder, scope):
            return self._write_properties(grounder, scope)

    @cached_property
    def within_bounds(self) -> Formula:
        return all_of(within(count_of(part), 0, most) for part, most in self.bounds.items())

    @cached_property
    def measures(self) -> tuple[Entry, ...]:
        """What perception must measure."""
        entries = (*map(count_of, self.quantified), *map(observed, self.entries))
        return tuple({entry: None for entry in entries if is_measure(self.file, entry)})

    @cached_property
    def forest(self) -> Forest[Clause]:
        return Forest(self.clauses)

    def closure(self, entries: Iterable[Entry]) -> list[Clause]:
        """Σ_dca for these entries."""
        return list(filter(None, map(self._closing, entries)))

    def _close(self, entry: Entry) -> Clause | None:
        if not is_closed(self.file, entry):
            return None
        return Clause(
            equals(entry, default_of(self.file, entry) or 0), self.rules[f"closed({entry.predicate})"]
        )

    def _with_bounds(self, bounds: tuple[tuple[str, int], ...]) -> "Theory":
        theory = copy(self)
        for name in ("properties", "within_bounds", "measures", "forest"):
            vars(theory).pop(name, None)
        theory.bounds = dict(bounds)
        # Writing out a rule for one instance takes as long as reading thousands of characters.
        with without_collector(2000 * sum(theory.bounds.values())), theory._grounding() as (grounder, scope):
            theory._write_rules(grounder, scope)
        return theory

    @contextmanager
    def _grounding(self) -> Iterator[tuple[Grounder, Scope]]:
        """The file has loaded, so what goes wrong now comes of the number of instances."""
        scope = Scope(self.file.vocabulary, [])
        try:
            yield Grounder(self.file, scope, self.bounds), scope
        except LoadError as error:
            scope.problems += error.diagnostics
        if scope.problems:
            counts = " and ".join(f"{most:,} of `{part}`" for part, most in self.bounds.items())
            raise LogicadError(f"for {counts}: {scope.problems[0].message}")

    def _write_rules(self, grounder: Grounder, scope: Scope) -> None:
        written = [clause for rule in self.file.rules for clause in self._ground(rule, grounder, scope)]
        if CLOSED_PARTS in self.rules:
            written.append(Clause(equals(count_of(FOREIGN), 0), self.rules[CLOSED_PARTS]))
        if grounder.ranged and not self._declared:
            # In `index(p) = 3 -> sealed`, only some bounds give a clause that mentions `sealed`.
            self._declared = dict(grounder.declared)
        # Every entry that a rule mentions.
        self.entries = {entry: None for clause in written for entry in clause.entries} | self._declared
        # A closed entry that neither a rule nor a fact mentions has its default, and needs no clause.
        self.clauses = (*written, *self.closure(self.entries))

    def _write_properties(self, grounder: Grounder, scope: Scope) -> dict[str, list[Clause]]:
        return {rule.name: self._ground(rule, grounder, scope) for rule in self.file.properties}

    def _ground(self, rule: Rule, grounder: Grounder, scope: Scope) -> list[Clause]:
        if rule.formula is None or rule.span in self._fixed:
            return self._fixed.get(rule.span, [])
        before = grounder.ranged.total()
        clauses: list[Clause] = []
        with scope.reporting():
            clauses = [self._clause(rule, *case, grounder) for case in grounder.cases(rule.formula, {})]
        if grounder.ranged.total() == before:
            self._fixed[rule.span] = clauses
            return clauses
        # `forall a in pin: forall b in pin: …` meets each pair twice.
        return [clause for clause in dict.fromkeys(clauses) if clause.formula is not True]

    def _clause(self, rule: Rule, body: Expression, bindings: Bindings, grounder: Grounder) -> Clause:
        instances = instances_in(bindings)
        if not instances:
            return Clause(grounder.clause(body, bindings, rule.span), rule)
        key = (rule.span, *bindings.values())
        if known := self._cases.get(key):
            grounder.spend(known[1], rule.span)
            return known[0]
        budget, ranged = grounder.budget, grounder.ranged.total()
        formula = grounder.clause(body, bindings, rule.span)
        numbers = [instance.number for instance in instances]
        clause = Clause(
            formula, rule, tuple(dict.fromkeys(map(str, instances))), max(numbers) - min(numbers) > 1
        )
        # Without a quantifier inside, it is the same for all bounds.
        if grounder.ranged.total() == ranged and len(self._cases) < _REMEMBERED_CLAUSES:
            alike = (rule.span, frozenset(instances), formula)
            clause, _ = self._cases.setdefault(alike, (clause, 0))
            self._cases[key] = clause, budget - grounder.budget
        return clause


def by_rule(clauses: Iterable[Clause]) -> dict[str, list[Clause]]:
    groups: dict[str, list[Clause]] = {}
    for clause in clauses:
        groups.setdefault(clause.rule.name, []).append(clause)
    return groups
