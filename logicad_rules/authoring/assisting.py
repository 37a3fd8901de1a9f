"""The language server's help, in the form that the page's editor takes."""

from contextlib import suppress
from typing import Any

from logicad_rules import LogicadError
from logicad_rules.analysis.editing.completion import completions
from logicad_rules.analysis.editing.hover import hover
from logicad_rules.analysis.editing.problems import lint_problems
from logicad_rules.analysis.lint.findings import Finding
from logicad_rules.authoring.draft import Draft
from logicad_rules.language.diagnostics import Diagnostic

_MOST_COMPLETIONS = 50
# The line is running on the same cores.
_LINT_SECONDS = 2


def assistance(draft: Draft, offset: int) -> dict[str, Any]:
    """About the word at `offset`. Its `definition` has a line only if it is in this file."""
    with suppress(LogicadError):
        index, path = draft.index, draft.path
        about, declared = hover(index, path, offset), index.definition(path, offset)
        is_here = declared and declared.source.path == path
        return {
            "completions": [
                {"label": each.label, "detail": each.detail, "typed": draft.text[each.start : offset]}
                for each in completions(index, path, offset)[:_MOST_COMPLETIONS]
            ],
            "about": about and {"code": about.code, "text": about.text},
            "definition": declared
            and {"name": declared.text, "line": is_here and declared.line, "column": declared.column},
        }
    return {"completions": []}


def warnings(draft: Draft) -> list[dict[str, Any]]:
    """What `lint` finds in a draft that loads."""
    return [placed(each, draft) for each in lint_problems(draft.load().theory, _LINT_SECONDS)]


def placed(problem: Diagnostic | Finding, draft: Draft) -> dict[str, Any]:
    span, message, hint = problem.span, *map(draft.folder.plainly, (problem.message, problem.help))
    said = {"message": message, "help": hint, "severity": problem.severity}
    if span.source.path != draft.path:
        return said | {"message": f"`{span.source.path.name}`, line {span.line}: {message}"}
    return said | {"line": span.line, "column": span.column, "length": span.end - span.start}
