"""Load errors and lint findings, in one form. Lint proves things, so an editor shows the errors first."""

from pathlib import Path

from logicad_rules.analysis.lint.checks import lint
from logicad_rules.analysis.lint.findings import Finding
from logicad_rules.engine.loading import load_theory
from logicad_rules.errors import LoadError, LogicadError
from logicad_rules.language.diagnostics import Source, Span
from logicad_rules.language.includes import Reader, read_rule_file
from logicad_rules.theory.theory import Theory


def load_problems(path: Path, read: Reader = read_rule_file) -> tuple[Theory | None, list[Finding]]:
    """The theory, or what keeps the file from loading. It needs no prover."""
    try:
        return load_theory(path, read(path), read), []
    except LogicadError as error:
        return None, _of(error, path)


def lint_problems(theory: Theory, seconds: float) -> list[Finding]:
    """Rules that contradict each other are among them."""
    try:
        return lint(theory, seconds)
    except LogicadError as error:
        return _of(error, theory.file.path)


def _of(error: LogicadError, path: Path) -> list[Finding]:
    if isinstance(error, LoadError):
        return [Finding(None, each.message, each.span, each.help) for each in error.diagnostics]
    return [Finding(None, str(error), Span(Source(path, ""), 0, 0), "")]
