"""Collects each example and property of a `.logic` file as a test, on request.

Pytest loads this in every project, so the analysis is imported only once a rule file is collected.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from logicad_rules import Inspector, LogicadError, limits, load

if TYPE_CHECKING:
    from logicad_rules.analysis.testing.suite import Test


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("logicad", "rule files of logicad-rules")
    group.addoption(
        "--logic", action="store_true", help="collect the examples and properties of .logic files"
    )
    group.addoption(
        "--logic-references",
        type=Path,
        metavar="DIR",
        help="where the photos are (default: beside the rules)",
    )
    group.addoption("--logic-skip-photos", action="store_true", help="skip the examples that are photos")
    parser.addini("logic", "always collect .logic files, as --logic does", type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if file_path.suffix == ".logic" and (config.getoption("logic") or config.getini("logic")):
        return LogicFile.from_parent(parent, path=file_path)
    return None


class LogicFile(pytest.File):
    def collect(self) -> Iterator["LogicItem"]:
        from logicad_rules.analysis.testing.suite import suite

        references, skip = map(self.config.getoption, ("logic_references", "logic_skip_photos"))
        try:
            rules = load(self.path)
            # A file without tests may be mere vocabulary, for others to include.
            if not rules.file.examples and not rules.file.properties:
                return
            photos = None if skip else Inspector(rules, references=references).check
            tests = suite(rules, limits.SOLVER_SECONDS, photos, references)
        except LogicadError as error:
            raise self.CollectError(str(error)) from None
        for test in tests:
            yield LogicItem.from_parent(self, name=test.name.replace(" ", "_", 1), test=test)


class LogicItem(pytest.Item):
    def __init__(self, *, test: "Test", **options: Any) -> None:
        super().__init__(**options)
        self._test = test

    def runtest(self) -> None:
        outcome = self._test.run()
        if outcome.status == "skipped":
            pytest.skip(str(outcome))
        if outcome.status != "passed":
            pytest.fail(f"{self._test.span}: {outcome.status}: {outcome}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        span = self._test.span
        return span.source.path, span.line - 1, self._test.name
