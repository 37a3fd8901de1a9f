"""Which photos are good and which are bad, by the command, the file's lists and its examples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from logicad_perception.image import bit_depth, load_photo
from logicad_rules import LogicadError
from logicad_rules.inspection.inputs import Input, find_inputs
from logicad_rules.language.declarations import ListedPhoto
from logicad_rules.language.diagnostics import listing
from logicad_rules.language.pins import file_sha256
from logicad_rules.language.rule_file import RuleFile


@dataclass(frozen=True)
class Photo:
    """Copies of one photo are equal."""

    sha256: str
    path: Path = field(compare=False)

    @property
    def name(self) -> str:
        return str(self.path)

    @classmethod
    def at(cls, path: Path, bits: int | None) -> "Photo":
        if not path.name.isprintable() or "\\" in path.name:
            raise LogicadError(f"`{path}` has a name that a rule file cannot hold: rename it")
        load_photo(path, bits)
        return cls(file_sha256(path), path)


@dataclass
class Photos:
    """`trusted` are the good ones that are never called odd. The examples' photos go by their names.

    `corrections` are good ones that the user has singled out: rules that reject one are to be mended.
    `complete` is false once a photo that was given could not be used.
    """

    bits: int | None = None
    good: list[Photo] = field(default_factory=list)
    bad: list[Photo] = field(default_factory=list)
    trusted: list[Photo] = field(default_factory=list)
    corrections: list[Photo] = field(default_factory=list)
    good_examples: dict[str, Photo] = field(default_factory=dict)
    bad_examples: dict[str, Photo] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    complete: bool = True

    def leave_out(self, error: object) -> None:
        self.notes.append(f"left out a photo: {error}")
        self.complete = False

    def _read(self, paths: Sequence[Path]) -> list[Photo]:
        photos = []
        for found in find_photos(paths, self.notes.append):
            try:
                if found.error:
                    raise LogicadError(f"`{found.name}`: {found.error}")
                photos.append(Photo.at(Path(found.name), self.bits))
            except LogicadError as error:
                self.leave_out(error)
        return photos


def find_photos(paths: Iterable[Path], note: Callable[[str], object]) -> list[Input]:
    """Facts files and videos in a folder are passed over."""
    photos = []
    for path in paths:
        inputs = list(find_inputs([path], note=note))
        found = [each for each in inputs if each.error]
        found += [Input(str(each.photo), photo=each.photo) for each in inputs if isinstance(each.photo, Path)]
        photos += sorted(found, key=lambda each: each.name) or [Input(str(path), error="it holds no photo")]
    return photos


def choose_photos(
    file: RuleFile,
    good: Sequence[Path],
    bad: Sequence[Path],
    trusted: Sequence[Path],
    references: Path | None,
) -> Photos:
    """What is given now overrules what the file says."""
    photos = Photos(bit_depth(file, references))
    given, given_bad, vouched = map(photos._read, (good, bad, trusted))
    if (good or trusted) and not (given or vouched):
        raise LogicadError("; ".join(["no good photo is usable", *photos.notes[:1]]))
    if both := [photo.name for photo in vouched if photo in given_bad]:
        raise LogicadError(f"{listing(both)} cannot be both good and bad")
    first = {photo: photo.path.resolve() for photo in reversed(given)}
    if copies := [photo.name for photo in given if photo.path.resolve() != first[photo]]:
        photos.notes.append(f"copies of another photo count once: {listing(copies, 3)}")

    for example in file.examples:
        if path := example.path(references):
            examples = photos.good_examples if example.verdict == "normal" else photos.bad_examples
            examples[example.name] = _named_by(f"the example `{example.name}`", path, photos.bits)
    earlier_bad = _listed("bad", file.bad, references, photos)
    photos.bad = list(dict.fromkeys([*earlier_bad, *photos.bad_examples.values(), *given_bad]))
    earlier = list(_listed("good", file.good, references, photos))
    listed = [*earlier, *given]
    if overruled := dict.fromkeys(
        photo.name for photo in listed if photo in photos.bad and photo not in vouched
    ):
        photos.notes.append(f"bad, and so not among the good photos: {listing(overruled, 3)}")
    photos.good = list(dict.fromkeys([*(photo for photo in listed if photo not in photos.bad), *vouched]))
    photos.trusted = [photo for photo in photos.good if photo in (*photos.good_examples.values(), *vouched)]
    # A few new photos, named one by one for a file that has been learned, are meant to be admitted.
    is_singled_out = len(given) <= len(earlier) / 5 and not any(map(Path.is_dir, good))
    photos.corrections = [*vouched, *(each for each in given if is_singled_out and each not in earlier)]
    if not photos.good:
        raise LogicadError(f"no good photo is given, and `{file.path}` lists none")
    return photos


def _listed(
    label: str, entries: Sequence[ListedPhoto], references: Path | None, photos: Photos
) -> Iterator[Photo]:
    for entry in entries:
        path = entry.path(references)
        if path.is_dir():
            yield from photos._read([path])
        elif (photo := _named_by(f"the `{label}:` list", path, photos.bits)).sha256.startswith(
            entry.sha256 or ""
        ):
            yield photo
        else:
            raise LogicadError(
                f"`{path}` has changed since it was listed as {label}: put it back, or delete {entry.span}"
            )


def _named_by(what: str, path: Path, bits: int | None) -> Photo:
    """To go on without it would change the rules for no reason that the user gave."""
    try:
        return Photo.at(path, bits)
    except LogicadError as error:
        raise LogicadError(f"{error}; {what} names it, so put it back or delete its line") from None
