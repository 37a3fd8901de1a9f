"""A file of results that a later run can go on with, however this one ends.

A result is written first and entered in the journal after. So the journal never has one that the file lacks,
and whatever follows the last entry is cut off and checked again. After a run that finished, which SQLite's
`user_version` records, only the user can have put anything there, and nothing is cut off.

Rows are only ever added. A product that has changed, or whose error has gone, gets a further one.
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
from typing import Any, NamedTuple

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
    (name BLOB, stamp BLOB, size INT, crc INT, verdict TEXT, record TEXT, picture BLOB, file BLOB);
"""
# They change how fast a result comes, so a run that was stopped may well go on with others.
_PACE = ("concurrency", "request_timeout", "retries", "reply_cache")
_AFRESH = "to start again, name another `--output`"


def settings_of(inspector: Inspector) -> dict[str, str]:
    """What must stay the same for results to belong in one file. The keys are for error messages."""
    return basis_of(inspector) | _options(asdict(inspector.reasoning))


def model_settings_of(inspector: Inspector) -> dict[str, str]:
    """As `settings_of`, where there are photos or descriptions."""
    return _options(asdict(inspector.model)) if inspector.perception.described else {}


def _options(values: Mapping[str, object]) -> dict[str, str]:
    return {f"the option `{name}`": str(value) for name, value in values.items() if name not in _PACE}


class _Taken(NamedTuple):
    """An input that is being checked. `earlier_error` is the row of the error that it had, if any."""

    name: bytes
    stamp: bytes
    file: bytes
    earlier_error: int | None


