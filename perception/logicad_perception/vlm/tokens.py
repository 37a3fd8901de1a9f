"""Token usage of one result."""

from collections import Counter
from threading import Lock


class Tokens:
    """`prompt` and `completion` tokens by the server's count, `calls` made, and answers found `cached`."""

    def __init__(self) -> None:
        self._counts = Counter(prompt=0, completion=0, calls=0, cached=0)
        self._lock = Lock()

    def add(self, **counts: int) -> None:
        with self._lock:
            self._counts.update(counts)

    def totals(self) -> dict[str, int]:
        with self._lock:
            return dict(self._counts)
