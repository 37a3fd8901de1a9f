"""Facts from measuring the parts that are marked on a few good photos."""

from pathlib import Path

from logicad_rules import MissingExtra, Rules

try:
    from logicad_perception.measures.observed import Instance, PartsObservation
    from logicad_perception.parts.cache import lesson_for, lesson_path
    from logicad_perception.parts.measured import MeasuredParts
    from logicad_perception.parts.references import References
except ModuleNotFoundError as error:
    raise MissingExtra("measuring parts", "vision") from error

__all__ = ["Instance", "MeasuredParts", "PartsObservation", "prepare", "teach"]


def teach(rules: Rules, references: Path | None = None, *, fp32: bool = False) -> MeasuredParts:
    """Learns the rule file's parts from its references, which lie under `references` or beside the file.

    The lesson is cached by the content of the photos and marks; only a new one needs torch and the models.
    `fp32` runs the backbone in floats, not in 8-bit integers.
    """
    marked = References.read(rules, references)
    return MeasuredParts(rules, marked, lesson_for(marked, fp32=fp32))


def prepare(rules: Rules, references: Path | None = None) -> Path:
    """Teaches, and gives the cached file with which `teach` needs no network. It is an error if unsaved."""
    return lesson_path(lesson_for(References.read(rules, references), must_save=True).key)
