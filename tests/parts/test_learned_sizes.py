"""`learn` on a product with several instances of a part, through the real models."""

import pytest

from logicad_perception.parts import teach
from logicad_rules import loads
from logicad_rules.cli.learn import learn_text
from tests.parts.bench import RULES, draw

pytestmark = pytest.mark.slow

MARKS = "\n".join(
    line for line in RULES.splitlines() if not line.startswith(("rule", "zone")) and "=" not in line
)


def chips(*radii):
    return [("red", 100 + 150 * place, 100, radius) for place, radius in enumerate(radii)]


@pytest.fixture(scope="module")
def learn(bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    for seed in range(1, 8):
        draw(seed=seed).save(folder / f"{seed}.bmp")
    return lambda text: learn_text(loads(text, bench.file.path), [folder], None)


@pytest.fixture(scope="module")
def learned(learn):
    return learn(MARKS + "\nzone undersized_chip at 600, 0, 690, 50")


def test_one_instance_of_the_wrong_size_is_found_though_the_total_is_usual(bench, learned):
    rules = loads(learned.text, bench.file.path)
    parts = teach(rules)
    result = rules.check(parts.observe(draw(chips(30, 24, 35))).facts)
    broken = {rule for each in result.violations for rule in each.rules}
    assert "each_chip_size" in broken and "chip_size" not in broken
    assert rules.check(parts.observe(draw(seed=9)).facts).verdict == "normal"
    assert not any("unknown" in note or "rejects" in note for note in learned.notes)


def test_a_name_in_use_is_left_alone_and_unplaced_instances_are_named(learned):
    assert "part undersized_chip_2 = chip where area in 0 .. " in learned.text
    assert "only the outermost instances of `chip`" in "\n".join(learned.notes)


def test_learning_again_replaces_the_learned_parts_and_keeps_edited_ones(learn, learned):
    assert learn(learned.text).text == learned.text
    edited = learned.text.replace("Each chip has a usual size", "No chip is broken")
    again = learn(edited).text
    assert again.count("part oversized_chip") == 1 and "No chip is broken" in again
