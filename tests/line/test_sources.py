"""Folders, videos, streams and GenICam cameras. All are files, or are served on loopback by the test."""

import os
import shutil
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import av
import pytest
from PIL import Image

from logicad_rules import LogicadError
from logicad_rules.line.archive.history import History
from logicad_rules.line.archive.store import ReadFile
from logicad_rules.line.handshake import Outcome
from logicad_rules.line.sources import latency_of, watched
from logicad_rules.line.sources.camera import Clock
from tests.line.rig import DARK, LIGHT, LOOPBACK, PATIENCE, TILE, camera, line_in, results, tile
from tests.service import eventually


@pytest.fixture
def inbox(folder):
    (folder / "inbox").mkdir()
    return folder / "inbox"


def judged(line, count):
    eventually(lambda: line.archive.newest >= count)
    return [(each["input"], each["verdict"]) for each in results(line)]


def test_each_file_is_judged_once_also_across_a_restart(folder, inbox):
    (inbox / "old.png").write_bytes(tile(DARK))
    with line_in(folder, source=str(inbox)) as line:
        judged(line, 1)
        (inbox / "day 2").mkdir()
        (inbox / "day 2/Größe.PNG").write_bytes(tile(LIGHT))
        judged(line, 2)
        assert History(line.archive).get(2).photo.read_bytes() == tile(LIGHT)
    os.utime(inbox / "old.png", (1, 1))
    (inbox / "new.png").write_bytes(tile(LIGHT))
    with line_in(folder, source=str(inbox)) as line:
        judged(line, 3)
        (inbox / "old.png").write_bytes(tile(LIGHT))
        assert judged(line, 4) == [
            ("old.png", "anomalous"),
            ("day 2/Größe.PNG", "normal"),
            ("new.png", "normal"),
            ("old.png", "normal"),
        ]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF"])
