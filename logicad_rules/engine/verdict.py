"""The verdict on a scene. A product passes only when it is proved good."""

from collections.abc import Sequence
from typing import NamedTuple

from logicad_rules.engine.explain import Explainer, Explanation, minimal, minimal_facts
from logicad_rules.engine.result import Verdict
from logicad_rules.facts.scene import Scene
from logicad_rules.language.diagnostics import listing
from logicad_rules.provers import Prover
from logicad_rules.theory.formulas import all_of
from logicad_rules.theory.theory import Clause, by_rule

_GAVE_UP = "the prover ran out of time or gave up on"


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str | None = None
    # The clauses that the facts were not proved to entail.
    unproved: Sequence[Clause] = ()
    explanations: Sequence[Explanation] = ()


def judge(scene: Scene, prover: Prover) -> Judgement:
    facts = scene.facts
    observed = prover.given(facts)
    consistent = observed.consistent()
    if consistent is None:
        return Judgement(Verdict.UNKNOWN, f"{_GAVE_UP} whether the facts agree with each other")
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
    if not unproved:
        return Judgement(Verdict.NORMAL)
    undecided = by_rule(clause for clause, answer in can_fail.items() if answer is None)
    reason = (
        f"{_GAVE_UP} {listing(undecided)}"
        if undecided
        else f"the facts leave {listing(by_rule(unproved))} open"
    )
    return Judgement(Verdict.UNKNOWN, reason, unproved)


def _explanations(
    scene: Scene, unproved: list[Clause], prover: Prover, observed: Prover
) -> list[Explanation]:
    explainer = Explainer(prover, scene.facts, scene.clauses)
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
        explanations += dict.fromkeys(found)
    if not explanations and len(rules) > 1 and refuted(unproved):
        explanations.append(explainer.of_rules(minimal(observed, list(rules), rules.__getitem__)))
    return explanations
