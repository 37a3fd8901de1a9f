"""All that teaching yields, and the file that keeps it."""

import json
import tempfile
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from logicad_perception.arrays import Floats
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.backdrop import Backdrop
from logicad_perception.parts.canvas import Canvas
from logicad_perception.parts.foreign import Memory
from logicad_perception.parts.head import Head
from logicad_perception.parts.kinds import Kinds
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.quality import Quality
from logicad_perception.parts.scenery import Scenery


@dataclass(frozen=True)
class Lesson:
    """It holds the backbone's graph too, so that checking needs no other file.

    `key` is the hash of what was taught. `models` pairs each model's name with the hash of its weights.
    """

    key: str
    models: tuple[tuple[str, str], ...]
    graph: Floats
    canvas: Canvas
    backdrop: Backdrop
    head: Head
    patterns: tuple[Pattern, ...]
    memory: Memory
    quality: Quality
    scenery: Scenery


_RECORDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (Lesson, Canvas, Backdrop, Head, Pattern, Shape, Kinds, Memory, Quality, Scenery)
}


def save_lesson(lesson: Lesson, path: Path) -> None:
    """Writes plain arrays and JSON in a zip file, all at once or not at all."""
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> object:
        if is_dataclass(value):
            return {type(value).__name__: [getattr(value, field.name) for field in fields(value)]}
        arrays[name := str(len(arrays))] = value
        return {"array": name}

    index = np.frombuffer(json.dumps(lesson, default=encode).encode(), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        np.savez(draft, allow_pickle=False, index=index, **arrays)
        draft.replace(path)


def load_lesson(path: Path, key: str) -> Lesson | None:
    """None, unless the file is whole and holds the lesson with this key."""

    def frozen(value: object) -> object:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def decode(record: dict[str, Any]) -> object:
        ((name, content),) = record.items()
        return arrays[content] if name == "array" else _RECORDS[name](*map(frozen, content))

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            lesson = json.loads(arrays["index"].tobytes(), object_hook=decode)
    except Exception:
        # Damage to a zip file or an array's header shows as errors of a dozen kinds. All mean: teach again.
        return None
    return lesson if isinstance(lesson, Lesson) and lesson.key == key else None
