"""The smallest repair: change the fewest entries, and those by the least."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from logicad_rules import limits
from logicad_rules.engine.explain import minimal
from logicad_rules.engine.result import Repair, Step
from logicad_rules.facts.readings import Fact, is_observable
from logicad_rules.facts.scene import Scene
from logicad_rules.language.declarations import NUMBER, TRUTH
from logicad_rules.language.numbers import Number, show
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.provers.z3.few_cases import few_cases
from logicad_rules.provers.z3.one_change import Values, one_change
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.claims import Claim, Links, narrow
from logicad_rules.theory.entries import defined, is_measure
from logicad_rules.theory.evaluate import Range, simplify
from logicad_rules.theory.formulas import Entry, all_of, equals, negate
from logicad_rules.theory.printing import show_fact, show_value
from logicad_rules.theory.theory import Clause, by_rule

_SIDES = ("left", "right", "top", "bottom")


class _Option(NamedTuple):
    words: str
    lines: list[str]


def repair(file: RuleFile, scene: Scene, unproved: Sequence[Clause], deadline: float) -> Repair | None:
    """None if the solver gives up. The scene must have consistent facts and no gaps."""
    steps: list[Step] = []
    lines: list[str] = []
    failing = set(unproved)
    for group in Links[Claim]([*scene.clauses, *scene.facts]).groups():
        facts = [claim for claim in group if isinstance(claim, Fact)]
        if failing.isdisjoint(group):
            lines += (line for fact in facts if fact.entries and not fact.is_default for line in fact.lines)
            continue
        clauses = [claim for claim in group if isinstance(claim, Clause)]
        step_deadline = min(deadline, time.monotonic() + limits.REPAIR_SECONDS)
        pairs = (
            one_change(facts, clauses, step_deadline)
            or few_cases(facts, clauses, step_deadline)
            or _optimised(facts, clauses, step_deadline)
        )
        if not pairs:
            return None
        options = sorted(_option(file, facts, clauses, *pair, deadline) for pair in pairs)
        mended = tuple(by_rule(clause for clause in clauses if clause in failing))
        steps.append(Step(mended, ", or ".join(dict.fromkeys(option.words for option in options))))
        lines += options[0].lines
    return Repair(tuple(steps), tuple(lines))


def _optimised(facts: list[Fact], clauses: list[Clause], deadline: float) -> list[tuple[Values, Values]]:
    from logicad_rules.provers.z3.nearest import nearest

    return nearest(facts, clauses, deadline) if time.monotonic() < deadline else []


def _option(
    file: RuleFile, facts: list[Fact], clauses: list[Clause], before: Values, after: Values, deadline: float
) -> _Option:
    after = {entry: value for entry, value in {**before, **after}.items() if is_observable(entry)}
    exactly: dict[Entry, Range] = {entry: (value, value) for entry, value in after.items()}
    observed: dict[Entry, Range] = {}
    narrow(observed, facts)
    changed = [entry for entry in after if before.get(entry, after[entry]) != after[entry]]
    words = [_change(file, entry, before[entry], after[entry]) for entry in changed]

    # The nearest scene starts from one reading and from a guess at each open entry. Say where that matters.
    sure = {entry: ends for entry, ends in exactly.items() if entry in changed or observed.get(entry) == ends}
    if guessed := [entry for entry in after if entry not in sure]:
        failure = Z3Prover(deadline, sure).given(
            [
                Claim(simplify(negate(all_of([clause.formula for clause in clauses])), sure)),
                *(fact for fact in facts if set(changed).isdisjoint(fact.entries)),
            ]
        )
        if failure.consistent() is not False:
            needed = minimal(failure, guessed, lambda entry: [Claim(equals(entry, after[entry]))])
            words.append("make sure of " + ", ".join(show_fact(entry, *exactly[entry]) for entry in needed))

    lines = [show_fact(entry, *exactly[entry]) for entry in after if simplify(defined(file, entry), exactly)]
    return _Option(" and ".join(words), lines)


def _change(file: RuleFile, entry: Entry, before: Number, after: Number) -> str:
    if entry.sort is TRUTH:
        return f"make {entry} {'true' if after else 'false'}"
    if entry.sort.constants:
        return f"change {entry} from {show_value(entry, before)} to {show_value(entry, after)}"
    if entry.sort is NUMBER:
        amount = f"{'add' if after > before else 'remove'} {abs(after - before)}"
        match entry.predicate, entry.arguments:
            case "count", [thing]:
                return f"{amount} {thing}"
            case "count_in", [thing, zone] if is_measure(file, entry):
                return f"{amount} {thing} in {zone}"
            case side, [thing] if side in _SIDES:
                return f"{amount} {thing} on the {side}"
    return f"{'raise' if after > before else 'lower'} {entry} from {show(before)} to {show(after)}"
