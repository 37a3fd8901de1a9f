"""Photos a second beside anomalib's PatchCore, and the cost of teaching and of starting.

LOGICAD_DATA=DIR python -m benchmarks.photos [--anomalib PYTHON]

anomalib is no dependency of the project. Install it in an environment of its own, and name that one's Python.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.products import folder_of, photos_in
from logicad_rules import Verdict, load
from logicad_rules.inspection.batch import inspect_all
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector

ROUNDS = 5
PHOTOS = 60
BATCHES = {
    "juice bottle, PNG": ("juice_bottle", ".png"),
    "juice bottle, JPEG": ("juice_bottle", ".jpg"),
    "screws, JPEG": ("screws_block", ".jpg"),
    "pushpins, PNG": ("pushpins", ".png"),
}


def ours(inspector, photos):
    start = time.perf_counter()
    for inspection in inspect_all(inspector, (Input(str(path), photo=path) for path in photos)):
        assert inspection.verdict is not Verdict.ERROR, inspection.reason
    return time.perf_counter() - start


def theirs(patchcore, product, photos):
    good = [path for path in photos_in(folder_of(product)) if path.parent.name == "good"][:3]
    print(json.dumps([good, photos], default=str), file=patchcore.stdin, flush=True)
    return float(patchcore.stdout.readline())


def throughput(patchcore):
    print(f"{'ms a photo':22}{'ours':>8}{'PatchCore':>11}{'ratio':>7}")
    for name, (product, ending) in BATCHES.items():
        found = [path for path in photos_in(folder_of(product)) if path.suffix == ending]
        photos = (found * PHOTOS)[:PHOTOS]
        inspector = Inspector(load(f"measured/{product}"), references=folder_of(product))
        # They take turns, so that both meet the same machine. The first round warms them up.
        rounds = [
            (ours(inspector, photos), theirs(patchcore, product, photos) if patchcore else float("nan"))
            for _ in range(ROUNDS + 1)
        ]
        own, other = (1000 * median(each) / PHOTOS for each in zip(*rounds[1:], strict=True))
        print(f"{name:22}{own:8.1f}{other:11.1f}{other / own:7.1f}", flush=True)


def process(*arguments):
    """The seconds that Python takes with these arguments, and its peak memory in megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def starting():
    folder = folder_of("juice_bottle")
    rules = "measured/juice_bottle", "--references", folder
    print(f"{'':34}{'seconds':>8}{'MB':>6}")
    for name, runs, arguments in (
        ("teaching three references", 1, ("-m", "logicad_rules", "prepare", *rules)),
        (
            "`check` of one photo",
            ROUNDS,
            ("-m", "logicad_rules", "check", folder / "train/good/001.png", "--rules", *rules),
        ),
        ("`import torch`", ROUNDS, ("-c", "import torch")),
    ):
        seconds, memory = map(median, zip(*(process(*arguments) for _ in range(runs)), strict=True))
        print(f"{name:34}{seconds:8.2f}{memory:6.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anomalib", metavar="PYTHON", default=os.environ.get("ANOMALIB_PYTHON"))
    python = parser.parse_args().anomalib
    with ExitStack() as stack:
        os.environ["LOGICAD_CACHE"] = stack.enter_context(tempfile.TemporaryDirectory())
        starting()
        print()
        command = [python, Path(__file__).with_name("patchcore.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        throughput(stack.enter_context(subprocess.Popen(command, text=True, **pipes)) if python else None)


if __name__ == "__main__":
    main()
