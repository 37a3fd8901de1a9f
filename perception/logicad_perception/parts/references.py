"""What teaching starts from: the marked photos, and all else that its outcome depends on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import Image

from logicad_perception.image import load_photo
from logicad_perception.parts.marks_file import marks_of
from logicad_rules import LogicadError, Rules
from logicad_rules.language.declarations import Box, Mark, Part

# Labels are bytes, and each kind of each part takes one.
_MOST_LOOKS = 100
_MOST_REFERENCES = 40
_MOST_MARKS = 2000


@dataclass(frozen=True)
class MarkedPhoto:
    name: str
    path: Path
    sha256: str
    marks: tuple[Mark, ...]

    def load(self) -> Image.Image:
        return load_photo(self.path)


@dataclass(frozen=True)
class References:
    """`parts` are the marked ones, without selections."""

    photos: tuple[MarkedPhoto, ...]
    parts: tuple[Part, ...]
    inspect: tuple[Box, ...]
    ignore: tuple[Box, ...]

    @classmethod
    def read(cls, rules: Rules, folder: Path | None) -> "References":
        file = rules.file
        photos = []
        for reference in file.references:
            if reference.marks or reference.marks_file:
                path = reference.path(folder)
                photos.append(
                    MarkedPhoto(reference.photo, path, _sha256(path), marks_of(reference, file, folder))
                )
        parts = tuple(part for part in file.parts.values() if not part.selection)
        references = cls(tuple(photos), parts, tuple(file.inspect), tuple(file.ignore))
        marked = {part for part, _ in references.looks}
        for part in parts:
            if part.name not in marked:
                raise LogicadError(f"no reference marks the part `{part.name}`")
        if not parts:
            raise LogicadError("the rule file has no `part` to measure")
        if len(references.looks) > _MOST_LOOKS:
            raise LogicadError(f"the references mark over {_MOST_LOOKS} parts and kinds")
        if len(photos) > _MOST_REFERENCES or sum(len(photo.marks) for photo in photos) > _MOST_MARKS:
            raise LogicadError(
                f"there are over {_MOST_REFERENCES} references or {_MOST_MARKS} marks: a few suffice"
            )
        return references

    @cached_property
    def looks(self) -> tuple[tuple[str, str | None], ...]:
        """Each marked part with each of its marked kinds."""
        return tuple(dict.fromkeys((mark.part, mark.kind) for photo in self.photos for mark in photo.marks))

    def label(self, part: str) -> int:
        return 1 + [known.name for known in self.parts].index(part)

    def content(self) -> object:
        """All that teaching depends on, as JSON values. Where the files lie is no part of it."""
        return {
            "parts": [(part.name, part.bulk, part.kinds is not None) for part in self.parts],
            "photos": [
                (photo.sha256, [(mark.part, mark.kind, *map(float, mark.box)) for mark in photo.marks])
                for photo in self.photos
            ],
            "clips": [[list(map(float, box)) for box in boxes] for boxes in (self.inspect, self.ignore)],
        }


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LogicadError(
            f"cannot read the reference `{path}`: {error.strerror}; `--references` names its folder"
        ) from None
