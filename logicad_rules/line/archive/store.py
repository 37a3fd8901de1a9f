"""The database and the photo files, and all that adds a result to them."""

import io
import json
import os
import shutil
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from PIL import Image

from logicad_perception.jpeg import as_jpeg
from logicad_rules import Inspection, LogicadError, Verdict
from logicad_rules.language.diagnostics import printable
from logicad_rules.line.products import NotReady

VERSION = 1
# The disk counts as full with less free than this, so that no result finds it out half way.
RESERVE_BYTES = 200_000_000
_FORGOTTEN_AFTER_SECONDS = 7 * 86400


class ReadFile(NamedTuple):
    """A file of a watched folder, as it was when it was judged."""

    path: bytes
    size: int
    modified: int
    sha256: bytes
    facts_modified: int

    @classmethod
    def known(cls, db: sqlite3.Connection, path: bytes) -> Self | None:
        row = db.execute("SELECT * FROM read_files WHERE path = ?", [path]).fetchone()
        return row and cls(*row[:-1])


class StoredPhoto(NamedTuple):
    name: str
    size: int


class Record(NamedTuple):
    """`external` is None unless a photo was judged."""

    product: str
    inspection: Inspection
    outcome: str | None = None
    setup: int | None = None
    photo: StoredPhoto | None = None
    external: str | None = None
    file: ReadFile | None = None


