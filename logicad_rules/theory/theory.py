"""N: the rules with Σ_dca, as ground clauses."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from logicad_rules import limits
from logicad_rules.language.declarations import NUMBER, Rule
from logicad_rules.language.measures import FOREIGN
from logicad_rules.language.resolve import CLOSED_PARTS
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.scope import Scope
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.entries import default_of, is_closed
from logicad_rules.theory.formulas import Entry, Formula, equals, negate, walk
from logicad_rules.theory.ground import Grounder


@dataclass(frozen=True, eq=False)
class Clause(Claim):
    """A whole rule or, if that starts with `forall` or comes from `closed`, one instance of it."""

    rule: Rule

    @cached_property
    def negation(self) -> Formula:
        return negate(self.formula)


class Theory:
    def __init__(self, file: RuleFile, scope: Scope) -> None:
        """Mistakes in the formulas go to `scope.problems`."""
        self.file = file
        self.rules = {rule.name: rule for rule in file.rules}
        grounder = Grounder(file, scope)
        written = [clause for rule in file.rules for clause in _ground(rule, grounder, scope)]
        self.properties = {rule.name: _ground(rule, grounder, scope) for rule in file.properties}
        if CLOSED_PARTS in self.rules:
            written.append(Clause(equals(Entry("count", (FOREIGN,), NUMBER), 0), self.rules[CLOSED_PARTS]))
        # Every entry that a rule mentions.
        self.entries = dict.fromkeys(entry for clause in written for entry in clause.entries)
        # A closed entry that neither a rule nor a fact mentions has its default, and needs no clause.
        self.clauses = (*written, *self.closure(self.entries))

    def closure(self, entries: Iterable[Entry]) -> list[Clause]:
        """Σ_dca for these entries."""
        return [
            Clause(equals(entry, default_of(self.file, entry) or 0), self.rules[f"closed({entry.predicate})"])
            for entry in entries
            if is_closed(self.file, entry)
        ]


def by_rule(clauses: Iterable[Clause]) -> dict[str, list[Clause]]:
    groups = defaultdict(list)
    for clause in clauses:
        groups[clause.rule.name].append(clause)
    return dict(groups)


def _ground(rule: Rule, grounder: Grounder, scope: Scope) -> list[Clause]:
    clauses = []
    if rule.formula is not None:
        with scope.reporting():
            for truth in grounder.instances(rule.formula, {}):
                # Nested `<->` shares subformulas, so a formula can be far larger than the work to build it.
                size = sum(1 for _ in islice(walk(truth.holds), limits.GROUND_SIZE + 1))
                grounder.spend(size, rule.span)
                clauses.append(Clause(truth.holds, rule))
    return clauses
