"""Whether two rule files pass the same scenes."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from logicad_rules.analysis.bounds import exceeded, up_to, written_out
from logicad_rules.analysis.diff.alignment import Alignment
from logicad_rules.analysis.diff.drift import drift, unasked
from logicad_rules.analysis.diff.wording import Misreading, Misreadings, lacks
from logicad_rules.analysis.proving import Undecided
from logicad_rules.analysis.space import Space
from logicad_rules.analysis.testing.examples import reasons
from logicad_rules.analysis.testing.outcome import Status, show_scene
from logicad_rules.engine.result import Result, Verdict
from logicad_rules.engine.rules import Rules
from logicad_rules.language.diagnostics import listing, printable
from logicad_rules.language.measures import FOREIGN
from logicad_rules.theory.entries import defined
from logicad_rules.theory.formulas import conjuncts
from logicad_rules.theory.printing import show_fact
from logicad_rules.theory.theory import Theory

_MOST_MISREADINGS_TRIED = 50


@dataclass(frozen=True)
class Witness:
    """Facts that one file passes, with the other's `result`. `word` is one that they read differently."""

    facts: tuple[str, ...]
    result: Result
    word: str | None = None


@dataclass(frozen=True)
class Addition:
    """One file measures parts or zones that the other lacks, and so cannot read of.

    It is proved that whatever values keep this file's rules keep the other's too.
    """

    names: tuple[str, ...]


Found = Witness | Addition | Undecided | None


@dataclass(frozen=True)
class Difference:
    """`looser` is a scene that only the new file passes, and `stricter` one that only the old file passes.

    Each is None where it is proved that there is none. `drift` says how photos may now give other facts.
    """

    looser: Found
    stricter: Found
    drift: tuple[str, ...]
    # For how many instances the proofs hold, unless they do for all.
    caveat: str = ""

    @property
    def same(self) -> bool:
        return not (self.looser or self.stricter or self.drift)

    @property
    def status(self) -> Status:
        if self.drift or any(isinstance(each, Witness | Addition) for each in (self.looser, self.stricter)):
            return Status.FAILED
        return Status.PASSED if self.same else Status.UNDECIDED

    def __str__(self) -> str:
        if self.same:
            return f"the same: both files pass exactly the same scenes{self.caveat}"
        lines = [*_direction("looser", self.looser, "new", "old", self.caveat)]
        if self.drift and not isinstance(self.looser, Witness):
            lines.append("  a PHOTO that the old file rejects may still pass, as perception has changed")
        lines += _direction("stricter", self.stricter, "old", "new", self.caveat)
        if self.drift:
            lines.append("CHANGED PERCEPTION: the same photo may give other facts, which no proof covers")
        return "\n".join([*lines, *(f"  {printable(change)}" for change in self.drift)])


def _direction(change: str, found: Found, passing: str, other: str, caveat: str) -> Iterator[str]:
    match found:
        case None:
            yield f"not {change}: the {other} file passes all facts that the {passing} one passes{caveat}"
        case Addition(names):
            proved = f"whatever keeps the {passing} rules keeps the {other} ones{caveat}"
            yield f"not {change} in its rules: {proved}"
            yield f"  only the {passing} file can read facts about {printable(listing(names))}"
        case Undecided():
            yield f"UNDECIDED whether {change}: {printable(str(found))}"
        case Witness(facts, result, word):
            cause = f" in its words, such as `{printable(word)}`" if word else ""
            yield f"{change.upper()}{cause}: only the {passing} file passes\n{show_scene(facts)}"
            yield f"  the {other} file calls it {result.verdict}:"
            yield from (f"    {printable(reason)}" for reason in reasons(result))


