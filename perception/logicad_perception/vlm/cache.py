"""A disk cache of answers, keyed by a hash of the request."""

import json
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from logicad_perception.vlm.tokens import Tokens
from logicad_rules.sources import cache_folder, digest, save

T = TypeVar("T")


class Cache:
    """Questions and answers are JSON values. An entry that is damaged or cannot be written is only a miss."""

    def __init__(self, *, enabled: bool) -> None:
        self._folder = cache_folder() / "replies" if enabled else None
        self._asking: WeakValueDictionary[str, Lock] = WeakValueDictionary()
        self._lock = Lock()

    def answer(
        self,
        question: object,
        ask: Callable[[], T],
        tokens: Tokens | None = None,
        keep: Callable[[T], bool] = bool,
    ) -> T:
        """Threads with the same question wait for the first one's answer."""
        if self._folder is None:
            return ask()
        key = digest(question)
        path = self._folder / f"{key}.json"
        with self._lock:
            asking = self._asking.setdefault(key, Lock())
        with asking:
            with suppress(OSError, ValueError, TypeError):
                answer, checksum = json.loads(path.read_bytes())
                if checksum == digest([key, answer]):
                    if tokens:
                        tokens.add(cached=1)
                    return cast(T, answer)
            answer = ask()
            if keep(answer):
                with suppress(OSError):
                    self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    save(path, json.dumps([answer, digest([key, answer])]).encode())
            return answer
