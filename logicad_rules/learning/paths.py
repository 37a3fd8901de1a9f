"""The paths in a rule file's text: the lists of photos, the pins, and a move to another folder."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from logicad_rules.analysis.editing.learned import Edit, edited
from logicad_rules.language.diagnostics import Source
from logicad_rules.language.includes import portable
from logicad_rules.language.parse import parse
from logicad_rules.language.pins import PIN_DIGITS
from logicad_rules.language.syntax import Phrase, String


def quoted_path(target: Path, folder: Path) -> str:
    """The path from `folder` to `target`, as a string of a rule file."""
    folder, target = folder.resolve(), target.parent.resolve() / target.name
    # No relative path leads from one Windows drive to another.
    path = Path(os.path.relpath(target, folder)) if target.drive == folder.drive else target
    return '"{}"'.format(path.as_posix().replace('"', '\\"'))


def with_photos(
    source: Source,
    good: Mapping[Path, str],
    hashes: Mapping[Path, str],
    folder: Path,
    bad: Mapping[Path, str] | None = None,
) -> str:
    """The text with one list of the `good` photos and one of the `bad`, and with a pin on each reference.

    Each photo comes with its hash, as the references do in `hashes`. Paths start from `folder`.
    """
    text, declarations = source.text.rstrip() + "\n", parse(source, [])
    edits: list[Edit] = []
    for declaration in declarations:
        match declaration.kind, declaration.items:
            case "reference", [photo, None, *_] if pin := hashes.get(folder / portable(photo.text)):
                edits.append((photo.span.end, photo.span.end, f' sha256 "{pin[:PIN_DIGITS]}"'))
    for label, photos in (("good", good), ("bad", bad or {})):
        edits += _listing(text, label, [each for each in declarations if each.kind == label], photos, folder)
    return edited(text, edits)


def _listing(
    text: str, label: str, old: Sequence[Phrase], photos: Mapping[Path, str], folder: Path
) -> list[Edit]:
    """One list takes the place of the `old` ones, and keeps their comments."""
    places: list[tuple[int, int]] = []
    comments: dict[str, str] = {}
    loose: list[str] = []
    for declaration in old:
        start, end = declaration.span.start, declaration.span.end
        for photo in declaration.items:
            loose += re.findall("#.*", text[start : photo.span.start])
            comment = re.compile(r"(?:[ \t]*#.*)?").match(text, photo.span.end)
            assert comment
            comments[quoted_path(folder / portable(photo.items[0].text), folder)] = comment[0]
            start = end = comment.end()
        places.append((declaration.span.start, end))
    names = {quoted_path(path, folder): pin[:PIN_DIGITS] for path, pin in photos.items()}
    lines = [*loose, *(f'{name} sha256 "{pin}"{comments.get(name, "")}' for name, pin in names.items())]
    listing = "\n    ".join([f"{label}:", *lines]) if lines else ""
    if not places:
        return [(len(text), len(text), f"\n{listing}\n")] if lines else []
    return [(start, end, listing * (place == 0)) for place, (start, end) in enumerate(places)]


def relocated(source: Source, folder: Path, references: Path | None) -> str:
    """With each path leading from `folder` to the same file. Those that start from `references` stay."""
    old = source.path.parent
    if old.resolve() == folder.resolve():
        return source.text
    paths = [each for declaration in parse(source, []) for each in _paths(declaration, references)]
    return edited(
        source.text,
        [
            (path.span.start, path.span.end, quoted_path(old / portable(path.text), folder))
            for path in paths
            if not Path(portable(path.text)).is_absolute()
        ],
    )


def _paths(declaration: Phrase, references: Path | None) -> Iterator[String]:
    match declaration.kind, declaration.items:
        case "include", [path]:
            yield path
        case "reference", [photo, _, marks_file, *_]:
            if not references:
                yield photo
            for path in marks_file.items if marks_file else ():
                if not (references and (references / portable(path.text)).exists()):
                    yield path
        case "good" | "bad", photos if not references:
            yield from (photo.items[0] for photo in photos)
        case "example", [*_, Phrase("PHOTO"), photo] if not references:
            yield photo