def test_a_file_is_read_only_when_it_is_whole(start, inbox, kind, monkeypatch):
    monkeypatch.setattr(watched, "PATIENCE_SECONDS", PATIENCE)
    line, content = start(source=str(inbox)), tile(LIGHT, (400, 300), kind)
    (inbox / f"a.{kind}").write_bytes(content[: len(content) * 3 // 4])
    for name in ("b.png.filepart", ".c.png", "notes.txt", "z.png"):
        (inbox / name).write_bytes(tile(DARK))
    assert judged(line, 1) == [("z.png", "anomalous")]
    (inbox / f"a.{kind}").write_bytes(content)
    assert judged(line, 2) == [("z.png", "anomalous"), (f"a.{kind}", "normal")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_file_that_is_still_open_waits(start, inbox):
    line = start(source=str(inbox))
    with (inbox / "a.bmp").open("wb", buffering=0) as file:
        file.write(tile(LIGHT, kind="BMP"))
        (inbox / "z.png").write_bytes(tile(LIGHT))
        judged(line, 1)
        file.seek(0)
        file.write(tile(DARK, kind="BMP"))
    assert judged(line, 2) == [("z.png", "normal"), ("a.bmp", "anomalous")]


def test_a_file_that_never_becomes_a_photo_is_an_error(start, inbox, monkeypatch):
    monkeypatch.setattr(watched, "PATIENCE_SECONDS", 0.05)
    (inbox / "empty.png").touch()
    Path(os.fsdecode(os.fsencode(inbox) + b"/\xe4.raw")).write_bytes(b"?")
    assert sorted(judged(start(source=str(inbox)), 2)) == [("empty.png", "error"), ("\udce4.raw", "error")]


@pytest.fixture
def lots(start, folder, inbox, monkeypatch):
    monkeypatch.setattr(watched, "PATIENCE_SECONDS", PATIENCE)
    (folder / "tile.logic").write_text(
        TILE + 'predicate lot(text) functional external\nrule lot: lot = "A"\n'
    )
    return start(source=str(inbox))


def test_a_photo_waits_for_its_external_facts(lots, inbox):
    for name in ("a.png", "z.png"):
        (inbox / name).write_bytes(tile(LIGHT))
    (inbox / "z.facts").write_text('lot("B")')
    judged(lots, 1)
    (inbox / "a.facts").write_text('lot("A")')
    assert judged(lots, 2) == [("z.png", "anomalous"), ("a.png", "normal")]


def test_a_name_that_is_used_again_does_not_get_the_last_product_s_facts(lots, inbox):
    (inbox / "a.facts").write_text('lot("A")')
    (inbox / "a.png").write_bytes(tile(LIGHT))
    judged(lots, 1)
    (inbox / "a.png").write_bytes(tile(LIGHT, mark=1))
    (inbox / "z.facts").write_text('lot("A")')
    (inbox / "z.png").write_bytes(tile(LIGHT, mark=2))
    judged(lots, 2)
    (inbox / "a.facts").write_text('lot("B")')
    assert judged(lots, 3) == [("a.png", "normal"), ("z.png", "normal"), ("a.png", "anomalous")]


def test_a_file_that_is_moved_is_not_judged_again(start, inbox):
    (inbox / "done").mkdir()
    (inbox / "a.png").write_bytes(tile(LIGHT))
    judged(line := start(source=str(inbox)), 1)
    (inbox / "a.png").rename(inbox / "done/a.png")
    eventually(lambda: is_remembered(line, inbox / "done/a.png"))
    assert len(results(line)) == 1


def is_remembered(line, path):
    with line.archive.reading() as db:
        return ReadFile.known(db, os.fsencode(path))


class FolderCamera:
    """A station with a PLC, whose `--latency` lasts until the test ends it."""

    def __init__(self, line, plc, inbox):
        self.line, self.plc, self.inbox, self.source = line, plc, inbox, line.station.source

    def trigger(self, part):
        self.plc.wait(lambda status: status.ready)
        self.source._latency = PATIENCE
        self.plc.trigger(part)
        self.triggered = self.line.station._handshake._last.at
        # A file's time is coarse.
        time.sleep(0.02)

    def fire(self, name, content):
        self.causing(name, lambda: (self.inbox / name).write_bytes(content))

    def causing(self, name, action):
        """Returns once the station has read the file."""
        read, done = self.source._read, threading.Event()

        def spy(path, *more):
            shot = read(path, *more)
            if path.name == name and (shot or path not in self.source._waiting):
                done.set()
            return shot

        self.source._read = spy
        action()
        assert done.wait(PATIENCE)
        self.source._read = read

    def outcome(self):
        assert not self.plc.read().valid
        self.source._latency = time.monotonic() - self.triggered
        return self.plc.result().outcome


@pytest.fixture
def station(start, connect, inbox, monkeypatch):
    monkeypatch.setattr(watched, "PATIENCE_SECONDS", PATIENCE)
    line = start(source=str(inbox), modbus=LOOPBACK)
    return FolderCamera(line, connect(line), inbox)


@pytest.mark.parametrize("tidy", [os.rename, shutil.copy])
def test_an_earlier_part_s_photo_never_answers_a_trigger(station, inbox, tidy):
    station.fire("good.png", tile(LIGHT))
    judged(station.line, 1)
    station.trigger(1)
    station.causing("kept.png", lambda: tidy(inbox / "good.png", inbox / "kept.png"))
    station.fire("1.png", tile(DARK))
    assert station.outcome() == (Outcome.ANOMALOUS if tidy is os.rename else Outcome.ERROR)


@pytest.mark.parametrize("names", [["1a.png", "1b.png", "2.png", "3.png"], ["last.png"] * 4])
def test_a_second_photo_of_one_part_does_not_pass_the_next(station, names):
    station.trigger(1)
    station.fire(names[0], tile(LIGHT))
    assert station.outcome() == Outcome.NORMAL
    station.trigger(2)
    station.fire(names[1], tile(LIGHT, mark=1))
    station.fire(names[2], tile(DARK))
    assert station.outcome() == Outcome.ERROR
    assert results(station.line)[1]["reason"] == "2 photos came for one trigger"
    eventually(lambda: ("anomalous", None) in [(e["verdict"], e["outcome"]) for e in results(station.line)])
    station.trigger(3)
    station.fire(names[3], tile(LIGHT, mark=2))
    assert station.outcome() == Outcome.NORMAL


def test_a_photo_whose_time_is_set_after_the_upload_is_still_one_photo(station, inbox):
    station.trigger(1)
    station.fire("1.png", tile(LIGHT))
    station.causing("1.png", lambda: os.utime(inbox / "1.png", (1, 1)))
    assert station.outcome() == Outcome.NORMAL


def test_a_photo_that_comes_after_the_latency_does_not_pass(station):
    station.trigger(1)
    station.source._latency = 0.001
    station.fire("1.png", tile(LIGHT))
    assert station.plc.result().outcome == Outcome.ERROR
    assert "set `--latency` to more" in results(station.line)[0]["reason"]


def test_a_lost_folder_is_not_ready_until_it_is_back(start, inbox):
    line = start(source=str(inbox))
    shutil.rmtree(inbox)
    eventually(lambda: "cannot read the folder" in (line.status().problem or ""))
    inbox.mkdir()
    (inbox / "a.png").write_bytes(tile(LIGHT))
    assert judged(line, 1) == [("a.png", "normal")]
    eventually(lambda: line.status().ready)


def test_a_trigger_takes_only_a_file_that_comes_after_it(station, inbox):
    def photograph(part, grey, mark):
        station.trigger(part)
        station.fire(f"{part}.png", tile(grey, mark=mark))
        return station.outcome()

    (inbox / "before.png").write_bytes(tile(LIGHT))
    assert [photograph(1, DARK, 1), photograph(2, LIGHT, 2)] == [Outcome.ANOMALOUS, Outcome.NORMAL]
    assert photograph(3, LIGHT, 2) == Outcome.ERROR
    assert ("before.png", "normal") in judged(station.line, 4)


def test_a_late_file_is_not_taken_for_the_next_part(start, connect, inbox, monkeypatch):
    monkeypatch.setattr(watched, "PATIENCE_SECONDS", PATIENCE)
    line = start(source=str(inbox), modbus=LOOPBACK, deadline=0.05, latency=0.01)
    plc = connect(line)
    assert plc.inspect(1).outcome == Outcome.TIMEOUT
    judged(line, 1)
    plc.wait(lambda status: not status.busy)
    line.station._handshake.deadline_seconds = PATIENCE
    plc.trigger(2)
    assert plc.result().outcome == Outcome.NOT_READY
    for part in (1, 2):
        judged(line, 1 + part)
        assert "may still come" in line.status().problem
        (inbox / f"{part}.png").write_bytes(tile(LIGHT))
    assert plc.wait(lambda status: status.ready).passed == 0


def record(target, greys, container=None, codec="mpeg4", after_each=lambda: None):
    with av.open(target, "w", container, {"flush_packets": "1"}) as output:
        pixels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream = output.add_stream(codec, 25, width=64, height=48, gop_size=5, pix_fmt=pixels)
        for number, grey in enumerate(greys):
            picture = Image.new("RGB", (64, 48), (grey,) * 3)
            picture.paste((number * 37 % 256,) * 3, (32, 32, 64, 48))
            output.mux(stream.encode(av.VideoFrame.from_image(picture)))
            after_each()
        output.mux(stream.encode())


def test_each_frame_of_a_video_is_judged(start, folder):
    record(str(folder / "belt.mp4"), [LIGHT, DARK, LIGHT])
    line = start(source=str(folder / "belt.mp4"))
    eventually(lambda: line.status().problem == "the video `belt.mp4` has ended")
    assert judged(line, 3) == [
        ("belt.mp4:1", "normal"),
        ("belt.mp4:2", "anomalous"),
        ("belt.mp4:3", "normal"),
    ]


@pytest.mark.slow
def test_a_video_stands_in_for_a_camera(start, connect, folder):
    record(str(folder / "belt.mp4"), [LIGHT] * 3)
    plc = connect(start(source=str(folder / "belt.mp4"), modbus=LOOPBACK))
    assert [plc.inspect(part).passed for part in range(3)] == [1, 1, 1]


def test_without_a_plc_a_camera_is_judged_all_the_time(start, folder):
    assert {verdict for _, verdict in judged(start(camera(folder, triggered=False)), 3)} == {"normal"}


@pytest.mark.slow
@pytest.mark.parametrize(("container", "codec"), [("mpegts", "mpeg2video"), ("mpjpeg", "mjpeg")])
def test_a_stream_is_judged_fresh_and_reconnected(start, connect, container, codec):
    scene, sending = [LIGHT], threading.Event()

    def send_to(client):
        with client, client.makefile("wb", 0) as file:
            times = count(time.monotonic(), 1 / 25)
            greys = iter(lambda: scene[0] if sending.is_set() else None, None)
            record(file, greys, container, codec, lambda: time.sleep(max(0, next(times) - time.monotonic())))

    def send(server):
        # On a busy machine, the station may have given up a connection.
        while sending.is_set() and server.fileno() >= 0:
            with suppress(OSError, av.FFmpegError):
                send_to(server.accept()[0])

    with closing(socket.create_server(LOOPBACK)) as server:
        line = start(source=f"tcp://127.0.0.1:{server.getsockname()[1]}", modbus=LOOPBACK)
        plc = connect(line)
        for grey in (DARK, LIGHT):
            sending.set()
            (sender := threading.Thread(target=send, args=[server], daemon=True)).start()
            plc.wait(lambda status: status.ready, 0.02)
            scene[0] = grey
            plc.trigger(grey)
            assert plc.wait(lambda status: status.valid, 0.02).outcome == (1 if grey == LIGHT else 2)
            sending.clear()
            sender.join()
            eventually(lambda: "is lost" in (line.status().problem or ""))
            assert not plc.wait(lambda status: not status.ready, 0.02).busy


def test_a_stream_s_password_is_not_shown(start):
    with closing(socket.socket()) as unheard:
        unheard.bind(LOOPBACK)
        line = start(source=f"rtsp://admin:s3cret@127.0.0.1:{unheard.getsockname()[1]}/live?key=s3cret")
        eventually(lambda: "is lost" in line.status().problem)
    assert "s3cret" not in repr(line.status())


def test_a_usb_camera_that_is_not_there_is_not_ready(start, tmp_path):
    line = start(source=f"/dev/..{tmp_path}/video0")
    eventually(lambda: "is lost: No such file" in line.status().problem)


def test_every_camera_s_frames_count_as_older_than_they_seem(inbox):
    sources = ["rtsp://127.0.0.1/a", "0", "/dev/video1", "maker.cti#7", "belt.mp4", str(inbox)]
    assert list(map(latency_of, sources)) == [0.5, 0.2, 0.2, 0.2, 0, 1]


def test_frames_that_were_held_up_keep_their_age():
    clock = Clock()
    # Three were waiting at the start, and a stall holds up the three from 1.5 on.
    arrivals = {1.0: 50, 1.1: 50, 1.2: 50, 1.3: 50.1, 1.4: 50.2, 1.5: 50.5, 1.6: 50.5, 1.7: 50.5, 1.8: 50.6}
    times = [clock.time_of(stamp, arrival) for stamp, arrival in arrivals.items()]
    assert times[:3] == [None] * 3
    assert times[3:] == pytest.approx([50.1, 50.2, 50.3, 50.4, 50.5, 50.6], abs=0.001)
    clock = Clock()
    arrivals = [50, 50.1, 50.2, 50.5, 50.501, 50.502, 50.6]
    assert [clock.time_of(None, each) for each in arrivals] == [None, 50.1, 50.2, 50.5, None, None, 50.6]


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("genicam"), reason="harvesters is not installed")
def test_the_simulated_genicam_camera(folder, connect):
    viky = Path(find_spec("genicam").origin).with_name("viky.cti")
    with line_in(folder, source=str(viky)) as line:
        eventually(lambda: "choose among the cameras `0`, `1`, `2`" in line.status().problem)
    with line_in(folder, source=f"{viky}#1", modbus=LOOPBACK) as line:
        assert connect(line).inspect(5).outcome in (Outcome.NORMAL, Outcome.ANOMALOUS)
        with Image.open(History(line.archive).get(1).photo) as photo:
            assert photo.size == (400, 400)


@pytest.mark.parametrize(
    ("source", "message"),
    [("nowhere", "is not a folder, a video file"), ("none.cti", "no GenTL producer"), (".", "folders apart")],
)
def test_a_source_that_cannot_be_is_refused(start, folder, source, message):
    with pytest.raises(LogicadError, match=message):
        start(source=str(folder / source))
