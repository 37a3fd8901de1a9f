"""The built-in detector: from a photo to the instances of each part, and the doubts about them."""

from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import chain

import numpy as np
from PIL import Image

from logicad_perception.appearance.comparison import Appearance
from logicad_perception.arrays import Floats, Mask
from logicad_perception.measures.detections import Detection, Detections
from logicad_perception.measures.shapes import Shape
from logicad_perception.parts.canvas import LOST, Crop
from logicad_perception.parts.part_model import Classifier, PartModel
from logicad_perception.parts.predict.backbone import DEEP, Backbone
from logicad_perception.parts.predict.edges import label_pixels
from logicad_perception.parts.predict.foreign import find_foreign, is_other_product
from logicad_perception.parts.predict.head import cells_of
from logicad_perception.parts.predict.instances import find_instances
from logicad_perception.parts.predict.kinds import describe
from logicad_perception.parts.predict.quality import BLURRED, Quality
from logicad_perception.parts.predict.registration import EdgeMap
from logicad_perception.parts.predict.shape_prior import ShapePrior
from logicad_perception.parts.references import References
from logicad_perception.settings import CELLS
from logicad_rules.sources import FOREIGN


class PartDetector:
    def __init__(self, model: PartModel, references: References, backbone: Backbone | None = None) -> None:
        self.model = model
        self._inspected = model.canvas.inspected(references.view)
        self._backbone = backbone or Backbone(model.graph.tobytes())
        self._sorts = {part.name: part.kinds.constants for part in references.parts if part.kinds}
        self._held_out = -1

    def holding_out(self, sha256: str) -> "PartDetector":
        """It compares with all the good photos but that one, as it would if that photo were new."""
        other, photos = copy(self), self.model.appearance.photos if self.model.appearance else ()
        other._held_out = next((index for index, pin in enumerate(photos) if sha256.startswith(pin)), -1)
        return other

    def with_appearance(self, appearance: Appearance) -> "PartDetector":
        other = copy(self)
        other.model = replace(self.model, appearance=appearance)
        return other

    def detect(self, photo: Image.Image) -> Detections:
        return self.detect_in(self.model.canvas.crop(photo))

    def detect_in(self, crop: Crop, features: Floats | None = None) -> Detections:
        model, pixels = self.model, crop.pixels
        in_view = self._inspected if crop.on_photo is None else self._inspected & crop.on_photo
        shown = model.backdrop.shown(pixels, self._inspected)
        features = self._backbone.features(pixels, shown) if features is None else features
        flaw = Quality.of(pixels, in_view).flaw(model.quality)
        if flaw == BLURRED and crop.unusual:
            # Blur would not change the product's shape. What was cut out has no sharp edges of its own.
            flaw = LOST
        # A poor photo is unlike the good ones all over, which says nothing of the product.
        appearance = None if flaw and flaw != LOST else model.appearance
        maps = appearance.maps(features, crop.on_photo, self._held_out) if appearance else None
        flaw = flaw or crop.flaw
        found = Detections(crop.frame, pixels, in_view, {FOREIGN: []}, flaw)
        found = replace(found, outline=model.canvas.outline, core=model.canvas.core)
        if model.classifier:
            odd = maps[0] > appearance.odd if appearance and maps is not None else np.ones_like(shown)
            found = self._with_parts(found, model.classifier, features[DEEP], shown, odd)
        if crop.pose:
            (x, y), turn = crop.pose((0, 0)), -crop.pose.turn
            place = {"product_x": x, "product_y": y, "product_angle": turn, "shift_x": 0, "shift_y": 0}
            found = replace(found, scalars={name: partial(float, value) for name, value in place.items()})
        return appearance.compare(found, maps, self._held_out) if appearance and maps is not None else found

    def _with_parts(
        self, found: Detections, classifier: Classifier, features: Floats, shown: Mask, odd: Mask
    ) -> Detections:
        """Only on `odd` patches can something be foreign: the good photos show the like of the others."""
        pixels, in_view = found.pixels, found.in_view
        probabilities = classifier.head.probabilities(features, shown)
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

        def is_odd(shape: Shape) -> bool:
            return bool(odd[*np.floor_divide(cells_of(shape), CELLS)].any())

        instances = find_instances(labels, probabilities, classifier.priors)

        def settled(readings: list[list[Shape]]) -> list[list[Shape]]:
            """Where a located product looks as the good ones do, the likeliest reading is the only one."""
            is_usual = len(readings) > 1 and found.core and not any(map(is_odd, chain(*readings)))
            return readings[:1] if is_usual else readings

        regions = {
            prior.name: [
                [[detection(shape, prior) for shape in reading] for reading in settled(readings)]
                for readings in own.readings
            ]
            for prior, own in zip(classifier.priors, instances, strict=True)
        }
        impostors = [shape for own in instances for shape in own.impostors]
        foreign, flaw = list[Shape](), found.flaw
        if odd.any():
            distances = classifier.coreset.distances_near(odd, features, shown)
            foreign = [*filter(is_odd, find_foreign(distances, shown, in_view, probabilities[-1], impostors))]
            if not flaw and is_other_product(distances, shown, in_view):
                flaw = "the photo is unlike the references"
        regions[FOREIGN] = [[[Detection(shape)]] for shape in foreign]
        # What was seen and is no good instance must not just vanish. It is one doubt, to keep readings few.
        scraps = filter(is_odd, [*impostors, *(shape for own in instances for shape in own.scraps)])
        leftovers = [shape for shape in (*scraps, *miscoloured) if not any(map(shape.overlap, foreign))]
        if leftovers:
            regions[FOREIGN].append([[*map(Detection, leftovers)], []])

        @cache
        def shift() -> list[float] | list[None]:
            moved = EdgeMap.of(pixels, labels, in_view).shift_from(classifier.scenery)
            return [each * found.frame.to_reference.scale for each in moved] if moved else [None, None]

        scalars = {"shift_x": lambda: shift()[0], "shift_y": lambda: shift()[1]}
        return replace(found, regions=regions, flaw=flaw, scalars=scalars)
