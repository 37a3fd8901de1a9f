"""Photos, tried on learned rules: by cross-validation, and on the finished file."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from scipy.stats import binomtest

from logicad_rules import Rules, Verdict
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.resolve import CLOSED_PARTS
from logicad_rules.learning.samples import FEWEST, Sample, Table
from logicad_rules.theory.entries import is_measure

_FOLDS = 10


def unmeasured(rules: Rules) -> set[str]:
    """The rules that need more than measures, and so cannot be judged here."""
    return {
        clause.rule.name
        for clause in rules.theory.clauses
        if not all(is_measure(rules.file, entry) for entry in clause.entries)
    }


def judge(rules: Rules, sample: Sample) -> tuple[Verdict, list[str]]:
    """The verdict by the rules on measures, and those of them that are violated."""
    if not any(rule.formula for rule in rules.file.rules):
        return Verdict.NORMAL, []
    result, others = rules.check(sample.facts), unmeasured(rules)
    violated = [name for each in result.violations if others.isdisjoint(each.rules) for name in each.rules]
    if violated:
        return Verdict.ANOMALOUS, list(dict.fromkeys(violated))
    return Verdict.NORMAL if others else result.verdict, []


def cross_validate(table: Table, fit: Callable[[Table], Rules]) -> dict[str, bool]:
    """Whether each photo is rejected by rules that were learned, from the start, without it."""
    tried = [sample for sample in table.samples if not sample.trusted] if len(table.samples) > FEWEST else []
    rejected: dict[str, bool] = {}
    for fold in range(min(_FOLDS, len(tried))):
        held_out = {sample.name: sample for sample in tried[fold::_FOLDS]}
        rules = fit(replace(table, samples=[each for each in table.samples if each.name not in held_out]))
        rejected |= {name: judge(rules, sample)[0] is not Verdict.NORMAL for name, sample in held_out.items()}
    return rejected


def false_rejects(rejected: Collection[bool]) -> str:
    """The rate, with the upper end of its Clopper-Pearson interval."""
    if not rejected:
        return "too few photos to estimate the false-reject rate"
    test = binomtest(sum(rejected), len(rejected), alternative="less")
    rate = f"{test.statistic:.0%} (below {test.proportion_ci().high:.0%} with 95% confidence)"
    return f"cross-validation rejects {test.k} of {test.n} good photos: a false-reject rate of {rate}"


def rejections(rules: Rules, samples: Sequence[Sample], users: Collection[str]) -> Iterator[str]:
    """Which rules reject which good photos, each measured as if it were not among those to compare with."""
    rejected: dict[str, list[str]] = defaultdict(list)
    doubted = []
    for sample in samples:
        verdict, violated = judge(rules, sample)
        for rule in violated:
            rejected[rule].append(sample.name)
        if verdict is Verdict.UNKNOWN:
            doubted.append(sample.name)

    def share(some: Sequence[str]) -> str:
        return f"{len(some)} of {len(samples)} good photos: {listing(some, 3)}"

    others: dict[str, None] = {}
    learned = []
    for rule, photos in rejected.items():
        if rule in users and rule != CLOSED_PARTS:
            yield f"your rule `{rule}` rejects {share(photos)}"
        else:
            others |= dict.fromkeys(photos)
            learned.append(rule)
    if learned:
        yield f"if they were new, {listing(learned, 4)} would reject {share(list(others))}"
    if doubted:
        yield f"parts in doubt make the verdict `unknown` for {share(doubted)}"
    if untried := unmeasured(rules):
        yield f"not tried on the photos, as they need facts that are not measured: {listing(sorted(untried))}"
