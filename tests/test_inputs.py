"""External facts beside photos, and videos, on the command line."""

import json
import os
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from logicad_perception.observation import Observation
from logicad_perception.video import frames
from logicad_rules import Inspector, LogicadError, loads
from logicad_rules.inspection.batch import inspect_all
from logicad_rules.inspection.inputs import find_inputs
from logicad_rules.inspection.perception import Perception

RULES = """\
predicate lit
predicate lot(text) functional external
rule is_lit: lit
rule known_lot: lot matches "L[0-9]{4}"
"""
LIT = np.random.default_rng(0).integers(150, 255, (48, 64, 3), np.uint8)


class Light:
    predicates = ("lit",)

    def observe(self, photo, context):
        return Observation("lit" if np.mean(photo) > 128 else "not lit")


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    """Gives the exit code, and each input's verdict or the cause of its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Perception, "describer", Light())
    Path("lamp.logic").write_text(RULES)
    Path("line").mkdir()

    def run(*arguments):
        done = cli("check", *arguments, "--rules", "lamp.logic", "--format", "jsonl")
        rows = map(json.loads, done.out.splitlines())
        found = {each["input"]: each["reason" if each["verdict"] == "error" else "verdict"] for each in rows}
        return done.code, found or done.err

    return run


def photos(*names):
    for name in names:
        Image.fromarray(LIT).save(f"line/{name}")


def test_a_facts_file_beside_a_photo_holds_its_external_facts(check):
    photos("a.png", "b.png", "c.png")
    Path("line/a.facts").write_text('lot("L2027")')
    Path("line/b.png.facts").write_text('lot("l2027")')
    Path("line/no_photo.facts").write_text('lot("L2027")')
    verdicts = {"a.png": "normal", "b.png": "anomalous", "c.png": "unknown", "no_photo.facts": "unknown"}
    expected = 3, {f"line/{name}": verdict for name, verdict in verdicts.items()}
    assert check("line") == check(*Path("line").iterdir()) == expected


def test_facts_for_a_whole_run_and_for_each_line(check):
    photos("a.png")
    assert check("line", "--facts", 'lot("L2027")') == (0, {"line/a.png": "normal"})
    lines = [{"id": 7, "photo": "a.png", "facts": 'lot("L2027")'}, {"photo": "a.png", "facts": ['lot("x")']}]
    Path("line/order.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert check("line/order.jsonl") == (1, {"7": "normal", "a.png": "anomalous"})


def test_facts_beside_a_photo_never_speak_for_it(check):
    Image.fromarray(LIT // 9).save("line/dark.png")
    assert "only what is external, not `lit`" in check("line", "--facts", "lit")[1]
    assert "takes the facts themselves" in check("line", "--facts", "order.facts")[1]
    Path("line/dark.facts").write_text('lit; lot("L2027")')
    assert "only what is external, not `lit`" in check("line")[1]["line/dark.png"]


def film(path, pictures, codec="mpeg4", **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=25, width=64, height=48)
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for frame in [*(av.VideoFrame.from_ndarray(each, "rgb24") for each in pictures), None]:
            container.mux(stream.encode(frame))
    return Path(path)


def test_a_video_gets_a_result_a_frame_also_when_it_is_resumed(check, cli):
    film("line/belt.mp4", [LIT, LIT // 9, LIT])
    Path("line/belt.facts").write_text('lot("L2027")')
    verdicts = {"line/belt.mp4:1": "normal", "line/belt.mp4:2": "anomalous", "line/belt.mp4:3": "normal"}
    assert check("line/belt.mp4") == check("line") == (1, verdicts)
    for _ in range(2):
        cli("check", "line", "--rules", "lamp.logic", "-o", "out.jsonl", "--resume", "--overlay", "overlays")
    assert len(Path("out.jsonl").read_text().splitlines()) == len(list(Path("overlays").iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mov", "mpeg4", {}),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mjpeg", {}),
        ("a.avi", "libx264", {}),
    ],
)
def test_a_video_that_is_cut_short_is_an_error(tmp_path, name, codec, options):
    pictures = np.random.default_rng(0).integers(0, 255, (20, 48, 64, 3), np.uint8)
    path = film(tmp_path / name, pictures, codec, **options)
    assert len(list(frames(path))) == 20
    whole = path.read_bytes()
    with av.open(str(path)) as container:
        between_frames = [packet.pos for packet in container.demux()][12]
    for size in (len(whole) * 7 // 10, between_frames):
        path.write_bytes(whole[:size])
        with pytest.raises(LogicadError, match="cannot read the video"):
            list(frames(path))


NUTS = "part nut\nrule two_nuts: count(nut) = 2\n"
TWO = [{"name": "nut", "box": box, "confidence": 0.9} for box in ([2, 2, 12, 12], [30, 20, 40, 30])]


def test_detections_from_python_come_with_the_photo_or_from_a_detector():
    rules = loads(NUTS)
    assert Inspector(rules, detector=lambda photo: TWO).check(LIT).verdict == "normal"
    inspector = Inspector(rules)
    assert [inspector.check(LIT, detections=TWO[:n]).verdict for n in (0, 2)] == ["anomalous", "normal"]
    with pytest.raises(LogicadError, match="`detections=`"):
        inspector.check(LIT)


def test_yolo_files_beside_the_photos(check):
    Path("lamp.logic").write_text(NUTS)
    photos("a.png", "b.png", "c.png")
    Path("line/classes.txt").write_text("nut")
    Path("line/a.txt").write_text("0 0.2 0.2 0.1 0.1 0.9\n0 0.7 0.7 0.1 0.1 0.9")
    Path("line/b.txt").write_text("")
    for paths in (["line"], ["line/*"]):
        code, found = check(*paths)
        assert "no detections for `c.png`" in found.pop("line/c.png")
        assert (code, found) == (2, {"line/a.png": "normal", "line/b.png": "anomalous"})


def test_coco_results_serve_check_and_eval_and_a_change_is_checked_again(check, cli):
    def detect(in_bad):
        results = [
            {
                "file_name": name,
                "image_id": name,
                "category_id": 1,
                "category_name": "nut",
                "bbox": [x, 9, 9, 9],
            }
            for name, count in (("good_1.png", 2), ("bad_1.png", in_bad))
            for x in range(0, 20 * count, 20)
        ]
        Path("found.json").write_text(json.dumps(results))

    Path("lamp.logic").write_text(NUTS)
    photos("good_1.png", "bad_1.png")
    arguments = ("line", "--rules", "lamp.logic", "--detections", "found.json")
    for in_bad in (2, 2, 1):
        detect(in_bad)
        cli("check", *arguments, "-o", "out.jsonl", "--resume")
    verdicts = [json.loads(line)["verdict"] for line in Path("out.jsonl").read_text().splitlines()]
    assert verdicts == ["normal", "normal", "anomalous"]
    assert json.loads(cli("eval", *arguments, "--format", "json").out)["f1"] == 100


def test_a_facts_file_named_as_a_folder_is_a_product_of_its_own(check):
    photos("a.png")
    Path("line/a.facts").write_text('lot("L2027")')
    Path("line.facts").write_text('not lit; lot("L2027")')
    assert check("line", "line.facts") == (1, {"line/a.png": "normal", "line.facts": "anomalous"})


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_line_from_a_pipe_is_answered_before_the_next_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "scenes.jsonl")
    # Opened for both, it needs no reader yet.
    with os.fdopen(os.open(pipe, os.O_RDWR), "w") as writer:
        results = inspect_all(Inspector("breakfast_box"), find_inputs([pipe]))
        for name in ("first", "second"):
            print(json.dumps({"id": name, "facts": "nothing"}), file=writer, flush=True)
            assert next(results).input == name
