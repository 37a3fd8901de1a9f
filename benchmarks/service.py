"""What the service adds to the time of a photo, and how it bears 16 clients at once.

python -m benchmarks.service [--seconds 60]

It checks the juice bottles under LOGICAD_DATA, or else the demo's drawn product.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil

from logicad_rules import Inspector, load
from logicad_rules.inspection.inputs import Input
from logicad_rules.report.records import json_line
from tests.service import Service, ask, draw_product, serving

CLIENTS = 16
# Less than the clients, so that some of them are refused.
QUEUE = 12
PAIRS = 120


def product(scratch: Path) -> tuple[Path, Path, list[Path]]:
    """The rule file, the folder of its references, and photos both good and bad."""
    if data := os.environ.get("LOGICAD_DATA"):
        folder = Path(data, "mvtec_loco/juice_bottle")
        good, bad = (sorted(folder.glob(pattern)) for pattern in ("train/good/*", "test/logical_anomalies/*"))
        return load("measured/juice_bottle").file.path, folder, good[-6:] + bad[::12]
    return draw_product(scratch), scratch, sorted(scratch.glob("pictures/*"))


def essence(line: str | bytes) -> dict[str, Any]:
    return json.loads(line) | {"seconds": None, "checked_at": None, "input": None}


def overhead(service: Service, route: str, inspector: Inspector, photos: Sequence[bytes]) -> bool:
    """Each photo is timed both ways in turn, so that a drifting machine slows both alike."""
    times: dict[str, list[float]] = {"here": [], "served": []}
    outside = []
    with closing(service.connect()) as connection:
        for turn in range(PAIRS):
            photo = photos[turn % len(photos)]
            for way in sorted(times, reverse=turn // len(photos) % 2 == 1):
                started = time.perf_counter()
                if way == "here":
                    inspector.inspect(Input("photo", photo=photo))
                    times[way].append(time.perf_counter() - started)
                else:
                    judging = ask(connection, "POST", route, photo).json["seconds"]
                    times[way].append(time.perf_counter() - started)
                    outside.append(times[way][-1] - judging)
    added = statistics.median(served / here for here, served in zip(*times.values(), strict=True)) - 1
    row("a photo in process", f"{1000 * statistics.median(times['here']):.1f} ms")
    row("a photo over HTTP", f"{1000 * statistics.median(times['served']):.1f} ms")
    row("  of which not judging", f"{1000 * statistics.median(outside):.1f} ms")
    row(f"added, median of {PAIRS} pairs", f"{added:+.1%}  (target: under 10 %)")
    return added < 0.1


def crowd(service: Service, route: str, expected: dict[bytes, Any], seconds: float) -> bool:
    end, photos = time.monotonic() + seconds, list(expected)

    def client(number: int) -> list[tuple[str, float]]:
        outcomes = []
        with closing(service.connect()) as connection:
            while (started := time.monotonic()) < end:
                photo, name = photos[(number + len(outcomes)) % len(photos)], f"{number}-{len(outcomes)}"
                answer = ask(connection, "POST", f"{route}?id={name}", photo)
                is_right = answer.json.get("input") == name and essence(answer.body) == expected[photo]
                is_clean = answer.status == 503 and "retry-after" in answer.headers and "error" in answer.json
                outcome = "right" if answer.status == 200 and is_right else "503" if is_clean else "wrong"
                outcomes.append((outcome, time.monotonic() - started))
                time.sleep(float(answer.headers.get("retry-after", 0)))
        return outcomes

    process, megabytes = psutil.Process(service.process.pid), []
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        while time.monotonic() < end:
            time.sleep(0.25)
            megabytes.append(process.memory_info().rss / 1e6)
        outcomes = [each for done in clients for each in done.result()]
    counts = Counter(outcome for outcome, _ in outcomes)
    waits = statistics.quantiles([wait for outcome, wait in outcomes if outcome == "right"], n=100)
    step = len(megabytes) // 4
    quarters = [statistics.median(megabytes[quarter * step :][:step]) for quarter in range(4)]
    row(
        f"{CLIENTS} clients for {seconds:g} s, queue {QUEUE}",
        f"{counts['right'] / seconds:.1f} photos a second",
    )
    row("right, clean 503, anything else", f"{counts['right']}, {counts['503']}, {counts['wrong']}")
    row("wait: median, 99th percentile", f"{waits[49]:.2f} s, {waits[98]:.2f} s")
    row("memory in each quarter", ", ".join(f"{each:.0f}" for each in quarters) + " MB")
    return not counts["wrong"] and quarters[-1] < 1.05 * quarters[1]


def row(name: str, value: str) -> None:
    print(f"{name:<36}{value}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as scratch:
        rules, references, paths = product(Path(scratch))
        inspector = Inspector(rules, references=references)
        photos = [path.read_bytes() for path in paths]
        expected = {photo: essence(json_line(inspector.inspect(Input("", photo=photo)))) for photo in photos}
        name = inspector.rules.file.product
        row(name, f"{len(photos)} photos, {dict(Counter(each['verdict'] for each in expected.values()))}")
        arguments = ("--rules", rules, "--references", references, "--queue", QUEUE)
        with serving(Path(scratch, "log"), *arguments) as service:
            route = f"/products/{name}/check"
            met = [overhead(service, route, inspector, photos), crowd(service, route, expected, seconds)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
