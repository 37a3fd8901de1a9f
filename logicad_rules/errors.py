"""Every error that the package raises on purpose."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from logicad_rules.language.diagnostics import Diagnostic


class LogicadError(Exception):
    """An input, a rule file or a service is unusable. The message is one line, fit to show a user.

    It names an option as Python does, in backticks: `references=`.
    """


class LoadError(LogicadError):
    """A rule file has mistakes. The message shows each one in its place."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class MissingExtra(LogicadError):
    """A feature needs packages that a plain install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        # This Python's pip finds the package installed, from wherever that was, and adds only the extra.
        command = f'{shlex.quote(sys.executable)} -m pip install "logicad-rules[{extra}]"'
        return f"{feature} needs the `{extra}` extra: run `{command}`"


@contextmanager
def needing(feature: str, extra: str) -> Iterator[None]:
    """Turns a package that is not installed into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(feature, extra) from error


def reason_of(error: Exception) -> str:
    """The message for someone who runs a command, to whom `good_photo=` is `--good-photo`."""
    if isinstance(error, LoadError):
        return str(error)
    if isinstance(error, LogicadError):
        return re.sub(r"`([a-z_]+)=`", lambda option: f"`--{option[1].replace('_', '-')}`", str(error))
    return f"a fault in logicad-rules, {error!r}"
