"""The paths on a command line, to a stream of things to check."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logicad_rules import limits
from logicad_rules.errors import LogicadError
from logicad_rules.language.text import decode, read_bytes

if TYPE_CHECKING:
    from logicad_perception.image import Photo

PHOTO_ENDINGS = (".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".webp")
# These cannot be read. Each gets an error, as passing over it would leave a product unchecked.
_OTHER_PICTURES = (
    ".heic",
    ".heif",
    ".avif",
    ".gif",
    ".jp2",
    ".jxl",
    ".pgm",
    ".ppm",
    ".dng",
    ".cr2",
    ".nef",
    ".raw",
)
# Notepad adds `.txt` to a name, and Windows then hides it.
_FACTS = (".facts", ".facts.txt")
_LINES = (".jsonl", ".jsonl.txt")
_MASK_FOLDERS = ("ground_truth", "groundtruth", "mask", "masks")
_SCENE_BYTES = 4 * limits.SCENE_CHARACTERS


class Input(NamedTuple):
    """One product: a photo, a description, facts or an error. Facts beside a photo are external ones."""

    name: str
    facts: str | None = None
    photo: "Photo | None" = None
    description: str | None = None
    error: str | None = None
    detections: object = None


def find_inputs(
    paths: Iterable[str | Path],
    *,
    skip: Collection[Path] = (),
    note: Callable[[str], object] = lambda _: None,
) -> Iterator[Input]:
    """In a fixed order. In folders, `skip` is left out, and `note` hears of what else is passed over."""
    for name in map(str, paths):
        if not (name and Path(name).is_dir()):
            yield from _file(name)
            continue
        found = False
        for each in _folder(name, {os.path.realpath(path) for path in skip}, note):
            found = True
            yield each
        if not found:
            yield Input(name, error="the folder holds no photos, `.facts` or `.jsonl` files")


def _folder(folder: str, seen: set[str], note: Callable[[str], object]) -> Iterator[Input]:
    seen.add(real := os.path.realpath(folder))
    try:
        with os.scandir(folder) as listing:
            children = sorted((child.name, child.path, child.is_dir()) for child in listing)
    except OSError as error:
        yield Input(folder, error=f"cannot read the folder: {error.strerror}")
        return
    for name, path, is_folder in children:
        lower = name.lower()
        if name.startswith(".") or lower in ("__macosx", "@eadir"):
            continue
        if is_folder and lower in _MASK_FOLDERS:
            note(f"skipped the mask folder `{path}`; name it to have it checked")
        elif is_folder:
            if os.path.realpath(path) not in seen:
                yield from _folder(path, seen, note)
        elif not lower.endswith((*PHOTO_ENDINGS, *_OTHER_PICTURES, *_FACTS, *_LINES)):
            # It may stand for a folder of products, on a drive that is not mounted.
            if os.path.lexists(path) and not os.access(path, os.F_OK):
                yield Input(path, error=f"the link leads to `{os.path.realpath(path)}`, which is not there")
        elif lower.endswith(_LINES) and _holds_results(Path(path)):
            note(f"skipped `{path}`, which is empty or holds results; name it to have it checked")
        elif f"{real}{os.sep}{name}" not in seen:
            yield from _file(path)


def _holds_results(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            first = file.readline(_SCENE_BYTES)
    except OSError:
        return False
    return not first or b'"rules_sha256"' in first


def _file(name: str) -> Iterator[Input]:
    path = Path(name)
    try:
        if name.lower().endswith(_LINES):
            yield from _lines(path)
        elif name.lower().endswith(_FACTS):
            yield Input(name, read_facts(path))
        else:
            yield Input(name, photo=path)
    except LogicadError as error:
        yield Input(name, error=str(error))
    except OSError as error:
        yield Input(name, error=f"cannot read `{name}`: {error.strerror}")


def read_facts(path: Path) -> str:
    return decode(read_bytes(path, _SCENE_BYTES), path)


def _lines(path: Path) -> Iterator[Input]:
    found = False
    # Bytes that are not UTF-8 are kept as they are, so that they spoil their own line and no other.
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(iter(partial(file.readline, _SCENE_BYTES), ""), start=1):
            if number == 1 and "\0" in line:
                raise LogicadError(f"`{path}` is not UTF-8 text: save it with the encoding UTF-8")
            if len(line) == _SCENE_BYTES:
                raise LogicadError(f"line {number} is over the limit of {_SCENE_BYTES:,} characters")
            if line.strip("\ufeff \t\n"):
                found = True
                yield _line(line, f"{path}:{number}")
    if not found:
        raise LogicadError(f"`{path}` is empty")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """JSON parsers keep the last of two values, and the facts that reject a product may be in the first."""
    record = dict(pairs)
    if len(record) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise LogicadError(f"the JSON gives `{key}` twice")
    return record


read_json = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


def _line(line: str, place: str) -> Input:
    try:
        record = read_json(line if line.isascii() else decode(line.encode(errors="surrogateescape"), place))
    except LogicadError as error:
        return Input(place, error=str(error))
    except (ValueError, RecursionError) as error:
        return Input(
            place, error=f"the line is not JSON ({getattr(error, 'msg', 'too large')}); put one object a line"
        )
    if not isinstance(record, dict):
        return Input(place, error='expected an object such as {"id": "box 1", "facts": "left(apple, 1)"}')
    # A line of results has an `input` and a list of facts, and can be checked again as it is.
    given = record.get("id", record.get("input"))
    name = place if given is None else str(given)
    match record:
        case {"facts": str(facts)}:
            return Input(name, facts)
        case {"facts": list(facts)} if all(isinstance(fact, str) for fact in facts):
            return Input(name, "\n".join(facts))
        case {"description": str(description)} if "facts" not in record:
            return Input(name, description=description)
    return Input(name, error=f"{place} needs `facts` or a `description`, as text")
