"""Teaching and learning, which take all cores and so take turns."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from logicad_rules import Inspector


class Teaching(logging.Handler):
    """`progress` is the last line that the work under way has logged."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self.progress: str | None = None
        self._turn = threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        if self._turn.locked():
            self.progress = record.getMessage()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._turn:
            for logger in map(logging.getLogger, ("logicad_perception", "logicad_rules.learning")):
                logger.setLevel(logging.INFO)
                logger.addHandler(self)
            try:
                yield
            finally:
                self.progress = None

    def prepared(self, inspector: Inspector) -> Inspector:
        """Taught now, so that no photo waits for it."""
        file = inspector.rules.file
        if inspector.rules.measures and (file.references or file.good):
            with self.turn():
                inspector.prepare()
        return inspector


teaching = Teaching()
