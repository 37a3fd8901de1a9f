"""Fitting the head to labelled patches."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from logicad_perception.arrays import Floats, Labels, Mask
from logicad_perception.parts.predict.head import REACH, VOTES, Head
from logicad_perception.parts.train.annotations import UNLABELLED
from logicad_perception.settings import CELLS, PATCH, SETTINGS


def surroundings(labels: Labels, shown: Mask) -> Labels:
    """For each patch that is shown, the labels of the cells that it votes on."""
    step = PATCH // CELLS
    cells = np.pad(labels[step // 2 :: step, step // 2 :: step], CELLS // 2, constant_values=UNLABELLED)
    return np.asarray(sliding_window_view(cells, (REACH, REACH))[::CELLS, ::CELLS][shown])


def fit_head(features: Floats, targets: Labels, labels: int, steps: int = SETTINGS.steps) -> Head:
    # The steps are so small that several threads would mostly wait for each other.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return _fit(features, targets, labels, steps, np.random.default_rng(0))
    finally:
        torch.set_num_threads(threads)


def _fit(features: Floats, targets: Labels, labels: int, steps: int, random: Generator) -> Head:
    size = SETTINGS.batch
    mean, deviation = features.mean(0), features.std(0) + 1e-4
    inputs, answers = torch.from_numpy((features - mean) / deviation), torch.from_numpy(targets)
    votes = torch.from_numpy(VOTES)

    def layer(rows: int, columns: int) -> list[torch.Tensor]:
        weights = random.normal(0, 0.5 / rows**0.5, (rows, columns)), np.zeros(columns)
        return [torch.tensor(weight, dtype=torch.float32, requires_grad=True) for weight in weights]

    weights = layer(features.shape[1], SETTINGS.hidden_units) + layer(
        SETTINGS.hidden_units, labels * REACH**2
    )
    first, first_bias, second, second_bias = weights
    optimiser = torch.optim.AdamW(weights, weight_decay=SETTINGS.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, SETTINGS.learning_rate, total_steps=steps, pct_start=0.1
    )
    noise = torch.from_numpy(
        SETTINGS.feature_noise * random.standard_normal((16 * size, len(mean)), np.float32)
    )
    for batch in torch.from_numpy(random.choice(len(inputs), (steps, size), p=_shares(targets, labels))):
        start = random.integers(len(noise) - size)
        hidden = torch.relu((inputs[batch] + noise[start : start + size]) @ first + first_bias)
        scores = (hidden @ second + second_bias).view(size, labels, REACH, REACH)
        losses = torch.nn.functional.cross_entropy(
            scores, answers[batch].long(), ignore_index=UNLABELLED, reduction="none"
        )
        optimiser.zero_grad()
        torch.autograd.backward((losses * votes).mean())
        optimiser.step()
        schedule.step()

    fitted = [weight.detach().numpy() for weight in weights]
    return Head(fitted[0] / deviation[:, None], fitted[1] - mean / deviation @ fitted[0], *fitted[2:])


def _shares(targets: Labels, labels: int) -> Floats:
    """How often to draw each patch: more often near a rare part, and on an edge."""
    present = np.stack([np.any(targets == label, axis=(1, 2)) for label in range(labels)], axis=1)
    shares: Floats = present @ np.maximum(present.sum(0), 1) ** -0.7
    return shares / float(shares.sum())
