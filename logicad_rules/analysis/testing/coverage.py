"""The rules that no example violates, and an example for each."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logicad_rules.analysis.bounds import written_out
from logicad_rules.analysis.proving import Undecided, decided, prover_for
from logicad_rules.analysis.space import Space, forbidden_entries
from logicad_rules.analysis.testing.outcome import show_scene
from logicad_rules.engine.rules import Rules
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.words import normalise
from logicad_rules.provers.z3.nearest import exactly
from logicad_rules.theory.claims import Claim, Links
from logicad_rules.theory.evaluate import simplify
from logicad_rules.theory.formulas import Formula, all_of, any_of
from logicad_rules.theory.theory import Clause, by_rule

# Unless more are asked for, offers stop at whichever comes first.
OFFERS = 20
_OFFERED_FACTS = 1_000


@dataclass(frozen=True)
class Offer:
    name: str
    violates: tuple[str, ...]
    facts: tuple[str, ...]

    def __str__(self) -> str:
        return f"example {self.name} violates {', '.join(self.violates)}:\n{show_scene(self.facts)}"


def uncovered(file: RuleFile) -> list[str]:
    covered = {name for example in file.examples for name in example.violates}
    return [rule.name for rule in file.rules if rule.name not in covered]


def offers(rules: Rules, seconds: float, most: int | None = None) -> Iterator[str]:
    """Paragraphs to paste into the file: an example, or else a comment, for each rule that lacks one."""
    if names := uncovered(rules.file):
        yield f"\n# No example violates {listing(names, OFFERS)}."
    facts = 0
    for done, name in enumerate(names):
        if (done >= OFFERS or facts >= _OFFERED_FACTS) if most is None else done >= most:
            yield f"# `--offers {len(names)}` writes an example for each."
            return
        try:
            example = offer(rules, name, seconds)
        except Undecided as limit:
            yield f"# Undecided for `{name}`: {limit}."
            facts += _OFFERED_FACTS
        else:
            bound = ", up to a bound on the instances" if rules.quantified else ""
            yield str(example or f"# No scene violates `{name}`{bound}.")
            facts += len(example.facts) if example else 0


def offer(rules: Rules, name: str, seconds: float) -> Offer | None:
    """The smallest example that violates the rule, and others only if it must. None if it cannot fail."""
    deadline = time.monotonic() + seconds
    (theory,) = written_out(rules.theory, deadline=deadline)
    space = Space(theory, forbidden_entries(theory))
    own = [clause for clause in space.clauses if clause.rule.name == name]
    breach = any_of(clause.negation for clause in own)
    others = [clause for clause in space.clauses if clause.rule.name != name]
    kept = satisfiable_with(others, all_of([breach, space.stateable]), deadline)
    values = space.smallest([breach, *kept], deadline)
    if values is None:
        return None
    facts = space.facts(values)
    known = exactly(values)
    fault, *further = (clause for clause in own if simplify(clause.formula, known) is not True)
    if further:
        # One empty cell makes a sharper test than an empty tray, where it takes no more facts.
        elsewhere = [clause.formula for clause in own if set(clause.entries) != set(fault.entries)]
        if near_miss := space.smallest([fault.negation, *elsewhere, *kept], deadline):
            facts = min(space.facts(near_miss), facts, key=len)
    names = rules.check(facts, timeout=seconds).violated
    if name not in names:
        raise Undecided
    return Offer(_example_name(rules.file, name), names, facts)


def satisfiable_with(others: Sequence[Clause], breach: Formula, deadline: float) -> list[Formula]:
    """A maximal satisfiable subset of the other rules, given the breach. Earlier rules are preferred."""
    claim = Claim(breach)
    linked = by_rule(Links(others).reach(claim.entries))
    prover = prover_for(linked, deadline).given([claim])
    lost: set[str] = set()
    pending = [list(linked)] if linked and decided(prover.consistent()) else []
    while pending:
        names = pending.pop()
        keeping = prover.given(clause for name in names for clause in linked[name])
        if decided(keeping.consistent()):
            prover = keeping
        elif len(names) == 1:
            lost.update(names)
        else:
            pending += (names[len(names) // 2 :], names[: len(names) // 2])
    # A rule that is lost anyway is still kept wherever it has no bearing on the breach.
    dropped = {clause for name in lost for clause in linked[name]}
    return [clause.formula for clause in others if clause not in dropped]


def _example_name(file: RuleFile, rule: str) -> str:
    name = "breaks_" + re.sub(r"[()]", "_", rule).rstrip("_")
    taken = {normalise(example.name) for example in file.examples}
    while normalise(name) in taken:
        name += "_too"
    return name
