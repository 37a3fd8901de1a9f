"""Outcomes as JUnit XML, which CI services show test by test."""

from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from logicad_rules.analysis.testing.outcome import Outcome, Status
from logicad_rules.language.diagnostics import printable

_TAGS = {
    Status.FAILED: "failure",
    Status.UNDECIDED: "error",
    Status.ERROR: "error",
    Status.SKIPPED: "skipped",
}


def junit(files: Mapping[str, Mapping[str, Outcome]]) -> bytes:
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
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml
