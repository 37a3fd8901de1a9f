"""`logicad-rules demo --line`: the example product on a line that needs no hardware."""

import argparse
import os
import random
import shlex
import threading
import time
from pathlib import Path

from logicad_perception.demo.product import CHECKED, RULE_FILE, Picture
from logicad_rules import Verdict
from logicad_rules.cache import cache_folder
from logicad_rules.cli import serve
from logicad_rules.saving import save

SECONDS_A_BOARD = 1.5
_FAULTY_SHARE = 0.25
_KEPT_PHOTOS = 20


def run_line(folder: Path, port: int) -> int:
    """Serves the demo's files in `folder`, with a camera that is only a drawing program, until Ctrl-C."""
    (camera := folder / "camera").mkdir(exist_ok=True)
    options = [f"--rules={folder / RULE_FILE}", f"--source={camera}", f"--archive={folder / 'archive'}"]
    options += ["--keep-gb=0.5", "--edit", f"--port={port}"]
    print(f"\n  logicad-rules serve {shlex.join(options)}\n", flush=True)
    # The plain demo may have taught the parts already.
    os.environ["LOGICAD_CACHE"] = str(cache_folder())
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    threading.Thread(target=_photograph, args=[camera, folder / "archive"], daemon=True).start()
    return serve.run(parser.parse_args(options))


def _photograph(camera: Path, archive: Path) -> None:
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
