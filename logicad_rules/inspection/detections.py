"""The files in which a user's own detector left what it found in each photo."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from logicad_rules import LogicadError, Rules
from logicad_rules.inspection.perception import lacks_marks

if TYPE_CHECKING:
    from logicad_perception.external import DetectionFiles


def saved_detections(
    rules: Rules, path: Path | None = None, classes: Path | None = None
) -> Callable[[Path], object] | None:
    """Gives a photo's detections: those in `path` or, where no reference marks the parts, those beside it."""

    @cache
    def files() -> "DetectionFiles":
        from logicad_perception.external import DetectionFiles

        return DetectionFiles(path, classes)

    def beside(photo: Path) -> object:
        try:
            return files().of(photo)
        except LogicadError as error:
            raise LogicadError(f"no reference marks the parts, and {error}") from None

    if path or classes:
        return files().of
    return beside if lacks_marks(rules) else None
