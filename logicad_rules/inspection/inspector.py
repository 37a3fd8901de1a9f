"""Perception and the engine, joined: one product in, one inspection out."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any

from logicad_perception.observation import FactSource
from logicad_perception.vlm.settings import Settings
from logicad_rules import LogicadError, Result, Rules, Verdict, limits, load
from logicad_rules.cache import digest
from logicad_rules.errors import reason_of
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.perception import Perception
from logicad_rules.report.inspection import Inspection
from logicad_rules.version import VERSION

if TYPE_CHECKING:
    from logicad_perception.image import Photo
    from logicad_perception.parts import MeasuredParts


@dataclass(frozen=True)
class Reasoning:
    """The options of `Rules.check` that stay the same from product to product."""

    prover: str
    explanations: int
    timeout: float


class Inspector:
    """Checks photos against a rule file. Threads may share it.

    `rules` is a path, the name of a bundled rule set or a loaded `Rules`. `references` is the folder of the
    photos that it names, by default its own. Facts come from measuring its parts, from `sources`, and for
    any other predicate from the language model `model`. A `detector` finds the parts in place of the
    built-in one. `prover`, `explanations` and `timeout` are those of `Rules.check`.
    """

    def __init__(
        self,
        rules: Rules | str | os.PathLike[str],
        *,
        references: str | os.PathLike[str] | None = None,
        sources: Iterable[FactSource] = (),
        detector: Callable[[Any], object] | None = None,
        model: str | Settings | None = None,
        prover: str = "z3",
        explanations: int = 1,
        timeout: float = limits.SOLVER_SECONDS,
    ) -> None:
        self.rules = rules if isinstance(rules, Rules) else load(os.fspath(rules))
        self.rules.require_rules()
        self.references = None if references is None else Path(references)
        self.model = Settings(model=model) if isinstance(model, str) else model or Settings()
        self.reasoning = Reasoning(prover, explanations, float(timeout))
        self.perception = Perception(self.rules, self.references, self.model, tuple(sources), detector)
        self._engine_sha256 = digest([VERSION, self.rules.sha256, asdict(self.reasoning)])

    def __repr__(self) -> str:
        return f"<Inspector {self.rules.file.product}>"

    def check(
        self,
        photo: "Photo | EllipsisType" = ...,
        *,
        facts: str | Iterable[str] | None = None,
        detections: object = None,
        id: str | int | None = None,
        repair: bool = False,
    ) -> Inspection:
        """Judge one product. An input that cannot be checked raises `LogicadError`.

        `photo` is a path, a file's bytes, a Pillow image, or an RGB or grey array. Beside it, `facts` give
        the `external` predicates; with no photo they are the whole scene. `detections` are the parts that
        your own detector found. `id` names the result, and `repair` asks for the smallest repair.
        """
        # A camera's failed read gives None, and the facts beside it must not then be taken for the scene.
        if photo is None or (photo is ... and (facts is None or detections is not None)):
            raise LogicadError("there is no photo to check")
        if isinstance(photo, str | os.PathLike):
            photo = Path(photo)
        if id is None:
            id = "facts" if photo is ... else str(photo) if isinstance(photo, Path) else "photo"
        if isinstance(facts, Mapping):
            raise LogicadError("""`facts=` is text or a list of lines, not a mapping: write 'lot("L1")'""")
        text = facts if facts is None or isinstance(facts, str) else "\n".join(facts)
        return self._judge(
            Input(str(id), text, None if photo is ... else photo, detections=detections), repair
        )

    def inspect(self, product: Input, *, repair: bool = False) -> Inspection:
        """As `check`, for a batch or a service, which must go on: a failure has the verdict `error`."""
        started = time.perf_counter()
        try:
            return self._judge(product, repair)
        except Exception as error:
            return self.failure(product.name, reason_of(error), time.perf_counter() - started)

    def failure(self, name: str, reason: str, seconds: float = 0) -> Inspection:
        """The result of a product that could not be checked."""
        result = Result(Verdict.ERROR, reason=reason)
        return Inspection.of(
            self.rules, result, input=name, setup_sha256=self._engine_sha256, seconds=seconds
        )

    def prepare(self) -> None:
        """Teach the parts and load the models now, so that the first photo does not wait for it."""
        self.perception.sources()

    @property
    def setup_sha256(self) -> str:
        """The hash of all that judges a photo, which each such result has too. It calls `prepare`."""
        return self._setup_sha256(self.perception.sources())

    @property
    def parts(self) -> "MeasuredParts":
        return self.perception.parts

    @property
    def photos_at_once(self) -> int:
        """How many threads keep it busy. One photo is decoded while another is measured."""
        return self.model.concurrency if self.perception.described else 3

    def _judge(self, product: Input, repair: bool) -> Inspection:
        started = time.perf_counter()
        if product.error is not None:
            raise LogicadError(product.error)
        if product.photo is not None:
            seen = self.perception.observe(product.photo, product.facts or "", product.detections)
        elif product.description is not None:
            seen = self.perception.formalise(product.description, product.facts or "")
        else:
            seen = self.perception.stated(product.facts or "")
        result = self.rules.check(seen.facts, repair=repair, **vars(self.reasoning))
        return Inspection.of(
            self.rules,
            result,
            input=product.name,
            setup_sha256=self._setup_sha256(seen.sources),
            seconds=time.perf_counter() - started,
            details={key: value for each in seen.observations for key, value in each.details.items()},
            photo=seen.photo,
            observation=seen.measured,
        )

    def _setup_sha256(self, sources: tuple[FactSource, ...]) -> str:
        if not sources:
            return self._engine_sha256
        fingerprints = [getattr(each, "fingerprint", type(each).__qualname__) for each in sources]
        return digest([self._engine_sha256, self.perception.bits, *map(str, fingerprints)])
