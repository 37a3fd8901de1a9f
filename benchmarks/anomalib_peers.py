"""anomalib's PatchCore and AnomalyDINO. `benchmarks.products` runs this with the Python of their environment.

It reads one job a line from standard input, as JSON, and answers each with the scores and the seconds taken.
Memory banks and scores are kept in the folder that is its argument, since they take many minutes.
"""

import ctypes
import hashlib
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import torch
from anomalib.models import AnomalyDINO, Patchcore
from PIL import Image
from torchvision.transforms.v2.functional import pil_to_tensor, to_dtype

PEERS = {
    "PatchCore": (
        lambda: Patchcore(backbone="resnet50.a1_in1k"),
        Patchcore.configure_pre_processor((256, 256)),
    ),
    "AnomalyDINO": (AnomalyDINO, AnomalyDINO.configure_pre_processor((448, 448))),
}
MMAP_THRESHOLD, TRIM_THRESHOLD = -3, -1


def load(peer, path):
    resize, *rest = PEERS[peer][1].transform.transforms
    with Image.open(path) as photo:
        pixels = to_dtype(resize(pil_to_tensor(photo.convert("RGB"))), scale=True)[None]
    for step in rest:
        pixels = step(pixels)
    return pixels


def kept(*job):
    return Path(sys.argv[1], hashlib.sha256(json.dumps(job).encode()).hexdigest())


@lru_cache(1)
@torch.inference_mode()
def fit(peer, good):
    model = PEERS[peer][0]().model
    if not (bank := kept(peer, good)).exists():
        model.train().apply(lambda module: module is model or module.eval())
        for path in good:
            model(load(peer, path))
        # The choice of a coreset fragments glibc's heap until memory runs out.
        glibc = ctypes.CDLL(None)
        glibc.mallopt(MMAP_THRESHOLD, 1 << 20)
        model.subsample_embedding(0.1) if peer == "PatchCore" else model.fit()
        glibc.mallopt(MMAP_THRESHOLD, 32 << 20)
        glibc.mallopt(TRIM_THRESHOLD, 256 << 20)
        torch.save(model.memory_bank, bank)
    model.memory_bank = torch.load(bank)
    return model.eval()


@torch.inference_mode()
def run(peer, good, photos):
    """A peer too gets its photos decoded while its model runs."""
    model, start = fit(peer, tuple(good)), time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        scores = [float(model(each).pred_score) for each in pool.map(lambda path: load(peer, path), photos)]
    return json.dumps([scores, time.perf_counter() - start])


def main():
    for line in sys.stdin:
        *job, timed = json.loads(line)
        if timed or not kept(*job).exists():
            kept(*job).write_text(run(*job))
        print(kept(*job).read_text(), flush=True)


if __name__ == "__main__":
    main()
