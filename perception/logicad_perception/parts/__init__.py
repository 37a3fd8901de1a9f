"""The built-in detector, which learns parts from the marks on a few good photos."""

from pathlib import Path

from logicad_rules import Rules
from logicad_rules.sources import needing

with needing("measuring parts", "vision"):
    from logicad_perception.measures.measured import MeasuredParts
    from logicad_perception.measures.observed import Instance, PartsObservation
    from logicad_perception.parts.cache import model_for, model_path
    from logicad_perception.parts.predict.detector import PartDetector
    from logicad_perception.parts.references import References

__all__ = [
    "Instance",
    "MeasuredParts",
    "PartsObservation",
    "check_marks",
    "held_out",
    "outlines",
    "prepare",
    "teach",
]


def teach(rules: Rules, references: Path | None = None, *, fp32: bool = False) -> MeasuredParts:
    """Learns the rule file's parts from its references, which lie under `references` or beside the file.

    The part model is cached by the content of the photos and marks; only a new one needs torch and the
    published models. `fp32` runs the backbone in floats, not in 8-bit integers.
    """
    marked = References.read(rules, references)
    model = model_for(marked, fp32=fp32)
    details = {
        "references_sha256": {photo.name: photo.sha256 for photo in marked.photos},
        "models_sha256": dict(model.pretrained),
    }
    first = marked.photos[0] if marked.photos else None
    return MeasuredParts(rules, PartDetector(model, marked), first, model.key, details)


def held_out(parts: MeasuredParts, sha256: str) -> MeasuredParts:
    """The same, but the good photo with this hash is not among those that it compares with."""
    detector = parts.detector
    return parts.with_detector(detector.holding_out(sha256)) if isinstance(detector, PartDetector) else parts


def prepare(rules: Rules, references: Path | None = None) -> Path:
    """Teaches, and gives the cached file with which `teach` needs no network. It is an error if unsaved."""
    return model_path(model_for(References.read(rules, references), must_save=True).key)


def check_marks(rules: Rules, references: Path | None = None) -> None:
    """Raises what the boxes and the photos alone show to be wrong. It needs no model."""
    References.read(rules, references)


def outlines(rules: Rules, references: Path | None, photo: str) -> list[tuple[str, list[list[float]]]]:
    """The part of each mark on one reference, and the outline that teaching takes it to have."""
    with needing("tracing masks", "vision"):
        from logicad_perception.parts.train.box_to_mask import outline_marks

    return outline_marks(References.read(rules, references), photo)
