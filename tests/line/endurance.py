"""Runs of the rig's station in a process of its own: short ones for tests, long ones for the benchmark."""

import random
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from tests.line.rig import DARK, LIGHT, Plc, show


@contextmanager
def station(folder, *arguments):
    command = [sys.executable, "-m", "tests.line.rig", folder, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        try:
            with closing(Plc(int(process.stdout.readline()))) as plc:
                yield process, plc
        finally:
            process.kill()


def run_part(folder, plc, part, dice):
    """Gives the verdict that the PLC was told, which must be that of this very part."""
    is_good = dice.random() < 0.5
    show(folder, LIGHT if is_good else DARK)
    status = plc.inspect(part)
    assert (status.part, status.passed, status.outcome) == (part, is_good, 1 if is_good else 2), status
    return "normal" if is_good else "anomalous"


def archived(folder):
    """Each result's part number and verdict, once it is sure that all their photos are there."""
    with closing(sqlite3.connect(folder / "archive/archive.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        rows = db.execute(
            "SELECT part, verdict, name, bytes FROM results LEFT JOIN photos ON result = id "
            "WHERE verdict != 'error'"
        ).fetchall()
    assert all((folder / "archive" / name).stat().st_size == size for *_, name, size in rows)
    return [(int(part), verdict) for part, verdict, *_ in rows]


def kill_again_and_again(folder, kills):
    """Gives how many results the PLC got. None of them may be lost, and no start may show a pass."""
    dice, parts, told, last = random.Random(0), count(1), {}, 0
    for _ in range(kills):
        with station(folder) as (process, plc):
            assert plc.read()[1:4] == (0, 0, 0)
            # The PLC goes on writing the trigger that it had set.
            plc.wait(lambda status: status.ready)
            plc.write(0, 1, *divmod(last, 1 << 16))
            assert not plc.result().passed
            told[last] = run_part(folder, plc, last := next(parts), dice)
            threading.Timer(dice.uniform(0, 0.2), process.kill).start()
            with suppress(ConnectionError):
                for last in parts:
                    told[last] = run_part(folder, plc, last, dice)
    rows = archived(folder)
    assert told.items() <= set(rows)
    assert len(dict(rows)) == len(rows)
    return len(told)
