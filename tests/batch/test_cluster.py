import os
import signal
import socket
import subprocess

import dask
import pytest
from distributed import Client, LocalCluster

from logicad_rules import LogicadError, load
from logicad_rules.inspection import cluster as cluster_module
from logicad_rules.inspection.cluster import Cluster
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector
from tests.batch.batches import timeless, write_scenes
from tests.service import COMMAND, GOOD, KIT, PATIENCE

pytestmark = pytest.mark.slow


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=None,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
    )


@pytest.fixture(scope="module")
def workers():
    # By default, the cluster gives up for good on a worker that takes over 15 s to start again.
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}), local_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def address(workers):
    yield workers.scheduler_address
    # Neither the next test nor the cluster's end may meet a worker that is still starting again.
    workers.wait_for_workers(2, PATIENCE)


def checking(*arguments):
    command = [*COMMAND, "check", *map(str, arguments), "--format", "jsonl"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_with_a_worker_killed_midway_the_results_are_those_of_one_process(cli, address, kit, tmp_path):
    scenes = write_scenes(tmp_path / "scenes.jsonl", 5000)
    alone = cli("check", scenes, "--rules", kit, "--format", "jsonl")
    with Client(address, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())
        with checking(scenes, "--rules", kit, "--cluster", address) as process:
            # The run cannot end before its output is read, so the kill falls in the middle of it.
            first = process.stdout.readline()
            os.kill(victim, signal.SIGKILL)
            rest, summary = process.stdout.read(), process.stderr.read()
        assert victim not in client.run(os.getpid).values()
    assert timeless(first + rest) == timeless(alone.out)
    assert (process.returncode, summary) == (alone.code, alone.err)


def test_photos_and_their_errors_read_the_same_from_another_folder(cli, address, board, monkeypatch):
    monkeypatch.chdir(board.parent)
    arguments = ("check", "pictures", "missing.png", "--rules", board.name)
    alone, spread = cli(*arguments), cli(*arguments, "--cluster", address)
    assert spread == alone and "ANOMALOUS" in alone.out and "cannot read `missing.png`" in alone.out


def test_a_worker_with_other_rules_stops_the_batch(address, kit):
    cluster = Cluster(address, Inspector(load(kit)), print)
    kit.write_text(KIT.replace("= 2", "= 3"))
    with pytest.raises(LogicadError, match="the rule file is missing or differs on a worker"):
        list(cluster.inspect_all([Input("a", GOOD)]))
    cluster.close()


def test_an_input_that_kills_every_worker_is_an_error_and_spoils_no_other(address, kit):
    # As a photo that crashes its decoder would. The class is local, so it travels with the task.
    class Deadly:
        def __len__(self):
            os._exit(1)

    cluster = Cluster(address, Inspector(load(kit)), print)
    results = cluster.inspect_all([Input("a", GOOD), Input("b", Deadly())])
    assert [(each.input, each.verdict) for each in results] == [("a", "normal"), ("b", "error")]
    cluster.close()


def test_a_scheduler_that_is_not_there_or_goes_away_is_an_error(cli, kit, tmp_path, monkeypatch):
    scenes = write_scenes(tmp_path / "scenes.jsonl", 5)
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = cli("check", scenes, "--rules", kit, "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert run.code == 2 and "cannot reach a Dask scheduler" in run.err

    with local_cluster(0) as empty:
        process = checking(scenes, "--rules", kit, "--cluster", empty.scheduler_address)
        assert "waiting for a worker" in process.stderr.readline()
    out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (2, "")
    assert err.startswith("error: lost the Dask scheduler") and err.count("\n") == 1
