import pytest

from logicad_perception.parts import teach
from logicad_rules import load
from tests.parts.bench import RULES, draw


@pytest.fixture(scope="session")
def bench(tmp_path_factory, isolated):
    """The drawn product's rules, taught once and then found in the cache."""
    folder = tmp_path_factory.mktemp("bench")
    draw(seed=0).save(folder / "reference.png")
    (folder / "bench.logic").write_text(RULES)
    rules = load(folder / "bench.logic")
    teach(rules)
    return rules


@pytest.fixture(scope="session")
def parts(bench):
    return teach(bench)
