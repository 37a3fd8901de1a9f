"""Photos to their measures: all of them for `measure`, and those that can get a limit for `learn`."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from PIL.Image import Image

from logicad_perception.augmentation import DISTURBANCES
from logicad_perception.external import measure_detections
from logicad_perception.image import bit_depth, load_photo
from logicad_perception.measures.thickness import SLENDER
from logicad_perception.parts import MeasuredParts, held_out, teach
from logicad_rules import LogicadError, Rules
from logicad_rules.inspection.batch import with_progress
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.declarations import TEXT
from logicad_rules.language.measures import FOREIGN, SHIFTS
from logicad_rules.learning.appearance import APPEARANCE_MEASURES
from logicad_rules.learning.catalogue import all_measures
from logicad_rules.learning.instances import INSTANCE_MEASURES
from logicad_rules.learning.photos import Photo, Photos, find_photos
from logicad_rules.learning.quantities import MEETING
from logicad_rules.learning.samples import Sample
from logicad_rules.learning.terms import Measured, Value, Values, of
from logicad_rules.learning.tightening import EXTRA_MEASURES
from logicad_rules.theory.entries import entry_of
from logicad_rules.theory.formulas import Entry
from logicad_rules.threads import in_order

T = TypeVar("T")

_log = logging.getLogger("logicad_rules.learning")

# One photo is decoded while another is in the model.
_AT_ONCE = 3
# So many photos are measured a second time, augmented.
_AUGMENTED = 24
_ALWAYS = frozenset(
    {"count", "count_in", "area", "area_in", "kind", "mixed", "length", "breadth", "angle"}
    | {"center_x", "center_y", "left_edge", "right_edge", "top_edge", "bottom_edge"}
    | APPEARANCE_MEASURES
)


@dataclass(frozen=True)
class PartSource:
    """Where parts come from: the user's `detector` of a picture, their `detections` of a file, or marks."""

    references: Path | None = None
    detector: Callable[[Image], object] | None = None
    detections: Callable[[Path], object] | None = None

    @property
    def is_taught(self) -> bool:
        return not (self.detector or self.detections)

    def parts(self, rules: Rules) -> MeasuredParts:
        if self.is_taught:
            return teach(rules, self.references)
        return measure_detections(rules, self.references, self.detector)

    def each(
        self, photos: Sequence[Input], bits: int | None, measure: Callable[[int, Image, object], T]
    ) -> Generator[T | LogicadError, None, None]:
        """Each photo's measures or its error, in order. `measure` gets its number and detections too."""

        def attempt(number: int) -> T | LogicadError:
            _log.info("measuring photo %d of %d", number + 1, len(photos))
            name, error = photos[number].name, photos[number].error
            try:
                if not error:
                    image = load_photo(Path(name), bits)
                    return measure(number, image, self.detections(Path(name)) if self.detections else None)
            except LogicadError as raised:
                error = str(raised)
            return LogicadError(error if f"`{name}`" in error else f"`{name}`: {error}")

        with closing(in_order(attempt, range(len(photos)), _AT_ONCE)) as outcomes:
            yield from with_progress(outcomes, lambda: len(photos), "measuring")


def measure_table(
    rules: Rules, paths: Sequence[Path], source: PartSource, note: Callable[[str], object]
) -> Iterator[list[object]]:
    """The headings, and then a row for each photo. Its last cell is its error, if it has one."""
    texts = [each for each in rules.measures if each.sort is TEXT]
    entries = [*all_measures(rules.file), *texts]
    photos, parts, bits = (
        find_photos(paths, note),
        source.parts(rules),
        bit_depth(rules.file, source.references),
    )
    yield ["input", *map(str, entries), "doubtful", "flaw", "error"]
    outcomes = source.each(photos, bits, lambda _, image, given: parts.measure(image, entries, given))
    for photo, outcome in zip(photos, outcomes, strict=True):
        if isinstance(outcome, LogicadError):
            note(f"error: {outcome}")
            yield [photo.name, *[None] * (len(entries) + 2), str(outcome)]
        else:
            doubtful = "; ".join(str(entry) for entry in entries if entry in outcome.doubtful)
            yield [photo.name, *map(outcome.values.get, entries), doubtful, outcome.flaw, None]


