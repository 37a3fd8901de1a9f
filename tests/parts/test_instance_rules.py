"""Short rules over instances, on two real products whose marks come with the data."""

import pytest

from logicad_rules import Inspector, loads

pytestmark = pytest.mark.slow

PINS = """
rule three_pins: count(pin) = 3
rule straight "Each pin is straight": forall p in pin: angle(p) in -5 .. 6
rule evenly_spaced "The pins are evenly spaced":
    forall a, b in neighbours(pin): center_y(b) - center_y(a) in 45 .. 56
"""
HANDS = """
rule hands "Both hands touch the torso": count(hand) = 2 and forall h in hand: gap(h, torso) <= 3
"""


def inspector(folder, rules):
    marks = (folder / "marks.logic").read_text()
    return Inspector(loads(f'{marks}\ngood "train/good"\nallow foreign\n{rules}'), references=folder)


def verdicts(ready, folder):
    return {str(ready.check(path).verdict) for path in folder.iterdir()}


def test_the_bent_pin_is_named(data):
    folder = data / "products/circuit_board"
    board = inspector(folder, PINS)
    assert verdicts(board, folder / "test/good") == {"normal"}
    violations = board.check(folder / "test/defect/003.jpg").violations
    assert [each.instances for each in violations if each.rules == ("straight",)] == [("pin_3",)]


def test_each_hand_touches_the_torso(data):
    folder = data / "products/minifigure"
    figure = inspector(folder, HANDS)
    assert verdicts(figure, folder / "test/good") == {"normal"}
    assert verdicts(figure, folder / "test/no_hand") == {"anomalous"}
