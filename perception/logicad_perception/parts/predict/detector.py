"""The built-in detector: from a photo to the instances of each part, and the doubts about them."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from logicad_perception.arrays import Pixels, patches
from logicad_perception.measures.detections import Detection, Detections
from logicad_perception.measures.frame import Frame
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.part_model import PartModel
from logicad_perception.parts.predict.backbone import Backbone
from logicad_perception.parts.predict.edges import label_pixels
from logicad_perception.parts.predict.foreign import find_foreign, is_other_product
from logicad_perception.parts.predict.instances import find_instances
from logicad_perception.parts.predict.kinds import describe
from logicad_perception.parts.predict.quality import Quality
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.references import References
from logicad_perception.parts.settings import CELLS, PATCH
from logicad_rules.sources import FOREIGN


class PartDetector:
    def __init__(self, model: PartModel, references: References) -> None:
        self.model = model
        self._in_view = model.canvas.inspected(references.view)
        self._mostly_in_view = patches(self._in_view, PATCH).mean((2, 3)) > 0.7
        cells = patches(self._in_view, PATCH // CELLS).all((2, 3)).astype(np.uint8)
        self._inner = cv2.erode(np.pad(cells, 1), np.ones((3, 3), np.uint8))[1:-1, 1:-1] > 0
        self._backbone = Backbone(model.graph.tobytes())
        self._sorts = {part.name: part.kinds.constants for part in references.parts if part.kinds}

    def detect(self, photo: Image.Image) -> Detections:
        return self.detect_in(self.model.canvas.draw(photo), self.model.canvas.frame(photo.size))

    def detect_in(self, pixels: Pixels, frame: Frame) -> Detections:
        model, in_view = self.model, self._in_view
        shown = model.backdrop.shown(pixels, in_view)
        features = self._backbone.features(pixels, shown)
        probabilities = model.head.probabilities(features, shown)
        # The last two classes are anomalies, judged below. Here every pixel is a part or background.
        known = probabilities[:-2] + 1e-6
        labels = label_pixels(pixels, known / known.sum(0)) * in_view
        miscoloured: list[Shape] = []

        def detection(shape: Shape, prior: ShapePrior) -> Detection:
            visible, kinds = shape.where(labels[shape.window] == prior.label), tuple[str, ...]()
            if prior.kinds:
                kinds = prior.kinds.candidates(
                    describe(visible if visible.area else shape, pixels, features, shown)
                )
                if not kinds and not any(map(shape.overlap, miscoloured)):
                    miscoloured.append(shape)
            return Detection(
                shape, kinds or self._sorts.get(prior.name, ()), visible, prior.period, prior.axis
            )

        instances = find_instances(labels, probabilities, model.priors)
        regions = {
            prior.name: [
                [[detection(shape, prior) for shape in reading] for reading in readings]
                for readings in own.readings
            ]
            for prior, own in zip(model.priors, instances, strict=True)
        }
        distances = np.zeros(shown.shape, np.float32)
        distances[shown] = model.memory_bank.distances(features)
        judged = shown & self._mostly_in_view
        impostors = [shape for own in instances for shape in own.impostors]
        foreign = find_foreign(distances, judged, probabilities[-1], impostors, self._inner)
        regions[FOREIGN] = [[[Detection(shape)]] for shape in foreign]
        # What was seen and is no good instance must not just vanish. It is one doubt, to keep readings few.
        leftovers = [*impostors, *(shape for own in instances for shape in own.scraps), *miscoloured]
        if unexplained := [Detection(shape) for shape in leftovers if not any(map(shape.overlap, foreign))]:
            regions[FOREIGN].append([unexplained, []])
        flaw = Quality.of(pixels, in_view).flaw(model.quality)
        if not flaw and is_other_product(distances, judged):
            flaw = "the photo is unlike the references"

        @cache
        def shift() -> list[float] | list[None]:
            moved = EdgeMap.of(pixels, labels, in_view).shift_from(model.scenery)
            return [each * frame.to_reference.scale for each in moved] if moved else [None, None]

        scalars = {"shift_x": lambda: shift()[0], "shift_y": lambda: shift()[1]}
        return Detections(frame, pixels, in_view, regions, flaw, scalars=scalars)
