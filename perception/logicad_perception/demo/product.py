"""The example product's rule file, and the pictures with the result that each was drawn for."""

import io
from importlib.resources import files
from typing import NamedTuple

from logicad_perception.demo.drawing import Board, draw
from logicad_rules import Verdict


class Picture(NamedTuple):
    """`path` starts from the rule file's folder, and it `violates` at least these rules."""

    path: str
    seed: int
    board: Board = Board()
    verdict: Verdict = Verdict.NORMAL
    violates: tuple[str, ...] = ()
    blur: float = 0

    def jpeg(self) -> bytes:
        file = io.BytesIO()
        draw(self.board, self.seed, blur=self.blur).save(file, "JPEG", quality=92)
        return file.getvalue()


def _faulty(name: str, seed: int, board: Board, *rules: str) -> Picture:
    return Picture(f"pictures/{name}.jpg", seed, board, Verdict.ANOMALOUS, rules)


RULE_FILE = "fuse_board.logic"
REFERENCE = Picture("reference.jpg", 0)
CHECKED = (
    Picture("pictures/good_1.jpg", 1),
    Picture("pictures/good_2.jpg", 2),
    _faulty("missing_screw", 3, Board(screws=(True, True, True, False)), "screw_in_each_corner"),
    _faulty("swapped_fuses", 4, Board(fuses=("red", "yellow", "blue")), "fuses_in_order"),
    _faulty("shifted_label", 5, Board(label_shift=(44, 0)), "label_in_place"),
    _faulty("cracked", 7, Board(cracked=True), "undamaged"),
    Picture("pictures/out_of_focus.jpg", 6, verdict=Verdict.UNKNOWN, blur=3.5),
)
GOOD = tuple(Picture(f"good/{number:02}.jpg", 100 + number) for number in range(1, 21))


def rule_text() -> str:
    return files("logicad_perception.demo").joinpath(RULE_FILE).read_text(encoding="utf-8")
