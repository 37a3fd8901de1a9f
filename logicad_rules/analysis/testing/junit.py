"""Outcomes as JUnit XML, which CI services show test by test."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.errors import LogicadError
from logicad_rules.language.diagnostics import printable
from logicad_rules.saving import save

_TAGS = {
    Status.FAILED: "failure",
    Status.UNDECIDED: "error",
    Status.ERROR: "error",
    Status.SKIPPED: "skipped",
}


def require_replaceable(path: Path) -> None:
    """`--junit a.logic b.logic` must not cost the user `a.logic`."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(1) in (b"", b"<"):
                return
    if path.exists():
        raise LogicadError(f"`{path}` is not an XML report, so `--junit` will not replace it")


def write_junit(path: Path, files: Mapping[str, Mapping[str, Outcome]]) -> None:
    """A suite for each rule file, with a case for each of its tests."""
    root = Element("testsuites")
    for file, outcomes in files.items():
        counts = Counter(_TAGS.get(outcome.status) for outcome in outcomes.values())
        suite = SubElement(
            root,
            "testsuite",
            name=printable(file),
            tests=str(len(outcomes)),
            failures=str(counts["failure"]),
            errors=str(counts["error"]),
            skipped=str(counts["skipped"]),
        )
        for name, outcome in outcomes.items():
            case = SubElement(suite, "testcase", classname=printable(file), name=printable(name))
            if tag := _TAGS.get(outcome.status):
                problem = SubElement(case, tag, type=outcome.status, message=printable(outcome.notes[0]))
                problem.text = str(outcome)
    path.parent.mkdir(parents=True, exist_ok=True)
    save(path, tostring(root, encoding="utf-8", xml_declaration=True))
