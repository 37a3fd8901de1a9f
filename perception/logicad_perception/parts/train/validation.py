"""Validation: a part model must find on each reference what was marked there."""

from collections.abc import Sequence

from logicad_perception.measures.detections import Detection
from logicad_perception.parts.predict.detector import PartDetector
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.references import describe_mark
from logicad_perception.parts.train.annotations import AnnotatedPhoto, Annotation
from logicad_perception.settings import SETTINGS
from logicad_rules import LogicadError
from logicad_rules.sources import listing


class NotLearned(LogicadError):
    """Finer patches may help."""


def validate(detector: PartDetector, priors: Sequence[ShapePrior], photos: Sequence[AnnotatedPhoto]) -> None:
    for photo in photos:
        regions = detector.detect_in(photo.crop).regions
        for prior in priors:
            found = [instance for readings in regions[prior.name] for instance in readings[0]]
            for annotation in _marks(photo, prior.name):
                if fault := _fault(annotation, found, prior.bulk):
                    cause = "; or ".join(filter(None, [_cause(annotation, photos), fault]))
                    raise NotLearned(f"cannot teach {describe_mark(annotation.mark, photo.name)}: {cause}")
                if not prior.bulk:
                    found.remove(_match(annotation, found))
            if found and not prior.bulk:
                raise NotLearned(_extra(found[0], prior.name, photo, photos))


def _marks(photo: AnnotatedPhoto, part: str) -> list[Annotation]:
    return [each for each in photo.annotations if each.mark.part == part]


def _extra(one: Detection, part: str, photo: AnnotatedPhoto, photos: Sequence[AnnotatedPhoto]) -> str:
    """What an instance beyond the marked ones means depends on the mark that it lies in, if any."""
    under = [each for each in photo.annotations if 2 * each.shape.overlap(one.shape) > one.shape.area]
    if own := [each for each in under if each.mark.part == part]:
        cause = _cause(own[-1], photos) or "it falls into pieces; mark each, or declare the part `bulk`"
        return f"cannot teach {describe_mark(own[-1].mark, photo.name)}: {cause}"
    x, y = photo.crop.frame.to_photo(one.shape.center)
    if not _marks(photo, part):
        return (
            f"`{photo.name}` seems to lack marks: it shows an unmarked `{part}` around {x:.0f}, {y:.0f}; "
            "mark every part on every reference"
        )
    if not under:
        return (
            f"cannot teach `{part}`: `{photo.name}` seems to show another one around {x:.0f}, {y:.0f}; "
            "mark every instance, `ignore` that place, or declare the part `bulk`"
        )
    others = listing([each.name for each in photos if each is not photo and _marks(each, part)], 3)
    return (
        f"cannot teach `{part}`: around {x:.0f}, {y:.0f}, {describe_mark(under[-1].mark, photo.name)} looks "
        f"like one; mark it there if it is one, or else check its marks on {others or 'this photo'}"
    )


def _cause(annotation: Annotation, photos: Sequence[AnnotatedPhoto]) -> str | None:
    """What other marks do to this one, which may have been learned well before they were added."""
    part = annotation.mark.part
    if bare := [each.name for each in photos if not _marks(each, part)]:
        return f"no `{part}` is marked on {listing(bare, 3)}, so any there teaches that it is background"
    marks = [(own, each.name) for each in photos for own in _marks(each, part)]
    smallest, name = min(marks, key=lambda pair: pair[0].shape.area)
    if smallest.shape.area < SETTINGS.fragment_share * annotation.shape.area:
        return (
            f"it is taken for several, as {describe_mark(smallest.mark, name)} is far smaller; check that box"
        )
    return None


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
