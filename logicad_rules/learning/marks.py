"""What the references' marks say: which parts are defects, and whether a reference lacks some."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from logicad_perception.image import load_photo
from logicad_perception.measures.observed import Instance, MarkedPhoto
from logicad_perception.parts import teach
from logicad_rules import LogicadError, loads
from logicad_rules.language.declarations import Box
from logicad_rules.language.rule_file import RuleFile
from logicad_rules.learning.paths import quoted_path
from logicad_rules.learning.samples import Sample
from logicad_rules.learning.terms import of

# A photo shows a part if it has this share of the area that was marked.
_SHOWN = 0.25
# A region is one that is marked if their boxes have this intersection over union.
_SAME_BOX = 0.5


def parts_on(references: Collection[MarkedPhoto]) -> set[str]:
    return {mark.part for reference in references for mark in reference.marks}


def find_defects(
    candidates: Collection[str], marked: Mapping[MarkedPhoto, Sample], good: Sequence[Sample]
) -> dict[str, float]:
    """Those of the parts that hardly a good photo shows, each with its least area on the references."""
    defects = {}
    for name in sorted(candidates):
        area = of("area", name)
        areas = [area.number(sample.values) for each, sample in marked.items() if name in parts_on([each])]
        least = min(filter(None, areas), default=0)
        showing = sum((area.number(sample.values) or 0) > _SHOWN * least for sample in good)
        if least and showing <= len(good) / 5:
            defects[name] = least
    return defects


def require_all_marks(
    file: RuleFile,
    marked: Mapping[MarkedPhoto, Sample],
    good: Sequence[Sample],
    bad: Collection[MarkedPhoto],
    bits: int | None,
) -> None:
    """What a reference leaves unmarked is taught as background, and would then pass for an optional part."""
    for reference, sample in marked.items():
        for name, marks in Counter(mark.part for mark in reference.marks).items():
            shown = min(of("count", name).number(each) or 0 for each in (sample.values, *sample.readings))
            if shown > marks and reference not in bad:
                raise _lacks_marks(reference, f"it marks {marks} of `{name}`, and shows {shown:g}")
    # Only a detector that was not taught on a reference can tell whether that shows more than it marks.
    fullest = max(marked, key=lambda each: (each not in bad, len(parts_on([each])), len(each.marks)))
    suspects = {
        reference: names
        for reference in marked
        # A bad reference need mark only its defect, as long as that costs the other parts nothing.
        if (
            names := [
                name
                for name in _fewer(file, reference, fullest)
                if reference not in bad or _varies(name, good)
            ]
        )
    }
    if not suspects:
        return
    parts = teach(loads(_marks_alone(file, fullest, bits)))
    for reference, names in suspects.items():
        instances = parts.observe(load_photo(reference.path, bits)).instances
        for name in names:
            least = _SHOWN * min(_area(mark.box) for mark in fullest.marks if mark.part == name)
            for found in instances[name]:
                if _area(found.box) * (fullest.size[0] / reference.size[0]) ** 2 > least and not _is_marked(
                    found, reference
                ):
                    box = ", ".join(f"{side:.0f}" for side in found.box)
                    raise _lacks_marks(reference, f"it shows `{name} at {box}`, which is not marked")


def _lacks_marks(reference: MarkedPhoto, evidence: str) -> LogicadError:
    return LogicadError(
        f"the reference `{reference.name}` seems to lack marks: {evidence}; "
        "mark every instance of every part on each reference, or give `force=` if the marks are right"
    )


def _fewer(file: RuleFile, reference: MarkedPhoto, fullest: MarkedPhoto) -> Iterator[str]:
    own = Counter(mark.part for mark in reference.marks)
    for name, marks in Counter(mark.part for mark in fullest.marks).items():
        if own[name] < (1 if file.parts[name].bulk else marks):
            yield name


def _varies(name: str, good: Sequence[Sample]) -> bool:
    return (
        len({(each.values.get(of("count", name)), not each.values.get(of("area", name))) for each in good})
        > 1
    )


def _marks_alone(file: RuleFile, reference: MarkedPhoto, bits: int | None) -> str:
    names = dict.fromkeys(mark.part for mark in reference.marks)
    parts = [f"part {name}{' bulk' * file.parts[name].bulk}" for name in names]
    parts += [f"bits {bits}"] if bits else []
    boxes = [(f"{mark.part} at", mark.box) for mark in reference.marks]
    boxes += [*(("inspect at", box) for box in file.inspect), *(("ignore at", box) for box in file.ignore)]
    lines = [f"{start} {', '.join(f'{float(side):f}' for side in box)}" for start, box in boxes]
    return "\n".join([*parts, f"reference {quoted_path(reference.path, Path())}:", *lines])


def _area(box: Box) -> float:
    return max(0, box.right - box.left) * max(0, box.bottom - box.top)


def _is_marked(found: Instance, reference: MarkedPhoto) -> bool:
    for box in (mark.box for mark in reference.marks):
        common = _area(Box(*map(max, box[:2], found.box[:2]), *map(min, box[2:], found.box[2:])))
        if common >= _SAME_BOX * (_area(box) + _area(found.box) - common):
            return True
    return False
