"""Detections that were saved as COCO results, or as YOLO's text files."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from logicad_perception.external.predictions import Prediction
from logicad_perception.parts.marks_file import yolo_class_file, yolo_classes
from logicad_rules import LogicadError
from logicad_rules.sources import decode, listing, portable, read_bytes

_MOST_BYTES = 500_000_000


class DetectionFiles:
    """`path` is a COCO file or a folder of YOLO's text files. With None, those lie by each photo.

    `classes` is YOLO's `classes.txt` or `data.yaml`, or the COCO file whose images and categories a list of
    results refers to. It is looked for nearby if it is not given.
    """

    def __init__(self, path: Path | None = None, classes: Path | None = None) -> None:
        self._path, self._classes = path, classes
        self._names = cache(yolo_classes)
        # By the stem of each picture's name, its folders and what was found in it.
        self._pictures: dict[str, list[tuple[tuple[str, ...], Path | list[Prediction]]]] = {}
        self._taken: dict[object, Path] = {}
        if path and path.is_dir():
            for each in sorted(path.rglob("*.[tT][xX][tT]")):
                self._add(each.relative_to(path).as_posix(), each)
        elif path and path.suffix.lower() == ".txt":
            self._add(path.name, path)
        elif path:
            with _reading(path):
                for name, found in _coco(path, classes):
                    self._add(name, found)

    def of(self, photo: Path) -> list[Prediction]:
        """A photo that they do not mention is an error: the detector may never have seen it."""
        found = self._find(photo.absolute()) if self._path else _beside(photo.absolute())
        # Photos of one name in two folders must not pass by each other's detections.
        first = self._taken.setdefault(found if isinstance(found, Path) else id(found), photo.resolve())
        if first != photo.resolve():
            raise LogicadError(
                f"`{photo}` and `{first}` have the same detections; save them by their folders"
            )
        if not isinstance(found, Path):
            return found
        names = self._names(self._classes or yolo_class_file(found))
        with _reading(found):
            return list(_yolo(_text(found), names))

    def _add(self, name: str, found: Path | list[Prediction]) -> None:
        path = PurePosixPath(portable(name))
        # A name may lack its ending, and then a dot in it is no ending's.
        stem = path.stem if path.suffix[1:2].isalpha() and len(path.suffix) <= 5 else path.name
        self._pictures.setdefault(stem.casefold(), []).append((path.parent.parts[::-1], found))

    def _find(self, photo: Path) -> Path | list[Prediction]:
        """Folders get moved, so the longest common tail wins."""

        def shared(folders: tuple[str, ...]) -> int:
            same = [one == other for one, other in zip(folders, photo.parent.parts[::-1], strict=False)]
            return [*same, False].index(False)

        stem = photo.stem.casefold()
        # COCO's own ids are the photos' names without their leading zeros.
        named = self._pictures.get(stem) or self._pictures.get(stem.lstrip("0") or "0", [])
        named = [
            (folders, found)
            for folders, found in named
            if shared(folders) or not self._is_other(folders, photo)
        ]
        if not named:
            raise _missing(photo, f"`{self._path}` has")
        most = max(shared(folders) for folders, _ in named)
        best = [found for folders, found in named if shared(folders) == most]
        if len(best) > 1:
            raise LogicadError(f"`{self._path}` has {len(best)} pictures that could be `{photo}`")
        return best[0]

    @staticmethod
    def _is_other(folders: tuple[str, ...], photo: Path) -> bool:
        """Whether the name is that of a photo in a folder beside this one's."""
        return bool(folders) and (photo.parent.parent / folders[0] / photo.name).exists()


def _beside(photo: Path) -> Path:
    parts = photo.with_suffix(".txt").parts
    swapped = (
        Path(*parts[:at], "labels", *parts[at + 1 :])
        for at in range(len(parts))[::-1]
        if parts[at] == "images"
    )
    for path in (Path(*parts), *swapped, photo.parent / "labels" / parts[-1]):
        if path.is_file():
            return path
    raise _missing(photo, "there are")


