"""Validation: a part model must find on each reference what was marked there."""

from collections.abc import Sequence

from logicad_perception.measures.detections import Detection
from logicad_perception.parts.predict.detector import PartDetector
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.references import describe_mark
from logicad_perception.parts.train.annotations import AnnotatedPhoto, Annotation
from logicad_perception.settings import SETTINGS
from logicad_rules import LogicadError


def validate(detector: PartDetector, priors: Sequence[ShapePrior], photo: AnnotatedPhoto) -> None:
    frame, regions = photo.crop.frame, detector.detect_in(photo.crop).regions
    for prior in priors:
        found = [instance for readings in regions[prior.name] for instance in readings[0]]
        annotations = [annotation for annotation in photo.annotations if annotation.mark.part == prior.name]
        for annotation in annotations:
            if fault := _fault(annotation, found, prior.bulk):
                raise LogicadError(f"cannot teach {describe_mark(annotation.mark, photo.name)}: {fault}")
            if not prior.bulk:
                found.remove(_match(annotation, found))
        if found and not prior.bulk:
            x, y = frame.to_photo(found[0].shape.center)
            raise LogicadError(
                f"cannot teach `{prior.name}`: `{photo.name}` seems to show another one around "
                f"{x:.0f}, {y:.0f}; mark every instance, `ignore` that place, or declare the part `bulk`"
            )


def _fault(annotation: Annotation, found: list[Detection], bulk: bool) -> str | None:
    shared = sum(annotation.shape.overlap(instance.shape) for instance in found)
    if shared < SETTINGS.validation_overlap * annotation.shape.filled.sum():
        return "it is too small, or looks like another part or like something unmarked"
    if bulk:
        return None
    match = _match(annotation, found)
    if annotation.shape.overlap(match.shape) < SETTINGS.validation_overlap * max(
        annotation.shape.filled.sum(), match.shape.filled.sum()
    ):
        return "it cannot be told from what lies around it: draw the box closely, and mark every instance"
    if annotation.mark.kind and annotation.mark.kind != match.kinds[0]:
        return f"it looks like the kind `{match.kinds[0]}`, not `{annotation.mark.kind}`"
    return None


def _match(annotation: Annotation, found: list[Detection]) -> Detection:
    return max(found, key=lambda instance: annotation.shape.overlap(instance.shape))
