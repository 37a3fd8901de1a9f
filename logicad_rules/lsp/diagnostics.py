"""Publishing the problems of the open files, as they change."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from logicad_rules import limits
from logicad_rules.analysis.editing.problems import lint_problems, load_problems
from logicad_rules.analysis.lint.findings import Finding
from logicad_rules.lsp.files import Files

# Lint that is quicker than this comes together with the load errors, so that its marks do not flicker.
_PATIENCE_SECONDS = 0.2
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "undecided": types.DiagnosticSeverity.Information,
}


class Publisher:
    """Loading and lint have a thread each, so a slow proof holds up neither errors nor requests."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._loader, self._prover = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None
        # For each file that was loaded, the diagnostics of it and its includes, by URI.
        self._found: dict[Path, dict[str, list[types.Diagnostic]]] = {}

    def refresh(self, files: Files, changed: Path) -> None:
        """All open files are checked again, as any may include the changed one. Older work is dropped."""
        if self._task:
            self._task.cancel()
        self._task = asyncio.create_task(self._check(files, changed))

    async def _check(self, files: Files, changed: Path) -> None:
        run, workspace = asyncio.get_running_loop().run_in_executor, files.workspace
        paths = sorted(workspace.texts, key=lambda path: path != changed)
        roots = {path: await run(self._loader, workspace.root, path) for path in paths}
        for root in self._found.keys() - roots.values():
            self._publish(files, root, [], [])
            del self._found[root]
        for root in dict.fromkeys(roots.values()):
            shown = [path for path in paths if roots[path] == root]
            theory, problems = await run(self._loader, load_problems, root, workspace.read)
            if theory:
                findings = run(self._prover, lint_problems, theory, limits.LOAD_SECONDS)
                timer = asyncio.get_running_loop().call_later(
                    _PATIENCE_SECONDS, self._publish, files, root, shown, problems
                )
                try:
                    problems = await findings
                finally:
                    timer.cancel()
            self._publish(files, root, shown, problems)

    def _publish(self, files: Files, root: Path, shown: list[Path], problems: list[Finding]) -> None:
        found = defaultdict(list, {files.uri(path): list[types.Diagnostic]() for path in shown})
        lines = {path: files.lines(path) for path in {each.span.source.path for each in problems}}
        for each in problems:
            path = each.span.source.path
            found[files.uri(path)].append(
                types.Diagnostic(
                    range=lines[path].range(each.span),
                    message=f"{each.message}\n{each.help}".strip(),
                    severity=_SEVERITIES[each.severity],
                    code=each.check and each.check.value,
                    source="logicad",
                )
            )
        before, self._found[root] = self._found.get(root, {}), found
        for uri in dict.fromkeys((*found, *before)):
            # Several files may include the one that has the problem.
            unique = {repr(each): each for own in self._found.values() for each in own.get(uri, ())}
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, list(unique.values()))
            )
