"""`learn` and `measure` on drawn pictures, through the real models."""

import csv

import pytest

from logicad_perception.demo.product import CHECKED, GOOD, REFERENCE, rule_text
from logicad_rules import load
from logicad_rules.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    folder = tmp_path_factory.mktemp("product")
    for picture in (REFERENCE, *CHECKED, *GOOD[:9]):
        (folder / picture.path).parent.mkdir(exist_ok=True)
        (folder / picture.path).write_bytes(picture.jpeg())
    (folder / "marks.logic").write_text(rule_text().partition("\nrule ")[0])
    return folder


@pytest.fixture(scope="module")
def out(product, tmp_path_factory):
    """Each other set of good photos would be taught anew, so these tests share one."""
    out = tmp_path_factory.mktemp("new") / "learned.logic"
    given = (product / "marks.logic", product / "good", "--bad", product / CHECKED[4].path, "-o", out)
    assert main(["learn", *map(str, given)]) == 0
    return out


def test_learned_rules_find_each_drawn_fault_from_another_folder(cli, product, out):
    checked = cli("check", *(product / each.path for each in CHECKED), "--rules", out, "--format", "csv")
    rows = list(csv.DictReader(checked.out.splitlines()))
    # Blur moves edges, so the last picture may break a size too.
    assert [row["verdict"] for row in rows[:-1]] == [each.verdict for each in CHECKED[:-1]]
    assert rows[-1]["verdict"] in ("unknown", "anomalous")
    named = [{"screw_count", "screw_in_corner"}, {"middle_fuse_kind", "right_fuse_kind"}, {"label_place"}]
    assert all(names <= set(row["rules"].split()) for names, row in zip(named, rows[2:5], strict=True))


def test_the_photos_are_pinned_and_a_bad_one_is_an_example(cli, out):
    file = load(out).file
    assert len(file.good) == 10
    assert all(each.sha256 and each.path().exists() for each in (*file.references, *file.good))
    assert [each.name for each in file.examples] == ["bad_shifted_label"]
    assert cli("test", out).code == 0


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


def test_measure_goes_on_past_a_bad_photo(cli, product, out, monkeypatch):
    monkeypatch.chdir(product)
    run = cli("measure", out, "=1+1.png", CHECKED[2].path, CHECKED[-1].path)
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
