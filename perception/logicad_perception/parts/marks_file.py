"""A reference's boxes, from the LabelMe, COCO, Pascal VOC or YOLO file that an annotation tool saved."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import yaml

from logicad_perception.image import load_photo
from logicad_rules import LogicadError
from logicad_rules.sources import (
    Box,
    Mark,
    Part,
    Reference,
    RuleFile,
    class_list_places,
    decode,
    listing,
    normalise,
    portable,
    read_bytes,
    suggest,
)

_MOST_BYTES = 200_000_000
# LabelMe's own labels for what is no object.
_NOT_PARTS = ("_background_", "__ignore__")
_PHOTO_ENDINGS = "jpe?g|jfif|mpo|png|tiff?|bmp|webp|gif|p[bgpn]m|avif|hei[cf]|jp2"
_ENDING = re.compile(rf"(?<=.)\.(?:{_PHOTO_ENDINGS})$", re.I)
# What Label Studio puts before a photo's name when it exports, and Roboflow after it.
_ADDED_TO_NAME = re.compile(rf"^(?:[0-9a-f]{{8}}(?:-|__))+|(?:_(?:{_PHOTO_ENDINGS}))+\.rf\..*$", re.I)


class _Shape(NamedTuple):
    label: str
    points: Sequence[Sequence[float]]
    # It covers several instances at once.
    crowd: bool = False


def marks_of(reference: Reference, file: RuleFile, references: Path | None) -> tuple[Mark, ...]:
    """The marks in the reference's file, in the pixels of its photo, and then those written under it."""
    places = reference.marks_places(references)
    if not places:
        return reference.marks
    path = next(filter(Path.exists, places), places[-1])
    text = _text(path)
    # The bit depth does not change the size.
    size = load_photo(reference.path(references), 16).size
    try:
        if text.lstrip().startswith("<"):
            shapes, drawn_on = _voc(ElementTree.fromstring(text.lstrip()), reference.photo)
        elif path.suffix.lower() == ".txt" and not text.lstrip().startswith(("{", "[")):
            shapes, drawn_on = list(_yolo(text, path, reference.photo, size)), size
        else:
            shapes, drawn_on = _shapes(json.loads(text), reference.photo)
        if not shapes:
            raise LogicadError(f"nothing is marked on `{reference.photo}`")
        scale = _scale(drawn_on, size, reference.photo)
        marks = [Mark(*_class_of(shape, file), _box(shape, scale, size), reference.span) for shape in shapes]
    except LogicadError as error:
        raise LogicadError(f"in `{path}`, {error}") from None
    except json.JSONDecodeError as error:
        raise LogicadError(
            f"`{path}` is not JSON ({error.msg.lower()} on line {error.lineno}), VOC's XML or YOLO's `.txt`"
        ) from None
    except ElementTree.ParseError as error:
        raise LogicadError(f"`{path}` is not whole XML: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise LogicadError(f"`{path}` is not a whole file of marks: {fault}") from None
    # A later mark lies on top, but people draw in any order, and a part inside another's box must show.
    on_top = sorted(marks, key=lambda mark: sum(_encloses(other.box, mark.box) for other in marks))
    return (*on_top, *reference.marks)


def _text(path: Path) -> str:
    return decode(read_bytes(path, _MOST_BYTES), path)


def _shapes(document: object, photo: str) -> tuple[list[_Shape], tuple[Any, Any]]:
    """With the width and height of the picture that they were drawn on, where the file gives them."""
    match document:
        case {"shapes": list(shapes), **rest}:
            _picture_of(photo, [str(rest.get("imagePath") or photo)])
            return list(_labelme(shapes)), (rest.get("imageWidth"), rest.get("imageHeight"))
        case {"images": list(images), "annotations": list(annotations), "categories": list(categories)}:
            image = images[_picture_of(photo, [_name_of(each, photo) for each in images])]
            labels = {str(category["id"]): category["name"] for category in categories}
            own = (each for each in annotations if str(each["image_id"]) == str(image["id"]))
            shapes = [_coco(each, labels[str(each["category_id"])]) for each in own]
            return shapes, (image.get("width"), image.get("height"))
    raise LogicadError(
        "there are neither LabelMe's `shapes` nor COCO's `images`, `annotations` and `categories`"
    )


def _name_of(image: Any, photo: str) -> str:
    """Roboflow drops letters from a name, but keeps the original beside it."""
    original = (image.get("extra") or {}).get("name")
    return str(original if original and ".rf." not in photo else image["file_name"])


def _picture_of(photo: str, names: Sequence[str]) -> int:
    """Which name is the photo's. Folders get moved and formats converted, so the longest common tail wins."""

    def steps(name: str) -> list[str]:
        # Label Studio gives an address, with the path of a local file in its query.
        path = PurePosixPath(portable(unquote(re.sub(r".*\?d=|\?.*=.*", "", name))))
        stem = _ENDING.sub("", path.name)
        return [stem, *map(normalise, reversed(path.parent.parts)), path.name.removeprefix(stem).lower()]

    def words(stem: str) -> list[str]:
        return re.findall(r"[^\W_]+", normalise(stem))

    def likeness(name: str) -> tuple[int, bool]:
        (stem, *folders, ending), (own_stem, *own_folders, own_ending) = steps(name), steps(photo)
        if normalise(stem) != normalise(own_stem):
            return words(_ADDED_TO_NAME.sub("", stem)) == words(own_stem) != [], False
        same = [one == other for one, other in zip(folders, own_folders, strict=False)]
        return 2 + [*same, False].index(False), ending == own_ending

    scores = [likeness(name) for name in names]
    most = max(scores, default=None)
    best = [index for index, score in enumerate(scores) if score[0] and score == most]
    if not best:
        raise LogicadError(f"the marks are for {listing(names, 3) or 'no photo'}, not for `{photo}`")
    if len(best) > 1:
        raise LogicadError(
            f"`{photo}` could be any of {listing([names[i] for i in best], 3)}; add its folder"
        )
    return best[0]


def _labelme(shapes: Sequence[Any]) -> Iterator[_Shape]:
    # The pieces of one instance share a label and a group.
    instances: dict[tuple[str, object], list[Sequence[float]]] = {}
    for shape in shapes:
        label, points, form = shape["label"], shape["points"], shape.get("shape_type")
        if label in _NOT_PARTS:
            continue
        if form in ("point", "points", "line", "linestrip"):
            raise LogicadError(f"`{label}` is a {form}; draw it as a rectangle, a polygon or a circle")
        if form == "circle":
            centre, rim = (tuple(map(_number, point)) for point in points)
            (x, y), radius = centre, math.dist(centre, rim)
            points = [(x - radius, y - radius), (x + radius, y + radius)]
        group = shape.get("group_id")
        instances.setdefault((label, object() if group is None else group), []).extend(points)
    return (_Shape(label, points) for (label, _), points in instances.items())


def _coco(annotation: Any, label: str) -> _Shape:
    if annotation.get("bbox"):
        left, top, width, height = map(_number, annotation["bbox"])
        angle = (annotation.get("attributes") or {}).get("rotation")
        points = _turned(left, top, left + width, top + height, degrees=angle)
    else:
        points = [
            xy for piece in annotation["segmentation"] for xy in zip(piece[::2], piece[1::2], strict=True)
        ]
    # CVAT, which writes `attributes`, also sets `iscrowd` on one instance that is drawn with a brush.
    crowd = bool(int(annotation.get("iscrowd") or 0)) and "attributes" not in annotation
    return _Shape(label, points, crowd)


def _voc(root: ElementTree.Element, photo: str) -> tuple[list[_Shape], tuple[Any, Any]]:
    if root.tag != "annotation":
        raise LogicadError("there is no Pascal VOC `<annotation>`; export the marks as VOC or COCO")
    _picture_of(photo, [(root.findtext("filename") or "").strip() or photo])
    shapes = []
    for each in root.iterfind("object"):
        corners = [_number(each.findtext(f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax")]
        angle = each.findtext("attributes/attribute[name='rotation']/value")
        shapes.append(_Shape((each.findtext("name") or "").strip(), _turned(*corners, degrees=angle)))
    # LabelImg writes a size of 0 where it cannot tell.
    return shapes, (_number(root.findtext("size/width") or 0), _number(root.findtext("size/height") or 0))


def _yolo(text: str, path: Path, photo: str, size: tuple[int, int]) -> Iterator[_Shape]:
    """A line is a class's number, then a box's centre and size or a polygon, as shares of the photo."""
    # Only its own name says which photo the file is for.
    _picture_of(photo, [path.stem])
    classes = yolo_classes(yolo_class_file(path))
    for line, (number, *rest) in (
        (n, each.split()) for n, each in enumerate(text.splitlines(), 1) if each.strip()
    ):
        shares = [_number(each) for each in rest]
        if len(shares) < 4 or len(shares) % 2 or not all(-0.5 < share < 1.5 for share in shares):
            raise LogicadError(f"line {line} is not a YOLO box or polygon, with numbers from 0 to 1")
        if number not in classes:
            raise LogicadError(f"line {line} has the class `{number}`, which the list of classes lacks")
        if len(shares) == 4:
            x, y, width, height = shares
            shares = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        yield _Shape(
            classes[number],
            [(x * size[0], y * size[1]) for x, y in zip(shares[::2], shares[1::2], strict=True)],
        )


def yolo_class_file(labels: Path) -> Path:
    path = next(filter(Path.is_file, class_list_places(labels)), None)
    if path is None:
        raise LogicadError("YOLO's classes have no names: put their `classes.txt` or `data.yaml` beside it")
    return path


def yolo_classes(path: Path) -> dict[str, str]:
    """The name of each class, by its number."""
    try:
        names = (
            yaml.load(_text(path), yaml.BaseLoader)["names"]
            if path.suffix.lower() in (".yaml", ".yml")
            else _text(path).splitlines()
        )
    except (yaml.YAMLError, LookupError, TypeError):
        raise LogicadError(f"the list of classes `{path}` is not YAML with `names`") from None
    return names if isinstance(names, dict) else {str(number): name for number, name in enumerate(names)}


def _turned(
    left: float, top: float, right: float, bottom: float, *, degrees: Any
) -> list[tuple[float, float]]:
    """The corners of the box around a turned one, which CVAT saves upright with its angle beside it."""
    angle, width, height = math.radians(_number(degrees or 0)), abs(right - left), abs(bottom - top)
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    across, down = (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
    x, y = (left + right) / 2, (top + bottom) / 2
    return [(x - across, y - down), (x + across, y + down)]


def _scale(drawn_on: tuple[Any, Any], size: tuple[int, int], photo: str) -> float:
    if not all(drawn_on):
        return 1
    width, height = map(_number, drawn_on)
    if not math.isclose(size[0] / width, size[1] / height, rel_tol=0.01):
        raise LogicadError(
            f"the picture is {width:g} by {height:g} pixels, but `{photo}` is {size[0]} by {size[1]}; "
            "mark the photo as it is, not turned, cropped or stretched"
        )
    return size[0] / width


def classes_meant(label: str, file: RuleFile) -> list[tuple[Part, str | None]]:
    """A label is a part, a part and its kind in either order, or a kind alone."""
    classes = _classes(file)
    words = normalise(re.sub(r"[:/.,()]", " ", label)).split("_")

    def meanings(some: Sequence[str]) -> list[str]:
        return file.vocabulary.meanings("_".join(some))

    splits = [(meanings(words[:cut]), meanings(words[cut:])) for cut in range(1, len(words))]
    return (
        [(part, kind) for part, kind in classes if part.name in meanings(words)]
        or [
            (part, kind)
            for part, kind in classes
            if any((part.name in a and kind in b) or (part.name in b and kind in a) for a, b in splits)
        ]
        or [(part, kind) for part, kind in classes if kind in meanings(words)]
    )


def _classes(file: RuleFile) -> list[tuple[Part, str | None]]:
    parts = [part for part in file.parts.values() if not part.selection]
    return [(part, kind) for part in parts for kind in (part.kinds.constants if part.kinds else [None])]


def _class_of(shape: _Shape, file: RuleFile) -> tuple[str, str | None]:
    if not (isinstance(shape.label, str) and shape.label.strip()):
        raise LogicadError(f"a box has the label {json.dumps(shape.label)}; give it the name of a part")
    found = classes_meant(shape.label, file)
    labels = [f"{part.name} {kind}" if kind else part.name for part, kind in found or _classes(file)]
    if not found:
        hint = suggest(shape.label, labels, f"declare it, or use one of {listing(labels)}")
        raise LogicadError(f"the label `{shape.label}` is not a part to mark; {hint}")
    if len(found) > 1:
        raise LogicadError(f"the label `{shape.label}` may mean {listing(labels)}; use one of those")
    part, kind = found[0]
    if shape.crowd and not part.bulk:
        raise LogicadError(f"one box covers a crowd of `{part.name}`; mark each by itself")
    return part.name, kind


def _box(shape: _Shape, scale: float, size: tuple[int, int]) -> Box:
    xs, ys = (
        [round(_number(value) * scale, 2) for value in axis] for axis in zip(*shape.points, strict=True)
    )
    box = Box(max(min(xs), 0), max(min(ys), 0), min(max(xs), size[0]), min(max(ys), size[1]))
    if not (all(map(math.isfinite, xs + ys)) and min(box.right - box.left, box.bottom - box.top) > 1):
        raise LogicadError(
            f"a box of `{shape.label}` is empty or off the photo; its corners must be in pixels"
        )
    return box


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise LogicadError(f"{json.dumps(value)[:40]} stands where a number of pixels belongs") from None


def _encloses(outer: Box, inner: Box) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]
