"""Everything that is suspect in a rule file."""

import time
from collections.abc import Iterator

from logicad_rules.analysis.bounds import written_out
from logicad_rules.analysis.lint.findings import Check, Finding
from logicad_rules.analysis.lint.redundancy import Redundancy
from logicad_rules.analysis.lint.unused import photo_flaws, unconstrained, unmarked, unused
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.region import Region
from logicad_rules.analysis.space import Space
from logicad_rules.engine.result import Verdict
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.language.declarations import NUMBER, TRUTH
from logicad_rules.language.diagnostics import Span
from logicad_rules.theory.printing import show_fact
from logicad_rules.theory.theory import Theory


def lint(theory: Theory, seconds: float) -> list[Finding]:
    """In the order of the file. Contradictory rules imply anything, so they are reported alone."""
    try:
        rules = Rules(theory)
    except LoadError as error:
        return [
            Finding(Check.CONTRADICTION, each.message, each.span, each.help) for each in error.diagnostics
        ]
    findings = [
        *_by_proof(rules, seconds),
        *unused(rules),
        *unconstrained(theory),
        *unmarked(rules.file),
        *photo_flaws(rules.theory),
    ]
    order = {source.path: place for place, source in enumerate(rules.file.sources)}
    findings.sort(key=lambda each: (order[each.span.source.path], each.span.start))
    return [finding for finding in findings if not finding.waived]


def _by_proof(rules: Rules, seconds: float) -> Iterator[Finding]:
    deadline = time.monotonic() + seconds
    file = rules.file
    first = file.rules[0].span if file.rules else Span(file.sources[0], 0, 1)
    try:
        rules.require_rules()
    except LogicadError as error:
        yield Finding(Check.EMPTY_PASSES, str(error), first, "add a `rule`")
        return
    try:
        (theory,) = written_out(rules.theory, deadline=deadline)
        space = Space(theory)
        # Loading lets rules through that it could not refute in time.
        if not Region(space.normal).possible(deadline):
            yield Finding(Check.CONTRADICTION, "the rules contradict each other", first, "loosen one of them")
            return
        if _empty_passes(rules, space, seconds):
            hint = "a photo that shows no product is called normal; add a rule on what must be there"
            yield Finding(Check.EMPTY_PASSES, "an empty scene passes", first, hint)
    except Undecided as limit:
        yield Finding(Check.UNDECIDED, f"{limit} on which scenes pass", first, "raise `--timeout`")
        return
    yield from Redundancy(theory, deadline).findings()


def _empty_passes(rules: Rules, space: Space, seconds: float) -> bool:
    amounts = (
        show_fact(entry, value, value)
        for entry, value in space.stated(space.origin).items()
        if entry.sort in (NUMBER, TRUTH)
        or (entry in rules.measures and entry.predicate in ("area", "area_in"))
    )
    result = rules.check(["nothing", *amounts], timeout=seconds)
    if result.gave_up:
        raise Undecided
    return result.verdict is Verdict.NORMAL
