"""Whether two rule files pass the same scenes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from logicad_rules.analysis.alignment import Alignment
from logicad_rules.analysis.drift import drift
from logicad_rules.analysis.examples import gave_up
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.space import Space
from logicad_rules.analysis.wording import Misreading, Misreadings
from logicad_rules.language.diagnostics import listing
from logicad_rules.result import Result, Verdict
from logicad_rules.rules import Rules
from logicad_rules.theory.entries import defined
from logicad_rules.theory.formulas import conjuncts
from logicad_rules.theory.printing import show_fact

_MOST_MISREADINGS_TRIED = 50


@dataclass(frozen=True)
class Witness:
    """Facts that one file passes, with the other's `result`. `word` is one that they read differently."""

    facts: tuple[str, ...]
    result: Result
    word: str | None = None


@dataclass(frozen=True)
class Difference:
    """`looser` is a scene that only the new file passes, and `stricter` one that only the old file passes.

    Each is None where it is proved that there is none. `drift` says how photos may now give other facts.
    """

    looser: Witness | Undecided | None
    stricter: Witness | Undecided | None
    drift: tuple[str, ...]

    @property
    def same(self) -> bool:
        return not (self.looser or self.stricter or self.drift)


def diff(old: Rules, new: Rules, seconds: float) -> Difference:
    """The solver has `seconds` for each direction."""
    old.require_rules()
    new.require_rules()
    return Difference(_only(new, old, seconds), _only(old, new, seconds), tuple(drift(old, new)))


def _only(ours: Rules, theirs: Rules, seconds: float) -> Witness | Undecided | None:
    """A scene that ours passes and theirs does not. Nothing is a witness until `check` agrees."""
    deadline = time.monotonic() + seconds

    def confirmed(facts: tuple[str, ...], word: str | None = None) -> Witness | None:
        passed, result = (rules.check(facts, timeout=seconds) for rules in (ours, theirs))
        if gave_up(passed) or gave_up(result):
            raise Undecided
        differ = passed.verdict is Verdict.NORMAL and result.verdict is not Verdict.NORMAL
        return Witness(facts, result, word) if differ else None

    try:
        facts = _against_their_rules(ours, theirs, deadline)
        if facts and (witness := confirmed(facts)):
            return witness
        misreadings = list(islice(Misreadings(ours.theory, theirs.file), _MOST_MISREADINGS_TRIED))
        for misreading in misreadings:
            for scene in _scenes_with(misreading, ours, deadline):
                if witness := confirmed(scene, misreading.word):
                    return witness
    except Undecided as limit:
        return limit
    if misreadings:
        words = listing(dict.fromkeys(each.word for each in misreadings))
        return Undecided(f"the files read {words} differently, though no scene was found that shows it")
    return Undecided() if facts else None


def _against_their_rules(ours: Rules, theirs: Rules, deadline: float) -> tuple[str, ...] | None:
    alignment = Alignment(ours.theory, theirs.theory)
    given = [*alignment.space.normal, *alignment.links]
    # Most rules are unchanged, and need no proof.
    kept = {each for formula in given for each in conjuncts(formula)}
    changed = [each for formula in alignment.their_rules for each in conjuncts(formula) if each not in kept]
    values = alignment.space.smallest_against(given, changed, deadline)
    return None if values is None else alignment.facts(values)


def _scenes_with(misreading: Misreading, rules: Rules, deadline: float) -> Iterator[tuple[str, ...]]:
    entry = misreading.entry
    space = Space(rules.theory, [entry])
    for wanted in misreading.values:
        if time.monotonic() > deadline:
            raise Undecided
        values = space.smallest([*space.normal, defined(rules.file, entry), wanted], deadline)
        if values is not None:
            others = [show_fact(e, value, value) for e, value in space.stated(values).items() if e != entry]
            yield from ((*others, fact) for fact in misreading.facts(values[entry]))
