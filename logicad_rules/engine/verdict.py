"""The verdict on a scene. A product passes only when it is proved good."""

import time
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from logicad_rules.engine.components import Component, Outcome
from logicad_rules.engine.explain import Explainer, Explanation, minimal, minimal_facts
from logicad_rules.engine.margins import KEPT, Standing, standing
from logicad_rules.engine.result import Verdict
from logicad_rules.facts.scene import Scene
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.numbers import INFINITY
from logicad_rules.provers import Prover
from logicad_rules.theory.claims import narrow
from logicad_rules.theory.entries import count_of
from logicad_rules.theory.evaluate import Range, simplify
from logicad_rules.theory.formulas import Entry, all_of, entries_of, within
from logicad_rules.theory.theory import Clause, by_rule

_GAVE_UP = "the prover ran out of time or gave up on"


class Judgement(NamedTuple):
    verdict: Verdict
    standings: Sequence[Standing]
    reason: str | None = None
    # The clauses that the facts were not proved to entail.
    unproved: Sequence[Clause] = ()
    explanations: Sequence[Explanation] = ()
    # The entries whose values would settle the verdict.
    observe: tuple[str, ...] = ()
    gave_up: bool = False


def judge(scene: Scene, components: Sequence[Component], prover: Prover, deadline: float) -> Judgement:
    """Past the deadline, no further violation is explained: each would name all the linked facts."""
    return _Judge(scene, prover, deadline).judgement(components)


