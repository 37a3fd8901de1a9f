"""Times anomalib's PatchCore. `benchmarks.photos` runs this with the Python of anomalib's own environment.

It reads one job a line from standard input, as JSON, and answers each with the seconds that it took.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import torch
from anomalib.models import Patchcore
from PIL import Image
from torchvision.transforms.v2.functional import pil_to_tensor, to_dtype

PREPARE = Patchcore.configure_pre_processor((256, 256)).transform


def load(path):
    with Image.open(path) as photo:
        return to_dtype(PREPARE.transforms[0](pil_to_tensor(photo.convert("RGB"))), scale=True)[None]


@torch.inference_mode()
def fit(references):
    model = Patchcore(backbone="resnet50.a1_in1k").model
    model.train()
    model.feature_extractor.eval()
    for path in references:
        model(PREPARE(load(path)))
    model.subsample_embedding(0.1)
    return model.eval()


@torch.inference_mode()
def seconds(model, photos):
    """PatchCore too gets its photos decoded while the model runs."""
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        for pixels in pool.map(load, photos):
            float(model(PREPARE(pixels)).pred_score)
    return time.perf_counter() - start


def main():
    models = {}
    for line in sys.stdin:
        references, photos = json.loads(line)
        if (key := tuple(references)) not in models:
            models[key] = fit(references)
        print(seconds(models[key], photos), flush=True)


if __name__ == "__main__":
    main()
