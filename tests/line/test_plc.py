"""Pass is set only for a normal part, for that part, in time, and once it is stored."""

import random
import re
import shutil
import subprocess
import threading

import pytest
from PIL import Image

from logicad_rules import LogicadError
from logicad_rules.line.archive import store
from logicad_rules.line.handshake import Handshake, Outcome
from logicad_rules.line.sources.camera import Camera, Frame
from tests.line.endurance import kill_again_and_again, run_part
from tests.line.rig import (
    DARK,
    GLARING,
    LIGHT,
    LOOPBACK,
    PATIENCE,
    TILE,
    Instant,
    camera,
    line_in,
    results,
    show,
)
from tests.service import eventually


def instant(grey=LIGHT):
    return Instant(Image.new("L", (8, 8), grey))


def stall(eye):
    """Gives an event that tells of a photo being judged, and one that lets that go on."""
    begun, go_on = threading.Event(), threading.Event()
    eye.look = lambda: (begun.set(), go_on.wait(PATIENCE))
    return begun, go_on


def outcomes(line, count):
    eventually(lambda: line.archive.newest >= count)
    return [(each["input"], each["verdict"], each["outcome"]) for each in results(line)]


def test_each_trigger_judges_the_part_that_is_there_now(start, connect, folder):
    line = start(camera(folder), modbus=LOOPBACK)
    plc, dice = connect(line), random.Random(0)
    told = [(str(part), run_part(folder, plc, part, dice)) for part in range(65520, 65550)]
    assert [(each["input"], each["verdict"]) for each in results(line)] == told


def test_the_first_failing_rule_has_its_number_in_the_file(start, connect, folder):
    plc = connect(start(camera(folder), modbus=LOOPBACK))
    for grey, rule in [(DARK, 2), (GLARING, 1), (LIGHT, 0)]:
        show(folder, grey)
        assert plc.inspect(1).rule == rule


def test_a_result_stays_until_it_is_acknowledged_or_the_next_trigger_comes(start, connect, eye):
    plc = connect(start(instant(), modbus=LOOPBACK))
    assert plc.inspect(1).passed
    plc.write(0, 1)
    plc.write(0, 0)
    assert plc.read()[:5] == (1, 0, 1, 1, 1)
    plc.write(4, 1)
    assert plc.read()[:5] == (1, 0, 0, 0, 0)
    assert plc.inspect(2).passed
    _, go_on = stall(eye)
    plc.trigger(3)
    assert plc.read()[:5] == (0, 1, 0, 0, 3)
    go_on.set()
    beat = plc.result().heartbeat
    plc.wait(lambda status: status.heartbeat != beat)


@pytest.mark.parametrize("written", [(0, 0, 0, 2), (0, 1, 0, 2), (1, 1), (3, 1)])
def test_naming_the_next_part_clears_the_last_one_s_pass(start, connect, written):
    plc = connect(start(instant(), modbus=LOOPBACK))
    assert plc.inspect(1).passed
    plc.write(0, 1, 0, 1, *[0] * 7)
    assert plc.read().passed
    plc.write(*written)
    assert plc.read()[2:4] == (0, 0)


def test_a_late_result_never_passes(start, connect, eye):
    line = start(instant(), modbus=LOOPBACK)
    plc, (begun, go_on) = connect(line), stall(eye)
    plc.trigger(7)
    begun.wait(PATIENCE)
    line.station._handshake._last.deadline = 0
    status = plc.result()
    assert (status.busy, status.passed, status.outcome) == (1, 0, Outcome.TIMEOUT)
    go_on.set()
    assert outcomes(line, 1) == [("7", "unknown", "timeout")]
    assert plc.wait(lambda status: status.ready)[2:7] == (1, 0, 7, 0, Outcome.TIMEOUT)


def test_the_deadline_holds_also_when_nobody_looks():
    handshake = Handshake(0)
    handshake.set_trigger(False, 1, 0)
    handshake.set_trigger(True, 1, 0)
    assert handshake.settle(handshake.triggers.get(), Outcome.NORMAL) is Outcome.TIMEOUT


def test_an_overrun_fails_both_parts(start, connect, eye):
    line = start(instant(), modbus=LOOPBACK)
    plc, (begun, go_on) = connect(line), stall(eye)
    plc.trigger(1)
    begun.wait(PATIENCE)
    plc.trigger(2)
    go_on.set()
    assert outcomes(line, 2) == [("1", "unknown", "overrun"), ("2", "error", "overrun")]
    assert plc.read()[2:7] == (1, 0, 2, 0, Outcome.OVERRUN)
    assert plc.inspect(3).passed


def test_a_trigger_that_was_set_before_the_start_does_not_pass(start, connect):
    plc = connect(start(instant(), modbus=LOOPBACK))
    plc.write(0, 1, 0, 9)
    assert plc.result()[3:7] == (0, 9, 0, Outcome.RESTART)
    assert plc.inspect(10).passed


@pytest.mark.parametrize("moment", ["judging", "storing"])
def test_a_change_of_rules_holds_the_pass_back(start, connect, folder, eye, monkeypatch, moment):
    line = start(instant(), modbus=LOOPBACK)
    plc, encode = connect(line), store._json

    def change():
        (folder / "tile.logic").write_text(TILE.replace("100", "210") + "\n")

    if moment == "judging":
        eye.look = change
    else:
        monkeypatch.setattr(store, "_json", lambda inspection: (change(), encode(inspection))[1])
    assert plc.inspect(1)[3:7] == (0, 1, 0, Outcome.UNKNOWN)
    assert outcomes(line, 1) == [("1", "unknown", "unknown")]


