"""From marked references to a part model."""

import numpy as np

from logicad_perception.parts.part_model import PartModel
from logicad_perception.parts.predict.backbone import Backbone
from logicad_perception.parts.predict.backdrop import Backdrop
from logicad_perception.parts.predict.detector import PartDetector
from logicad_perception.parts.predict.foreign import MemoryBank
from logicad_perception.parts.predict.quality import Quality
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_perception.parts.pretrained import BACKBONE, LOG, SEGMENTER
from logicad_perception.parts.references import References
from logicad_perception.parts.train.box_to_mask import annotate
from logicad_perception.parts.train.bulk import spare_bulk
from logicad_perception.parts.train.export import export_backbone
from logicad_perception.parts.train.fit_head import fit_head
from logicad_perception.parts.train.priors import fit_kinds, fit_prior
from logicad_perception.parts.train.training_set import training_set
from logicad_perception.parts.train.validation import validate


def train(references: References, key: str, *, int8: bool) -> PartModel:
    canvas, photos = annotate(references)
    LOG.info("training the parts")
    # Fitting magnifies small differences, so a model that will run in floats is taught in integers too.
    graph = export_backbone(canvas.grid, int8=True)
    backbone = Backbone(graph)
    inspected = canvas.inspected(references.view)
    backdrop = Backdrop.of((photo.pixels, photo.class_map * inspected) for photo in photos)
    photos = spare_bulk(references, photos, backbone)
    encoded = training_set(references, photos, backbone, backdrop, inspected)

    priors = []
    for part in references.parts:
        annotations = [
            annotation
            for photo in photos
            for annotation in photo.annotations
            if annotation.mark.part == part.name
        ]
        seen = [(kind, row) for each in encoded for name, kind, row in each.descriptions if name == part.name]
        priors.append(fit_prior(part, references, annotations, fit_kinds(seen) if seen else None))
    features = np.concatenate([each.features for each in encoded])
    targets = np.concatenate([each.targets for each in encoded])
    qualities = [Quality.of(photo.pixels, inspected) for photo in photos]
    model = PartModel(
        key,
        tuple((each.name, each.sha256()) for each in (SEGMENTER, BACKBONE)),
        np.frombuffer(graph if int8 else export_backbone(canvas.grid, int8=False), np.uint8),
        canvas,
        backdrop,
        fit_head(features, targets, len(references.parts) + 3),
        tuple(priors),
        MemoryBank.of([each.usual for each in encoded]),
        Quality(min(each.contrast for each in qualities), max(each.blur for each in qualities)),
        EdgeMap.of(photos[0].pixels, photos[0].class_map, inspected),
    )
    detector = PartDetector(model, references)
    for photo in photos:
        validate(detector, photo)
    return model
