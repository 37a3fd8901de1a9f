"""SAM's automatic masks: whatever it takes for one thing around each point of a grid."""

import cv2
import numpy as np
import torch

from logicad_perception.arrays import Floats, Mask, Pixels
from logicad_perception.discovery.thresholds import THRESHOLDS
from logicad_perception.parts.pretrained import DEVIATION, MEAN
from logicad_perception.parts.train.segmenter import Segmenter

Embedding = list[torch.Tensor]

_PROMPTS_AT_ONCE = 8


class Proposer(Segmenter):
    """At half of SAM's own resolution, which takes a quarter of the time and is enough for a box."""

    def __init__(self) -> None:
        super().__init__()
        side, prompts = THRESHOLDS.proposal_side, self._model.prompt_encoder
        self._model.backbone_feature_sizes = [[side // stride] * 2 for stride in (4, 8, 16)]
        prompts.input_image_size, prompts.image_embedding_size = side, (side // 16,) * 2

    @torch.inference_mode()
    def embed(self, pixels: Pixels) -> Embedding:
        side = THRESHOLDS.proposal_side
        square = (cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA) / 255 - MEAN) / DEVIATION
        return self._model.get_image_embeddings(self._tensor(square.transpose(2, 0, 1)))

    @torch.inference_mode()
    def masks(self, embedding: Embedding, prompts: Floats) -> tuple[Floats, Floats]:
        """Square maps of the picture, each positive on one thing, and the IoU that SAM predicts for each.

        The prompts are points, which get three maps each, or boxes, in shares of the width and height.
        """
        maps, scores, are_points = [], [], prompts.shape[1] == 2
        for start in range(0, len(prompts), _PROMPTS_AT_ONCE):
            batch = self._tensor(prompts[start : start + _PROMPTS_AT_ONCE] * THRESHOLDS.proposal_side)
            given = {"input_points": batch[:, :, None]} if are_points else {"input_boxes": batch}
            answer = self._model(image_embeddings=embedding, multimask_output=are_points, **given)
            maps.append(answer.pred_masks[0].flatten(0, 1).cpu().numpy())
            scores.append(answer.iou_scores.flatten().cpu().numpy())
        return np.concatenate(maps), np.concatenate(scores)


def grid_near(edges: Mask) -> Floats:
    """As shares of the width and height. It is the finest grid with few enough points near an edge."""
    height, width = edges.shape
    distances = cv2.distanceTransform((~edges).astype(np.uint8), cv2.DIST_L2, 3)
    step = (height * width) ** 0.5 / THRESHOLDS.finest_grid
    while True:
        y, x = np.mgrid[step / 2 : height : step, step / 2 : width : step].reshape(2, -1)
        near = distances[y.astype(int), x.astype(int)] <= max(0.7 * step, distances.min())
        if near.sum() < THRESHOLDS.most_points:
            return np.vstack([np.c_[x / width, y / height][near], (0.5, 0.5)])
        step *= 1.05
