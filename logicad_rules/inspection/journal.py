"""A file of results that a later run can go on with, however this one ends.

A result is written first and entered in the journal after. So the journal never has one that the file lacks,
and whatever follows the last entry is cut off and checked again. After a run that finished, which SQLite's
`user_version` records, only the user can have put anything there, and nothing is cut off.
"""

import hashlib
import json
import os
import sqlite3
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from logicad_rules import LogicadError, Verdict
from logicad_rules.inspection.fingerprint import basis_of
from logicad_rules.inspection.inputs import Input
from logicad_rules.inspection.inspector import Inspector

# What the report needs of a result: its record, and its picture if that is shown.
Reported = tuple[dict[str, Any], bytes | None]

# Holding the lock until the end keeps a second run out. It also lets the log work on a network drive.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS settings (json TEXT);
CREATE TABLE IF NOT EXISTS results
    (name BLOB, stamp BLOB, size INT, crc INT, verdict TEXT, record TEXT, picture BLOB);
"""
# They change how fast a result comes, so a run that was stopped may well go on with others.
_PACE = ("concurrency", "request_timeout", "retries", "reply_cache")
_AFRESH = "to start again, name another `--output`"


def settings_of(inspector: Inspector) -> dict[str, str]:
    """What must stay the same for results to belong in one file, by the words that a message uses."""
    model = asdict(inspector.model) if inspector.perception.described else {}
    options = asdict(inspector.reasoning) | {
        name: value for name, value in model.items() if name not in _PACE
    }
    return {
        **basis_of(inspector),
        **{f"the option `{name}`": str(value) for name, value in options.items()},
    }


class Journal:
    """Read `earlier` to its end, check what is `remaining`, and `write` each of those results in order."""

    def __init__(self, output: Path, settings: Mapping[str, str], header: str, *, resume: bool) -> None:
        self._output = output
        self._path = output.with_name(f"{output.name}.journal")
        self._header = header.encode()
        self._in_hand: deque[tuple[bytes, bytes]] = deque()
        if output.exists() and not output.is_file():
            raise LogicadError(f"`{output}` is not a file")
        holds_results = output.exists() and output.stat().st_size > 0
        if holds_results and not self._path.exists():
            raise LogicadError(f"`{output}` exists, with no journal of a run to go on with; {_AFRESH}")
        if holds_results and not resume:
            raise LogicadError(f"`{output}` exists: add `--resume` to go on with it or, {_AFRESH}")
        self._file = output.open("a+b", buffering=0)
        with self._explained():
            self._entries = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._entries.executescript(_SCHEMA)
            if not self._file.seek(0, os.SEEK_END):
                self._entries.executescript("DELETE FROM results; DELETE FROM settings")
                self._entries.execute("INSERT INTO settings VALUES (?)", [json.dumps(settings)])
            (first,) = self._entries.execute("SELECT json FROM settings").fetchone() or ["{}"]
        for name, value in settings.items():
            if json.loads(first).get(name) != value:
                self.close()
                raise LogicadError(f"{name} has changed since `{output}` was begun; {_AFRESH}")

    def earlier(self) -> Iterator[tuple[Verdict, Reported | None]]:
        """The results that are whole in the file. The rest is dropped from it and from the journal."""
        end = last = 0
        changed = f"`{self._output}` was changed after it was written; {_AFRESH}"
        with self._explained(), self._output.open("rb") as file:
            file.seek(len(self._header))
            entries = self._entries.execute("SELECT rowid, size, crc, verdict, record, picture FROM results")
            for row, size, crc, verdict, record, picture in entries:
                text = file.read(size)
                # After a power cut, the end of a file may be missing or blank. Lone NULs are UTF-16.
                if len(text) < size or bytes(4) in text:
                    break
                if zlib.crc32(text) != crc:
                    raise LogicadError(changed)
                end, last = file.tell(), row
                yield Verdict(verdict), record and (json.loads(record), picture)
            entries.close()
            (finished,) = self._entries.execute("PRAGMA user_version").fetchone()
            if finished and file.seek(0, os.SEEK_END) > max(end, len(self._header)):
                raise LogicadError(changed)
            self._entries.execute("PRAGMA user_version = 0")
            self._entries.execute("DELETE FROM results WHERE rowid > ?", [last])
        self._file.truncate(end)
        if not end:
            self._append(self._header)

    def remaining(self, inputs: Iterable[Input]) -> Iterator[Input]:
        """Those without a result. Each result stands for one input, as two may have the same name."""
        with self._explained():
            self._entries.executescript(
                "CREATE TEMP TABLE unmet AS SELECT name, stamp FROM results;"
                "CREATE INDEX names ON unmet (name)"
            )
            (unmet,) = self._entries.execute("SELECT count(*) FROM unmet").fetchone()
            for product in inputs:
                name, stamp = product.name.encode(errors="surrogatepass"), _stamp(product)
                query = "SELECT rowid, stamp FROM unmet WHERE name = ? ORDER BY rowid"
                done = unmet and self._entries.execute(query, [name]).fetchone()
                if not done:
                    self._in_hand.append((name, stamp))
                    yield product
                elif done[1] == stamp:
                    self._entries.execute("DELETE FROM unmet WHERE rowid = ?", [done[0]])
                    unmet -= 1
                else:
                    raise LogicadError(f"`{product.name}` has changed since it was checked; {_AFRESH}")

    def write(self, text: str, verdict: Verdict, reported: Reported | None) -> None:
        content = text.encode(errors="backslashreplace")
        self._append(content)
        record, picture = (json.dumps(reported[0]), reported[1]) if reported else (None, None)
        entry = (*self._in_hand.popleft(), len(content), zlib.crc32(content), verdict, record, picture)
        with self._explained():
            self._entries.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", entry)

    def finish(self) -> None:
        os.fsync(self._file.fileno())
        with self._explained():
            self._entries.execute("PRAGMA user_version = 1")

    def discard(self) -> None:
        self.close()
        self._path.unlink()

    def close(self) -> None:
        self._file.close()
        self._entries.close()

    def _append(self, content: bytes) -> None:
        while content:
            content = content[self._file.write(content) :]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise LogicadError(f"another run is writing `{self._output}`") from None
            raise LogicadError(f"cannot use the journal `{self._path}`: {error}") from None


def _stamp(product: Input) -> bytes:
    """Differs when the input does. Reading every photo again would make resuming slow."""
    content: object = product[1:5]
    if isinstance(product.photo, Path):
        with suppress(OSError, ValueError):
            status = product.photo.stat()
            content = status.st_size, status.st_mtime_ns
    return hashlib.blake2b(ascii(content).encode(), digest_size=12).digest()
