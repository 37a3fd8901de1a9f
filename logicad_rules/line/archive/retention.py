"""Keeping the archive within its limits. Good products' photos go first."""

import time
from contextlib import suppress

from logicad_rules.line.archive.store import Archive, photo_folder
from logicad_rules.line.settings import Limits

# Few rows a transaction, as a part may be waiting for its turn to write.
_AT_ONCE = 20
_DAY = 86400


class Retention:
    def __init__(self, archive: Archive, limits: Limits) -> None:
        self._archive, self._limits = archive, limits

    def step(self) -> bool:
        """Drops a little, and tells whether there was anything to drop."""
        with self._archive.reading() as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")
        now = time.time()
        expired = now - self._limits.days * _DAY
        if self._drop_photos(True, now - self._limits.good_days * _DAY) or self._drop_results(expired):
            return True
        return self.size() > self._limits.gigabytes * 1e9 and (
            self._drop_photos(True) or self._drop_photos(False) or self._drop_results()
        )

    def size(self) -> int:
        """Of photos and results. SQLite fills the pages that it has freed before it grows."""
        with self._archive.reading() as db:
            pages, free, size = (
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "freelist_count", "page_size")
            )
        return self._archive.photo_bytes + int((pages - free) * size)

    def _drop_photos(self, good: bool, before: float = float("inf")) -> bool:
        with self._archive.reading() as db:
            oldest = db.execute(
                "SELECT id, time FROM photos JOIN results ON id = result "
                "WHERE good = ? ORDER BY result LIMIT ?",
                [good, _AT_ONCE],
            )
            numbers = [number for number, moment in oldest if moment < before]
        return self._drop(numbers, results=False)

    def _drop_results(self, before: float = float("inf")) -> bool:
        with self._archive.reading() as db:
            oldest = db.execute(
                "SELECT id FROM results WHERE time < ? ORDER BY time LIMIT ?", [before, _AT_ONCE]
            )
            numbers = [number for (number,) in oldest]
        return self._drop(numbers, results=True)

    def _drop(self, numbers: list[int], *, results: bool) -> bool:
        if not numbers:
            return False
        marks = ", ".join("?" * len(numbers))
        with self._archive.reading() as db:
            photos = db.execute(
                f"SELECT name, bytes FROM photos WHERE result IN ({marks})", numbers
            ).fetchall()
        # The files go first, which makes room for the transaction on a full disk.
        for name, _ in photos:
            (path := self._archive.root / name).unlink(missing_ok=True)
            # A photo may be on its way into this hour's folder.
            with suppress(OSError):
                if path.parent.relative_to(self._archive.root).as_posix() != photo_folder():
                    path.parent.rmdir()
                    path.parent.parent.rmdir()
        with self._archive.writing() as db:
            db.execute(f"DELETE FROM photos WHERE result IN ({marks})", numbers)
            if results:
                db.execute(f"DELETE FROM results WHERE id IN ({marks})", numbers)
            self._archive.photo_bytes -= sum(size for _, size in photos)
        return True
