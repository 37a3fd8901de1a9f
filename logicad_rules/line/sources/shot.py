"""What every source gives, and what a station asks of it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from logicad_rules import Inspector
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.archive.store import ReadFile


class Shot(NamedTuple):
    """One product. One from a watched folder has its file's `content`, and is marked as read by `file`."""

    item: Input
    content: bytes | None = None
    file: ReadFile | None = None


class Source(Protocol):
    name: str

    @property
    def problem(self) -> str | None:
        """Why it is not ready."""

    def after(self, moment: float, deadline: float, inspector: Inspector) -> Shot | None:
        """Waits for a photo taken after `moment`, until `deadline`. Both are of `time.monotonic`."""

    def missed(self, moment: float) -> None:
        """Hears that the trigger at this moment went without a photo, which a camera may yet deliver."""

    def untriggered(self, in_force: Callable[[], Inspector | None]) -> Shot | None:
        """A photo to judge without a trigger, if there is one now and `in_force` has rules for it."""

    def close(self) -> None: ...
