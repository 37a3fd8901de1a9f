"""The part model, which is all that teaching yields, and the file that keeps it."""

import io
import json
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from logicad_perception.appearance.comparison import Appearance
from logicad_perception.appearance.known_defects import KnownDefects
from logicad_perception.appearance.locating import Locator
from logicad_perception.appearance.memory_bank import MemoryBank
from logicad_perception.appearance.signatures import Signatures
from logicad_perception.appearance.template import Template
from logicad_perception.arrays import Floats
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.canvas import Canvas, Product
from logicad_perception.parts.predict.backdrop import Backdrop
from logicad_perception.parts.predict.foreign import Coreset
from logicad_perception.parts.predict.head import Head
from logicad_perception.parts.predict.kinds import Kinds
from logicad_perception.parts.predict.quality import Quality
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_rules.sources import save


@dataclass(frozen=True)
class Classifier:
    """What the marks teach."""

    head: Head
    priors: tuple[ShapePrior, ...]
    coreset: Coreset
    scenery: EdgeMap


@dataclass(frozen=True)
class PartModel:
    """It holds the backbone's graph too, so that checking needs no other file.

    `key` is the hash of what was taught. `pretrained` pairs each published model with its hash.
    """

    key: str
    pretrained: tuple[tuple[str, str], ...]
    graph: Floats
    canvas: Canvas
    backdrop: Backdrop
    quality: Quality
    classifier: Classifier | None
    appearance: Appearance | None = None


_RECORDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(PartModel, Canvas, Backdrop, Quality, Classifier, Head, ShapePrior, Shape, Kinds, Coreset, EdgeMap),
        *(Product, Locator, Template, Affine, Appearance, MemoryBank, KnownDefects, Signatures),
    )
}


def save_model(model: PartModel, path: Path) -> None:
    """Writes plain arrays and JSON in a zip file, all at once or not at all."""
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> object:
        if is_dataclass(value):
            return {type(value).__name__: [getattr(value, field.name) for field in fields(value)]}
        arrays[name := str(len(arrays))] = value
        return {"array": name}

    index = np.frombuffer(json.dumps(model, default=encode).encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, index=index, **arrays)
    save(path, file.getvalue())


def load_model(path: Path, key: str) -> PartModel | None:
    """None, unless the file is whole and holds the model with this key."""

    def frozen(value: object) -> object:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def decode(record: dict[str, Any]) -> object:
        ((name, content),) = record.items()
        return arrays[content] if name == "array" else _RECORDS[name](*map(frozen, content))

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            model = json.loads(arrays["index"].tobytes(), object_hook=decode)
    except Exception:
        # Damage to a zip file or an array's header shows as errors of a dozen kinds. All mean: teach again.
        return None
    return model if isinstance(model, PartModel) and model.key == key else None
