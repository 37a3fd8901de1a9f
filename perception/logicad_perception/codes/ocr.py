"""Print, by the PP-OCR models that come with RapidOCR: one finds the lines, and one reads each."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from rapidocr import RapidOCR

from logicad_perception.arrays import Floats, Pixels
from logicad_perception.codes.cutout import Cutout, warped
from logicad_perception.measures.frame import Affine
from logicad_perception.measures.zones import wrap

# Lines are looked for in a copy whose longer side is within these many pixels.
_SIDES = 320, 1280
_LEAST_CONFIDENCE = 0.95
_STRETCHES = 1, 1.25, 0.85
_NARROW = {wide: wide - ord("！") + ord("!") for wide in range(ord("！"), ord("～") + 1)}


class _Line(NamedTuple):
    """A rectangle. Its `size` is along its clockwise `angle`, and across it."""

    center: Floats
    size: Floats
    angle: float

    def towards(self, direction: float) -> "_Line":
        """The same rectangle, described by the side that runs nearest to the direction."""
        angle = wrap(self.angle, 90, direction)
        return _Line(self.center, np.roll(self.size, round((angle - self.angle) / 90)), angle)

    @property
    def to_cutout(self) -> Affine:
        return Affine.of(shift=-self.size / 2).then(Affine.of(1, self.angle, self.center))


def read_print(cutout: Cutout, *, turned: bool = False) -> str | None:
    """The lines on the subject, joined by spaces. None, if there is none or any character is in doubt.

    Print that may be `turned` is read both ways along its longest line, and must not make two texts.
    """
    lines = [line for line in _find_lines(cutout.pixels) if cutout.holds(line.center)]
    if not lines:
        return None
    longest = max(lines, key=lambda line: line.size.max())
    along = longest.angle + 90 * int(longest.size.argmax())
    texts = {_read(cutout, lines, direction) for direction in ((along, along + 180) if turned else (0,))}
    texts.discard(None)
    return texts.pop() if len(texts) == 1 else None


def _read(cutout: Cutout, lines: Sequence[_Line], direction: float) -> str | None:
    texts = []
    for line in _in_order([line.towards(direction) for line in lines]):
        # A line that runs out of sight may say more.
        if not cutout.shows(line.to_cutout(line.size * [(0, 0.5), (1, 0.5)])).all():
            return None
        if not (text := _read_line(warped(cutout.pixels, line.to_cutout, line.size))):
            return None
        texts.append(text)
    return " ".join(texts)


def _in_order(lines: Sequence[_Line]) -> list[_Line]:
    """Row by row, each from the left. Lines share a row if their middles are about level."""
    upright = Affine.of(turn=-max(lines, key=lambda line: line.size[0]).angle)
    rows: list[list[_Line]] = []
    bottom = -math.inf
    for line in sorted(lines, key=lambda line: upright(line.center)[1]):
        middle = upright(line.center)[1]
        if middle > bottom:
            rows.append([])
        rows[-1].append(line)
        bottom = middle + line.size[1] / 3
    return [line for row in rows for line in sorted(row, key=lambda line: upright(line.center)[0])]


def _read_line(pixels: Pixels) -> str | None:
    """Two or more readings must all agree, and each character must be sure in one of them.

    No confidence tells of a character that was left out. And one may be low only because the character lies
    between two of the model's steps, which a stretch changes.
    """
    texts, confidences = set(), []
    for stretch in _STRETCHES:
        copy = cv2.cvtColor(cv2.resize(pixels, None, fx=stretch, fy=1), cv2.COLOR_RGB2BGR)
        result = _model("rec")(copy)
        texts.add(text := result.txts[0].strip() if result.txts else "")
        if not text or len(texts) > 1:
            return None
        scores = zip(result.txts[0], result.word_results[0].confs, strict=True)
        confidences.append([score for character, score in scores if not character.isspace()])
        if len(confidences) > 1 and np.max(confidences, 0).min() >= _LEAST_CONFIDENCE:
            # The model has full-width twins of the Latin signs.
            return " ".join(text.translate(_NARROW).split())
    return None


def _find_lines(pixels: Pixels) -> list[_Line]:
    zoom = float(np.clip(max(pixels.shape), *_SIDES) / max(pixels.shape))
    size = np.maximum(np.round(np.array(pixels.shape[1::-1]) * zoom / 32), 1).astype(int) * 32
    copy = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    boxes = _model("det")(cv2.cvtColor(copy, cv2.COLOR_RGB2BGR)).boxes
    lines = []
    for box in () if boxes is None else boxes * pixels.shape[1::-1] / size:
        along, across = (box[1] - box[0] + box[2] - box[3]) / 2, (box[3] - box[0] + box[2] - box[1]) / 2
        angle = math.degrees(math.atan2(along[1], along[0]))
        lines.append(_Line(box.mean(0), np.linalg.norm([along, across], axis=1), angle))
    return lines


@cache
def _model(stage: str) -> Any:
    """One stage alone, as the whole pipeline silently drops the lines that it cannot read."""
    return RapidOCR(
        params={
            **{f"Global.use_{each}": each == stage for each in ("det", "cls", "rec")},
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.return_word_box": True,
            "Global.log_level": "error",
            "Det.limit_side_len": 32,
            # Photos are checked side by side, each on a thread.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
