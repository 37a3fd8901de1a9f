"""Which source supplies which predicate, and their facts about one photo."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from logicad_perception.observation import Context, FactSource, Observation
from logicad_perception.vlm.settings import Settings
from logicad_rules import LogicadError, Rules, incomplete
from logicad_rules.errors import needing
from logicad_rules.facts.scene import split_facts
from logicad_rules.language.diagnostics import listing, suggest

if TYPE_CHECKING:
    from PIL.Image import Image

    from logicad_perception.image import Photo
    from logicad_perception.parts import MeasuredParts
    from logicad_rules.inspection.agreement import AgreedDescriber

T = TypeVar("T")

_NOTHING = "nothing"


class Perceived(NamedTuple):
    """A scene, and where it came from."""

    facts: str
    sources: tuple[FactSource, ...] = ()
    observations: tuple[Observation, ...] = ()
    photo: "Image | None" = None
    measured: Any = None


class Perception:
    """The built-in sources are imported and set up when an input first needs them."""

    def __init__(
        self,
        rules: Rules,
        references: Path | None,
        model: Settings,
        given: Sequence[FactSource],
        detector: Callable[[Any], object] | None,
    ) -> None:
        self._rules = rules
        self._references = references
        self._model = model
        self._given = given
        self._detector = detector
        self._lock = threading.Lock()
        self._set_up: dict[str, object] = {}
        declared = rules.file.vocabulary.predicates
        self.external = frozenset(name for name, each in declared.items() if each.external)
        left = declared.keys() - self.external - _supplied(rules, given)
        used = {entry.predicate for entry in rules.theory.entries}
        needed = any(name in used or declared[name].closed is not None for name in left)
        self._has_defaults = any(each.default is not None for each in declared.values())
        # The predicates that the language model is asked about.
        self.described = frozenset(left if needed else ())
        self._extra = "vlm" if self.described and not rules.measures else "vision"

    @property
    def parts(self) -> "MeasuredParts":
        if self._detector or lacks_marks(self._rules):
            return self._detected

        def teach() -> "MeasuredParts":
            from logicad_perception.parts import teach

            return teach(self._rules, self._references)

        return self._once("measuring parts", "vision", teach)

    @property
    def _detected(self) -> "MeasuredParts":
        def measure() -> "MeasuredParts":
            from logicad_perception.external import measure_detections

            return measure_detections(self._rules, self._references, self._detector)

        return self._once("measuring detections", "vision", measure)

    @property
    def describer(self) -> "AgreedDescriber":
        def connect() -> "AgreedDescriber":
            from logicad_rules.inspection.agreement import AgreedDescriber

            return AgreedDescriber(self._rules, self._model, self._references, self.described)

        return self._once("asking a language model", "vlm", connect)

    @cached_property
    def bits(self) -> int | None:
        """How many bits the camera fills in 16-bit files."""
        with needing("reading photos", self._extra):
            from logicad_perception.image import bit_depth
        return bit_depth(self._rules.file, self._references)

    def sources(self, *, detections: bool = False) -> tuple[FactSource, ...]:
        """In the order in which they are asked. Each may use what the earlier ones saw."""
        return (
            *([self._detected if detections else self.parts] if self._rules.measures else []),
            *self._given,
            *([self.describer] if self.described else []),
        )

    def observe(self, given: "Photo", external: str, detections: object) -> Perceived:
        self.require_external(external)
        is_detected = self._detector is not None or detections is not None
        if is_detected and not self._rules.measures:
            raise LogicadError("there are detections, but no rule measures a `part`")
        if self._rules.measures and not is_detected and lacks_marks(self._rules):
            raise LogicadError("no reference marks the parts: mark them, or give the photo's `detections=`")
        with needing("reading photos", self._extra):
            from logicad_perception.image import load_photo
        photo, sources = load_photo(given, self.bits), self.sources(detections=detections is not None)
        seen: tuple[Observation, ...] = ()
        for source in sources:
            observation = source.observe(photo, Context(seen, _scene(seen, external), detections))
            seen += (self._confined(source, observation) if source in self._given else observation,)
        return Perceived(
            _scene(seen, external), sources, seen, photo, seen[0] if self._rules.measures else None
        )

    def formalise(self, description: str, external: str) -> Perceived:
        self.require_external(external)
        seen = (self.describer.formalise(description, external),)
        return Perceived(_scene(seen, external), (self.describer,), seen)

    def stated(self, facts: str) -> Perceived:
        """A scene with no photo. External facts whose photo is missing must not pass by the defaults."""
        if self.external and set() < self._predicates(facts) <= self.external and self._has_defaults:
            facts += f"\n{incomplete('there are only external facts, and no photo')}"
        return Perceived(facts)

    def require_external(self, facts: str) -> None:
        if not facts:
            return
        if others := sorted(self._predicates(facts) - self.external):
            message = f"the facts beside a photo may state only what is external, not {listing(others)}"
            if all(name in self._rules.file.vocabulary.predicates for name in others):
                message += "; declare a predicate `external` if the photo cannot show it"
            raise LogicadError(message)

    def _confined(self, source: FactSource, observation: Observation) -> Observation:
        """A source of the user's speaks only of its own predicates, and its silence proves no default."""
        name, facts = type(source).__name__, observation.facts
        own = [self._rules.file.vocabulary.predicate(each) for each in source.predicates]
        if others := self._predicates(facts) - {_NOTHING, *(each.name for each in own if each)}:
            raise LogicadError(
                f"the source `{name}` stated {listing(sorted(others))}, not one of its `predicates`"
            )
        if not split_facts(facts) and any(each and each.default is not None for each in own):
            return Observation(incomplete(f"the source `{name}` stated no facts"), observation.details)
        return observation

    def _predicates(self, facts: str) -> set[str]:
        """Those that are mentioned, and `nothing`. An unreadable line has none, and blocks a pass."""
        scene = self._rules.scene(facts)
        mentioned = {entry.predicate for fact in scene.stated for entry in fact.entries}
        return mentioned | {_NOTHING}.intersection(scene.lines)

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


def lacks_marks(rules: Rules) -> bool:
    """Whether it has parts and marks none, so that only the user's own detector can find them."""
    return bool(rules.file.parts) and not any(each.marks or each.marks_file for each in rules.file.references)


def _supplied(rules: Rules, sources: Sequence[FactSource]) -> set[str]:
    """The declared spelling of each predicate that these sources supply."""
    declared = rules.file.vocabulary.predicates
    found: set[str] = set()
    for word in (word for source in sources for word in source.predicates):
        predicate = rules.file.vocabulary.predicate(word)
        if predicate is None or predicate.name not in declared:
            hint = suggest(word, declared, "for parts and their measures, give a `detector=`")
            raise LogicadError(f"one of the `sources=` supplies `{word}`, which is not declared; {hint}")
        if predicate.name in found:
            raise LogicadError(f"two of the `sources=` supply `{predicate.name}`")
        found.add(predicate.name)
    return found


def _scene(observations: Sequence[Observation], external: str) -> str:
    """A source's `nothing` is about its own predicates. In a scene it would deny what the others saw."""
    said = [each.facts for each in observations if each.facts]
    things = [each for each in said if each.strip().lower() != _NOTHING]
    return "\n".join([*(things or said[:1]), external]).strip()
