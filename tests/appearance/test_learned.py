"""From the demo's marks and good pictures to verdicts on pictures that were not among them."""

import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from logicad_perception.demo.drawing import Board, draw
from logicad_perception.demo.product import GOOD, REFERENCE, rule_text
from logicad_rules import Inspector, LogicadError, load
from logicad_rules.learning.learn import learn

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    (folder / "good").mkdir()
    for picture in (REFERENCE, *GOOD):
        (folder / picture.path).write_bytes(picture.jpeg())
    marks = re.findall(r"^(?:sort|part \w+(?::|$)|reference).*\n(?: +.*\n)*", rule_text(), re.M)
    (path := folder / "board.logic").write_text("".join(marks))
    path.write_text(learn(load(path), [folder / "good"]).text)
    return path


@pytest.fixture(scope="module")
def inspector(rules):
    return Inspector(rules)


def violated(result):
    return {rule for each in result.violations for rule in each.rules}


def test_new_good_boards_pass(inspector):
    assert sum(inspector.check(draw(Board(), seed)).verdict == "normal" for seed in range(30, 40)) >= 9


@pytest.mark.parametrize(
    ("board", "rule"),
    [
        (Board(cracked=True), "board_looks"),
        (Board(label_turn=180), "label_upright"),
        (Board(screws=(True, False, True, True)), "screw_count"),
    ],
)
def test_a_defect_is_named_by_its_part(inspector, board, rule):
    assert rule in violated(inspector.check(draw(board, 1)))


def test_a_label_of_another_colour_is_named(inspector):
    picture, box = draw(Board(), 0), (287, 350, 513, 430)
    picture.paste(ImageChops.multiply(picture.crop(box), Image.new("RGB", (226, 80), (215, 255, 215))), box)
    assert "label_colour" in violated(inspector.check(picture))


def test_a_board_that_lies_upside_down_breaks_only_the_rule_on_its_angle(inspector):
    result = inspector.check(draw(Board(), 1).rotate(180))
    assert violated(result) == {"product_angle"}


def test_what_lies_beside_the_board_does_not_count(inspector):
    picture = draw(Board(), 0)
    ImageDraw.Draw(picture).rectangle((0, 150, 25, 400), "magenta")
    assert inspector.check(picture).verdict == "normal"


def test_no_board_a_cut_off_one_and_a_blurred_one_never_pass(inspector):
    picture = draw(Board(), 0)
    empty = Image.effect_noise(picture.size, 60).convert("RGB")
    cut = picture.rotate(0, translate=(110, 0), fillcolor=(58, 60, 66))
    assert inspector.check(empty).verdict != "normal"
    assert "partly off the photo" in " ".join(inspector.check(cut).facts)
    assert inspector.check(picture.filter(ImageFilter.GaussianBlur(4))).verdict == "unknown"


def test_a_taught_check_needs_neither_torch_nor_the_good_photos(rules, tmp_path):
    for name in (rules.name, REFERENCE.path):
        shutil.copy(rules.with_name(name), tmp_path)
    script = (
        "import sys, logicad_rules; "
        "print(logicad_rules.Inspector('board.logic').check('reference.jpg').verdict, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["normal", "False"], done.stderr


def test_a_good_photo_that_was_replaced_is_not_taught(rules, tmp_path, monkeypatch):
    folder = shutil.copytree(rules.parent, tmp_path / "copy")
    draw(Board(cracked=True), 1).save(folder / GOOD[0].path)
    monkeypatch.setenv("LOGICAD_CACHE", str(tmp_path / "cache"))
    with pytest.raises(LogicadError, match="not the photo that the rules were learned from"):
        Inspector(folder / rules.name).prepare()
