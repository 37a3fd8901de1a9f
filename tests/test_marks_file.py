import json
import unicodedata

import pytest
from PIL import Image

from logicad_perception.parts.marks_file import marks_of
from logicad_rules import Inspector, LogicadError, loads
from logicad_rules.inspection.fingerprint import basis_of

RULES = """
sort flavour: orange, sour_cherry
sort metal: brass, steel
synonym steel: inox
part juice: flavour
part icon: flavour
part nut: metal
part long_screw
part rice bulk
part top_screw = long_screw where length in 1 .. 2
reference "good/Box 1.png"
    from "marks.json"
"""


@pytest.fixture
def read(tmp_path):
    (tmp_path / "good").mkdir()

    def read(document, more="", photo="good/Box 1.png", name="marks.json"):
        Image.new("RGB", (200, 100)).save(tmp_path / photo)
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        (tmp_path / name).write_bytes(content)
        file = loads(
            RULES.replace("good/Box 1.png", photo).replace("marks.json", name) + more,
            tmp_path / "rules.logic",
        ).file
        return [(mark.part, mark.kind, *mark.box) for mark in marks_of(file.references[0], file, None)]

    return read


def shape(label="long_screw", points=((10, 20), (30, 60)), form="rectangle", **more):
    return {"label": label, "points": points, "shape_type": form, "group_id": None, **more}


def labelme(*shapes, **more):
    return {
        "shapes": shapes,
        "imagePath": "..\\good\\Box 1.png",
        "imageWidth": 200,
        "imageHeight": 100,
        **more,
    }


def coco(*names, **annotation):
    """Only the last picture's box is at 10, 20, 30, 60."""
    images = [{"id": i, "file_name": name, "width": 200, "height": 100} for i, name in enumerate(names)]
    boxes = [{"image_id": image["id"], "category_id": 7, "bbox": [0, 0, 9, 9]} for image in images]
    boxes[-1] |= {"bbox": [10, 20, 20, 40], **annotation}
    categories = [{"id": 0, "name": "unused"}, {"id": 7, "name": "long_screw"}]
    return {"images": images, "annotations": boxes, "categories": categories}


def voc(name="Box 1.png", size=(200, 100), box=(10, 20, 30, 60), more=""):
    edges = "".join(
        f"<{edge}>{at}</{edge}>" for edge, at in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=False)
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\r\n<annotation><filename>{name}</filename>'
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
        f"<object><name>long_screw</name><bndbox>{edges}</bndbox>{more}</object></annotation>"
    ).encode()


TURNED = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
BOX = [("long_screw", None, 10, 20, 30, 60)]


@pytest.mark.parametrize(
    "document",
    [
        labelme(shape()),
        labelme(shape(points=[(30, 20), (10, 60)])),
        labelme(shape(points=[(30, 60), (10, 20)]), shape("__ignore__")),
        labelme(shape(points=[(10, 20), (30, 20), (30, 60), (10, 60)])),
        labelme(shape(points=[(10, 30), (20, 20), (30, 60)], form="polygon")),
        labelme(
            shape(points=[(10, 20), (15, 30)], group_id=0), shape(points=[(25, 50), (30, 60)], group_id=0)
        ),
        labelme(shape(points=[(5, 10), (15, 30)]), imageWidth=100, imageHeight=50),
        {"shapes": [{"label": "Long Screws", "points": [[10, 20], [30, 60]]}]},
        b"\xef\xbb\xbf" + json.dumps(labelme(shape()), indent=2).replace("\n", "\r\n").encode(),
        voc(),
        b"\xef\xbb\xbf" + voc(size=(0, 0)),
        voc(size=(100, 50), box=(5, 10, 15.0, 30)),
        voc(box=(0, 30, 40, 50), more=TURNED),
        coco("Box 2.png", "Box 1.png"),
        coco("bad/Box 1.png", "Box 1.png", "C:\\line\\good\\box 1.PNG"),
        coco("Box 1.jpg", "Box 1.png"),
        coco("images/0a1b2c3d-Box_1.png"),
        coco("Box-1_png.rf.0123456789abcdef.jpg"),
        coco("Box 1.png", bbox=["10", "20", "20", "40"], iscrowd="0"),
        coco("Box 1.png", attributes=None),
        coco("Box 1.png", bbox=[30, 60, -20, -40], image_id="0"),
        coco("Box 1.png", bbox=[], segmentation=[[10, 20, 12, 22, 10, 22], [30, 60, 28, 58, 30, 58]]),
        coco("Box 1.png", bbox=[0, 30, 40, 20], attributes={"rotation": 90.0}, iscrowd=1),
    ],
)
def test_every_way_of_saving_one_box_gives_that_box(read, document):
    assert read(document) == BOX


