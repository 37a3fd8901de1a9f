"""The good photos, tried on the finished rules."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from logicad_rules import Rules, Verdict
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.resolve import CLOSED_PARTS
from logicad_rules.theory.entries import is_measure


def rejections(rules: Rules, facts: Mapping[str, str], users: Collection[str]) -> Iterator[str]:
    """Which rules reject which good photos. Those that need a language model cannot be judged here."""
    unmeasured = {
        clause.rule.name
        for clause in rules.theory.clauses
        if not all(is_measure(rules.file, entry) for entry in clause.entries)
    }
    rejected: dict[str, dict[str, None]] = defaultdict(dict)
    doubted = []
    for photo, scene in facts.items() if rules.file.rules else ():
        result = rules.check(scene)
        for violation in result.violations:
            for rule in violation.rules if unmeasured.isdisjoint(violation.rules) else ():
                rejected[rule][photo] = None
        if result.verdict is Verdict.UNKNOWN and not unmeasured:
            doubted.append(photo)
    for rule, photos in rejected.items():
        whose = "your rule" if rule in users and rule != CLOSED_PARTS else "the rule"
        hint = "; mark one of them as a reference, or `allow foreign`" if rule == CLOSED_PARTS else ""
        yield f"{whose} `{rule}` rejects {_share(photos, facts)}{hint}"
    if doubted:
        yield f"parts in doubt make the verdict `unknown` for {_share(doubted, facts)}"
    if unmeasured:
        yield f"not tried on the photos, as they need a language model: {listing(sorted(unmeasured))}"


def _share(some: Collection[str], photos: Collection[str]) -> str:
    return f"{len(some)} of {len(photos)} good photos: {listing(some, 3)}"
