"""Signs that a file is only partly copied. Half of a rule file may well load, and pass more."""

import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

from logicad_rules.language.diagnostics import Source
from logicad_rules.language.parse import parse
from logicad_rules.language.syntax import Name, Phrase, String


def is_being_written(path: Path) -> bool:
    """Linux refuses a read lease on a file that is open for writing. It tells only the file's owner."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError, ValueError), path.open("rb") as file:
            # A writer who comes before the file is closed again causes a signal, by default a fatal one.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False


def lost_ending(old: Source, new: Source) -> str | None:
    """The last declaration of `old` that judges, if `new` has none of it, or stops in the middle of it."""
    before, after = (
        [each for each in parse(source, []) if each.kind not in ("example", "property")]
        for source in (old, new)
    )
    if not before:
        return None
    last = before[-1]
    if kept := [each.span for each in after if _heading(each) == _heading(last)]:
        is_shorter = len(kept[-1].text) < len(last.span.text)
        if not (is_shorter and old.text.startswith(new.text[kept[-1].start :], last.span.start)):
            return None
    return _heading(last)


def _heading(declaration: Phrase) -> str:
    first, kind = next(iter(declaration.items), None), re.split(r"\W", declaration.span.text)[0].lower()
    return f"{kind} {first.text}" if isinstance(first, Name | String) else kind
