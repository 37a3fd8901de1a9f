import os
import subprocess
import sys

import pytest

from tests.analysis.samples import BOX

pytestmark = pytest.mark.slow

TESTS = """
example good passes: left(tangerine, 2); left(apple, 1)
example seen passes: photo "none.png"
property always_an_apple: left(apple, 1)
"""


def pytest_in(folder, *arguments):
    """In a process of its own, which finds the plugin by its entry point."""
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", "-p", "logicad", *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    # Other packages' plugins take seconds to import.
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_nothing_is_collected_unasked(write):
    run = pytest_in(write("rule broken:").parent)
    assert "collected 0 items" in run.stdout
    assert run.returncode == 5


def test_each_example_and_property_is_a_test(write):
    write("sort side: top", "vocabulary.logic")
    run = pytest_in(write(BOX + TESTS).parent, "--logic", "--logic-skip-photos")
    assert "rules.logic::example_good PASSED" in run.stdout
    assert "rules.logic::example_seen SKIPPED" in run.stdout
    assert "rules.logic::property_always_an_apple FAILED" in run.stdout
    assert "left(tangerine, 2); left(nectarine, 1)" in run.stdout
    assert run.returncode == 1


def test_a_setting_asks_too_and_a_mistake_is_shown_in_its_place(write):
    write("[pytest]\nlogic = true", "pytest.ini")
    run = pytest_in(write(f"{BOX} rule r: left(aple, 1)").parent)
    assert "did you mean `apple`?" in run.stdout
    assert "Traceback" not in run.stdout
    assert run.returncode == 2
