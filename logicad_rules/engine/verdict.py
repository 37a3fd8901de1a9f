"""The verdict on a scene. A product passes only when it is proved good."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from logicad_rules.engine.explain import Explainer, Explanation, minimal, minimal_facts
from logicad_rules.engine.result import Verdict
from logicad_rules.facts.scene import Scene
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.numbers import INFINITY
from logicad_rules.provers import Prover
from logicad_rules.theory.entries import count_of
from logicad_rules.theory.formulas import Entry, all_of, within
from logicad_rules.theory.theory import Clause, by_rule

_GAVE_UP = "the prover ran out of time or gave up on"


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str | None = None
    # The clauses that the facts were not proved to entail.
    unproved: Sequence[Clause] = ()
    explanations: Sequence[Explanation] = ()
    # The counts that may be higher than the rules were written out for.
    uncounted: Sequence[Entry] = ()
    gave_up: bool = False


def judge(scene: Scene, prover: Prover) -> Judgement:
    facts = scene.facts
    observed = prover.given(facts)
    consistent = observed.consistent()
    if consistent is None:
        return Judgement(Verdict.UNKNOWN, f"{_GAVE_UP} whether the facts agree with each other", gave_up=True)
    if not consistent:
        conflict = [line for fact in minimal_facts(prover, (), facts) for line in fact.lines]
        return Judgement(Verdict.UNKNOWN, f"the facts contradict each other: {listing(conflict)}")

    can_fail = {
        clause: answer
        for clause in scene.clauses
        if (answer := observed.allows(clause.negation)) is not False
    }
    unproved = list(can_fail)
    if unproved:
        explanations = _explanations(scene, unproved, prover, observed)
        if explanations:
            return Judgement(Verdict.ANOMALOUS, None, unproved, explanations)
    if scene.gaps:
        others = len(scene.gaps) - 1
        more = f" (and {others} more line{'s' * (others > 1)})" if others else ""
        return Judgement(Verdict.UNKNOWN, scene.gaps[0].reason + more, unproved)
    theory = scene.theory
    uncounted = [
        count_of(part)
        for part in theory.quantified
        if observed.allows(within(count_of(part), theory.bounds[part] + 1, INFINITY)) is not False
    ]
    if not unproved and not uncounted:
        return Judgement(Verdict.NORMAL)
    undecided = by_rule(clause for clause, answer in can_fail.items() if answer is None)
    reason = (
        f"{_GAVE_UP} {listing(undecided)}"
        if undecided
        else f"the facts leave {listing([*map(str, uncounted), *by_rule(unproved)])} open"
    )
    return Judgement(Verdict.UNKNOWN, reason, unproved, uncounted=uncounted, gave_up=bool(undecided))


def _explanations(
    scene: Scene, unproved: list[Clause], prover: Prover, observed: Prover
) -> list[Explanation]:
    explainer = Explainer(prover, scene)
    rules = by_rule(unproved)

    def refuted(clauses: Sequence[Clause]) -> bool:
        return observed.allows(all_of(clause.formula for clause in clauses)) is False

    explanations: list[Explanation] = []
    for name, clauses in rules.items():
        found = [
            explainer.of_clause(clause) for clause in clauses if observed.allows(clause.formula) is False
        ]
        if not found and len(clauses) > 1 and refuted(clauses):
            found = [explainer.of_rules([name])]
        explanations += _distinct(found)
    if not explanations and len(rules) > 1 and refuted(unproved):
        explanations.append(explainer.of_rules(minimal(observed, list(rules), rules.__getitem__)))
    return explanations


def _distinct(explanations: list[Explanation]) -> Iterable[Explanation]:
    """Several clauses may fail for the same facts, as both orders of a pair do."""
    first: dict[object, Explanation] = {}
    for each in explanations:
        first.setdefault((each.facts, frozenset(each.instances)), each)
    return first.values()
