"""From the box of a mark to the pixels of the part, with SAM."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import Sam2Model
from transformers.utils import logging

from logicad_perception.arrays import Floats
from logicad_perception.parts.pretrained import DEVIATION, MEAN, SEGMENTER
from logicad_rules.sources import Box

_SIDE = 1024
_BOXES_AT_ONCE = 8


class Segmenter:
    def __init__(self) -> None:
        folder = SEGMENTER.weights().parent
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        # The weights also hold SAM's video tracker, which would be reported line by line as unused.
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            model = Sam2Model.from_pretrained(folder)
        finally:
            logging.set_verbosity(verbosity)
        self._model = torch.nn.Module.to(model, self._device)

    @torch.inference_mode()
    def proposals(self, photo: Image.Image, boxes: Sequence[Box]) -> Floats:
        """For each box, a square map of the whole photo that is positive on the thing in the box."""
        pixels = (
            np.asarray(photo.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)) / 255 - MEAN
        ) / DEVIATION
        corners = np.array(boxes, float) * _SIDE / (photo.size * 2)
        embeddings = self._model.get_image_embeddings(self._tensor(pixels.transpose(2, 0, 1)))
        maps = []
        for start in range(0, len(boxes), _BOXES_AT_ONCE):
            batch = self._tensor(corners[start : start + _BOXES_AT_ONCE])
            answer = self._model(image_embeddings=embeddings, input_boxes=batch, multimask_output=False)
            maps.append(answer.pred_masks[0, :, 0].cpu().numpy())
        return np.concatenate(maps)

    def _tensor(self, array: Floats) -> torch.Tensor:
        return torch.tensor(array[None], dtype=torch.float32, device=self._device).contiguous()
