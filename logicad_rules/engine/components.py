"""The connected components of a scene, and what is remembered of them.

How a clause fares depends only on the facts that are linked to it. Scenes differ, but small components of
counts and kinds come again and again, so each is judged and repaired once.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logicad_rules.engine.explain import Explanation
from logicad_rules.engine.margins import Standing
from logicad_rules.engine.result import Step
from logicad_rules.facts.literals import Fact
from logicad_rules.facts.scene import Scene
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.numbers import Number
from logicad_rules.theory.claims import Claim
from logicad_rules.theory.formulas import Entry
from logicad_rules.theory.theory import Clause

# Of a component that is remembered.
_MOST_CLAIMS = 64
_MOST_CHARACTERS = 1_000


class Outcome(NamedTuple):
    """How a clause fares. `can_fail` is None where the prover gave up."""

    standing: Standing
    can_fail: bool | None = False
    # Where the facts refute it.
    explanation: Explanation | None = None
    # Where they neither refute nor entail it.
    open_entries: Sequence[str] = ()

    def restated(self, same: Mapping[Fact, Fact]) -> "Outcome":
        return self._replace(explanation=self.explanation.restated(same)) if self.explanation else self


class Mend(NamedTuple):
    """A component's share of a repair."""

    steps: Sequence[Step]
    facts: Sequence[str]
    after: Mapping[Entry, Number]
    # The parts of which some are to be added or removed.
    recounted: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class Component:
    clauses: list[Clause]
    facts: list[Fact]
    # Of one that is remembered: the first that said the same, if in other words.
    original: "Component | None" = None
    # The rest is filled in as it is worked out, and only with what no time limit has cut short.
    # A clause that holds with nothing to show has no outcome.
    outcomes: Mapping[Clause, Outcome] | None = None
    # Whether the facts may refute clauses together, of which they refute none alone.
    may_conflict: bool = True
    mend: Mend | None = None

    def follow(self, original: "Component") -> None:
        self.original = original
        if original.outcomes is not None:
            same = dict(zip(original.facts, self.facts, strict=True))
            self.may_conflict = original.may_conflict
            self.outcomes = {clause: each.restated(same) for clause, each in original.outcomes.items()}


class Components:
    """It remembers so many at `most`, and then starts afresh."""

    def __init__(self, most: int = 0) -> None:
        self._most = most
        self._known: dict[Collection[Claim], Component] = {}

    def of(self, scene: Scene) -> list[Component]:
        theory = scene.theory
        groups = theory.forest.components([*scene.closure, *scene.stated, *scene.defaults])
        return [self._known.get(frozenset(claims)) or self._new(claims) for claims in groups]

    def _new(self, claims: Sequence[Claim]) -> Component:
        facts = [each for each in claims if isinstance(each, Fact)]
        component = Component([each for each in claims if isinstance(each, Clause)], facts)
        if self._most and len(claims) <= _MOST_CLAIMS and _may_recur(facts):
            if len(self._known) >= self._most:
                self._known.clear()
            # Explanations prefer facts by the order of their lines.
            facts.sort(key=lambda fact: fact.lines)
            meaning = (*component.clauses, *[(fact.readings and fact.rest) or fact for fact in facts])
            component.follow(self._known.setdefault(meaning, component))
            self._known[frozenset(claims)] = component
        return component


def _may_recur(facts: Sequence[Fact]) -> bool:
    """A measured value or a serial number is new each time."""
    characters = 0
    for fact in facts:
        characters += sum(map(len, fact.lines))
        for entry in fact.entries:
            if not entry.sort.whole or entry.sort is TEXT:
                return False
    return characters <= _MOST_CHARACTERS