class Archive:
    """Threads may share it. Whatever cannot be stored or read raises `NotReady`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.path = self.root / "archive.sqlite"
        self._lock = threading.RLock()
        self._failure: str | None = None
        self.root.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                owner = stack.enter_context(closing(sqlite3.connect(self.root / "lock", timeout=1)))
                owner.execute("BEGIN EXCLUSIVE")
                self._db = stack.enter_context(closing(sqlite3.connect(self.path, check_same_thread=False)))
                self._prepare()
            except sqlite3.Error as error:
                is_taken = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
                reason = "another station is using it" if is_taken else error
                raise LogicadError(f"cannot open the archive `{root}`: {reason}") from None
            self._opened = stack.pop_all()
        # No result up to this one will change any more.
        self.newest: int = self._db.execute("SELECT coalesce(max(id), 0) FROM results").fetchone()[0]
        self.photo_bytes: int = self._db.execute("SELECT coalesce(sum(bytes), 0) FROM photos").fetchone()[0]

    def _prepare(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, VERSION):
            raise LogicadError(
                f"`{self.path}` is an archive of version {version}; upgrade logicad-rules to use it"
            )
        # `Retention` makes the checkpoints, so that no part waits for one.
        for pragma in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "wal_autocheckpoint = 20000",
            "foreign_keys = ON",
        ):
            self._db.execute(f"PRAGMA {pragma}")
        if not version:
            self._db.executescript(f"BEGIN; {Path(__file__).with_name('schema.sql').read_text()} COMMIT;")

    def close(self) -> None:
        with self._lock:
            self._opened.close()

    @property
    def problem(self) -> str | None:
        try:
            free = shutil.disk_usage(self.path).free
        except OSError as error:
            return f"the archive is gone: {error.strerror}"
        return "the archive's disk is full" if free < RESERVE_BYTES else self._failure

    def try_again(self) -> None:
        """After a failure, finds out whether it can be written to again."""
        if self._failure:
            (self.root / self.store_photo(bytes(4096)).name).unlink()
            with self.writing() as db:
                db.execute(f"PRAGMA user_version = {VERSION}")
            self._failure = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, which holds up no writer."""
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as db:
                yield db
        except sqlite3.Error as error:
            raise NotReady(f"cannot read the archive: {error}") from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when it ends."""
        with self._lock, self._failing(), self._db:
            yield self._db

    @contextmanager
    def adding(self, record: Record) -> Iterator[int]:
        """Stores it and gives its id. Until the block ends it may be amended, and is not published."""
        inspection = record.inspection
        moment, part = inspection.checked_at.timestamp(), printable(inspection.input)
        with self._lock:
            with self.writing() as db:
                (number,) = db.execute(
                    "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                    [moment, record.product, part, inspection.verdict, record.outcome, record.setup],
                ).fetchone()
                external = record.external and record.external.encode(errors="replace").decode()
                db.execute("INSERT INTO records VALUES (?, ?, ?)", [number, _json(inspection), external])
                violations = [(number, rule, moment) for rule in inspection.violated]
                db.executemany("INSERT INTO violations VALUES (?, ?, ?)", violations)
                if record.photo:
                    is_good = inspection.verdict is Verdict.NORMAL
                    db.execute("INSERT INTO photos VALUES (?, ?, ?, ?)", [number, *record.photo, is_good])
                if record.file:
                    _remember(db, record.file)
            self.photo_bytes += record.photo.size if record.photo else 0
            try:
                yield number
            finally:
                self.newest = number

    def amend(self, number: int, record: Record) -> None:
        """For a result that came too late for the PLC."""
        with self.writing() as db:
            verdict = record.inspection.verdict
            db.execute(
                "UPDATE results SET verdict = ?, outcome = ? WHERE id = ?", [verdict, record.outcome, number]
            )
            db.execute("UPDATE records SET json = ? WHERE result = ?", [_json(record.inspection), number])
            db.execute("UPDATE photos SET good = FALSE WHERE result = ?", [number])

    def store_photo(self, photo: bytes | Image.Image) -> StoredPhoto:
        """A file is kept as it came, and a camera's frame as a fine JPEG."""
        if isinstance(photo, Image.Image):
            # Saving notes its options in the image, which is being judged meanwhile.
            photo = as_jpeg(photo.copy(), 95, subsampling=0)
        name = f"{photo_folder()}/{time.strftime('%M%S')}-{uuid.uuid4().hex[:12]}{_ending(photo)}"
        self.write_file(name, photo)
        return StoredPhoto(name, len(photo))

    def write_file(self, name: str, content: bytes) -> Path:
        path = self.root / name
        with self._failing():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        return path

    def remember(self, file: ReadFile) -> None:
        with self.writing() as db:
            _remember(db, file)

    def copies_of(self, file: ReadFile) -> list[tuple[bytes, int]]:
        """The path and time of each file with this content that has been judged."""
        with self.reading() as db:
            return db.execute(
                "SELECT path, modified FROM read_files WHERE sha256 = ?", [file.sha256]
            ).fetchall()

    def forget_missing_files(self) -> None:
        """Only old ones, as a share that is not mounted looks like a folder that was emptied."""
        with self.reading() as db:
            old = db.execute(
                "SELECT path FROM read_files WHERE time < ?", [time.time() - _FORGOTTEN_AFTER_SECONDS]
            )
            present = {path: os.path.lexists(path) for (path,) in old}
        missing = [(path,) for path, is_there in present.items() if not is_there]
        for start in range(0, len(missing), 200):
            with self.writing() as db:
                db.executemany("DELETE FROM read_files WHERE path = ?", missing[start : start + 200])

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._failure = f"cannot write to the archive: {getattr(error, 'strerror', None) or error}"
            raise NotReady(self._failure) from None


def photo_folder() -> str:
    return f"photos/{datetime.now(UTC):%Y-%m-%d/%H}"


def _remember(db: sqlite3.Connection, file: ReadFile) -> None:
    db.execute("REPLACE INTO read_files VALUES (?, ?, ?, ?, ?, ?)", [*file, time.time()])


def _json(inspection: Inspection) -> str:
    return json.dumps(inspection.to_dict(), separators=(",", ":"))


def _ending(content: bytes) -> str:
    formats = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tif", "BMP": ".bmp", "WEBP": ".webp"}
    with (
        suppress(Exception),
        Image.open(io.BytesIO(content), formats=[*formats.keys() - {"MPO"}, "PPM"]) as image,
    ):
        return formats.get(image.format or "", ".pnm")
    return ".bin"
