"""A camera that is only a drawing program. It fills a folder with the demo's fuse boards."""

import random
import time
from pathlib import Path

from logicad_perception.demo.product import CHECKED, Picture
from logicad_rules import Verdict
from logicad_rules.saving import save

SECONDS_A_BOARD = 1.5
_FAULTY_SHARE = 0.25
_KEPT_PHOTOS = 20


def photograph_boards(camera: Path, archive: Path) -> None:
    faulty = [each for each in CHECKED if each.verdict is not Verdict.NORMAL]
    while True:
        time.sleep(SECONDS_A_BOARD)
        # The belt starts with the station.
        if not archive.exists():
            continue
        board = random.choice(faulty) if random.random() < _FAULTY_SHARE else Picture("", 0)
        save(
            camera / time.strftime("board_%Y%m%d_%H%M%S.jpg"),
            board._replace(seed=random.randrange(1, 1 << 32)).jpeg(),
        )
        for old in sorted(camera.glob("board_*.jpg"))[:-_KEPT_PHOTOS]:
            old.unlink(missing_ok=True)
