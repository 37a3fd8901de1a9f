"""Matched filters for the defects that bad photos show.

What the memory bank cannot rebuild of a patch is its residual. `unlike` is only the residual's length, and a
faint defect's is no longer than a good patch's can be. But defects of one sort leave residuals of one
direction, which those of good patches take only by chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logicad_perception.appearance.memory_bank import Blend, MemoryBank, whitening_of
from logicad_perception.arrays import Floats, unit
from logicad_perception.settings import SETTINGS


@dataclass(frozen=True, eq=False)
class KnownDefects:
    """`filters` has a column for each bad photo, and one for what they share.

    `responses` are those of the bank's patches, as patches × pictures × filters. A score is in a good patch's
    deviations from the `mean`, divided by what a good photo `typical`ly has at its worst.
    """

    filters: Floats
    responses: Floats
    floor: Floats
    mean: Floats
    deviation: Floats
    typical: float

    @classmethod
    def of(
        cls, bank: MemoryBank, pictures: Sequence[Floats], bad: Sequence[tuple[Floats, Floats]]
    ) -> "KnownDefects":
        """`pictures` are the bank's. Each `bad` one comes with how odd each of its patches is."""
        good = [bank.blend(*each) for each in zip(pictures, bank.owners, strict=True)]
        rows = np.stack([each.rows for each in good], 1)
        whitening = whitening_of(np.concatenate([each.residuals(each.rows, rows) for each in good]))
        directions = []
        for features, oddness in bad:
            blend, oddest = bank.blend(features), np.argsort(oddness)[-SETTINGS.defect_patches :]
            residuals = unit(blend.residuals(blend.rows, rows)[oddest] @ whitening)
            directions.append(unit(np.square(oddness[oddest]) @ residuals))
        filters = (whitening @ np.transpose([*directions, np.mean(directions, 0)])).astype(np.float32)

        floor = SETTINGS.least_residual * np.mean([each.lengths for each in good], 0) + 1e-9
        plain = cls(filters, rows @ filters, floor, np.zeros(1), np.ones(1), 1)
        matches = np.concatenate([plain._matches(each) for each in good])
        scaled = replace(plain, mean=matches.mean(0), deviation=matches.std(0) + 1e-9)
        worst = [bank.smoothed(scaled.scores(each)).max() for each in good]
        return replace(scaled, typical=float(np.median(worst)) + 1e-9)

    def scores(self, blend: Blend) -> Floats:
        """For each patch, by the filter that it matches best."""
        best = ((self._matches(blend) - self.mean) / self.deviation).max(1)
        return np.asarray(best.clip(0) / self.typical)

    def _matches(self, blend: Blend) -> Floats:
        """Of the residual's direction alone, unless that is too short to have one."""
        lengths = np.sqrt(np.maximum(blend.lengths, self.floor))
        return np.asarray(blend.residuals(blend.rows @ self.filters, self.responses) / lengths[:, None])
