"""The facts of several descriptions, to one scene."""

from collections import Counter
from collections.abc import Sequence

from logicad_perception.vlm.prompts import OFF_TOPIC
from logicad_rules import Result, Rules, Verdict, incomplete


def judged(rules: Rules, facts: Sequence[str], measured: str) -> tuple[Sequence[str], Result]:
    """One description's facts and their result. Defaults alone never pass: the model may not have looked."""
    result = rules.check([measured, *facts])
    if result.verdict is Verdict.NORMAL and not any(fact.entries for fact in rules.scene(facts).stated):
        return judged(rules, [incomplete("the model stated no facts")], measured)
    return facts, result


def dissents(facts: Sequence[str], result: Result, others: Sequence[Result]) -> bool:
    """Whether an outlier is all that keeps the product from passing, and so must be kept.

    Embeddings follow wording more than meaning: the one description that saw a defect may well stand apart.
    """
    return (
        all(other.verdict is Verdict.NORMAL for other in others)
        and result.verdict is not Verdict.NORMAL
        and list(facts) != [OFF_TOPIC]
    )


def agreed(rules: Rules, scenes: Sequence[tuple[Sequence[str], Result]], measured: str) -> Sequence[str]:
    """The most typical description's facts if all have one verdict, and otherwise facts that are `unknown`.

    Joining them with `or` would not do: a description that contradicts itself would drop out of the readings.
    """
    outcomes = [_outcome(result) for _, result in scenes]
    counts = Counter(outcomes)
    if len({result.verdict for _, result in scenes}) == 1:
        return scenes[outcomes.index(counts.most_common(1)[0][0])][0]
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    dispute = incomplete(f"the descriptions disagree: {tally}")
    first, *others = (rules.scene(facts).lines for facts, _ in scenes)
    shared = [dispute, *(line for line in first if all(line in other for other in others))]
    # A count that all state may still be only a part of the total in one of them.
    return shared if rules.check([measured, *shared]).verdict is Verdict.UNKNOWN else [dispute]


def _outcome(result: Result) -> str:
    violated = sorted({rule for violation in result.violations for rule in violation.rules})
    why = ", ".join(violated) or result.reason
    return f"{result.verdict} ({why})" if why else result.verdict
