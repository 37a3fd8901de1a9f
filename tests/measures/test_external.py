"""Parts from a user's own detector."""

import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle

from logicad_perception.external import DetectionFiles, measure_detections
from logicad_perception.observation import Context
from logicad_rules import Inspector, LogicadError, loads

PHOTO = Image.linear_gradient("L").resize((400, 200)).convert("RGB")
RULES = """
sort colour: red, blue
part screw
part cap: colour
part glue bulk
synonym screw: bolt
"""
BOXES = [[10, 20, 50, 100], [210, 20, 250, 100]]
TWO = "count(screw) = 2 and forall s in screw: height(s) in 79 .. 81"


def mask(left, top, right, bottom):
    pixels = np.zeros((200, 400), bool)
    pixels[top:bottom, left:right] = True
    return pixels


def screws(*confidences, name="screw"):
    return [
        {"name": name, "box": box, "confidence": each} for box, each in zip(BOXES, confidences, strict=False)
    ]


def check(rule, detections, more="", photo=PHOTO, folder=None):
    rules = loads(f"{RULES} {more}\nrule r: {rule}")
    return rules.check(measure_detections(rules, folder).observe(photo, Context(detections=detections)).facts)


@pytest.mark.parametrize(
    "detections",
    [
        screws(0.9, 0.8),
        screws(0.9, 0.8, name="Bolts"),
        {
            "boxes": np.array(BOXES, np.float32),
            "labels": np.array(["screw"] * 2),
            "scores": np.array([0.9, 1]),
        },
        {"masks": [mask(*box)[None] * 0.9 for box in BOXES], "labels": ["screw"] * 2},
        [
            {
                "label": "screw",
                "score": 0.9,
                "box": dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)),
            }
            for box in BOXES
        ],
        [{"name": "screw", "polygon": [(x, 20), (x + 40, 20), (x + 40, 100), (x, 100)]} for x in (10, 210)],
        SimpleNamespace(
            xyxy=np.array(BOXES), mask=None, confidence=None, data={"class_name": np.array(["screw"] * 2)}
        ),
    ],
    ids=["dicts", "a synonym", "columns", "soft masks", "a pipeline", "polygons", "supervision"],
)
def test_each_form_gives_the_same_facts(detections):
    assert check(TWO, detections).verdict == "normal"


@pytest.mark.parametrize(
    "nothing",
    [[], {"boxes": [], "labels": []}, SimpleNamespace(xyxy=np.empty((0, 4)), confidence=None, data={})],
)
def test_nothing_found_is_a_count_of_zero_unless_the_photo_is_blank(nothing):
    assert check("count(screw) = 0", nothing).verdict == "normal"
    assert check("count(screw) = 0", nothing, photo=Image.new("RGB", (400, 200))).verdict == "unknown"


@pytest.mark.parametrize(("confidence", "verdict"), [(0.7, "normal"), (0.5, "unknown"), (0.2, "anomalous")])
def test_a_middling_confidence_is_a_reading(confidence, verdict):
    assert check(TWO, screws(0.9, confidence)).verdict == verdict
    assert check("count(screw) in 1 .. 2", screws(0.9, confidence)).verdict == "normal"


def test_one_thing_found_twice_does_not_make_up_for_another():
    assert check(TWO, screws(0.9) + screws(0.8)).verdict == "unknown"
    assert check(TWO, screws(0.9, 0.9) + screws(0.4)).verdict == "normal"


@pytest.mark.parametrize(
    ("names", "verdict"),
    [
        (["red_cap"], "normal"),
        (["red"], "normal"),
        (["cap blue"], "anomalous"),
        (["cap"], "unknown"),
        (["red", "blue"], "unknown"),
    ],
)
def test_a_name_may_give_the_kind(names, verdict):
    found = [screws(confidence, name=name)[0] for name, confidence in zip(names, (0.9, 0.4), strict=False)]
    assert check("kind(cap) = red", found).verdict == verdict


