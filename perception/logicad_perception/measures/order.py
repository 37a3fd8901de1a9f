"""The order that numbers a part's instances."""

import numpy as np

from logicad_perception.arrays import Floats

_SAMPLE = 50


def reading_order(centers: Floats, height: float) -> list[int]:
    """Row by row from the top, and each row from the left, for two or more instances of about this height.

    A row is followed from neighbour to neighbour, so that it holds when it leans or its instances jitter by
    up to half their height or their spacing.
    """
    sample = centers[:: 1 + len(centers) // _SAMPLE]
    spacing = np.median(np.partition(np.linalg.norm(sample[:, None] - centers, axis=2), 1)[:, 1])
    reach = max(height, float(spacing)) / 2
    points, rows = centers.tolist(), list[list[int]]()
    for index in sorted(range(len(points)), key=points.__getitem__):
        x, y = points[index]
        steps = [(abs(y - points[row[-1]][1]), x - points[row[-1]][0], row) for row in rows]
        beside = [(down, row) for down, across, row in steps if down < min(reach, across)]
        if beside:
            min(beside)[1].append(index)
        else:
            rows.append([index])
    rows.sort(key=lambda row: centers[row, 1].mean())
    return [index for row in rows for index in row]
