"""A loaded rule file, and the checking of facts against it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from logicad_rules import limits
from logicad_rules.engine.components import Components
from logicad_rules.engine.explain import Explainer, Explanation
from logicad_rules.engine.loading import contradictions, load_theory, locate
from logicad_rules.engine.margins import assess
from logicad_rules.engine.repair import smallest_repair
from logicad_rules.engine.result import Result, Verdict
from logicad_rules.engine.verdict import judge
from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.facts.scene import Scene, SceneReader
from logicad_rules.language.collector import without_collector
from logicad_rules.language.includes import Reader, read_rule_file
from logicad_rules.provers import Prover
from logicad_rules.provers.z3.prover import Z3Prover
from logicad_rules.theory.formulas import Entry
from logicad_rules.theory.theory import Theory

Facts = str | Iterable[str]

_REMEMBERED_COMPONENTS = 4_000


def load(rules: str | Path) -> "Rules":
    """Load the rule file at a path, or a bundled rule set by its name. Mistakes in it raise `LoadError`."""
    path = locate(rules)
    return Rules(load_theory(path, read_rule_file(path)))


def loads(text: str | bytes, path: str | Path = "rules.logic", *, read: Reader = read_rule_file) -> "Rules":
    """Load rules from text, as if it were saved at `path`.

    `read` gives the bytes of each included file. A `LogicadError` that it raises is shown at the `include`.
    """
    content = text.encode(errors="replace") if isinstance(text, str) else text
    return Rules(load_theory(Path(path), content, read))


class Rules:
    """It keeps nothing from one check to the next that could change a result, and threads may share it."""

    def __init__(self, theory: Theory) -> None:
        if problems := contradictions(theory):
            raise LoadError(problems)
        self.theory = theory
        self.file = theory.file
        self._reader = SceneReader(theory)
        self._components = Components(_REMEMBERED_COMPONENTS + 2 * len(theory.clauses))

    def __repr__(self) -> str:
        return f"<Rules {self.file.product}>"

    @property
    def sha256(self) -> str:
        return self.file.sha256

    @property
    def measures(self) -> tuple[Entry, ...]:
        """What perception must measure for these rules, where there are two of each `quantified` part."""
        return self.theory.measures

    @property
    def quantified(self) -> tuple[str, ...]:
        """The parts whose instances the rules range over."""
        return self.theory.quantified

    def measures_for(self, counts: Mapping[str, int]) -> tuple[Entry, ...]:
        """What perception must measure where it has found so many of each `quantified` part."""
        return self.theory.up_to(counts).measures

    def scene(self, facts: Facts) -> Scene:
        if type(facts) is not str and isinstance(facts, Mapping):
            # Its keys alone would be read, so that `{"sealed": False}` would say that the box is sealed.
            raise LogicadError('facts are text or a list of lines, not a mapping: write "not sealed"')
        text = facts if isinstance(facts, str) else "\n".join(facts)
        with without_collector(len(text)):
            return self._reader.read(text)

    def require_rules(self) -> None:
        """A file of vocabulary or marks alone loads, but would pass anything."""
        if not self._has_rules:
            raise LogicadError(f"`{self.file.path}` has no rule, so it would pass anything")

    def check(
        self,
        facts: Facts,
        *,
        prover: str = "z3",
        explanations: int = 1,
        repair: bool = False,
        timeout: float = limits.SOLVER_SECONDS,
    ) -> Result:
        """Judge one scene, given as the text of a facts file or as its lines.

        `explanations` is how many minimal ones to look for against each violated rule, `repair` asks for the
        smallest repair of an anomalous product, and `timeout` is the seconds that the prover gets in all.
        """
        self.require_rules()
        scene = self.scene(facts)
        deadline = time.monotonic() + timeout
        backend = self._prover(prover, deadline)
        # Another prover is asked for as a second opinion, which must be its own.
        memory = self._components if prover == "z3" else Components()
        components = memory.of(scene)
        verdict, standings, reason, unproved, found, observe, gave_up = judge(
            scene, components, backend, deadline
        )
        truncated = False
        if explanations > 1 and found:
            explainer = Explainer(backend, scene.clauses, scene.facts)
            found, truncated = _with_further(found, explainer, explanations)
        truncated |= bool(found) and time.monotonic() > deadline
        score, measurements = assess(self.file, verdict, standings)
        mendable = repair and verdict is Verdict.ANOMALOUS and not scene.gaps
        return Result(
            verdict=verdict,
            facts=scene.lines,
            violations=tuple([each.violation for each in found]),
            reason=reason,
            score=score,
            measurements=measurements,
            observe=observe,
            unreadable=tuple([gap.reason for gap in scene.gaps]) if scene.gaps else (),
            repair=smallest_repair(scene, components, unproved, deadline) if mendable else None,
            truncated=truncated,
            gave_up=gave_up,
        )

    def compile(self, facts: Facts | None = None) -> str:
        """Prover9 input. With facts, its goal is their negation: a proof shows that they break the rules."""
        from logicad_rules.provers.prover9.input import theory_input

        return theory_input(self.theory, None if facts is None else self.scene(facts))

    @cached_property
    def _has_rules(self) -> bool:
        closes = any(predicate.closed is not None for predicate in self.file.vocabulary.predicates.values())
        return closes or any(rule.formula is not None for rule in self.file.rules)

    def _prover(self, name: str, deadline: float) -> Prover:
        if name == "z3":
            return Z3Prover(deadline)
        if name == "prover9":
            from logicad_rules.provers.prover9.prover import Prover9, find_program

            return Prover9(find_program(), deadline)
        raise LogicadError(f"unknown prover `{name}`: choose `z3` or `prover9`")


def _with_further(
    found: Sequence[Explanation], explainer: Explainer, most: int
) -> tuple[list[Explanation], bool]:
    explanations: list[Explanation] = []
    truncated = False
    for _, group in groupby(found, lambda explanation: explanation.violation.rules):
        first = list(group)
        further, complete = explainer.further(first, most)
        explanations += first + further
        truncated |= not complete
    return explanations, truncated
