"""Results for a person at a terminal."""

import os
from typing import TextIO

from logicad_rules.engine.result import Verdict
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.inspection import Inspection

_VERDICT_STYLES = {
    Verdict.NORMAL: "bold green",
    Verdict.ANOMALOUS: "bold red",
    Verdict.UNKNOWN: "bold yellow",
    Verdict.ERROR: "bold magenta",
}


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class TextReport:
    """The lines of one result after another. The setup is named once, and again if it changes."""

    def __init__(self, *, colour: bool) -> None:
        self._colour = colour
        self._setup = ""

    def lines(self, result: Inspection) -> str:
        verdict = self._styled(result.verdict.upper(), _VERDICT_STYLES[result.verdict])
        summary = result.summary
        lines = [f"{printable(result.input)}  {verdict}" + (f"  {printable(summary)}" if summary else "")]
        for finding in result.findings:
            for name, text, source in finding.rules:
                text = text and f": {printable(text)}"
                lines.append(
                    f"  {self._styled(name, 'bold')}{text}      {self._styled(printable(source), 'dim')}"
                )
            lines += [self._labelled(label, text) for label, text in finding.details]
        if result.overlay_file:
            lines.append(self._labelled("overlay", result.overlay_file))
        if result.setup_sha256 != self._setup and result.verdict is not Verdict.ERROR:
            self._setup = result.setup_sha256
            lines.append(self._labelled("setup", self._setup[:12]))
        return "\n".join(lines) + "\n"

    def _labelled(self, label: str, text: str) -> str:
        return f"    {self._styled(label.ljust(8), 'cyan')} {printable(text)}"

    def _styled(self, text: str, style: str) -> str:
        if not self._colour:
            return text
        from rich.style import Style

        return Style.parse(style).render(text)