def test_rules_that_do_not_load_are_not_ready(start, connect, folder):
    plc = connect(start(instant(), modbus=LOOPBACK))
    (folder / "tile.logic").write_text(TILE + "rule")
    plc.wait(lambda status: not status.ready)
    plc.trigger(1)
    assert plc.result()[3:7] == (0, 1, 0, Outcome.NOT_READY)


@pytest.mark.slow
def test_a_frozen_camera_passes_nothing_and_is_reconnected(start, connect, monkeypatch):
    monkeypatch.setattr("logicad_rules.line.sources.camera.LOST_SECONDS", 1)
    frozen, seen, picture = threading.Event(), threading.Event(), Image.new("L", (8, 8), LIGHT)

    def frames():
        while not threading.Event().wait(0.002):
            is_frozen = frozen.is_set()
            yield Frame(None, 0 if is_frozen else random.getrandbits(32), picture.copy)
            if is_frozen:
                seen.set()

    line = start(Camera("test", frames, 0, True), modbus=LOOPBACK, deadline=0.3)
    plc = connect(line)
    plc.wait(lambda status: status.ready)
    frozen.set()
    seen.wait(PATIENCE)
    plc.trigger(1)
    assert plc.result().outcome in (Outcome.TIMEOUT, Outcome.NOT_READY)
    eventually(lambda: "frozen" in (line.status().problem or ""))
    plc.wait(lambda status: not (status.ready or status.busy))
    frozen.clear()
    eventually(lambda: plc.inspect(2).passed)


def test_a_full_disk_is_not_ready(start, connect, monkeypatch):
    line = start(instant(), modbus=LOOPBACK)
    plc = connect(line)
    with monkeypatch.context() as patch:
        patch.setattr(store, "RESERVE_BYTES", 1 << 70)
        assert line.status().problem == "the archive's disk is full"
        plc.trigger(1)
        assert plc.result()[3:7] == (0, 1, 0, Outcome.NOT_READY)
    assert plc.inspect(2).passed


@pytest.mark.parametrize("what", ["photo", "result"])
def test_what_cannot_be_stored_does_not_pass(start, connect, folder, what):
    line = start(instant(), modbus=LOOPBACK)
    plc = connect(line)
    if what == "photo":
        (folder / "archive/photos").touch()
    else:
        line.archive._db.execute("PRAGMA query_only = ON")
    assert plc.inspect(1)[3:7] == (0, 1, 0, Outcome.NOT_READY)
    if what == "photo":
        (folder / "archive/photos").unlink()
    else:
        assert "cannot write to the archive" in line.status().problem
        line.archive._db.execute("PRAGMA query_only = OFF")
    assert plc.inspect(2).passed


def test_the_plc_chooses_the_product(start, connect, folder):
    (folder / "dark.logic").write_text("predicate grey(number) functional\nrule dark: grey < 100\n")
    with pytest.raises(LogicadError, match="in the order of their numbers"):
        start(instant(), modbus=LOOPBACK)
    line = start(
        instant(), modbus=LOOPBACK, rules=[folder / "tile.logic", folder / "dark.logic"], is_numbered=True
    )
    plc = connect(line)
    assert plc.inspect(1, product=1)[3:7] == (1, 1, 1, Outcome.NORMAL)
    assert plc.inspect(2, product=2)[3:7] == (0, 2, 2, Outcome.ANOMALOUS)
    for product in (0, 3):
        plc.trigger(3, product)
        assert plc.result()[3:7] == (0, 3, product, Outcome.NOT_READY)
        assert not plc.wait(lambda status: not status.busy).ready


def test_a_port_in_use_is_named(start, tmp_path, folder):
    port = start(instant(), modbus=LOOPBACK).modbus_port
    with (
        pytest.raises(LogicadError, match=f"port {port}: .*in use"),
        line_in(folder, instant(), archive=tmp_path / "other", modbus=("127.0.0.1", port)),
    ):
        pass


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mbpoll"), reason="mbpoll is not installed")
def test_the_register_map_with_mbpoll(start):
    port = start(instant(DARK), modbus=LOOPBACK).modbus_port

    def mbpoll(options, values=""):
        command = f"mbpoll -0 -1 -o 10 -p {port} {options} 127.0.0.1 {values}".split()
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode == 0 and [
            int(each) for each in re.findall(r"^\[\d+\]:\s+(\d+)", done.stdout, re.M)
        ]

    assert mbpoll("-r 10 -c 9") == [1, 0, 0, 0, 0, 0, 0, 0, 0]
    for options, values in [("-r 1 -t 4:int -B", "70000"), ("-r 0", "0 1 4464 1"), ("-r 0 -a 17", "1")]:
        assert mbpoll(options, values) == []
    eventually(lambda: mbpoll("-r 10 -c 9") == [1, 0, 1, 0, 1, 4464, 1, 2, 2])
    assert mbpoll("-r 14 -t 3:int -B") == [70000]
    # Neither as a register nor as a coil can a client set pass, or a trigger.
    assert mbpoll("-r 13", "1") is mbpoll("-r 0 -t 0", "1") is mbpoll("-r 20") is False
    assert mbpoll("-r 13") == [0]


@pytest.mark.slow
def test_kills_lose_no_result_and_leave_no_pass(folder):
    assert kill_again_and_again(folder, 3) >= 3