class Journal:
    """Read `earlier` to its end, check what is `remaining`, `write` each result in order, and `finish`."""

    def __init__(
        self,
        output: Path,
        settings: Mapping[str, str],
        model_settings: Mapping[str, str],
        header: str,
        *,
        resume: bool,
    ) -> None:
        self._model_settings = model_settings
        self._output = output
        self._path = output.with_name(f"{output.name}.journal")
        self.header = header
        self._in_hand: deque[_Taken] = deque()
        self._has_earlier = False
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
            # Version 0.1 kept no file with a result.
            if "file" not in (name for _, name, *_ in self._entries.execute("PRAGMA table_info(results)")):
                self._entries.execute("ALTER TABLE results ADD file BLOB")
            if not self._file.seek(0, os.SEEK_END):
                self._entries.executescript("DELETE FROM results; DELETE FROM settings")
                self._entries.execute(
                    "INSERT INTO settings VALUES (?)", [json.dumps({**settings, **model_settings})]
                )
            (first,) = self._entries.execute("SELECT json FROM settings").fetchone() or ["{}"]
        self._begun: dict[str, str] = json.loads(first)
        self._require_same(settings)
        if header and holds_results:
            # New columns come last, and a table that was begun without them goes on without.
            with output.open(encoding="utf-8", errors="replace", newline="") as file:
                line = file.readline(len(header))
            if line.endswith("\n") and header.startswith(f"{line[:-1]},"):
                self.header = line

    def earlier(self) -> Iterator[tuple[Verdict, Reported | None]]:
        """The verdicts that are whole in the file, but for errors. The rest is cut off."""
        end = last = 0
        changed = f"`{self._output}` was changed after it was written; {_AFRESH}"
        with self._explained(), self._output.open("rb") as file:
            file.seek(len(self.header))
            entries = self._entries.execute("SELECT rowid, size, crc, verdict, record, picture FROM results")
            for row, size, crc, verdict, record, picture in entries:
                text = file.read(size)
                # After a power cut, the end of a file may be missing or blank. Lone NULs are UTF-16.
                if len(text) < size or bytes(4) in text:
                    break
                if zlib.crc32(text) != crc:
                    raise LogicadError(changed)
                end, last = file.tell(), row
                if verdict not in (None, Verdict.ERROR):
                    yield Verdict(verdict), record and (json.loads(record), picture)
            entries.close()
            (finished,) = self._entries.execute("PRAGMA user_version").fetchone()
            if finished and file.seek(0, os.SEEK_END) > max(end, len(self.header)):
                raise LogicadError(changed)
            self._entries.execute("PRAGMA user_version = 0")
            self._entries.execute("DELETE FROM results WHERE rowid > ?", [last])
            self._entries.executescript(
                "CREATE TEMP TABLE unmet (row INTEGER PRIMARY KEY, name, stamp, file, verdict);"
                "INSERT INTO unmet SELECT rowid, name, stamp, file, verdict FROM results;"
                "DELETE FROM unmet WHERE verdict IS NULL;"
                "CREATE INDEX names ON unmet (name, stamp)"
            )
        self._has_earlier = bool(last)
        self._file.truncate(end)
        if not end:
            self._append(self.header.encode())

    def remaining(self, inputs: Iterable[Input]) -> Iterator[Input]:
        """Those that are new, have changed or had an error. A result stands for one input only."""
        query = (
            "SELECT row, verdict, file FROM unmet WHERE name = ? AND stamp = ? AND coalesce(file = ?, TRUE)"
            "ORDER BY verdict = 'error', row"
        )
        with self._explained():
            for product in inputs:
                if product.needs_perception:
                    self._require_same(self._model_settings)
                key = _bytes(product.name), _stamp(product), _bytes(product.file or product.name)
                met = self._has_earlier and self._entries.execute(query, key).fetchone()
                row, verdict, file = met or (None, None, None)
                if met:
                    self._entries.execute("DELETE FROM unmet WHERE row = ?", [row])
                    if file is None:
                        self._entries.execute("UPDATE results SET file = ? WHERE rowid = ?", [key[2], row])
                if verdict in (None, Verdict.ERROR):
                    self._in_hand.append(_Taken(*key, row))
                    yield product

    def write(self, text: str, verdict: Verdict, reported: Reported | None) -> None:
        *key, earlier_error = self._in_hand.popleft()
        if earlier_error and verdict is Verdict.ERROR:
            return
        content = text.encode(errors="backslashreplace")
        self._append(content)
        record, picture = (json.dumps(reported[0]), reported[1]) if reported else (None, None)
        with self._explained():
            self._entries.execute(
                "INSERT INTO results (name, stamp, file, size, crc, verdict, record, picture) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*key, len(content), zlib.crc32(content), verdict, record, picture),
            )
            if earlier_error:
                self._entries.execute("UPDATE results SET verdict = NULL WHERE rowid = ?", [earlier_error])

    def finish(self) -> list[Reported | None]:
        """Returns the earlier errors that stand because their files are gone, and so were never checked."""
        os.fsync(self._file.fileno())
        standing = []
        with self._explained():
            self._entries.execute("BEGIN")
            unmet = "SELECT row, coalesce(file, name), file IS NULL, verdict FROM unmet WHERE stamp NOT NULL"
            for row, file, is_old, verdict in self._entries.execute(f"{unmet} OR verdict = 'error'"):
                is_there = os.path.lexists(file.decode(errors="surrogatepass"))
                if verdict == Verdict.ERROR and not is_there:
                    (record,) = self._entries.execute(
                        "SELECT record FROM results WHERE rowid = ?", [row]
                    ).fetchone()
                    standing.append(record and (json.loads(record), None))
                elif is_there or is_old:
                    # Its file says something else now. Should it say this again, that is another product.
                    self._entries.execute(
                        "UPDATE results SET stamp = NULL, verdict = nullif(verdict, 'error') WHERE rowid = ?",
                        [row],
                    )
            self._entries.execute("PRAGMA user_version = 1")
            self._entries.execute("COMMIT")
        return standing

    def discard(self) -> None:
        self.close()
        self._path.unlink()

    def close(self) -> None:
        self._file.close()
        self._entries.close()

    def _require_same(self, settings: Mapping[str, str]) -> None:
        """A setting that an earlier version did not have is no change, and nor is `20.0` for `20`."""
        for name, value in settings.items():
            if not self._begun or self._begun.get(name, value).removesuffix(".0") != value.removesuffix(".0"):
                self.close()
                raise LogicadError(f"{name} has changed since `{self._output}` was begun; {_AFRESH}")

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


def _bytes(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def _stamp(product: Input) -> bytes:
    """Differs when the input does. Reading every photo again would make resuming slow."""
    content: object = product[1:5]
    if isinstance(product.photo, Path):
        with suppress(OSError, ValueError):
            status = product.photo.stat()
            content = status.st_size, status.st_mtime_ns, *filter(None, (product.facts, product.detections))
    elif pixels := getattr(product.photo, "tobytes", None):
        # A video's frame, which stays the same while the file grows.
        content = zlib.crc32(pixels()), product.facts
    return hashlib.blake2b(ascii(content).encode(), digest_size=12).digest()