@pytest.mark.parametrize(
    ("photo", "saved_as", "another"),
    [
        ("cam_10.15.30.jpg", "cam_10.15.30", "cam_10.15.31"),
        ("cam_10.15.jpg", "cam_10.15", "cam_10.15.30"),
        ("cam 10.15.30.jpg", "cam-10_15_30_jpg.rf.0a1b2c.jpg", "cam-10_15_3_jpg.rf.0a1b2c.jpg"),
        ("IMG_1.JPG", "IMG_1_JPG.rf.0a1b2c.jpg", "IMG_11_JPG.rf.0a1b2c.jpg"),
        ("IMG (1).jpeg", "IMG-1-_jpeg_jpg.rf.0a1b2c.jpg", "IMG-2-_jpeg.rf.0a1b2c.jpg"),
        ("a_jpg.rf.0a1b2c.jpg", "a_jpg.rf.0a1b2c.jpg", "a_jpg.rf.ffffff.jpg"),
        ("pièce.jpg", "images/1a2b3c4d-pi%C3%A8ce.jpg", "piece.jpg"),
        ("pièce.jpg", "pie%CC%80ce.jpg", "pi%C3%A9ce.jpg"),
        ("good.png", "1a2b3c4d__good.png", "not__good.png"),
        ("good.png", "/data/local-files/?d=line%5Cgood.png", "/data/local-files/?d=good%5Cbad.png"),
        (
            "good.png",
            "https://files.example/good.png?signature=a.b",
            "https://files.example/bad.png?a=good.png",
        ),
    ],
)
def test_a_photo_is_known_by_the_name_that_a_tool_gave_it(read, photo, saved_as, another):
    assert read(coco(another, saved_as), photo=photo) == BOX
    with pytest.raises(LogicadError, match="the marks are for"):
        read(coco(another), photo=photo)


def test_roboflow_keeps_the_original_name(read):
    document = coco("pi-ce_jpg.rf.0a1b2c.jpg")
    document["images"][0]["extra"] = {"name": "pièce.jpg"}
    assert read(document, photo="pièce.jpg") == BOX


@pytest.mark.parametrize("line", [b"1 0.1 0.4 0.1 0.4\r\n\r\n", b"1 0.05 0.2 0.15 0.2 0.1 0.6"])
@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("good/classes.txt", "rice\nlong_screw\n"),
        ("data.yaml", "names: [rice, long_screw]"),
        ("data.yaml", "names:\n  1: long_screw\n  0: rice"),
    ],
)
def test_yolo_labels_take_their_names_from_the_list_of_classes(read, tmp_path, line, name, classes):
    (tmp_path / name).write_text(classes)
    assert read(line, name="good/Box 1.txt") == BOX


@pytest.mark.parametrize(
    ("line", "name", "classes", "message"),
    [
        (b"0 0.1 0.4 0.1 0.4", "Box 1.txt", None, "put their `classes.txt`"),
        (b"0 0.1 0.4 0.1 0.4", "Box 1.txt", "names: [", "is not YAML"),
        (b"0 0.1 0.4 0.1 0.4", "Box 2.txt", "names: [rice]", "the marks are for `Box 2`"),
        (b"3 0.1 0.4 0.1 0.4", "Box 1.txt", "names: [rice]", "the class `3`"),
        (b"0 10 20 30 60", "Box 1.txt", "names: [rice]", "line 1 is not a YOLO box"),
        (b"0 0.1 0.4 0.1 0.4 0.9", "Box 1.txt", "names: [rice]", "line 1 is not a YOLO box"),
        (b"", "Box 1.txt", "names: [rice]", "nothing is marked"),
    ],
)
def test_unusable_yolo_labels_are_refused_with_the_cause(read, tmp_path, line, name, classes, message):
    if classes:
        (tmp_path / "data.yaml").write_text(classes)
    with pytest.raises(LogicadError, match=message):
        read(line, name=name)


