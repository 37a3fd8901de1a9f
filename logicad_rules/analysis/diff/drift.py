"""Changes to how facts are got from a photo. No proof about facts can say what they do to verdicts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from logicad_rules.analysis.diff.wording import lacks
from logicad_rules.analysis.lint.unused import found_through, sha256_of
from logicad_rules.engine.rules import Rules
from logicad_rules.files import photos_at
from logicad_rules.language.declarations import ListedPhoto, Part, Predicate, Reference
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.measures import FOREIGN, MEASURES
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.language.words import Words, normalise


def drift(old: Rules, new: Rules) -> Iterator[str]:
    if old.measures and new.measures:
        yield from _measured(old, new)
        yield from _no_longer_foreign(old, new)
    if dropped := unasked(old, new):
        yield f"the language model is no longer asked about {listing(dropped)}, which the old rules limit"
    if old.file.bits != new.file.bits:
        yield "`bits` differs, and with it the brightness of 16-bit photos"
    for name, predicate in new.file.vocabulary.predicates.items():
        if (earlier := old.file.vocabulary.predicate(name)) and earlier.external != predicate.external:
            yield f"`{name}` is {'now' if predicate.external else 'no longer'} supplied by the caller"
    if old.file.vocabulary.asked and new.file.vocabulary.asked:
        yield from _described(old.file, new.file)
        yield from _cropped(old.file, new.file)


def unasked(old: Rules, new: Rules) -> list[str]:
    """Predicates that the old rules limit and the new file lacks. With a default, no fact shows the loss."""
    used = {entry.predicate for entry in old.theory.entries}
    return [
        name
        for name, predicate in old.file.vocabulary.asked.items()
        if (name in used or predicate.closed is not None) and not new.file.vocabulary.predicate(name)
    ]


def _no_longer_foreign(old: Rules, new: Rules) -> Iterator[str]:
    if not any(FOREIGN in entry.arguments for entry in old.measures):
        return
    limited = {name for entry in new.measures for name in found_through(new.file, entry.arguments)}
    for name, part in new.file.parts.items():
        if not part.selection and lacks(old.file, name):
            outcome = "passes if the new rules allow it" if name in limited else "no rule limits it"
            yield f"what looks like the new part `{name}` can no longer be `foreign`, and {outcome}"


def _measured(old: Rules, new: Rules) -> Iterator[str]:
    before, after = old.file, new.file
    measures = (*old.measures, *new.measures)
    used = dict.fromkeys(
        name
        for file in (before, after)
        for entry in measures
        for name in found_through(file, entry.arguments)
    )
    # A name may be spelt otherwise, or have become a synonym.
    pairs = [
        (a, b)
        for name in used
        for a in before.vocabulary.meanings(name)
        for b in after.vocabulary.meanings(name)
    ]
    zones = [(before.zones[a], after.zones[b]) for a, b in pairs if a in before.zones and b in after.zones]
    parts = [(before.parts[a], after.parts[b]) for a, b in pairs if a in before.parts and b in after.parts]
    moved = (b.cell_of or b.name for a, b in zones if (a.box, a.follows) != (b.box, b.follows))
    yield from (f"the zone `{name}` lies elsewhere" for name in dict.fromkeys(moved))
    redefined = (b.name for a, b in parts if _definition(a) != _definition(b))
    yield from (f"the part `{name}` is declared or selected otherwise" for name in dict.fromkeys(redefined))
    selections = filter(None, (part.selection for _, part in parts))
    sizes = [
        *(entry.predicate for entry in measures),
        *(each.measure for s in selections for each in s.limits),
    ]
    if before.millimetres_per_pixel != after.millimetres_per_pixel and any(
        MEASURES[each].unit.dimension for each in sizes
    ):
        yield "the scale differs, and with it every length and area"
    if (set(before.inspect), set(before.ignore)) != (set(after.inspect), set(after.ignore)):
        yield "`inspect` or `ignore` clips the photo otherwise"
    if not _same_references(before, after):
        yield "the references or their marks differ, so parts may be found otherwise"
    if not _same_photos(before.good, after.good):
        yield "the good photos differ, and appearance is measured against them"
    if not _same_photos(before.bad, after.bad):
        yield "the bad photos differ, and with them what a known defect is"


def _definition(part: Part) -> object:
    selection = part.selection and replace(part.selection, limits=tuple(sorted(part.selection.limits)))
    return part.bulk, selection


def _same_references(old: RuleFile, new: RuleFile) -> bool:
    return len(old.references) == len(new.references) and all(
        map(_same_reference, old.references, new.references)
    )


def _same_reference(old: Reference, new: Reference) -> bool:
    def marks(reference: Reference) -> object:
        return [(mark.part, mark.kind, mark.box) for mark in reference.marks]

    def marks_file(reference: Reference) -> list[ListedPhoto]:
        return [ListedPhoto(photo=reference.marks_file, span=reference.span)] if reference.marks_file else []

    return (
        marks(old) == marks(new) and _same_photos([old], [new]) and _same_photos(*map(marks_file, (old, new)))
    )


def _same_photos(old: Sequence[ListedPhoto], new: Sequence[ListedPhoto]) -> bool:
    """In any order: by their pins or their bytes if all of those are at hand, and else one by one."""
    before, after = (sorted(digest for each in photos for digest in _digests(each)) for photos in (old, new))
    if all(before) and all(after):
        return len(before) == len(after) and all(map(_agree, before, after))
    by_name = [{each.photo: _digests(each) for each in photos} for photos in (old, new)]
    return by_name[0].keys() == by_name[1].keys() and all(
        all(map(_agree, digests, by_name[1][name])) for name, digests in by_name[0].items()
    )


def _digests(photo: ListedPhoto) -> list[str]:
    """Of the photo, or of each in a folder. It is empty for one that is neither pinned nor at hand."""
    path = photo.path()
    if photo.sha256 or not path.exists():
        return [photo.sha256 or ""]
    return sorted(map(sha256_of, photos_at(path)))


def _agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _described(old: RuleFile, new: RuleFile) -> Iterator[str]:
    pairs = [
        (earlier, predicate)
        for name, predicate in new.vocabulary.asked.items()
        if (earlier := old.vocabulary.predicate(name))
    ]
    if reworded := [after.name for before, after in pairs if before.text != after.text]:
        yield f"the language model is told another meaning of {listing(reworded)}"
    # `closed` rejects a word whether it is declared or not, but a model looks for those that it is given.
    if dropped := dict.fromkeys(word for before, after in pairs for word in _only_in(before, after)):
        yield f"the language model is no longer given {listing(dropped)} to look for"
    if added := dict.fromkeys(word for before, after in pairs for word in _only_in(after, before)):
        yield f"the language model is now given {listing(added)} to look for"
    if (old.asks, set(old.focuses)) != (new.asks, set(new.focuses)):
        yield "`ask` or `focus` guides the language model otherwise"


def _only_in(ours: Predicate, theirs: Predicate) -> list[str]:
    def words(predicate: Predicate) -> list[str]:
        return [word for sort in (*predicate.arguments, predicate.value) for word in sort.constants]

    known = Words()
    for word in words(theirs):
        known.add(word)
    return [word for word in words(ours) if known.find(word) is None]


def _cropped(old: RuleFile, new: RuleFile) -> Iterator[str]:
    """Each zone is cut out for the model, whether a rule names it or not."""
    before, after = (
        {(normalise(zone.name), zone.box, zone.follows) for zone in file.zones.values()}
        for file in (old, new)
    )
    if before != after:
        yield "the zones differ, so the language model is shown other crops"
    elif before and not _same_references(old, new):
        yield "the references that place the zones differ, so the language model may be shown other crops"
