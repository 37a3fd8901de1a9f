"""What a station adds to a photo's time, how it bears long runs and kills, and how fast its history is.

python -m benchmarks.line [latency] [triggers] [kills] [history]

The facts come from a stand-in that needs no model, so only the station is measured.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from fastapi.testclient import TestClient

from logicad_rules.inspection.inputs import Input
from logicad_rules.line.archive.history import History, Search
from logicad_rules.line.archive.store import Archive
from logicad_rules.server.app import make_app
from logicad_rules.server.guard import Access
from tests.line.endurance import archived, kill_again_and_again, run_part, station
from tests.line.rig import DARK, lay_out, line_in, tile

TIMED, PHOTO_SECONDS = 1000, 0.03
TRIGGERS, KILLS, RESULTS = 20_000, 50, 1_000_000


def latency(folder: Path) -> bool:
    """From writing the trigger to reading a valid result, with the photo and the result on the disk."""
    waits = []
    with station(folder, PHOTO_SECONDS) as (_, plc):
        for part in range(TIMED):
            plc.write(0, 0, 0, part)
            started = time.perf_counter()
            plc.write(0, 1)
            assert plc.result().passed
            waits.append(time.perf_counter() - started)
    with closing(Archive(folder / "archive")) as archive:
        own = {int(each.fields["input"]): each.fields["seconds"] for each in History(archive).all(Search())}
    added = statistics.quantiles([1000 * (wait - own[part]) for part, wait in enumerate(waits)], n=100)
    print(
        f"added to a photo's time, over {TIMED:,} triggers: median {added[49]:.1f} ms, p99 {added[98]:.1f} ms"
    )
    floor = statistics.quantiles([_bare_wait(folder) for _ in range(TIMED // 3)], n=100)
    print(f"this machine, to wake up and sync a page: median {floor[49]:.1f} ms, p99 {floor[98]:.1f} ms")
    return added[98] < 10


def _bare_wait(folder: Path) -> float:
    started = time.perf_counter()
    time.sleep(PHOTO_SECONDS)
    with (folder / "page").open("ab", buffering=0) as file:
        file.write(bytes(4096))
        os.fsync(file.fileno())
    return 1000 * (time.perf_counter() - started - PHOTO_SECONDS)


def triggers(folder: Path) -> bool:
    dice, told, megabytes = random.Random(0), [], []
    with station(folder) as (process, plc):
        for part in range(1, TRIGGERS + 1):
            told.append((part, run_part(folder, plc, part, dice)))
            if part % (TRIGGERS // 10) == 0:
                megabytes.append(psutil.Process(process.pid).memory_info().rss / 1e6)
    is_each_once = sorted(archived(folder)) == told
    print(f"{TRIGGERS:,} triggers, each answered and stored once: {is_each_once}")
    print(f"MB after each tenth: {', '.join(f'{each:.1f}' for each in megabytes)}")
    return is_each_once and megabytes[-1] - megabytes[4] < 2


def kills(folder: Path) -> bool:
    print(
        f"{KILLS} kills: none of {kill_again_and_again(folder, KILLS):,} answers lost, no pass after a start"
    )
    return True


def history(folder: Path) -> bool:
    """One in twenty is a reject, and they span ten days."""
    now = time.time()
    with line_in(folder) as line:
        inspection, _ = line.check(line.products.find("tile"), Input("first", photo=tile(DARK)))
        with line.archive.writing() as db:
            db.execute(
                "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < :all) "
                "INSERT INTO results SELECT i, :now - (:all - i) * 0.864, 'tile', 'P' || i, "
                "iif(i % 20, 'normal', 'anomalous'), NULL, 1 FROM n",
                {"all": RESULTS, "now": now},
            )
            db.execute(
                "INSERT INTO records SELECT id, ?, '' FROM results WHERE id > 1", [inspection.to_json()]
            )
            db.execute("INSERT INTO violations SELECT id, 'light', time FROM results WHERE id % 20 = 0")
        client = TestClient(make_app(line.products, Access(), line=line), "http://127.0.0.1")
        long_ago, slowest = time.strftime("%Y-%m-%dT%H:%M", time.localtime(now - 9 * 86400)), 0.0
        for search in (
            "",
            "before=1000",
            "part=P123456",
            "part=P12*",
            "part=*nowhere*",
            "part=*nowhere*&verdict=normal",
            "verdict=anomalous",
            "verdict=error",
            "rule=light",
            "rule=light&verdict=normal",
            f"until={long_ago}",
            f"until={long_ago}&verdict=anomalous&rule=light",
        ):
            seconds, used = [], time.process_time()
            for _ in range(3):
                started = time.perf_counter()
                found = client.get(f"/results?product=tile&{search}").json()["results"]
                seconds.append(time.perf_counter() - started)
            wall, cpu = statistics.median(seconds), (time.process_time() - used) / 3
            slowest = max(slowest, wall)
            print(f"{1000 * wall:4.0f} ms ({1000 * cpu:3.0f} of CPU), {len(found)} of {RESULTS:,}: {search}")
    return slowest < 0.2


def main() -> int:
    runs = {run.__name__: run for run in (latency, triggers, kills, history)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=list(runs))
    met = []
    for name in parser.parse_args().runs:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(runs[name](lay_out(Path(scratch))))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
