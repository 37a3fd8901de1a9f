"""Perception and the engine, joined: one input in, one inspection out."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from logicad_perception.observation import Context
from logicad_perception.vlm.settings import Settings
from logicad_rules import LogicadError, MissingExtra, Result, Rules, Verdict, limits
from logicad_rules.inspection.inputs import Input
from logicad_rules.report.inspection import Inspection

if TYPE_CHECKING:
    from logicad_perception.parts import MeasuredParts
    from logicad_rules.inspection.agreement import AgreedDescriber as Describer

T = TypeVar("T")

# One photo is decoded while another is in the model.
_MEASURED_AT_ONCE = 3


@dataclass(frozen=True)
class Options:
    references: Path | None = None
    model: Settings = field(default_factory=Settings)
    prover: str = "z3"
    explanations: int = 1
    repair: bool = False
    timeout: float = limits.SOLVER_SECONDS
    overlay: bool = False
    # A picture for the report. It is the overlay where there are parts to draw, and otherwise the photo.
    thumbnail: bool = False
    proof: bool = False


class Inspector:
    """Threads may share it. Perception is set up when an input first needs it."""

    def __init__(self, rules: Rules, options: Options | None = None) -> None:
        rules.require_rules()
        self.rules = rules
        self.options = options or Options()
        self._lock = threading.Lock()
        self._set_up: dict[str, Any] = {}
        vocabulary = rules.file.vocabulary
        self._uses_model = any(
            entry.predicate in vocabulary.predicates for entry in rules.theory.entries
        ) or any(predicate.closed is not None for predicate in vocabulary.predicates.values())

    @property
    def photos_at_once(self) -> int:
        return self.options.model.concurrency if self._uses_model else _MEASURED_AT_ONCE

    @property
    def parts(self) -> "MeasuredParts":
        def teach() -> "MeasuredParts":
            from logicad_perception.parts import teach

            return teach(self.rules, self.options.references)

        return self._once("measuring parts", "vision", teach)

    @property
    def describer(self) -> "Describer":
        def connect() -> "Describer":
            from logicad_rules.inspection.agreement import AgreedDescriber as Describer

            return Describer(
                self.rules, self.options.model, self.options.references, self.rules.file.vocabulary.predicates
            )

        return self._once("asking a language model", "vlm", connect)

    def inspect(self, product: Input) -> Inspection:
        """A failure is a result too, with the verdict `error`, so that a batch goes on."""
        started = time.perf_counter()
        try:
            result, seen = self._judge(product)
            details = seen.setdefault("details", {})
            proof = seen["proof"] = self._proof(result) if self.options.proof else None
            if self.options.proof and proof is None and result.verdict is not Verdict.UNKNOWN:
                details["notes"] = [*details.get("notes", ()), "Prover9 found no proof to save"]
        except Exception as error:
            reason = str(error) if isinstance(error, LogicadError) else f"a fault in logicad-rules, {error!r}"
            result, seen = Result(Verdict.ERROR, reason=reason), {}
        seconds = time.perf_counter() - started
        return Inspection.of(
            self.rules, result, input=product.name, setup_sha256=self.rules.sha256, seconds=seconds, **seen
        ).drawn()

    def _judge(self, product: Input) -> tuple[Result, dict[str, Any]]:
        if product.facts is not None:
            return self._check(product.facts), {}
        if product.photo is not None:
            return self._judge_photo(product.photo)
        if product.description is not None:
            observation = self.describer.formalise(product.description)
            return self._check(observation.facts), {"details": dict(observation.details)}
        raise LogicadError(product.error)

    def _judge_photo(self, source: Path | bytes) -> tuple[Result, dict[str, Any]]:
        with needing("reading photos", "vlm" if self._uses_model and not self.rules.measures else "vision"):
            from logicad_perception.image import load_photo
        photo = load_photo(source)
        measured = self.parts.observe(photo) if self.rules.measures else None
        context = Context((measured,), measured.facts) if measured else Context()
        described = self.describer.observe(photo, context) if self._uses_model else None
        observations = [each for each in (measured, described) if each is not None]
        result = self._check("\n".join(each.facts for each in observations))
        details = {key: value for each in observations for key, value in each.details.items()}
        drawn = self.options.overlay or self.options.thumbnail
        return result, {
            "details": details,
            "photo": photo if drawn else None,
            "observation": measured if drawn else None,
        }

    def _check(self, facts: str) -> Result:
        options = self.options
        return self.rules.check(
            facts,
            prover=options.prover,
            explanations=options.explanations,
            repair=options.repair,
            timeout=options.timeout,
        )

    def _proof(self, result: Result) -> str | None:
        from logicad_rules.provers.prover9.prover import proof_of

        return proof_of(
            self.rules.theory, self.rules.scene(result.facts), result.verdict, self.options.timeout
        )

    def _once(self, feature: str, extra: str, make: Callable[[], T]) -> T:
        """A failure is kept as well, so that a thousand photos do not each wait for it."""
        with self._lock:
            if feature not in self._set_up:
                try:
                    with needing(feature, extra):
                        self._set_up[feature] = make()
                except LogicadError as error:
                    self._set_up[feature] = error
        made = self._set_up[feature]
        if isinstance(made, LogicadError):
            raise made.with_traceback(None)
        return cast(T, made)


@contextmanager
def needing(feature: str, extra: str) -> Iterator[None]:
    """Turns a package that is not installed into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(feature, extra) from error
