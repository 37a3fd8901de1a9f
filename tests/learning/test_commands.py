"""`learn` and `measure` on drawn pictures, through the real models."""

import csv
import shutil

import pytest

from logicad_perception.demo.product import CHECKED, GOOD, REFERENCE, rule_text
from logicad_rules import load
from logicad_rules.learning.learn import learn

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    folder = tmp_path_factory.mktemp("product")
    for picture in (REFERENCE, *CHECKED, *GOOD[:9]):
        (folder / picture.path).parent.mkdir(exist_ok=True)
        (folder / picture.path).write_bytes(picture.jpeg())
    (folder / "marks.logic").write_text(rule_text().partition("\nrule ")[0])
    return folder


def test_learned_rules_find_each_drawn_fault_from_another_folder(cli, product, tmp_path):
    out = tmp_path / "new" / "learned.logic"
    run = cli("learn", product / "marks.logic", product / "good", product / CHECKED[2].path, "-o", out)
    assert run.code == 0
    assert "from 10 good photos" in run.out
    assert "missing_screw.jpg`, which is unlike the rest: `count(screw)` is 3, not 4" in run.err
    checked = cli("check", *(product / each.path for each in CHECKED), "--rules", out, "--format", "csv")
    rows = list(csv.DictReader(checked.out.splitlines()))
    assert [row["verdict"] for row in rows] == [each.verdict for each in CHECKED]
    assert [row["rules"] for row in rows[2:5]] == [
        "screw_count screw_in_corner",
        "middle_fuse_kind right_fuse_kind",
        "label_place",
    ]


def test_learning_again_adds_to_the_listed_photos_and_keeps_mistakes_as_examples(cli, product, tmp_path):
    out = tmp_path / "learned.logic"
    first = [product / each.path for each in GOOD[:8]]
    assert (
        cli("learn", product / "marks.logic", *first, "--bad", product / CHECKED[4].path, "-o", out).code == 0
    )
    file = load(out).file
    assert all(each.sha256 and each.path().exists() for each in (*file.references, *file.good))
    run = cli("learn", out, product / GOOD[8].path, "-o", out)
    assert "from 10 good photos" in run.out
    assert run.out.startswith(("loosened", "dropped", "tightened"))
    assert [each.violates for each in load(out).file.examples] == [("label_place",)]
    assert cli("test", out).code == 0
    before = out.read_text()
    run = cli("learn", out, "--good", product / CHECKED[4].path, "-o", out)
    assert (run.code, out.read_text()) == (2, before)
    assert "would now pass: `bad_shifted_label`" in run.err


def test_it_says_which_of_the_users_rules_reject_good_photos(product):
    path = product / "strict.logic"
    path.write_text(
        (product / "marks.logic").read_text()
        + "rule short_label: length(label) < 20\nrule fine: count(label) > 0\n"
        + 'predicate clean default false "it is clean"\nrule is_clean: clean\n'
    )
    notes = "\n".join(learn(load(path), [product / GOOD[0].path]).notes)
    assert "your rule `short_label` rejects 2 of 2 good photos" in notes
    assert "too few photos" in notes
    assert "`fine`" not in notes
    assert "as they need facts that are not measured: `is_clean`" in notes


def test_nothing_is_lost_and_unusable_photos_are_named(cli, product, tmp_path):
    out, photos = tmp_path / "out.logic", tmp_path / "photos"
    out.write_text("mine")
    photos.mkdir()
    for name, picture in (("a.jpg", GOOD[0]), ("copy.jpg", GOOD[0]), ("soft.jpg", CHECKED[-1])):
        shutil.copy(product / picture.path, photos / name)
    (photos / "empty.png").touch()
    run = cli("learn", product / "marks.logic", photos, "-o", out)
    assert run.code == 2
    assert "from 2 good photos" in run.out
    for words in (
        "empty.png` is empty",
        "soft.jpg`: the photo is too blurred",
        "count once",
        "out.logic.1.bak",
    ):
        assert words in run.err
    assert (tmp_path / "out.logic.1.bak").read_text() == "mine"


@pytest.mark.parametrize(
    ("photo", "out", "message"),
    [
        ("nowhere", "out.logic", "no good photo is usable"),
        ("good", "reference.jpg", "is no name for a rule file"),
        ("good", "good", "is no name for a rule file"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(cli, product, photo, out, message):
    before = {path: path.stat().st_mtime_ns for path in product.iterdir()}
    run = cli("learn", product / "marks.logic", product / photo, "-o", product / out)
    assert (run.code, run.err.count("\n")) == (2, 1)
    assert message in run.err
    assert {path: path.stat().st_mtime_ns for path in product.iterdir()} == before


def test_measure_needs_no_rule_and_goes_on_past_a_bad_photo(cli, product, monkeypatch):
    monkeypatch.chdir(product)
    run = cli("measure", "marks.logic", "=1+1.png", CHECKED[2].path, CHECKED[-1].path)
    missing, board, blurred = csv.DictReader(run.out.splitlines())
    assert run.code == 2
    assert missing["input"] == "'=1+1.png"
    assert "cannot read" in missing["error"]
    assert (board["count(screw)"], board["count_in(screw, corner_2_2)"]) == ("3", "0")
    assert (board["kind(left_fuse)"], board["center_x(screw)"]) == ("red", "")
    assert float(board["length(board)"]) == pytest.approx(80, abs=1.5)
    assert "blurred" in blurred["flaw"]


def test_a_file_without_parts_has_nothing_to_measure(cli, product):
    run = cli("measure", "breakfast_box", product / "good")
    assert (run.code, run.out) == (2, "")
    assert "has no `part` to measure" in run.err