def test_a_circle_gives_the_box_around_it_within_the_photo(read):
    assert read(labelme(shape(points=[(3, 50), (6, 54)], form="circle"))) == [
        ("long_screw", None, 0, 45, 8, 55)
    ]


@pytest.mark.parametrize(
    ("label", "look"),
    [
        ("juice orange", ("juice", "orange")),
        ("Juice: Sour Cherry", ("juice", "sour_cherry")),
        ("sour-cherry_icon", ("icon", "sour_cherry")),
        ("nut (inox)", ("nut", "steel")),
        ("brass", ("nut", "brass")),
    ],
)
def test_a_label_names_a_part_and_its_kind(read, label, look):
    assert read(labelme(shape(label)))[0][:2] == look


def test_enclosed_and_written_marks_lie_on_top(read):
    document = labelme(
        shape("icon orange", [(12, 22), (20, 30)]), shape("juice orange"), shape("rice", [(50, 5), (60, 9)])
    )
    marks = read(document, ": nut brass at 1, 2, 3, 4")
    assert [mark[0] for mark in marks] == ["juice", "rice", "icon", "nut"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (labelme(shape("long_scerw")), "did you mean `long_screw`"),
        (labelme(shape("top_screw")), "`top_screw` is not a part to mark"),
        (labelme(shape("juice")), "may mean `juice orange`, `juice sour_cherry`"),
        (labelme(shape("orange")), "may mean `juice orange`, `icon orange`"),
        (labelme(shape(form="line")), "is a line"),
        (labelme(shape(points=[(0.1, 0.2), (0.3, 0.6)])), "must be in pixels"),
        (labelme(shape(points=[(300, 20), (400, 60)])), "off the photo"),
        (labelme(shape(points=[(10, 20), (30, 60), (float("nan"), 1)])), "empty or off"),
        (labelme(shape(), imageWidth=100, imageHeight=200), "100 by 200 pixels"),
        (labelme(shape(), imagePath="Box 2.png"), "the marks are for `Box 2.png`"),
        (labelme(shape(None)), "has the label null"),
        (labelme(shape(points=[(10, None), (30, 60)])), "null stands where a number"),
        (labelme(), "nothing is marked"),
        (labelme({"label": "rice"}), "'points' is missing"),
        (labelme(shape(points=[])), "not a whole file of marks"),
        (coco("a/Box 1.png", "b/Box 1.png"), "could be any of"),
        (coco("Box 1.png", iscrowd=1), "a crowd of `long_screw`"),
        (voc("Box 2.png"), "the marks are for `Box 2.png`"),
        (voc(box=(10, 20, 30)), "null stands where a number"),
        (voc()[:-5], "is not whole XML"),
        (b"<annotations><image/></annotations>", "export the marks as VOC or COCO"),
        ([1, 2], "neither LabelMe"),
        (b'{"shapes": [', "is not JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(read, document, message):
    with pytest.raises(LogicadError, match=r"marks\.json") as refusal:
        read(document)
    assert message in str(refusal.value)


def test_the_file_may_lie_with_the_photos_or_beside_the_rules(read, tmp_path):
    read(labelme(shape()))
    (tmp_path / "rules").mkdir()
    file = loads(RULES, tmp_path / "rules/rules.logic").file
    with_photos = marks_of(file.references[0], file, tmp_path)
    (tmp_path / "marks.json").rename(tmp_path / "rules/marks.json")
    assert marks_of(file.references[0], file, tmp_path) == with_photos != ()


def test_a_file_of_marks_is_found_by_its_accents_as_a_mac_saves_them(read):
    assert read(labelme(shape()), name=unicodedata.normalize("NFD", "pièce.json")) == BOX


def test_a_run_depends_on_the_list_of_classes_of_its_marks(tmp_path):
    text = RULES.replace("marks.json", "labels/Box 1.txt") + "rule r: count(nut) = 1"
    inspector = Inspector(loads(text, tmp_path / "rules.logic"))
    (tmp_path / "data.yaml").write_text("names: [rice, long_screw]")
    before = basis_of(inspector)
    (tmp_path / "data.yaml").write_text("names: [long_screw, rice]")
    assert basis_of(inspector) != before
