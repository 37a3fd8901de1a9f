"""What teaching starts from: the marked photos, and all else that its outcome depends on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from logicad_perception.image import bit_depth, load_photo
from logicad_perception.measures.observed import MarkedPhoto
from logicad_perception.measures.view import View
from logicad_perception.parts.canvas import shape_fault
from logicad_perception.parts.listed_photos import PhotoFile, listed_files, sha256_of
from logicad_perception.parts.marks_file import marks_of
from logicad_rules import LoadError, LogicadError, Rules
from logicad_rules.sources import PIN_DIGITS, Box, Diagnostic, Mark, Part, Reference, RuleFile

# Class maps are bytes, and each kind of each part is a class.
_MOST_CLASSES = 100
_MOST_REFERENCES = 40
_MOST_MARKS = 2000
# A box drawn up to the border often overshoots it, by up to this share of the photo.
_OVERSHOOT = 0.02

_sizes: dict[str, tuple[int, int]] = {}


@dataclass(frozen=True)
class References:
    """`parts` are the marked ones, without selections. `zones` are the boxes that must be in view."""

    photos: tuple[MarkedPhoto, ...]
    parts: tuple[Part, ...]
    view: View
    good: tuple[PhotoFile, ...] = ()
    zones: tuple[Box, ...] = ()
    bad: tuple[PhotoFile, ...] = ()

    @classmethod
    def read(cls, rules: Rules, folder: Path | None) -> "References":
        file = rules.file
        parts = tuple(part for part in file.parts.values() if not part.selection)
        if not (parts or file.good):
            raise LogicadError("the rule file has no `part` to measure")
        photos = tuple(
            read_marked(each, file, folder) for each in file.references if each.marks or each.marks_file
        )
        references = cls(photos, parts, View.of(file, photos[0] if photos else None))
        if good := listed_files(file, "good", folder):
            zones = tuple(each.box for each in file.zones.values() if not each.cell_of)
            references = replace(references, good=good, zones=zones, bad=listed_files(file, "bad", folder))
        if len(references.classes) > _MOST_CLASSES:
            raise LogicadError(f"the references mark over {_MOST_CLASSES} parts and kinds")
        if len(photos) > _MOST_REFERENCES or sum(len(photo.marks) for photo in photos) > _MOST_MARKS:
            raise LogicadError(
                f"there are over {_MOST_REFERENCES} references or {_MOST_MARKS} marks: a few suffice"
            )
        if mistakes := [*references._mistakes(file), *references.view.mistakes(file.zones.values())]:
            raise LoadError(mistakes)
        return references

    @cached_property
    def classes(self) -> tuple[tuple[str, str | None], ...]:
        """Each marked part with each of its marked kinds."""
        return tuple(dict.fromkeys((mark.part, mark.kind) for photo in self.photos for mark in photo.marks))

    def label(self, part: str) -> int:
        return 1 + [known.name for known in self.parts].index(part)

    def content(self) -> object:
        """All that teaching depends on, as JSON values. Where the files lie is no part of it."""
        return {
            "parts": [(part.name, part.bulk, part.kinds is not None) for part in self.parts],
            "photos": [(photo.sha256, boxes_of(photo)) for photo in self.photos],
            "clips": [self.view.inspect, self.view.ignore, self.zones],
            "bits": (self.photos or self.good)[0].bits,
            "good": [each.pin for each in self.good],
            "bad": [each.pin for each in self.bad],
        }

    def _mistakes(self, file: RuleFile) -> Iterator[Diagnostic]:
        for part in self.parts:
            if part.span and part.name not in dict(self.classes):
                hint = f"add `{part.name} at …` under a `reference`, or give a detector of your own"
                yield Diagnostic(f"no reference marks the part `{part.name}`", part.span, hint)
        for photo in self.photos:
            first, (width, height) = self.photos[0], photo.size
            if fault := shape_fault(photo.size, first.size):
                yield Diagnostic(
                    f"the reference `{photo.name}` {fault}", photo.reference.span, "use one camera"
                )
                continue
            slack = _OVERSHOOT * max(photo.size)
            for mark in photo.marks:
                left, top, right, bottom = mark.box
                if right > width + slack or bottom > height + slack or left >= width or top >= height:
                    fault = f"lies outside the photo of {width} × {height} pixels"
                elif not self.view.includes_any(Box(*(side * first.size[0] / width for side in mark.box))):
                    fault = "is not in what is inspected"
                else:
                    continue
                yield Diagnostic(f"{describe_mark(mark, photo.name)} {fault}", mark.span, "move or remove it")
        followers = {zone.follows: zone for zone in file.zones.values() if not zone.cell_of}
        for name in (part.name for part in self.parts if part.name in followers and self.photos):
            if (count := sum(mark.part == name for mark in self.photos[0].marks)) != 1:
                message = (
                    f"a zone follows `{name}`, so `{self.photos[0].name}` must show exactly one, not {count}"
                )
                yield Diagnostic(message, followers[name].span, "follow another part, or a selection of one")


def read_marked(reference: Reference, file: RuleFile, folder: Path | None) -> MarkedPhoto:
    path, bits = reference.path(folder), bit_depth(file, folder)
    sha256 = sha256_of(path, "reference")
    if not sha256.startswith(reference.sha256 or ""):
        raise changed_photo(reference, sha256)
    if sha256 not in _sizes:
        _sizes[sha256] = load_photo(path, bits).size
    return MarkedPhoto(reference, path, sha256, _sizes[sha256], marks_of(reference, file, folder), bits)


def changed_photo(reference: Reference, sha256: str) -> LoadError:
    message = f"`{reference.photo}` is not the photo that its marks were drawn on"
    hint = (
        "put the old photo back; or, if this one shows a good product and the marks fit it, "
        f'accept it with `reference "{reference.photo}" sha256 "{sha256[:PIN_DIGITS]}"`'
    )
    return LoadError([Diagnostic(message, reference.span, hint)])


def boxes_of(photo: MarkedPhoto) -> object:
    return [(mark.part, mark.kind, *map(float, mark.box)) for mark in photo.marks]


def describe_mark(mark: Mark, photo: str) -> str:
    corners = ", ".join(f"{side:.0f}" for side in mark.box)
    return f"the mark `{mark.part} at {corners}` on `{photo}`"
