"""Minimal explanations: which facts refute which rules. Written once, for every prover."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from logicad_rules.engine.result import Violation
from logicad_rules.facts.literals import Fact
from logicad_rules.provers import Prover
from logicad_rules.theory.claims import Claim, Links, assume, components, is_observable
from logicad_rules.theory.entries import observed
from logicad_rules.theory.formulas import Entry
from logicad_rules.theory.theory import Clause, by_rule

T = TypeVar("T")

# How far the search for further explanations goes, for each one that is asked for.
_TRIES_AN_EXPLANATION = 200
# Up to here, it is quickest to look among all the linked facts.
_FEW_FACTS = 16


class Explanation(NamedTuple):
    facts: tuple[Fact, ...]
    violation: Violation

    def restated(self, same: Mapping[Fact, Fact]) -> "Explanation":
        """With facts that say the `same` in other words."""
        facts, old = tuple([same[each] for each in self.facts]), self.violation
        return Explanation(facts, Violation(old.rules, *_shown(facts), old.instances))


def _shown(facts: tuple[Fact, ...]) -> tuple[tuple[str, ...], tuple[str, ...], tuple[Entry, ...]]:
    return (
        tuple([line for fact in facts for line in fact.lines]),
        tuple([fact.lines[0] for fact in facts if fact.is_default]),
        tuple({observed(e): None for fact in facts for e in fact.entries if is_observable(e)}),
    )


def minimal(prover: Prover, items: Sequence[T], claims: Callable[[T], Iterable[Claim]]) -> list[T]:
    """Items that the prover refutes, none of which can be dropped. It must refute all of them, and not none.

    This is QuickXplain: whole halves are dropped while that works, then quarters, down to single items.
    Earlier items are kept in preference to later ones.
    """
    if len(items) <= 1:
        return list(items)

    def assuming(some: Sequence[T]) -> Prover:
        return prover.given(claim for item in some for claim in claims(item))

    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    with_first = assuming(first)
    if with_first.consistent() is False:
        return minimal(prover, first, claims)
    needed = minimal(with_first, second, claims)
    with_needed = assuming(needed)
    return needed if with_needed.consistent() is False else minimal(with_needed, first, claims) + needed


def minimal_facts(prover: Prover, against: Sequence[Claim], facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """The order makes the answer independent of the input's, and prefers what was seen to what was not.

    Any measure of a part shows that it is there, but the one that the rule speaks of is the one to name.
    """
    ordered = list(facts)
    if len(ordered) <= 1:
        return tuple(ordered)
    spoken_of = {entry for claim in against for entry in claim.entries}
    ordered.sort(key=lambda fact: (fact.is_default, not spoken_of.issuperset(fact.entries), fact.lines))
    return tuple(minimal(prover.given(against) if against else prover, ordered, lambda fact: (fact,)))


class Explainer:
    """Explains why consistent facts refute consistent rules."""

    def __init__(self, prover: Prover, clauses: Sequence[Clause], facts: Sequence[Fact]) -> None:
        self._prover, self._clauses, self._all_facts = prover, clauses, facts
        self._rules: dict[str, list[Clause]] = {}
        self._around: dict[Claim, Prover] = {}
        self._shown: dict[tuple[Fact, ...], tuple[tuple[str, ...], tuple[str, ...], tuple[Entry, ...]]] = {}

    @cached_property
    def _facts(self) -> Links[Fact]:
        return Links(self._all_facts)

    @cached_property
    def _plain_facts(self) -> dict[Entry, list[Fact]]:
        """By what each is about. The entries before that only say that a part is there."""
        about: dict[Entry, list[Fact]] = {}
        for fact in self._all_facts:
            if fact.entries and not (fact.is_default or fact.rest):
                about.setdefault(observed(fact.entries[-1]), []).append(fact)
        return about

    def _suspects(self, clause: Clause) -> list[Fact]:
        """Facts that refute the clause. Mostly its own values do, however many facts are linked to those."""
        if len(self._all_facts) == 1:
            return list(self._all_facts)
        if len(self._all_facts) > _FEW_FACTS:
            own = [
                fact
                for entry in dict.fromkeys(map(observed, clause.entries))
                for fact in self._plain_facts.get(entry, ())
            ]
            if assume({}, (), [clause, *own]) is None:
                return own
        return self._facts.reach(clause.entries)

    def of_clause(self, clause: Clause) -> Explanation:
        facts = minimal_facts(self._prover, [clause], self._suspects(clause))
        name = clause.rule.name
        if len(facts) > 1 and len(self._rule(name)) > 1 and not clause.instances:
            # Fewer facts may do against the rule's other clauses.
            facts = minimal_facts(self._assuming_linked(clause), (), facts)
        return self._explanation((name,), facts, clause.instances)

    def _assuming_linked(self, clause: Clause) -> Prover:
        """A prover that assumes the clause, and those of its rule that it or the facts link it to."""
        if clause not in self._around:
            for group in components([*self._rule(clause.rule.name), *self._all_facts]):
                if clauses := [each for each in group if isinstance(each, Clause)]:
                    self._around.update(dict.fromkeys(clauses, self._prover.given(clauses)))
        return self._around[clause]

    def of_rules(self, names: Sequence[str]) -> Explanation:
        clauses, facts = self._against(names)
        return self._explanation(tuple(names), minimal_facts(self._prover, clauses, facts))

    def further(self, found: Sequence[Explanation], most: int) -> tuple[list[Explanation], bool]:
        """More explanations against the same rules, up to `most` in all, and whether those are all there are.

        Every other explanation lacks some fact of each one found, so facts are left out in turn.
        """
        names = found[0].violation.rules
        clauses, facts = self._against(names)
        against = self._prover.given(clauses)
        known = [explanation.facts for explanation in found]
        pending: deque[frozenset[Fact]] = deque([frozenset()])
        tried = set(pending)
        complete = True
        for _ in range(most * _TRIES_AN_EXPLANATION):
            if not pending:
                break
            without = pending.popleft()
            avoiding = next((each for each in known if without.isdisjoint(each)), None)
            if avoiding is None:
                kept = [fact for fact in facts if fact not in without]
                possible = against.given(kept).consistent()
                if possible is not False:
                    complete &= possible is True
                    continue
                if len(known) >= most:
                    complete = False
                    break
                known.append(avoiding := minimal_facts(self._prover, clauses, kept))
            new = [each for fact in avoiding if (each := without | {fact}) not in tried]
            tried.update(new)
            pending += new
        return [self._explanation(names, each) for each in known[len(found) :]], complete and not pending

    def _explanation(
        self, rules: tuple[str, ...], facts: tuple[Fact, ...], instances: tuple[str, ...] = ()
    ) -> Explanation:
        """One group of `or` facts may be thousands of lines and refute as many rules, which share those."""
        if facts not in self._shown:
            self._shown[facts] = _shown(facts)
        return Explanation(facts, Violation(rules, *self._shown[facts], instances))

    def _rule(self, name: str) -> list[Clause]:
        self._rules = self._rules or by_rule(self._clauses)
        return self._rules[name]

    def _against(self, names: Sequence[str]) -> tuple[list[Clause], list[Fact]]:
        clauses = [clause for name in names for clause in self._rule(name)]
        return clauses, self._facts.reach(entry for clause in clauses for entry in clause.entries)
