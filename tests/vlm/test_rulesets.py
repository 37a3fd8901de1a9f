"""The bundled rule sets that a model observes."""

import json

import pytest

from logicad_rules import load
from tests.scripted_server import FACTS


@pytest.mark.parametrize(
    ("food", "word", "verdict"),
    [
        ("tangerine", "mandarins", "normal"),
        ("tangerine", "oranges", "unknown"),
        ("tangerine", "small orange", "unknown"),
        ("tangerine", "clementine", "unknown"),
        ("tangerine", "citrus_fruit", "unknown"),
        ("tangerine", "lemon", "anomalous"),
        ("tangerine", "look_alike", "anomalous"),
        ("nectarine", "peach", "unknown"),
        ("nectarine", "stone_fruit", "unknown"),
        ("banana_chip", "dried_fruit", "unknown"),
    ],
)
def test_only_the_right_food_passes(box, food, word, verdict):
    assert box.check(FACTS.replace(food, word)).verdict == verdict


def test_a_wrong_count_of_look_alikes_is_still_a_defect(box):
    assert box.check(FACTS.replace("tangerine, 2", "orange, 3")).verdict == "anomalous"


@pytest.mark.parametrize(
    ("sideways", "verdict"),
    [
        ("label_centred(text_label)", "normal"),
        ("not label_centred(text_label)", "anomalous"),
        ("", "unknown"),
    ],
)
def test_a_label_may_be_shifted_sideways(sideways, verdict):
    bottle = (
        "juice_colour(red); icon(cherry); icon_centred; fill(neck); label_at(picture_label, middle);"
        f"label_at(text_label, bottom); label_centred(picture_label); {sideways}"
    )
    assert load("juice_bottle").check(bottle).verdict == verdict


@pytest.mark.slow
def test_the_recorded_breakfast_facts(cli, data):
    recorded = data / "recorded" / "breakfast_box.facts.jsonl"
    found = json.loads(cli("eval", recorded, "--rules", "breakfast_box", "--format", "json").out)
    assert [found[name] for name in ("good", "bad", "escapes", "false_rejects")] == [102, 83, 2, 93]
