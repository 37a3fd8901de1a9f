"""Results as JSON and CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

from logicad_rules.engine.result import Measurement
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.inspection import Inspection


def record(inspection: Inspection) -> dict[str, Any]:
    """The fields after `seconds` are there only when they have something to say."""
    result = inspection.result
    fields: dict[str, Any] = {
        "input": inspection.input,
        "verdict": result.verdict.value,
        "score": result.score,
        "facts": result.facts,
        "violations": [
            {"rules": each.rules, "facts": each.facts, "not_seen": each.not_seen}
            for each in result.violations
        ],
        "reason": result.reason,
        "rules_sha256": inspection.rules_sha256,
        "seconds": round(inspection.seconds, 6),
    }
    if result.measurements:
        fields["measurements"] = [_measurement(each) for each in result.measurements]
    if result.observe:
        fields["observe"] = result.observe
    if result.unreadable:
        fields["unreadable"] = result.unreadable
    if result.repair:
        steps = [{"rules": step.rules, "text": step.text} for step in result.repair.steps]
        fields["repair"] = {"steps": steps, "facts": result.repair.facts}
    if result.truncated:
        fields["truncated"] = True
    for key, value in inspection.details.items():
        fields.setdefault(key, value)
    return fields


def _measurement(each: Measurement) -> dict[str, Any]:
    return {name: getattr(each, name) for name in ("rule", "term", "value", "limit", "low", "high", "ok")}


def json_line(inspection: Inspection) -> str:
    return json.dumps(record(inspection)) + "\n"


def csv_row(cells: Iterable[object]) -> str:
    """One line, in which text stays text when a spreadsheet opens it."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        _inert(cell) if isinstance(cell, str) else cell for cell in cells
    )
    return line.getvalue()


def _inert(text: str) -> str:
    text = printable(text)
    # Where the list separator is `;`, a spreadsheet starts a new cell after each one.
    return _FORMULA_START.sub(r"\1'", text)


_FORMULA_START = re.compile(r"""((?:^|;)\s*)(?=["\s]*[=+\-@])""")

CSV_HEADER = csv_row(
    ("input", "verdict", "score", "rules", "because", "reason", "fix", "facts", "rules_sha256", "seconds")
)


def csv_line(inspection: Inspection) -> str:
    result = inspection.result
    return csv_row(
        (
            inspection.input,
            result.verdict.value,
            result.score,
            " ".join(dict.fromkeys(rule for violation in result.violations for rule in violation.rules)),
            " | ".join("; ".join(violation.facts) for violation in result.violations),
            result.reason,
            result.repair and "; ".join(step.text for step in result.repair.steps),
            "; ".join(result.facts),
            inspection.rules_sha256,
            round(inspection.seconds, 6),
        )
    )
