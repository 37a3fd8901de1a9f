import shlex

import pytest

from logicad_perception.demo.drawing import Board, draw, marks
from logicad_perception.demo.product import CHECKED, rule_text
from logicad_rules import loads


@pytest.mark.slow
def test_the_demo_runs_its_commands_work_and_edits_stay(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("demo")
    folder = tmp_path / "logicad-demo"
    assert run.code == 0, run.out
    assert "pictures are drawn" in run.out
    assert "count_in(screw, corner_2_2) is 0, must be 1" in run.out
    assert len(list((folder / "overlays").iterdir())) == len(CHECKED)

    place, check, *_ = (shlex.split(line) for line in run.out.rpartition("try:")[2].strip().splitlines())
    monkeypatch.chdir(place[1])
    assert "7 checked: 2 normal, 4 anomalous, 1 unknown" in cli(*check[1:]).err
    assert len(list((folder / "overlays").iterdir())) == len(CHECKED)

    edited = rule_text().replace("in -2 .. 2", "in -9 .. 9").replace("<= 1.8", "<= 9")
    (folder / "fuse_board.logic").write_text(edited)
    again = cli("demo", ".")
    assert again.code == 1
    assert "Keeping your version of `fuse_board.logic`" in again.out
    assert (
        "`pictures/shifted_label.jpg` was drawn to be anomalous (label_in_place), but is normal" in again.out
    )
    assert (folder / "fuse_board.logic").read_text() == edited


def test_a_file_in_place_of_the_folder_is_one_clear_line(cli, tmp_path):
    (tmp_path / "taken").write_text("mine")
    run = cli("demo", tmp_path / "taken")
    assert (run.code, run.err.count("\n")) == (2, 1)
    assert (tmp_path / "taken").read_text() == "mine"


def test_the_rule_file_marks_what_is_drawn():
    (reference,) = loads(rule_text()).file.references
    assert [(f"{mark.part} {mark.kind or ''}".strip(), mark.box) for mark in reference.marks] == marks()


def test_the_seed_decides_the_picture():
    assert draw(Board(), 1) == draw(Board(), 1) != draw(Board(), 2)
