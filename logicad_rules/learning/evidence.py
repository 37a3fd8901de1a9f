"""From the photos that were chosen to a table of good samples: teach, measure, and leave out the odd ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from logicad_perception.image import load_photo
from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.parts.references import read_marked
from logicad_rules import LogicadError, Rules, loads
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.learning.document import Document
from logicad_rules.learning.learner import screen
from logicad_rules.learning.marks import find_defects, parts_on, require_all_marks
from logicad_rules.learning.measuring import PartSource, measure_samples
from logicad_rules.learning.paths import with_photos
from logicad_rules.learning.photos import Photo, Photos
from logicad_rules.learning.samples import Sample, Table

# A photo that was singled out as good is odd only at this many times the distance that the others allow.
_CORRECTION = 3


class Evidence(NamedTuple):
    """`rules` are the old ones, with lists of the bad photos, and of the good ones that were kept."""

    rules: Rules
    table: Table
    bad: Mapping[Photo, Sample]
    odd: int


def gather(rules: Rules, photos: Photos, source: PartSource, *, force: bool) -> Evidence:
    """It updates `photos`, and their notes."""
    file, given = rules.file, list(photos.good)
    pinned = [read_marked(each, file, source.references) for each in file.references]
    marked = {each: Photo(each.sha256, each.path) for each in pinned if each.marks and source.is_taught}
    size = (list(marked) or pinned)[0].size if pinned else load_photo(given[0].path, photos.bits).size
    side = max(size) * (file.millimetres_per_pixel or 1)

    # A bad reference teaches its defect by its marks.
    flawed = [each for each in photos.bad if each not in (*photos.good, *marked.values())]

    def taught_and_measured() -> tuple[Rules, dict[Photo, Sample]]:
        good, pins, bad = ({each.path: each.sha256 for each in own} for own in (photos.good, pinned, flawed))
        text = with_photos(file.sources[0], good, pins, source.references or file.path.parent, bad)
        listed = loads(text, file.path)
        return listed, measure_samples(listed, source, photos, side)

    # A reference is a good photo, unless it is given as bad or may be there to show a defect.
    known_good = [each for each, photo in marked.items() if photo in given]
    known_good += [each for each in list(marked)[:1] if marked[each] not in photos.bad]
    candidates = parts_on(marked) - parts_on(known_good)
    doubted = [each for each in marked if candidates & parts_on([each]) and marked[each] not in photos.bad]
    photos.bad += [marked[each] for each in doubted]
    _trust(photos, [photo for photo in marked.values() if photo not in photos.bad])

    taught_with = list(photos.good), flawed
    listed, samples = taught_and_measured()
    flawed = [each for each in flawed if each in samples]
    if samples.keys().isdisjoint(given):
        raise LogicadError("; ".join(["no good photo is usable", *photos.notes[:1]]))
    on_references = {each: samples[photo] for each, photo in marked.items() if photo in samples}
    good = [samples[photo] for photo in given if photo in samples]
    defects = find_defects(candidates, on_references, good)
    cleared = [marked[each] for each in doubted if defects.keys().isdisjoint(parts_on([each]))]
    photos.bad = [photo for photo in photos.bad if photo in samples and photo not in cleared]
    _trust(photos, cleared)
    if on_references and not force:
        bad = [each for each, photo in marked.items() if photo in photos.bad]
        require_all_marks(file, on_references, good, bad, photos.bits)
    photos.notes += [_defect_note(name, marked) for name in defects]

    document = Document(rules)
    table = Table(_without(document.file, defects), _good(photos, samples), side, 0, document.names, defects)
    odd, notes = screen(table)
    photos.notes += [f"left out `{name}`, which is unlike the rest: {why}" for name, why in odd.items()]
    photos.notes += ["if a photo that is left out is good, give it with `good=`"] * bool(odd) + notes
    photos.good = [photo for photo in photos.good if photo.name not in odd]
    # What was left out must leave no trace in what is taught.
    if (photos.good, flawed) != taught_with:
        listed, samples = taught_and_measured()
        table = replace(table, samples=_good(photos, samples))
    return Evidence(
        listed, table, {photo: samples[photo] for photo in photos.bad if photo in samples}, len(odd)
    )


def _trust(photos: Photos, references: Sequence[Photo]) -> None:
    # The listed photos keep their order, so the same ones are taught only once, and new ones come last.
    photos.good = list(dict.fromkeys([*photos.good, *references]))
    photos.trusted[:0] = references


def _good(photos: Photos, samples: Mapping[Photo, Sample]) -> list[Sample]:
    """Drops the good photos that gave no sample. One that was saved twice in other formats counts once."""
    first = {samples[photo].facts: photo for photo in reversed(photos.good) if photo in samples}
    kept = [
        photo
        for photo in photos.good
        if photo in first.values() or (photo in samples and photo in photos.trusted)
    ]
    photos.good = kept
    return [
        replace(
            samples[photo],
            trusted=photo in photos.trusted,
            tolerance=_CORRECTION if photo in photos.corrections else 1,
        )
        for photo in kept
    ]


def _without(file: RuleFile, defects: Mapping[str, float]) -> RuleFile:
    """Without the defects, and what is selected from them."""
    gone = set(defects)
    for part in file.parts.values():
        gone |= {part.name} if part.selection and part.selection.of in gone else set()
    return replace(file, parts={name: part for name, part in file.parts.items() if name not in gone})


def _defect_note(name: str, marked: Mapping[MarkedPhoto, Photo]) -> str:
    where = listing(each.name for each in marked if name in parts_on([each]))
    return (
        f"`{name}` is marked only on {where} and good photos lack it, so it is taken for a defect; "
        "if it is none, give that reference among the good photos"
    )