def diff(old: Rules, new: Rules, seconds: float) -> Difference:
    """The solver has `seconds` for each direction."""
    old.require_rules()
    new.require_rules()
    deadline, changes = time.monotonic() + seconds, tuple(drift(old, new))
    try:
        before, after = written_out(old.theory, new.theory, deadline=deadline)
        bounds = {**before.bounds, **after.bounds}
        caveat = up_to(exceeded(before, bounds, deadline) | exceeded(after, bounds, deadline))
    except Undecided as limit:
        return Difference(limit, limit, changes)
    looser, stricter = _only(new, old, (after, before), seconds), _only(old, new, (before, after), seconds)
    return Difference(looser, stricter, changes, caveat)


def _only(ours: Rules, theirs: Rules, theories: tuple[Theory, Theory], seconds: float) -> Found:
    """A scene that ours passes and theirs does not. Nothing is a witness until `check` agrees."""
    deadline = time.monotonic() + seconds

    def confirmed(facts: tuple[str, ...], word: str | None = None) -> Witness | None:
        passed, result = (rules.check(facts, timeout=seconds) for rules in (ours, theirs))
        if passed.gave_up or result.gave_up:
            raise Undecided
        differ = passed.verdict is Verdict.NORMAL and result.verdict is not Verdict.NORMAL
        return Witness(facts, result, word) if differ else None

    try:
        facts = _against_their_rules(*theories, deadline)
        if facts and (witness := confirmed(facts)):
            return witness
        # Those that are only about an addition come last, so that they never stand in for a real one.
        misreadings = sorted(Misreadings(ours.theory, theirs.file), key=lambda each: bool(each.lacking))
        if misreadings and misreadings[0].lacking and not (facts or unasked(theirs, ours)):
            return _addition(ours, theirs, misreadings)
        del misreadings[_MOST_MISREADINGS_TRIED:]
        for scene, word in _scenes_with(misreadings, theories[0], deadline):
            if witness := confirmed(scene, word):
                return witness
    except Undecided as limit:
        return limit
    if misreadings:
        words = listing(dict.fromkeys(each.word for each in misreadings))
        return Undecided(f"the files read {words} differently, though no scene was found that shows it")
    return Undecided() if facts else None


def _addition(ours: Rules, theirs: Rules, misreadings: list[Misreading]) -> Addition:
    """A grid stands for its cells, unless only the cells are new."""
    zones = ours.file.zones.values()
    grids = {each.name: each.cell_of for each in zones if each.cell_of and lacks(theirs.file, each.cell_of)}
    names = (name for each in misreadings for name in each.lacking if name != FOREIGN)
    return Addition(tuple(dict.fromkeys(grids.get(name, name) for name in names)))


def _against_their_rules(ours: Theory, theirs: Theory, deadline: float) -> tuple[str, ...] | None:
    alignment = Alignment(ours, theirs)
    given = [*alignment.space.normal, *alignment.links]
    # Most rules are unchanged, and need no proof.
    kept = {each for formula in given for each in conjuncts(formula)}
    changed = [each for formula in alignment.their_rules for each in conjuncts(formula) if each not in kept]
    values = alignment.space.counterexample(given, changed, deadline)
    return None if values is None else alignment.facts(values)


def _scenes_with(
    misreadings: list[Misreading], theory: Theory, deadline: float
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each with its word. Those in which the word gives a value come first, as they are easier to follow."""
    indirect: list[tuple[tuple[str, ...], str]] = []
    for misreading in misreadings:
        entry, word = misreading.entry, misreading.word
        space = Space(theory, [entry])
        for wanted in misreading.values:
            if time.monotonic() > deadline:
                raise Undecided
            values = space.smallest([*space.normal, defined(theory.file, entry), wanted], deadline)
            if values is not None:
                others = [show_fact(e, each, each) for e, each in space.stated(values).items() if e != entry]
                value = values[entry]
                yield from (((*others, fact), word) for fact in misreading.facts(value))
                plain = show_fact(entry, value, value)
                indirect += (((*others, plain, fact), word) for fact in misreading.redundant_facts(value))
    for scene in indirect:
        if time.monotonic() > deadline:
            raise Undecided
        yield scene
