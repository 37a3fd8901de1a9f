"""Results as JSON and CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from logicad_rules.engine.result import Measurement
from logicad_rules.language.diagnostics import printable

if TYPE_CHECKING:
    from logicad_rules.report.inspection import Inspection


def record(result: "Inspection") -> dict[str, Any]:
    """The fields after `seconds` are there only when they have something to say."""
    fields: dict[str, Any] = {
        "input": result.input,
        "verdict": result.verdict.value,
        "score": result.score,
        "facts": result.facts,
        "violations": [
            {"rules": each.rules, "facts": each.facts, "not_seen": each.not_seen}
            | ({"instances": each.instances} if each.instances else {})
            for each in result.violations
        ],
        "reason": result.reason,
        "rules_sha256": result.rules_sha256,
        "setup_sha256": result.setup_sha256,
        "checked_at": time_of(result),
        "seconds": round(result.seconds, 6),
    }
    if summary := result.summary:
        fields["summary"] = summary
    if result.findings:
        fields["findings"] = [each.to_dict() for each in result.findings]
    if result.overlay_file:
        fields["overlay_file"] = result.overlay_file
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
    for key, value in result.details.items():
        fields.setdefault(key, value)
    return fields


def _measurement(each: Measurement) -> dict[str, Any]:
    return {name: getattr(each, name) for name in ("rule", "term", "value", "limit", "low", "high", "ok")}


def time_of(result: "Inspection") -> str:
    return result.checked_at.isoformat(timespec="milliseconds")


def json_line(result: "Inspection") -> str:
    return result.to_json() + "\n"


def csv_row(cells: Iterable[object]) -> str:
    """One line, in which text stays text when a spreadsheet opens it."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        _inert(cell) if isinstance(cell, str) else cell for cell in cells
    )
    return line.getvalue()


def _inert(text: str) -> str:
    # Where the list separator is `;`, a spreadsheet starts a new cell after each one, as at the start.
    return _FORMULA_START.sub(lambda start: f"{start[0]}'", f";{printable(text)}")[1:]


_FORMULA_START = re.compile(r""";\s*(?=["\s]*[=+\-@])""")

_CELLS: Mapping[str, Callable[["Inspection"], object]] = {
    "input": lambda result: result.input,
    "verdict": lambda result: result.verdict.value,
    "score": lambda result: result.score,
    "rules": lambda result: " ".join(result.violated),
    "because": lambda result: " | ".join("; ".join(each.facts) for each in result.violations),
    "reason": lambda result: result.reason,
    "fix": lambda result: result.repair and "; ".join(step.text for step in result.repair.steps),
    "facts": lambda result: "; ".join(result.facts),
    "rules_sha256": lambda result: result.rules_sha256,
    "seconds": lambda result: round(result.seconds, 6),
    "summary": lambda result: result.summary,
    "checked_at": time_of,
    "overlay_file": lambda result: result.overlay_file,
    "setup_sha256": lambda result: result.setup_sha256,
}
CSV_COLUMNS = tuple(_CELLS)
CSV_HEADER = csv_row(CSV_COLUMNS)


def csv_line(result: "Inspection", columns: Iterable[str] = CSV_COLUMNS) -> str:
    return csv_row([_CELLS[column](result) for column in columns])
