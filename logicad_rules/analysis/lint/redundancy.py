"""Lint by proof: rules, conditions and entries that make no difference to any verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from logicad_rules.analysis.bounds import up_to
from logicad_rules.analysis.lint.findings import Check, Finding
from logicad_rules.analysis.proving import Undecided, decided, prover_for
from logicad_rules.analysis.subformulas import conditions, over_instances
from logicad_rules.engine.explain import minimal
from logicad_rules.language.declarations import NUMBER, TRUTH, Rule
from logicad_rules.language.diagnostics import Span, listing
from logicad_rules.language.measures import FOREIGN
from logicad_rules.language.numbers import INFINITY
from logicad_rules.language.scope import Scope
from logicad_rules.provers import Prover
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim, Links, components
from logicad_rules.theory.entries import count_of, default_of, is_measure
from logicad_rules.theory.formulas import Entry, Formula, all_of, any_of, entries_of, equals, negate, within
from logicad_rules.theory.ground import Grounder
from logicad_rules.theory.rewriting import linearised, renamed
from logicad_rules.theory.theory import Clause, Theory, by_rule


class Redundancy:
    """The rules must not contradict each other."""

    def __init__(self, theory: Theory, deadline: float) -> None:
        self._theory = theory
        self._file = theory.file
        self._deadline = deadline
        # It assumes nothing.
        self._prover = Z3Prover(deadline)
        self._clauses = [replace(each, formula=linearised(each.formula)) for each in theory.clauses]
        self._rules = defaultdict(list, by_rule(self._clauses))
        self._links = Links(self._clauses)
        self._mentions: dict[Entry, list[Clause]] = defaultdict(list)
        for clause in self._clauses:
            for entry in clause.entries:
                self._mentions[entry].append(clause)
        # For each entry, a prover that assumes the clauses linked to it.
        self._linked: dict[Entry, Prover] = {}
        # Rules that some scene violates alone, and rules that are reported as implied.
        self._needed: set[str] = set()
        self._reported: set[str] = set()
        for group in components(self._clauses):
            entries = dict.fromkeys(entry for clause in group for entry in clause.entries)
            prover = prover_for(group, deadline)
            self._leave_each_out(prover, list(by_rule(group).values()))
            self._linked.update(dict.fromkeys(entries, prover.given(group)))

    def findings(self) -> Iterator[Finding]:
        """One for a rule at most, as its first flaw is often the cause of the others."""
        flawed: set[str] = set()
        undecided: list[Rule] = []
        # Backwards, so that of two rules that say the same the later is reported.
        for rule in reversed((*self._file.properties, *self._file.rules)):
            try:
                finding = self._flaw(rule)
            except Undecided:
                undecided.insert(0, rule)
                continue
            if finding:
                flawed.add(rule.name)
                yield finding
        for entry, clauses in self._mentions.items():
            rule = clauses[0].rule
            try:
                if flawed.isdisjoint(each.rule.name for each in clauses) and not self._matters(entry):
                    message = f"`{rule.name}` mentions `{entry}`, but no value of it changes a verdict"
                    hint = "look for alternatives that together cover all its values"
                    yield Finding(Check.UNCONSTRAINED, message, rule.span, hint)
            except Undecided:
                undecided.append(rule)
        if undecided:
            names = listing(dict.fromkeys(rule.name for rule in undecided))
            hint = "raise `--timeout`, or multiply fewer entries with each other"
            yield Finding(Check.UNDECIDED, f"{Undecided()} on {names}", undecided[0].span, hint)

    def _flaw(self, rule: Rule) -> Finding | None:
        if self._theory.rules.get(rule.name) is not rule:
            return self._dead_condition(rule)
        if rule.formula is None:
            return None
        return (
            self._dead_condition(rule)
            or self._never_fails(rule)
            or self._implied(rule)
            or self._lacks_default(rule)
            or self._empty_forall(rule)
        )

    def _up_to(self, rule: Rule) -> str:
        ranged = over_instances(self._file, rule.formula) if rule.formula else ()
        return up_to({part: self._theory.bounds[part] for _, part in ranged})

    def _empty_forall(self, rule: Rule) -> Finding | None:
        assert rule.formula is not None
        for node, part in over_instances(self._file, rule.formula):
            if (
                node.quantifier == "forall"
                and part != FOREIGN
                and self._can_pass_with(equals(count_of(part), 0))
            ):
                message = f"this `forall` holds where there is no `{part}`, and such a product can pass"
                return Finding(Check.EMPTY_FORALL, message, node.span, f"add a rule on `count({part})`")
        return None

    def _leave_each_out(self, prover: Prover, rules: Sequence[list[Clause]]) -> None:
        """Finds the rules that some scene violates alone. By halving, the queries share most assumptions."""
        if len(rules) > 1:
            first, second = rules[: len(rules) // 2], rules[len(rules) // 2 :]
            for asked, assumed in ((first, second), (second, first)):
                self._leave_each_out(prover.given(clause for rule in assumed for clause in rule), asked)
        elif (name := rules[0][0].rule.name) not in self._needed and prover.allows(_breach(rules[0])):
            self._needed.add(name)

    def _dead_condition(self, rule: Rule) -> Finding | None:
        assert rule.formula is not None
        instances: dict[Span, list[Formula]] = defaultdict(list)
        grounder = Grounder(self._file, Scope(self._file.vocabulary, []), self._theory.bounds)
        for node, formula in conditions(grounder, rule.formula, {}):
            instances[node.span].append(linearised(formula))
        for span, formulas in instances.items():
            if not any(map(self._can_pass_with, formulas)):
                message = f"this condition of `{rule.name}` holds in no scene that passes{self._up_to(rule)}"
                hint = "what follows `->` never applies; correct the condition, or the rule that forbids it"
                return Finding(Check.DEAD_CONDITION, message, span, hint)
        return None

    def _can_pass_with(self, formula: Formula) -> bool:
        entries = entries_of(formula)
        provers = {self._linked.get(entry) for entry in entries}
        prover = (provers.pop() if len(provers) == 1 else None) or self._passing
        closure = self._theory.closure(entry for entry in entries if entry not in self._mentions)
        return decided(prover.allows(all_of([formula, *(clause.formula for clause in closure)])))

    @cached_property
    def _passing(self) -> Prover:
        return self._prover.given(self._clauses)

    def _never_fails(self, rule: Rule) -> Finding | None:
        if rule.name in self._needed or decided(self._prover.allows(_breach(self._rules[rule.name]))):
            return None
        hint = "look for an `or` that should be `and`, or a limit that every value keeps"
        message = f"the rule `{rule.name}` can never fail{self._up_to(rule)}"
        return Finding(Check.NEVER_FAILS, message, rule.span, hint)

    def _implied(self, rule: Rule) -> Finding | None:
        """By rules that are not reported themselves, so that all the reported ones can go together."""
        # An included rule serves other products too, which may have nothing that implies it.
        if rule.name in self._needed or rule.span.source is not self._file.sources[0]:
            return None
        breach = Claim(_breach(self._rules[rule.name]))
        neighbours = list(dict.fromkeys(each for entry in breach.entries for each in self._mentions[entry]))
        for clauses in (neighbours, self._links.reach(breach.entries)):
            others = by_rule(each for each in clauses if each.rule.name not in (rule.name, *self._reported))
            failing = prover_for(clauses, self._deadline).given([breach])
            if not decided(failing.given(c for each in others.values() for c in each).consistent()):
                self._reported.add(rule.name)
                names = listing(
                    minimal(failing, [each for each in self._rules if each in others], others.__getitem__)
                )
                message = f"the rule `{rule.name}` follows from {names}{self._up_to(rule)}"
                hint = "it rejects nothing that they pass; tighten it, or make it a `property`"
                return Finding(Check.IMPLIED, message, rule.span, hint)
        return None

    def _lacks_default(self, rule: Rule) -> Finding | None:
        """Facts report what is there, so a rule that needs something absent needs a default."""
        clauses = self._rules[rule.name]
        unreported = [
            entry
            for entry in dict.fromkeys(entry for clause in clauses for entry in clause.entries)
            if entry.sort in (TRUTH, NUMBER)
            and entry.predicate in self._file.vocabulary.asked
            and default_of(self._file, entry) is None
        ]
        if not unreported:
            return None
        kept = self._prover.given(clauses)
        if decided(kept.given(map(_present, unreported)).consistent()):
            return None
        entry = minimal(kept, unreported, lambda each: [_present(each)])[0]
        message = f"`{rule.name}` needs `{entry}` to be absent, so it stays `unknown` unless a fact says so"
        hint = f"add `default {'false' if entry.sort is TRUTH else 0}` to the predicate `{entry.predicate}`"
        return Finding(Check.NO_DEFAULT, message, rule.span, hint)

    def _matters(self, entry: Entry) -> bool:
        """Whether some scene that passes would fail with another value of this entry alone."""
        if entry.predicate == "mixed" and is_measure(self._file, entry):
            # Each `kind` brings it in, whether or not a second instance could pass.
            return True
        if any(instance.number > 1 for instance in filter(None, map(self._file.instance, entry.arguments))):
            # The first stands for them all, as the count may leave no room for the last.
            return True
        clauses = sorted(self._mentions[entry], key=lambda clause: len(clause.entries))
        if any(limited == entry for clause in clauses[:2] for limited, _ in clause.ranges):
            return True
        changed = (negate(renamed(clause.formula, {entry: _twin(entry)})) for clause in clauses)
        return any(decided(self._linked[entry].allows(formula)) for formula in changed)


def _breach(clauses: Sequence[Clause]) -> Formula:
    return any_of(clause.negation for clause in clauses)


def _present(entry: Entry) -> Claim:
    return Claim(within(entry, 1, INFINITY))


def _twin(entry: Entry) -> Entry:
    """Stands for another value of the entry."""
    return Entry("$twin", (), entry.sort)