def test_a_class_that_is_no_part_is_foreign():
    found = [*screws(0.9, 0.9), *screws(0.9, name="scratch")]
    assert [each.rules for each in check(TWO, found).violations] == [("closed(parts)",)]
    assert check(TWO, found, "allow foreign").verdict == "normal"
    observed = measure_detections(loads(RULES), detector=lambda photo: found).observe(PHOTO)
    assert "`scratch`" in observed.details["notes"][0]


@pytest.mark.parametrize(
    "rule", ["angle(screw) in 85 .. 95", "thinnest(screw) > 30", "solidity(screw) > 0.9"]
)
def test_what_a_box_does_not_show_is_open(rule):
    assert check(rule, screws(0.9)).verdict == "unknown"
    assert check(rule, [{"name": "screw", "mask": mask(*BOXES[0])}]).verdict == "normal"


def test_a_selection_by_what_a_box_does_not_show_is_not_empty():
    assert (
        check("count(bent) = 0", screws(0.9), "part bent = screw where angle in 5 .. 80").verdict == "unknown"
    )


def test_overlapping_regions_of_a_bulk_part_count_once():
    found = [{"name": "glue", "box": box} for box in ([0, 0, 20, 10], [10, 0, 30, 10])]
    assert check("area(glue) = 300", found).verdict == "normal"


def test_only_what_is_in_view_counts():
    assert check("count(screw) = 1", screws(0.9, 0.9), "ignore at 200, 0, 400, 200").verdict == "normal"
    assert check("count_in(screw, z) = 0", screws(0.9), "zone z at 300, 0, 600, 200").verdict == "unknown"


def test_a_reference_gives_the_pixels_and_where_a_followed_part_lies(tmp_path):
    PHOTO.resize((800, 400)).save(tmp_path / "good.png")
    more = 'reference "good.png": cap red at 0, 0, 40, 40 zone z at 0, 40, 120, 240 follows cap'
    rule = "count_in(screw, z) = 1 and height(screw) = 160"
    cap = {"name": "red", "box": [200, 0, 220, 20]}
    assert check(rule, [cap, screws(1, 1)[1]], more, folder=tmp_path).verdict == "normal"
    assert check(rule, [cap, screws(1, 1)[0]], more, folder=tmp_path).verdict == "anomalous"


@pytest.mark.parametrize(
    ("detections", "cause"),
    [
        (None, "no detections came"),
        ("screw", "not this `str`"),
        ({"boxes": BOXES, "labels": ["screw"]}, "of one length"),
        ({"boxes": BOXES, "labels": [0, 0]}, "no class name"),
        (screws(90), "not from 0 to 1"),
        (screws(float("nan")), "not from 0 to 1"),
        ([{"name": "screw", "box": [210, 20, 40, 80]}], "not left, top, right and bottom"),
        ([{"name": "screw", "box": [0.1, 0.1, 0.4, 0.4]}], "not pixels"),
        ([{"name": "screw", "box": [500, 20, 640, 80]}], "outside the photo of 400 × 200"),
        ([{"name": "screw", "mask": np.ones((160, 160))}], "its mask has the shape"),
        ([{"name": "screw", "box": [float("nan"), 20, 40, 80]}], "outside the photo"),
        ([{"name": "screw"}], "has no `box`"),
    ],
)
def test_bad_detections_are_refused_with_the_cause(detections, cause):
    with pytest.raises(LogicadError, match=cause):
        check(TWO, detections)


