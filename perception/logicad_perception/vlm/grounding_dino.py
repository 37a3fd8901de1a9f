"""GroundingDINO. It also boxes things that are absent, so a box is only ever a crop."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PIL import Image

from logicad_perception.vlm.cache import Cache
from logicad_perception.vlm.hub import LocalModel
from logicad_perception.vlm.images import pixels_sha256
from logicad_rules.sources import Box

MOST_BOXES = 6

_THRESHOLD = 0.25
# The share of their union above which two boxes are one.
_SAME = 0.6


class GroundingDino:
    def __init__(self, name: str, cache: Cache) -> None:
        self._model = LocalModel(name, "AutoModelForZeroShotObjectDetection", "finding `focus` phrases")
        self._cache = cache

    def boxes(self, photo: Image.Image, phrases: Sequence[str]) -> list[Box]:
        """The likeliest distinct boxes, in the photo's pixels."""
        found = self._cache.answer(
            ["boxes", self._model.name, _THRESHOLD, pixels_sha256(photo), phrases],
            lambda: self._model.run(partial(_detect, photo, phrases)),
            keep=lambda _: True,
        )
        boxes: list[Box] = []
        for box in map(Box._make, found):
            if len(boxes) < MOST_BOXES and not any(_same(box, other) for other in boxes):
                boxes.append(box)
        return boxes


def _detect(photo: Image.Image, phrases: Sequence[str], processor: Any, model: Any) -> list[list[float]]:
    # It was trained on lower-case phrases that each end in a full stop.
    text = " ".join(f"{phrase.lower().strip(' .')}." for phrase in phrases)
    inputs = processor(
        images=photo, text=text, truncation=True, max_length=model.config.max_text_len, return_tensors="pt"
    ).to(model.device)
    (found,) = processor.post_process_grounded_object_detection(
        model(**inputs), inputs["input_ids"], threshold=_THRESHOLD, target_sizes=[photo.size[::-1]]
    )
    return list(found["boxes"][found["scores"].argsort(descending=True, stable=True)].round().tolist())


def _same(a: Box, b: Box) -> bool:
    shared = _area(
        Box(max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom))
    )
    return shared > _SAME * (_area(a) + _area(b) - shared)


def _area(box: Box) -> float:
    return max(0, box.right - box.left) * max(0, box.bottom - box.top)
