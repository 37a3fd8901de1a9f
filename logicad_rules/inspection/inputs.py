"""The paths on a command line, to a stream of things to check."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logicad_rules import limits
from logicad_rules.errors import LogicadError, needing
from logicad_rules.files import FACTS_ENDINGS, Kind, Walk, kind_of
from logicad_rules.language.text import decode, read_bytes

if TYPE_CHECKING:
    from logicad_perception.image import Photo

_SCENE_BYTES = 4 * limits.SCENE_CHARACTERS


class Input(NamedTuple):
    """One product: a photo, a description, facts or an error. Facts beside a photo are external ones."""

    name: str
    facts: str | None = None
    photo: "Photo | None" = None
    description: str | None = None
    error: str | None = None
    detections: object = None
    # The file that it was read from. Several products may share one, and names may repeat.
    file: str | None = None

    @property
    def needs_perception(self) -> bool:
        return self.photo is not None or self.description is not None


class Inputs:
    """The products at some paths, in a fixed order.

    With `paired`, `a.facts` or `a.jpg.facts` holds the external facts of `a.jpg`, and is no product itself.
    `detections` gives what the user's own detector found in a photo.
    """

    def __init__(
        self,
        paths: Iterable[str | Path],
        walk: Walk | None = None,
        *,
        paired: bool = False,
        detections: Callable[[Path], object] | None = None,
    ) -> None:
        self._paths = list(map(str, paths))
        self._walk = walk or Walk()
        self._paired = paired
        self._detections = detections

    def __iter__(self) -> Iterator[Input]:
        for each in self._files():
            yield from [each] if isinstance(each, Input) else map(self._with_detections, self._read(each))

    def count(self) -> int | None:
        """None if finding out would use up a pipe, or decode a video."""
        total = 0
        for each in self._files():
            if isinstance(each, str) and (kind_of(each) is Kind.VIDEO or Path(each).is_fifo()):
                return None
            total += 1 if isinstance(each, Input) else sum(1 for _ in self._read(each))
        return total

    def _files(self) -> Iterator[str | Input]:
        """An `Input` is an error."""
        for name in self._unpaired(self._paths):
            if not (name and Path(name).is_dir()):
                yield name
                continue
            is_empty = True
            for found in self._walk.files(name):
                is_empty &= not found
                if isinstance(found, list):
                    yield from self._unpaired(found)
                else:
                    yield Input(found[0], error=found[1], file=found[0])
            if is_empty:
                yield Input(name, error="the folder holds no photos, `.facts` or `.jsonl` files", file=name)

    def _unpaired(self, names: Sequence[str]) -> Iterable[str]:
        """Without the files that only go with a photo among them."""
        if not (self._paired or self._detections):
            return names
        companions: set[Path] = set()
        for name in names:
            if kind_of(name) not in (Kind.PHOTO, Kind.VIDEO) or os.path.isdir(name):  # noqa: PTH112
                continue
            companions.update(facts_beside(name) if self._paired else ())
            if self._detections and (path := Path(name)).suffix not in ("", ".txt"):
                labels = (path.with_suffix(".txt"), path.with_name("classes.txt"))
                companions.update(each for each in labels if kind_of(str(each)) is not Kind.FACTS)
        return (name for name in names if Path(name) not in companions)

    def _with_detections(self, product: Input) -> Input:
        if not self._detections or product.photo is None:
            return product
        try:
            if not isinstance(product.photo, Path):
                raise LogicadError("saved detections go with photos, not with the frames of a video")
            return product._replace(detections=self._detections(product.photo))
        except LogicadError as error:
            return Input(product.name, error=str(error), file=product.file)

    def _read(self, name: str) -> Iterator[Input]:
        try:
            for product in self._products(name):
                yield product._replace(file=name)
        except LogicadError as error:
            yield Input(name, error=str(error), file=name)
        except OSError as error:
            yield Input(name, error=f"cannot read `{name}`: {error.strerror}", file=name)

    def _products(self, name: str) -> Iterable[Input]:
        path, kind = Path(name), kind_of(name)
        if kind is Kind.LINES:
            return _lines(path)
        if kind is Kind.FACTS:
            return [Input(name, read_facts(path))]
        facts = "\n".join(map(read_facts, facts_beside(name))) or None if self._paired else None
        if kind is Kind.PHOTO:
            return [Input(name, facts, path)]
        with needing("reading videos", "video"):
            from logicad_perception.video import frames
        return (Input(f"{name}:{number}", facts, frame) for number, frame in enumerate(frames(path), start=1))


def find_inputs(
    paths: Iterable[str | Path], note: Callable[[str], object] = lambda _: None
) -> Iterator[Input]:
    """`note` hears of the folders that are passed over."""
    return iter(Inputs(paths, Walk(note=note)))


def facts_beside(photo: str) -> list[Path]:
    stems = dict.fromkeys((photo.removesuffix(Path(photo).suffix), photo))
    return [path for stem in stems for ending in FACTS_ENDINGS if (path := Path(stem + ending)).exists()]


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
                yield _line(line, f"{path}:{number}", path)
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


def _line(line: str, place: str, file: Path) -> Input:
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
    given = record.get("id", record.get("input", record.get("photo")))
    name = place if given is None else str(given)
    if isinstance(facts := record.get("facts"), list) and all(isinstance(fact, str) for fact in facts):
        facts = "\n".join(facts)
    match facts, record.get("photo"), record.get("description"):
        case str() | None, str(photo), _:
            return Input(name, facts, file.parent / photo)
        case str(), None, _:
            return Input(name, facts)
        case None, None, str(description) if "facts" not in record:
            return Input(name, description=description)
    return Input(name, error=f"{place} needs `facts`, a `photo` or a `description`, as text")