def _missing(photo: Path, where: str) -> LogicadError:
    return LogicadError(
        f"{where} no detections for `{photo.name}`; if the detector found nothing there, "
        "say so with an empty `.txt` file, or by listing the photo among COCO's `images`"
    )


def _yolo(text: str, names: Mapping[str, str]) -> Iterator[Prediction]:
    """A line is a class, a box's centre and size or a polygon, and perhaps a confidence."""
    for line, words in enumerate(map(str.split, text.splitlines()), 1):
        if not words:
            continue
        try:
            number, *values = map(float, words)
        except ValueError:
            values = []
        # A tracker adds its number to a box and its confidence, which must not be read as a triangle.
        if len(values) == 6 and words[-1].isdigit():
            values.pop()
        confidence = values.pop() if len(values) % 2 else 1
        if len(values) < 4 or not all(-0.5 < each < 1.5 for each in values) or not 0 <= confidence <= 1:
            raise LogicadError(f"line {line} is not a class, a box or polygon from 0 to 1, and a confidence")
        if not (name := names.get(f"{number:g}", "").strip()):
            raise LogicadError(f"line {line} has the class `{words[0]}`, which the list of classes lacks")
        if len(values) > 4:
            yield Prediction(name, confidence, polygons=[values], size=(1, 1))
        else:
            x, y, width, height = values
            box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            yield Prediction(name, confidence, box, size=(1, 1))


def _coco(path: Path, classes: Path | None) -> Iterator[tuple[str, list[Prediction]]]:
    """Each picture's name, with what was found in it."""
    document = json.loads(_text(path))
    results = document["annotations"] if isinstance(document, dict) else document
    dataset = document if isinstance(document, dict) and "categories" in document else None
    if classes or not (dataset or all("category_name" in each for each in results)):
        dataset = _dataset(path, classes)
    names = {_id(each["id"]): each["name"] for each in (dataset or {}).get("categories", ())}
    images = {_id(each["id"]): each for each in (dataset or {}).get("images", ())}
    found: dict[str, list[Prediction]] = {each["file_name"]: [] for each in images.values()}
    for each in results:
        image, category = images.get(_id(each["image_id"]), {}), _id(each["category_id"])
        if not (name := names.get(category) or each.get("category_name")):
            raise LogicadError(f"the category `{category}` is not among {listing(names)}")
        picture = image.get("file_name") or each.get("file_name")
        if not picture and images:
            raise LogicadError(f"the image `{each['image_id']}` is not among the `images`")
        left, top, width, height = map(float, each.get("bbox") or [0] * 4)
        outline = each.get("segmentation") or ()
        found.setdefault(picture or _id(each["image_id"]), []).append(
            Prediction(
                name,
                float(each.get("score", each.get("confidence", 1))),
                (left, top, left + width, top + height) if each.get("bbox") else None,
                outline if isinstance(outline, dict) else None,
                () if isinstance(outline, dict) else outline,
                (image["width"], image["height"]) if image.get("width") else None,
            )
        )
    yield from found.items()


def _id(value: object) -> str:
    """An id that went through a tensor is written as `52.0`."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _dataset(results: Path, classes: Path | None) -> Any:
    """The COCO file that gives names to the numbers in a list of results."""
    near = [classes] if classes else [each for each in results.parent.glob("*.json") if each != results]
    found = [each for each in near if '"categories"' in _text(each)]
    if len(found) != 1:
        raise LogicadError("the categories have no names: give the COCO file that lists them as `classes=`")
    return json.loads(_text(found[0]))


def _text(path: Path) -> str:
    return decode(read_bytes(path, _MOST_BYTES), path)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except LogicadError as error:
        raise LogicadError(str(error) if str(path) in str(error) else f"in `{path}`, {error}") from None
    except json.JSONDecodeError as error:
        raise LogicadError(f"`{path}` is not JSON: {error.msg.lower()} on line {error.lineno}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise LogicadError(f"`{path}` is not a whole file of COCO results: {fault}") from None
