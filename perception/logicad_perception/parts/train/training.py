"""From marked references and good photos to a part model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PIL.Image import Image

from logicad_perception.arrays import Mask
from logicad_perception.parts.canvas import Canvas, shape_fault
from logicad_perception.parts.listed_photos import PhotoFile, most_telling
from logicad_perception.parts.part_model import Classifier, PartModel
from logicad_perception.parts.predict.backbone import DEEP, Backbone
from logicad_perception.parts.predict.backdrop import Backdrop, inspected_patches
from logicad_perception.parts.predict.detector import PartDetector
from logicad_perception.parts.predict.foreign import Coreset
from logicad_perception.parts.predict.quality import Quality
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_perception.parts.pretrained import BACKBONE, LOG, SEGMENTER
from logicad_perception.parts.references import References
from logicad_perception.parts.train.annotations import AnnotatedPhoto
from logicad_perception.parts.train.box_to_mask import annotate
from logicad_perception.parts.train.bulk import spare_bulk
from logicad_perception.parts.train.export import export_backbone
from logicad_perception.parts.train.fit_appearance import fit_appearance
from logicad_perception.parts.train.priors import fit_kinds, fit_prior
from logicad_perception.parts.train.self_training import GoodFeatures, self_train
from logicad_perception.parts.train.training_set import training_set
from logicad_perception.parts.train.validation import NotLearned, validate
from logicad_perception.settings import SETTINGS
from logicad_rules import LogicadError
from logicad_rules.sources import in_order


def train(references: References, key: str, *, int8: bool) -> PartModel:
    files = [*most_telling(references.good), *most_telling(references.bad)]
    listed = dict(zip(files, in_order(PhotoFile.load, files, 2), strict=True))
    for file in files:
        if fault := shape_fault(listed[file].size, (references.photos or [listed[files[0]]])[0].size):
            if file.label == "good":
                raise LogicadError(f"the good photo `{file.path}` {fault}")
            # It can never pass, and shows no one defect.
            del listed[file]
    good = {file: photo for file, photo in listed.items() if file.label == "good"}
    canvas, photos = annotate(references, list(good.values()))
    try:
        return _train(references, key, canvas, photos, listed, int8=int8)
    except NotLearned:
        finer, photos = annotate(references, list(good.values()), fine=True)
        if finer.scale < 1.1 * canvas.scale:
            raise
        return _train(references, key, finer, photos, listed, int8=int8)


def _train(
    references: References,
    key: str,
    canvas: Canvas,
    photos: list[AnnotatedPhoto],
    listed: Mapping[PhotoFile, Image],
    *,
    int8: bool,
) -> PartModel:
    LOG.info("training the parts")
    inspected = canvas.inspected(references.view)
    # Appearance compares the same patches on every photo.
    backdrop = (
        Backdrop(np.empty(0))
        if listed
        else Backdrop.of((each.pixels, each.class_map * inspected) for each in photos)
    )
    cropped = dict(zip(listed, in_order(canvas.crop, listed.values(), 2), strict=True))
    crops = {file: crop for file, crop in cropped.items() if file.label == "good" and not crop.flaw}
    shown = inspected_patches(inspected)
    everything = [*(each.crop for each in photos), *crops.values()]
    # Fitting magnifies small differences, so a model that will run in floats is taught in integers too.
    export = partial(export_backbone, [each.pixels for each in everything], shown)
    backbone = Backbone(graph := export(int8=True))
    features = list(in_order(lambda crop: backbone.features(crop.pixels, shown), crops.values(), 2))
    classifier = None
    if photos:
        unmarked = GoodFeatures([each[DEEP] for each in features], shown, rigid=canvas.product is not None)
        classifier = _fit_classifier(references, photos, backbone, backdrop, inspected, unmarked)
    model = PartModel(
        key,
        tuple((each.name, each.sha256()) for each in ((SEGMENTER, BACKBONE) if photos else (BACKBONE,))),
        np.frombuffer(graph if int8 else export(int8=False), np.uint8),
        canvas,
        backdrop,
        Quality.worst([Quality.of(each.pixels, inspected) for each in everything], len(photos)),
        classifier,
    )
    detector = PartDetector(model, references, backbone)
    validate(detector, classifier.priors if classifier else (), photos)
    if len(crops) < SETTINGS.fewest_good:
        return model
    LOG.info("learning how the good photos look")
    pins = {file.pin: crop for file, crop in crops.items()}
    bad = [crop for file, crop in cropped.items() if file.label == "bad"]
    return replace(model, appearance=fit_appearance(pins, features, shown, backbone, detector, bad))


def _fit_classifier(
    references: References,
    photos: list[AnnotatedPhoto],
    backbone: Backbone,
    backdrop: Backdrop,
    inspected: Mask,
    good: GoodFeatures,
) -> Classifier:
    photos = spare_bulk(references, photos, backbone)
    encoded = training_set(references, photos, backbone, backdrop, inspected)
    priors = []
    for part in references.parts:
        marks = [each for photo in photos for each in photo.annotations if each.mark.part == part.name]
        seen = [(kind, row) for each in encoded for name, kind, row in each.descriptions if name == part.name]
        priors.append(fit_prior(part, references, marks, fit_kinds(seen) if seen else None))
    features = np.concatenate([each.features for each in encoded])
    targets = np.concatenate([each.targets for each in encoded])
    return Classifier(
        self_train(features, targets, len(references.parts) + 3, good),
        tuple(priors),
        Coreset.of([each.usual for each in encoded]),
        EdgeMap.of(photos[0].pixels, photos[0].class_map, inspected),
    )
