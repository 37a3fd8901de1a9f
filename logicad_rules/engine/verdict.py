"""The verdict on a scene. A product passes only when it is proved good."""

import time
from collections.abc import Iterator, Sequence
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


def judge(scene: Scene, prover: Prover, deadline: float = INFINITY) -> Judgement:
    """Past the deadline, no further violation is explained: each would name all the linked facts."""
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
    # Several clauses may fail for the same facts, as both orders of a pair do.
    distinct: dict[object, Explanation] = {}
    for each in _explanations(scene, unproved, prover, observed) if unproved else ():
        distinct.setdefault((each.rules, each.facts, frozenset(each.instances)), each)
        if time.monotonic() > deadline:
            break
    if distinct:
        return Judgement(Verdict.ANOMALOUS, None, unproved, list(distinct.values()))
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
) -> Iterator[Explanation]:
    explainer = Explainer(prover, scene)
    rules = by_rule(unproved)

    def refuted(clauses: Sequence[Clause]) -> bool:
        return observed.allows(all_of(clause.formula for clause in clauses)) is False

    any_refuted = False
    for name, clauses in rules.items():
        failing = [clause for clause in clauses if observed.allows(clause.formula) is False]
        if failing or (len(clauses) > 1 and refuted(clauses)):
            any_refuted = True
            yield from map(explainer.of_clause, failing) if failing else [explainer.of_rules([name])]
    if not any_refuted and len(rules) > 1 and refuted(unproved):
        yield explainer.of_rules(minimal(observed, list(rules), rules.__getitem__))
