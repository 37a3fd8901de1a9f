"""Load errors and lint findings, in one form. Lint proves things, so an editor shows the errors first."""

from pathlib import Path
from typing import NamedTuple

from logicad_rules.analysis.lint.checks import lint
from logicad_rules.analysis.lint.findings import Check
from logicad_rules.engine.loading import load_theory
from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.includes import Reader, read_rule_file
from logicad_rules.theory.theory import Theory


class Problem(NamedTuple):
    """`severity` is `error`, `warning` or `note`. `check` is lint's name for it, if lint found it."""

    message: str
    span: Span
    help: str = ""
    severity: str = "error"
    check: str | None = None


def load_problems(path: Path, read: Reader = read_rule_file) -> tuple[Theory | None, list[Problem]]:
    """The theory, or what keeps the file from loading. It needs no prover."""
    try:
        return load_theory(path, read(path), read), []
    except LogicadError as error:
        return None, _of(error, path)


def lint_problems(theory: Theory, seconds: float) -> list[Problem]:
    """Rules that contradict each other are among them."""
    try:
        findings = lint(theory, seconds)
    except LogicadError as error:
        return _of(error, theory.file.path)
    severities = {Check.CONTRADICTION: "error", Check.UNDECIDED: "note"}
    return [
        Problem(each.message, each.span, each.help, severities.get(each.check, "warning"), each.check.value)
        for each in findings
    ]


def _of(error: LogicadError, path: Path) -> list[Problem]:
    if isinstance(error, LoadError):
        return [Problem(each.message, each.span, each.help) for each in error.diagnostics]
    return [Problem(str(error), Span(Source(path, ""), 0, 0))]
