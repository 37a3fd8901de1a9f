"""A lesson must find on each reference what was marked there."""

from logicad_perception.parts.finder import Finder, Found
from logicad_perception.parts.traces import Trace, TracedPhoto, describe_mark
from logicad_rules import LogicadError


def rehearse(finder: Finder, photo: TracedPhoto) -> None:
    sighting = finder.find(photo.pixels)
    for pattern in finder.lesson.patterns:
        found = [instance for readings in sighting.regions[pattern.name] for instance in readings[0]]
        traces = [trace for trace in photo.traces if trace.mark.part == pattern.name]
        for trace in traces:
            if fault := _fault(trace, found, pattern.bulk):
                raise LogicadError(f"cannot teach {describe_mark(trace.mark, photo.name)}: {fault}")
            if not pattern.bulk:
                found.remove(_match(trace, found))
        if found and not pattern.bulk:
            x, y = found[0].shape.center * photo.width / finder.lesson.canvas.size[0]
            raise LogicadError(
                f"cannot teach `{pattern.name}`: `{photo.name}` seems to show another one around "
                f"{x:.0f}, {y:.0f}; mark every instance, `ignore` that place, or declare the part `bulk`"
            )


def _fault(trace: Trace, found: list[Found], bulk: bool) -> str | None:
    shared = sum(trace.shape.overlap(instance.shape) for instance in found)
    if shared < 0.4 * trace.shape.filled.sum():
        return "it is too small, or looks like another part or like something unmarked"
    if bulk:
        return None
    match = _match(trace, found)
    if trace.shape.overlap(match.shape) < 0.4 * max(trace.shape.filled.sum(), match.shape.filled.sum()):
        return "it cannot be told from what lies around it: draw the box closely, and mark every instance"
    if trace.mark.kind and trace.mark.kind != match.kinds[0]:
        return f"it looks like the kind `{match.kinds[0]}`, not `{trace.mark.kind}`"
    return None


def _match(trace: Trace, found: list[Found]) -> Found:
    return max(found, key=lambda instance: trace.shape.overlap(instance.shape))