class _Judge:
    def __init__(self, scene: Scene, prover: Prover, deadline: float) -> None:
        self._scene, self._prover, self._deadline = scene, prover, deadline
        self._outcomes: dict[Clause, Outcome] = {}
        self._observed: Prover | None = None

    def judgement(self, components: Sequence[Component]) -> Judgement:
        scene, outcomes, new, may_conflict = self._scene, self._outcomes, [], False
        for each in components:
            if each.outcomes is None:
                new.append(each)
            else:
                outcomes |= each.outcomes
                may_conflict |= each.may_conflict
        if new and (unsound := self._examine(new, is_all=len(new) == len(components))):
            return unsound
        standings, unproved, open_entries = [], [], list[str]()
        # For each rule that was not proved, what explains its refuted clauses.
        rules: dict[str, list[Explanation]] = {}
        for clause in filter(outcomes.__contains__, scene.clauses):
            found, can_fail, explanation, entries = outcomes[clause]
            standings.append(found)
            if can_fail is not False:
                unproved.append(clause)
                open_entries += entries
                rules.setdefault(clause.rule.name, []).extend([explanation] if explanation else ())
        if len(unproved) > 1 and (may_conflict or any(each.may_conflict for each in new)):
            self._add_conflicts(rules, unproved)
        if explanations := [*chain(*rules.values())]:
            return Judgement(Verdict.ANOMALOUS, standings, None, unproved, _distinct(explanations))
        if scene.gaps:
            others = len(scene.gaps) - 1
            more = f" (and {others} more line{'s' * (others > 1)})" if others else ""
            return Judgement(Verdict.UNKNOWN, standings, scene.gaps[0].reason + more, unproved)
        # The counts that may be higher than the rules were written out for.
        uncounted = [
            str(count_of(part))
            for part in scene.theory.quantified
            if self._whole().allows(within(count_of(part), scene.theory.bounds[part] + 1, INFINITY))
            is not False
        ]
        if not unproved and not uncounted:
            return Judgement(Verdict.NORMAL, standings)
        undecided = {clause.rule.name: None for clause in unproved if outcomes[clause].can_fail is None}
        reason = (
            f"{_GAVE_UP} {listing(undecided)}"
            if undecided
            else f"the facts leave {listing([*uncounted, *rules])} open"
        )
        observe = dict.fromkeys(uncounted + open_entries)
        return Judgement(Verdict.UNKNOWN, standings, reason, unproved, (), tuple(observe), bool(undecided))

    def _examine(self, components: Sequence[Component], *, is_all: bool) -> Judgement | None:
        """Find the outcomes of their clauses. It gives a judgement if the facts are not shown to agree."""
        facts = [fact for each in components for fact in each.facts]
        observed = self._prover.given(facts)
        consistent = observed.consistent()
        if consistent is None:
            return self._unsound(f"{_GAVE_UP} whether the facts agree with each other", gave_up=True)
        if not consistent:
            conflict = [line for fact in minimal_facts(self._prover, (), facts) for line in fact.lines]
            return self._unsound(f"the facts contradict each other: {listing(conflict)}", gave_up=False)
        self._observed = observed if is_all else None
        file, outcomes = self._scene.theory.file, self._outcomes
        narrow(known := dict[Entry, Range](), facts)
        failing: dict[Component, list[Clause]] = {}
        for component in components:
            for clause in component.clauses:
                can_fail = observed.allows(clause.negation)
                if can_fail is not False:
                    failing.setdefault(component, []).append(clause)
                    outcomes[clause] = Outcome(standing(file, clause, known), can_fail)
                elif not clause.is_remote and (found := standing(file, clause, known)) is not KEPT:
                    outcomes[clause] = Outcome(found)

        any_explained = False
        for component, clauses in failing.items():
            explainer = Explainer(self._prover, component.clauses, component.facts)
            for clause in clauses:
                if any_explained and time.monotonic() > self._deadline:
                    return None
                so_far = outcomes[clause][:2]
                if observed.allows(clause.formula) is False:
                    any_explained = True
                    outcomes[clause] = Outcome(*so_far, explainer.of_clause(clause))
                else:
                    entries = entries_of(simplify(clause.formula, known))
                    outcomes[clause] = Outcome(*so_far, None, [*map(str, entries)])
        self._remember([each for each in components if each.original], observed)
        return None

    def _remember(self, components: Sequence[Component], observed: Prover) -> None:
        outcomes, settled = self._outcomes, {}
        for component in components:
            own = {clause: outcomes[clause] for clause in component.clauses if clause in outcomes}
            if all(each.can_fail is not None for each in own.values()):
                left = [clause for clause, each in own.items() if each.can_fail and not each.explanation]
                component.may_conflict = len(left) > 1 and not _allows_all(observed, left)
                settled[component] = own
        if time.monotonic() <= self._deadline:
            for component, own in settled.items():
                component.outcomes = own

    def _unsound(self, reason: str, *, gave_up: bool) -> Judgement:
        scene, known = self._scene, dict[Entry, Range]()
        if not narrow(known, scene.facts):
            known.clear()
        standings = [standing(scene.theory.file, each, known) for each in scene.clauses if not each.is_remote]
        return Judgement(Verdict.UNKNOWN, standings, reason, gave_up=gave_up)

    def _add_conflicts(self, found: dict[str, list[Explanation]], unproved: Sequence[Clause]) -> None:
        """Explain each rule that is refuted only as a whole or, failing all else, several together."""
        rules, any_found = by_rule(unproved), any(found.values())
        for name, clauses in rules.items():
            if any_found and time.monotonic() > self._deadline:
                return
            if not found[name] and self._refutes(clauses):
                any_found = True
                found[name].append(self._of_rules([name]))
        if not any_found and len(rules) > 1 and self._refutes(unproved):
            names = minimal(self._whole(), list(rules), rules.__getitem__)
            found[names[0]].append(self._of_rules(names))

    def _refutes(self, clauses: Sequence[Clause]) -> bool:
        return len(clauses) > 1 and _allows_all(self._whole(), clauses) is False

    def _of_rules(self, names: Sequence[str]) -> Explanation:
        return Explainer(self._prover, self._scene.clauses, self._scene.facts).of_rules(names)

    def _whole(self) -> Prover:
        """A prover that assumes all the facts."""
        self._observed = self._observed or self._prover.given(self._scene.facts)
        return self._observed


def _distinct(explanations: list[Explanation]) -> list[Explanation]:
    """Several clauses may fail for the same facts, as both orders of a pair do."""
    if len(explanations) == 1:
        return explanations
    first: dict[object, Explanation] = {}
    for each in explanations:
        first.setdefault((each.violation.rules, each.facts, frozenset(each.violation.instances)), each)
    return list(first.values())


def _allows_all(prover: Prover, clauses: Sequence[Clause]) -> bool | None:
    return prover.allows(all_of([clause.formula for clause in clauses]))