YOLO = "1 0.075 0.3 0.1 0.4 0.91\n1 0.525 0.1 0.625 0.1 0.625 0.5 0.525 0.5\n"
DATASET = {
    "images": [
        {"id": 7, "file_name": "cam/a.1.jpg", "width": 400, "height": 200},
        {"id": 8, "file_name": "b.jpg"},
    ],
    "categories": [{"id": 1, "name": "screw"}],
}
ENCODED = rle.encode(np.asfortranarray(mask(*BOXES[1]), np.uint8))
RESULTS = [
    {"image_id": 7.0, "category_id": 1.0, "bbox": [10, 20, 40, 80], "score": 0.9},
    {
        "image_id": 7,
        "category_id": 1,
        "score": 0.9,
        "segmentation": ENCODED | {"counts": ENCODED["counts"].decode()},
    },
]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(
    ("path", "files"),
    [
        (None, {"images/a.1.txt": YOLO, "images/classes.txt": "cap\nscrew"}),
        (None, {"labels/a.1.txt": YOLO, "data.yaml": "names: {0: cap, 1: screw}"}),
        (
            "run",
            {
                "run/labels/a.1.txt": YOLO.replace("0.91\n", "0.91 1\r\n"),
                "run/data.yaml": "names: [cap, screw]",
            },
        ),
        ("found.json", {"found.json": RESULTS, "val.json": DATASET}),
        ("found.json", {"found.json": DATASET | {"annotations": RESULTS}}),
        (
            "found.json",
            {"found.json": [each | {"image_id": "a.1", "category_name": "screw"} for each in RESULTS]},
        ),
    ],
    ids=["YOLO beside", "YOLO labels", "YOLO folder", "COCO results", "COCO whole", "named results"],
)
def test_files_give_the_same_facts(tmp_path, path, files):
    write(tmp_path, files)
    saved = DetectionFiles(path and tmp_path / path)
    assert check(TWO, pickle.loads(pickle.dumps(saved.of(tmp_path / "images/a.1.jpg")))).verdict == "normal"
    with pytest.raises(LogicadError, match=r"no detections for `c\.jpg`"):
        saved.of(tmp_path / "images/c.jpg")


def test_a_listed_photo_without_results_has_nothing_on_it(tmp_path):
    write(tmp_path, {"found.json": RESULTS, "val.json": DATASET})
    assert DetectionFiles(tmp_path / "found.json").of(tmp_path / "b.jpg") == []


def test_no_photo_passes_by_the_detections_of_its_namesake(tmp_path):
    write(
        tmp_path, {"classes.txt": "cap\nscrew", "flat/1.txt": YOLO, "deep/good/1.txt": YOLO, "good/1.jpg": ""}
    )
    with pytest.raises(LogicadError, match="no detections"):
        DetectionFiles(tmp_path / "deep").of(tmp_path / "bad/1.jpg")
    flat = DetectionFiles(tmp_path / "flat")
    assert flat.of(tmp_path / "good/1.jpg") == flat.of(tmp_path / "good/1.jpg")
    with pytest.raises(LogicadError, match="have the same detections"):
        flat.of(tmp_path / "bad/1.jpg")


@pytest.mark.parametrize(
    ("path", "files", "cause"),
    [
        (".", {"a.txt": YOLO}, "classes have no names"),
        (".", {"a.txt": YOLO, "classes.txt": "cap"}, "line 1 has the class `1`"),
        (".", {"a.txt": "0 30 60 40 80", "classes.txt": "cap"}, "line 1 is not a class"),
        ("found.json", {"found.json": RESULTS}, "categories have no names"),
        ("found.json", {"found.json": "[{"}, "is not JSON"),
        ("found.json", {"found.json": DATASET | {"annotations": [{"bbox": []}]}}, "'image_id' is missing"),
        (
            "found.json",
            {"found.json": DATASET | {"annotations": [RESULTS[0] | {"category_id": 0}]}},
            "category `0`",
        ),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, path, files, cause):
    write(tmp_path, files)
    with pytest.raises(LogicadError, match=cause):
        DetectionFiles(tmp_path / path).of(tmp_path / "a.jpg")


ONE_PIN = "part pin rule one: count(pin) = 1"


@pytest.mark.parametrize("box", [[10, 10, 50, 20], {"x1": 10, "y1": 10, "x2": 50, "y2": 20}])
def test_a_faint_detection_is_not_sure_under_any_key(box):
    inspector, frame = Inspector(loads(ONE_PIN)), np.arange(10_000, dtype=np.uint8).reshape(100, 100)
    assert inspector.check(frame, detections=[{"name": "pin", "box": box, "conf": 0.9}]).verdict == "normal"
    assert (
        inspector.check(frame, detections=[{"name": "pin", "box": box, "conf": 0.1}]).verdict == "anomalous"
    )
    with pytest.raises(LogicadError, match="`detection_score`"):
        inspector.check(frame, detections=[{"name": "pin", "box": box, "detection_score": 0.1}])
