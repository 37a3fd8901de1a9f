"""A folder that a camera fills. Its files are only read, and the archive remembers which have been."""

import hashlib
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from watchfiles import Change, watch

from logicad_perception.image import load_photo
from logicad_rules import Inspector, LogicadError
from logicad_rules.files import PHOTO_ENDINGS, Kind, Walk, kind_of
from logicad_rules.inspection.inputs import Input, facts_beside, read_facts
from logicad_rules.language.text import read_bytes
from logicad_rules.line.archive.store import Archive, ReadFile
from logicad_rules.line.copying import is_being_written
from logicad_rules.line.sources.shot import Shot

# A file is read once it has not changed for this long. One that is not whole then gets longer.
REST_SECONDS = 0.2
PATIENCE_SECONDS = 10.0
# A network share sends no events, so the folder is also listed, with at most a share of the time.
SWEEP_SECONDS, _SWEEP_SHARE = 1.0, 0.02
_FORGET_SECONDS = 3600
_UPLOADING = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", "~")
_MOST_BYTES = 500_000_000


@dataclass
class _Arrival:
    """A file has had this size and time since `since`. `announced` is when its first event came."""

    stamp: tuple[int, int]
    since: float
    announced: float = -math.inf
    next_try: float = 0


class WatchedFolder:
    """`latency` is the most seconds from a trigger to the start of its file."""

    def __init__(self, root: Path, archive: Archive, latency: float) -> None:
        if root.is_relative_to(archive.root) or archive.root.is_relative_to(root):
            raise LogicadError("`--source` and `--archive` must be folders apart, neither in the other")
        self.name = str(root)
        self._root, self._archive, self._latency = root, archive, latency
        self._waiting: dict[Path, _Arrival] = {}
        self._lock = threading.Lock()
        self._unreadable: str | None = None
        # The moments of the triggers whose files have not come.
        self._owed: list[float] = []
        self._patience = PATIENCE_SECONDS
        self._stopping, self._listening = threading.Event(), threading.Event()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._listen, self._sweep)]
        for thread in self._threads:
            thread.start()
        self._listening.wait(PATIENCE_SECONDS)

    @property
    def problem(self) -> str | None:
        if self._still_owed():
            return "an earlier trigger's photo may still come, and would be taken for the next part's"
        return self._unreadable

    def after(self, moment: float, deadline: float, inspector: Inspector) -> Shot | None:
        """A file may be a second one of the part before, so all that come within the latency are awaited."""
        self._patience = PATIENCE_SECONDS + deadline - moment
        # A file is noticed again if its time is set after the upload.
        shots: dict[object, Shot] = {}
        delay = math.inf
        while time.monotonic() < deadline and not self._stopping.wait(0.005):
            for path, arrival in self._arrivals_after(moment):
                if (shot := self._read(path, arrival, inspector)) and shot.file:
                    shots[path, shot.file.sha256] = shot
                    delay = min(delay, arrival.announced - moment)
            if shots and time.monotonic() > moment + self._latency and not self._arrivals_after(moment):
                shot, *others = shots.values()
                error = self._objection(shot, others, delay, moment)
                return shot._replace(item=Input(shot.item.name, error=error)) if error else shot
        return None

    def missed(self, moment: float) -> None:
        self._owed = [*self._still_owed(), moment]

    def untriggered(self, in_force: Callable[[], Inspector | None]) -> Shot | None:
        if self._waiting and (inspector := in_force()):
            for path, arrival in self._arrivals():
                if shot := self._read(path, arrival, inspector):
                    if (owed := self._still_owed()) and arrival.announced >= owed[0]:
                        self._owed = owed[1:]
                    return shot
        return None

    def close(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _objection(self, shot: Shot, others: Sequence[Shot], delay: float, moment: float) -> str | None:
        """Why the photo may not be that of the part."""
        if shot.file and self._archive.copies_of(shot.file):
            # If something else than the camera made the copy, the part's own photo may be yet to come.
            if not others:
                self.missed(moment)
            return "the photo is a copy of an earlier one, so the camera may be frozen"
        if others:
            return f"{1 + len(others)} photos came for one trigger"
        if delay > self._latency:
            return f"the photo came {delay * 1000:.0f} ms after its trigger; set `--latency` to more"
        return None

    def _still_owed(self) -> list[float]:
        return [moment for moment in self._owed if time.monotonic() - moment < self._patience]

    def _arrivals(self) -> list[tuple[Path, _Arrival]]:
        with self._lock:
            return list(self._waiting.items())

    def _arrivals_after(self, moment: float) -> list[tuple[Path, _Arrival]]:
        announced = ((path, each) for path, each in self._arrivals() if each.announced >= moment)
        return [(path, each) for path, each in announced if _is_newer(path, moment)]

    def _read(self, path: Path, arrival: _Arrival, inspector: Inspector) -> Shot | None:
        """None while the file may be incomplete, and for one that is gone or has been judged."""
        now = time.monotonic()
        if now < max(arrival.since + REST_SECONDS, arrival.next_try):
            return None
        name, content = path.relative_to(self._root).as_posix(), b""
        is_final = now - arrival.since > PATIENCE_SECONDS
        arrival.next_try = now + REST_SECONDS
        if is_being_written(path):
            return None
        with self._archive.reading() as db:
            known = ReadFile.known(db, os.fsencode(path))
        try:
            content = read_bytes(path, _MOST_BYTES)
            item = Input(name, photo=load_photo(content, inspector.perception.bits))
            if inspector.perception.external:
                # Where a camera uses a name again, the last product's facts may still lie there.
                item = item._replace(facts=_facts_of(path, known.facts_modified if known else 0))
                if not (item.facts or is_final):
                    return None
        except (LogicadError, OSError) as error:
            item = Input(name, error=str(error))
        if (stamp := _stamp(path)) and stamp != arrival.stamp:
            arrival.stamp, arrival.since = stamp, time.monotonic()
            return None
        if stamp and item.error and not is_final:
            return None
        with self._lock:
            del self._waiting[path]
        if not stamp:
            return None
        file = ReadFile(
            os.fsencode(path), *stamp, hashlib.sha256(content).digest(), max(_facts_times(path), default=0)
        )
        # FTP clients set a file's time after the upload, and old files get moved into subfolders.
        if any(
            other == file.path or (modified == file.modified and not os.path.lexists(other))
            for other, modified in self._archive.copies_of(file)
        ):
            self._archive.remember(file)
            return None
        return Shot(item, content or None, file)

    def _notice(self, path: Path, *, announced: bool) -> None:
        if stamp := _stamp(path):
            with self._lock:
                arrival = self._waiting.setdefault(path, _Arrival(stamp, now := time.monotonic()))
                if announced and arrival.announced == -math.inf:
                    arrival.announced = now

    def _listen(self) -> None:
        def matters(_: Change, name: str) -> bool:
            is_hidden = any(part[0] == "." for part in Path(name).relative_to(self._root).parts)
            return name == self.name or (name.lower().endswith(PHOTO_ENDINGS) and not is_hidden)

        while not self._stopping.is_set():
            # The sweep tells of a folder that is gone.
            with suppress(OSError, RuntimeError):
                folder = self._root.stat()
                for changes in watch(
                    self._root,
                    watch_filter=matters,
                    debounce=20,
                    step=10,
                    stop_event=self._stopping,
                    rust_timeout=50,
                    yield_on_timeout=True,
                ):
                    self._listening.set()
                    for name in sorted(name for _, name in changes):
                        self._notice(Path(name), announced=True)
                    # A folder that was made anew or mounted over is not watched.
                    if (Change.deleted, self.name) in changes or not os.path.samestat(
                        folder, self._root.stat()
                    ):
                        break
            self._stopping.wait(SWEEP_SECONDS / 10)

    def _sweep(self) -> None:
        pause, forgotten = 0.0, time.monotonic()
        while not self._stopping.wait(pause):
            started = time.monotonic()
            try:
                for _, path in sorted(self._unread()):
                    self._notice(path, announced=False)
                if started - forgotten > _FORGET_SECONDS and not self._unreadable:
                    forgotten = started
                    self._archive.forget_missing_files()
            except LogicadError as error:
                self._unreadable = str(error)
            pause = max(SWEEP_SECONDS, (time.monotonic() - started) / _SWEEP_SHARE)

    def _unread(self) -> Iterator[tuple[int, Path]]:
        """With the time at which each was last written."""
        unreadable = None
        with self._archive.reading() as db:
            for found in Walk().files(self.name):
                if isinstance(found, tuple):
                    unreadable = f"`{found[0]}`: {found[1]}"
                    continue
                for name in found:
                    if name.lower().endswith(_UPLOADING) or kind_of(name) in (Kind.FACTS, Kind.LINES):
                        continue
                    known, stamp = ReadFile.known(db, os.fsencode(name)), _stamp(Path(name))
                    if stamp and not (known and (known.size, known.modified) == stamp):
                        yield stamp[1], Path(name)
        self._unreadable = unreadable


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        if path.is_file():
            status = path.stat()
            return status.st_size, status.st_mtime_ns
    return None


def _facts_times(photo: Path) -> list[int]:
    return [stamp[1] for each in facts_beside(str(photo)) if (stamp := _stamp(each))]


def _facts_of(photo: Path, used: int) -> str | None:
    """None unless its `.facts` files are complete, and were written after the time `used`."""
    files = facts_beside(str(photo))
    if min(_facts_times(photo), default=0) <= used or any(map(is_being_written, files)):
        return None
    return "\n".join(map(read_facts, files)) or None


def _is_newer(path: Path, moment: float) -> bool:
    """An event may come late, so the file's own time must agree."""
    with suppress(OSError):
        status = path.stat()
        changed = max(status.st_ctime, status.st_mtime) if os.name == "nt" else status.st_ctime
        # In this order, a pause between the two clocks makes the file seem older, never newer.
        return time.monotonic() - moment >= time.time() - changed
    return False