def measure_samples(rules: Rules, source: PartSource, photos: Photos, side: float) -> dict[Photo, Sample]:
    """Of the good and the bad photos. One that cannot be measured is left out, as is a flawed good one."""
    parts, wanted = source.parts(rules), list(dict.fromkeys([*photos.good, *photos.bad]))
    probe = [
        each
        for each in all_measures(rules.file)
        if each.predicate in ("length", "thickest", "gap", "product_x")
    ]
    first = [Input((photos.trusted or photos.good)[0].name)]
    (seen,) = source.each(
        first, photos.bits, lambda _, image, given: parts.measure(image, probe, given).values
    )
    entries = _worth_measuring(
        rules, {} if isinstance(seen, LogicadError) else _keyed(seen), side, bool(photos.bad)
    )

    def measure(number: int, image: Image, given: object) -> Sample | str:
        photo = wanted[number]
        as_new = held_out(parts, photo.sha256)
        found = as_new.measure(image, entries, given)
        if found.flaw and photo in photos.good:
            return found.flaw
        name, augmented = None, {}
        # Detections from a file cannot be made again for a changed picture.
        if number < min(_AUGMENTED, len(photos.good)) and given is None:
            name = list(DISTURBANCES)[number % len(DISTURBANCES)]
            augmented = _keyed(as_new.measure(DISTURBANCES[name](image), entries).values)
        readings = [_keyed(each) for each in found.readings[1:]]
        sample = Sample(photo.name, _keyed(found.values), False, name, augmented, readings, found.facts)
        is_example = photo in (*photos.corrections, *photos.good_examples.values())
        return replace(sample, checked=parts.measure(image, entries, given).facts) if is_example else sample

    samples = {}
    outcomes = source.each([Input(photo.name) for photo in wanted], photos.bits, measure)
    for photo, outcome in zip(wanted, outcomes, strict=True):
        if isinstance(outcome, Sample):
            samples[photo] = outcome
        elif isinstance(outcome, str):
            photos.notes.append(f"left out `{photo.name}`: {outcome}")
        else:
            photos.leave_out(outcome)
    return samples


def _worth_measuring(
    rules: Rules, first: Values, side: float, has_bad: bool
) -> Callable[[Mapping[str, int]], list[Entry]]:
    """For so many instances of each part. Thickness and contact are slow, and `first` shows their need."""

    def matters(entry: Entry) -> bool:
        match entry.predicate, entry.arguments:
            case "thinnest" | "thickest", [part]:
                return ((of("length", part) / of("thickest", part)).number(first) or SLENDER) > SLENDER / 2
            case "gap" | "contact", pair:
                return (of("gap", *pair).number(first) or 0) <= 2 * MEETING * side
            case measure, _ if measure in SHIFTS:
                return of("product_x") not in first
            case "brightness", _ if file.zones:
                return True
            case "unlike" | "missing" | "known_defect", [name] if name in file.zones:
                return False
        return entry.predicate in _ALWAYS or (has_bad and entry.predicate in EXTRA_MEASURES)

    @cache
    def of_instance(name: str) -> list[Entry]:
        measures = filter(None, map(file.vocabulary.measures.get, INSTANCE_MEASURES))
        return [entry_of(file, each, (name,)) for each in measures] if file.instance(name) else []

    def entries(counts: Mapping[str, int]) -> list[Entry]:
        names = [f"{part}_{n + 1}" for part, count in counts.items() if part != FOREIGN for n in range(count)]
        own = [entry for name in names for entry in of_instance(name)]
        return list(dict.fromkeys([*of_parts, *own, *rules.measures_for(counts)]))

    file = rules.file
    of_parts = list(filter(matters, all_measures(file)))
    return entries


def _keyed(values: Mapping[Entry, Value]) -> dict[Measured, Value]:
    return {Measured(entry.predicate, entry.arguments): value for entry, value in values.items()}
