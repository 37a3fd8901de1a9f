"""What the pipeline adds to a server's own delay. Run `python -m benchmarks.language_model`.

The server is a scripted one on loopback that takes a fixed time over every request, embeddings included.
Each sample is a different text, so that no call is saved. "In sequence" is the same code with one request at
a time.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from logicad_perception.vlm.settings import Settings
from logicad_rules import Verdict
from logicad_rules.inspection.batch import inspect_all
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from tests.scripted_server import DESCRIPTION, ScriptedServer

DELAY = 0.5
BATCH = 16
REPEATS = 3


def draw(folder, count):
    """Photos of the size of MVTec's breakfast box, each different."""
    random = np.random.default_rng(0)
    for number in range(count):
        path = folder / f"{number}.jpg"
        Image.fromarray(random.integers(0, 256, (64, 80, 3), np.uint8)).resize((1600, 1280)).save(path)
        yield Input(path.name, photo=path)


def seconds(inspector, photos):
    start = time.perf_counter()
    verdicts = {inspection.verdict for inspection in inspect_all(inspector, photos)}
    assert verdicts == {Verdict.NORMAL}, verdicts
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(DELAY) as server:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="", LOGICAD_CACHE=folder)
        server.script["describe"] = lambda request: f"{DESCRIPTION} ({request.number})"
        photos = list(draw(Path(folder), BATCH))
        cases = [
            ("one photo, in sequence", 1, {"concurrency": 1}),
            ("one photo", 1, {}),
            (f"{BATCH} photos", BATCH, {}),
            (f"{BATCH} photos, --concurrency 32", BATCH, {"concurrency": 32}),
            (f"{BATCH} photos again, cached", BATCH, {"reply_cache": True}),
        ]
        print(f"each request takes {DELAY} s; median of {REPEATS}; no detector")
        print(f"{'':<30}{'s a photo':>10}{'delays':>8}{'calls':>7}{'speed-up':>10}")
        baseline = None
        for name, count, chosen in cases:
            settings = Settings(**{"regions": False, "reply_cache": False, **chosen})
            inspector = Inspector("breakfast_box", model=settings)
            # This pays for imports, and fills the cache where there is one.
            seconds(inspector, photos[: count if settings.reply_cache else 1])
            before = len(server.requests)
            each = statistics.median(seconds(inspector, photos[:count]) for _ in range(REPEATS)) / count
            calls = (len(server.requests) - before) / REPEATS / count
            baseline = baseline or each
            print(f"{name:<30}{each:>10.3f}{each / DELAY:>8.2f}{calls:>7.1f}{baseline / each:>9.1f}x")


if __name__ == "__main__":
    main()
