"""From marked references to a lesson."""

from collections.abc import Sequence

import cv2
import numpy as np

from logicad_perception.parts.arrays import Floats, Labels, Mask
from logicad_perception.parts.backbone import Backbone
from logicad_perception.parts.backdrop import Backdrop
from logicad_perception.parts.bulk import spare_bulk
from logicad_perception.parts.canvas import PATCH, Canvas, shrink
from logicad_perception.parts.export import export_backbone
from logicad_perception.parts.finder import Finder
from logicad_perception.parts.fitting import fit_head, surroundings
from logicad_perception.parts.foreign import Memory
from logicad_perception.parts.instances import Pattern
from logicad_perception.parts.kinds import Kinds, describe
from logicad_perception.parts.lesson import Lesson
from logicad_perception.parts.models import BACKBONE, SEGMENTER
from logicad_perception.parts.quality import Quality
from logicad_perception.parts.references import References
from logicad_perception.parts.rehearsal import rehearse
from logicad_perception.parts.scenes import Scene, vary
from logicad_perception.parts.shapes import ELONGATED, regions, thickness
from logicad_perception.parts.tracing import UNLABELLED, TracedPhoto, trace_references
from logicad_perception.parts.zones import wrap
from logicad_rules.language.declarations import Part

# Scenes are made until the backbone has seen this many patches, and each reference this many times.
_PATCHES = 24_000
_COPIES = 6
_FEWEST_SCENES = 16


def make_lesson(references: References, key: str, *, int8: bool) -> Lesson:
    canvas, photos = trace_references(references)
    graph = export_backbone(canvas.grid, int8=int8)
    backbone = Backbone(graph)
    inspected = canvas.inspected(references.inspect, references.ignore)
    backdrop = Backdrop.of((photo.pixels, photo.looks * inspected) for photo in photos)
    photos = _spare_bulk(references, photos, backbone, canvas)
    label_of = np.full(256, UNLABELLED, np.uint8)
    label_of[: len(references.looks) + 1] = [0, *(references.label(part) for part, _ in references.looks)]

    random = np.random.default_rng(0)
    features, targets, remembered = list[Floats](), list[Labels](), list[Floats]()
    examples = {part.name: list[tuple[str, Floats]]() for part in references.parts}
    while sum(map(len, features)) < _PATCHES or len(features) < max(_FEWEST_SCENES, _COPIES * len(photos)):
        lap, index = divmod(len(features), len(photos))
        photo = photos[index]
        scene = vary(photo, photos if lap % 3 else (), random) if lap else Scene(photo.pixels, photo.looks)
        # Under other light the backdrop is looked at too, so the lesson must know it.
        shown = backdrop.shown(scene.pixels) | (lap % 8 == 3)
        clipped = _share(scene.looks == UNLABELLED) == 1
        shown &= ~clipped | bool(_bulk_looks(references))
        shown.flat[0] |= not shown.any()
        features.append(backbone.features(scene.pixels, shown))
        targets.append(surroundings(cv2.LUT(scene.looks, label_of), shown))
        remembered.append(features[-1])
        for look, (part, kind) in enumerate(references.looks, 1):
            if kind:
                least = 0.4 * min(
                    np.count_nonzero(p.looks[t.shape.window] == look)
                    for p in photos
                    for t in p.traces
                    if (t.mark.part, t.mark.kind) == (part, kind)
                )
                for shape in regions(scene.looks == look, least):
                    examples[part].append((kind, describe(shape, scene.pixels, features[-1], shown)))

    qualities = [Quality.of(photo.pixels, inspected) for photo in photos]
    lesson = Lesson(
        key,
        tuple((model.name, model.sha256()) for model in (SEGMENTER, BACKBONE)),
        np.frombuffer(graph, np.uint8),
        canvas,
        backdrop,
        fit_head(np.concatenate(features), np.concatenate(targets), 1 + len(references.parts), random),
        tuple(_pattern(part, references, photos, label_of, examples[part.name]) for part in references.parts),
        Memory.of(remembered),
        Quality(min(each.contrast for each in qualities), max(each.blur for each in qualities)),
    )
    finder = Finder(lesson, references)
    for photo in photos:
        rehearse(finder, photo)
    return lesson


def _share(mask: Mask) -> Floats:
    return shrink(mask.astype(np.float32), PATCH)


def _bulk_looks(references: References) -> list[int]:
    bulk = {part.name for part in references.parts if part.bulk}
    return [look for look, (part, _) in enumerate(references.looks, 1) if part in bulk]


def _spare_bulk(
    references: References, photos: list[TracedPhoto], backbone: Backbone, canvas: Canvas
) -> list[TracedPhoto]:
    looks = _bulk_looks(references)
    if not looks:
        return photos
    features = [backbone.features(photo.pixels, np.ones(canvas.grid, bool)) for photo in photos]
    shares = np.concatenate([_share(np.isin(photo.looks, looks)).ravel() for photo in photos])
    samples = np.concatenate(features)[shares >= 0.9 * shares.max()]
    return [spare_bulk(photo, own, samples) for photo, own in zip(photos, features, strict=True)]


def _pattern(
    part: Part,
    references: References,
    photos: Sequence[TracedPhoto],
    label_of: Labels,
    examples: Sequence[tuple[str, Floats]],
) -> Pattern:
    label = references.label(part.name)
    traces = [(photo, trace) for photo in photos for trace in photo.traces if trace.mark.part == part.name]
    shapes = [trace.shape for _, trace in traces]
    visible = [(label_of[photo.looks[t.shape.window]] == label) & t.shape.mask for photo, t in traces]
    sizes: list[Mask] = []
    for mask in sorted((shape.filled for shape in shapes), key=np.count_nonzero):
        if not sizes or mask.sum() > 1.2 * sizes[-1].sum():
            sizes.append(mask)
    if np.median([np.divide(*shape.extent) for shape in shapes]) >= ELONGATED:
        period = 180
    else:
        period = 90 if np.mean([shape.rectangular for shape in shapes]) > 0.5 else 0
    return Pattern(
        part.name,
        label,
        part.bulk,
        tuple(sorted({references.label(name) for _, trace in traces for name in trace.covering})),
        float(min(map(np.count_nonzero, visible))),
        float(np.median([thickness(mask) for mask in visible])),
        tuple(sizes),
        period,
        90 if period == 180 and abs(wrap(shapes[0].angle, 180)) > 45 else 0,
        Kinds.fit(examples) if examples else None,
    )
