"""From marked references to a lesson."""

import numpy as np

from logicad_perception.parts.backbone import Backbone
from logicad_perception.parts.backdrop import Backdrop
from logicad_perception.parts.bulk import spare_bulk
from logicad_perception.parts.export import export_backbone
from logicad_perception.parts.finder import Finder
from logicad_perception.parts.fitting import fit_head
from logicad_perception.parts.foreign import Memory
from logicad_perception.parts.kinds import Kinds
from logicad_perception.parts.lesson import Lesson
from logicad_perception.parts.models import BACKBONE, SEGMENTER
from logicad_perception.parts.patterns import Pattern
from logicad_perception.parts.practice import practise
from logicad_perception.parts.quality import Quality
from logicad_perception.parts.references import References
from logicad_perception.parts.rehearsal import rehearse
from logicad_perception.parts.scenery import Scenery
from logicad_perception.parts.tracing import trace_references


def make_lesson(references: References, key: str, *, int8: bool) -> Lesson:
    canvas, photos = trace_references(references)
    # Fitting magnifies small differences, so a lesson that will run in floats is taught in integers too.
    graph = export_backbone(canvas.grid, int8=True)
    backbone = Backbone(graph)
    inspected = canvas.inspected(references.inspect, references.ignore)
    backdrop = Backdrop.of((photo.pixels, photo.looks * inspected) for photo in photos)
    photos = spare_bulk(references, photos, backbone)
    exercises = practise(references, photos, backbone, backdrop, inspected)

    patterns = []
    for part in references.parts:
        traces = [trace for photo in photos for trace in photo.traces if trace.mark.part == part.name]
        seen = [
            (kind, row) for each in exercises for name, kind, row in each.descriptions if name == part.name
        ]
        patterns.append(Pattern.of(part, references, traces, Kinds.fit(seen) if seen else None))
    features = np.concatenate([each.features for each in exercises])
    targets = np.concatenate([each.targets for each in exercises])
    qualities = [Quality.of(photo.pixels, inspected) for photo in photos]
    lesson = Lesson(
        key,
        tuple((model.name, model.sha256()) for model in (SEGMENTER, BACKBONE)),
        np.frombuffer(graph if int8 else export_backbone(canvas.grid, int8=False), np.uint8),
        canvas,
        backdrop,
        fit_head(features, targets, len(references.parts) + 3),
        tuple(patterns),
        Memory.of([each.usual for each in exercises]),
        Quality(min(each.contrast for each in qualities), max(each.blur for each in qualities)),
        Scenery.of(photos[0].pixels, photos[0].looks, inspected),
    )
    finder = Finder(lesson, references)
    for photo in photos:
        rehearse(finder, photo)
    return lesson
