"""Copies of the very rule files and references that judged. Each content is kept once."""

import hashlib
import io
import json
import os
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from logicad_rules import Inspector
from logicad_rules.inspection.fingerprint import reference_files
from logicad_rules.language.parse import parse
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.products import State


class FactsKey(NamedTuple):
    """What a photo's facts depend on: the `measures` that are taken, and a hash of all else."""

    perception: str
    measures: frozenset[str]

    @classmethod
    def of(cls, inspector: Inspector) -> "FactsKey":
        file = inspector.rules.file
        declarations = (each for source in file.sources for each in parse(source, []))
        texts = [each.span.text for each in declarations if each.kind not in ("rule", "property", "example")]
        digest = hashlib.sha256(json.dumps([texts, sorted(inspector.perception.described)]).encode())
        for path in _references(inspector):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        return cls(digest.hexdigest(), frozenset(map(str, inspector.rules.measures)))

    def covers(self, other: "FactsKey") -> bool:
        """Whether facts with this key include all that the other key would give."""
        return self.perception == other.perception and self.measures >= other.measures


class Setups:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._kept: WeakKeyDictionary[Inspector, int] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def keep(self, state: State) -> int | None:
        """The id of the set-up in force. None if its files changed before they could be copied."""
        inspector = state.inspector
        if not inspector or inspector in self._kept or state.warning:
            return self._kept.get(inspector) if inspector else None
        with self._lock:
            paths = [*(source.path for source in inspector.rules.file.sources), *_references(inspector)]
            names = [os.path.abspath(path) for path in paths]  # noqa: PTH100
            top = os.path.commonpath([Path(name).parent for name in names])
            try:
                files = {Path(name).relative_to(top).as_posix(): self._copy(Path(name)) for name in names}
                facts_key = FactsKey.of(inspector)
            except OSError:
                return None
            if state.files.afresh() != state.files:
                return None
            key = json.dumps(files), facts_key.perception, json.dumps(sorted(facts_key.measures))
            with self._archive.writing() as db:
                found = db.execute(
                    "SELECT id FROM setups WHERE (files, perception, measures) = (?, ?, ?)", key
                )
                insert = "INSERT INTO setups VALUES (NULL, ?, ?, ?, ?) RETURNING id"
                row = found.fetchone() or db.execute(insert, [*key, inspector.perception.bits]).fetchone()
            self._kept[inspector] = row[0]
            return self._kept[inspector]

    def facts_key(self, setup: int) -> FactsKey:
        with self._archive.reading() as db:
            perception, measures = db.execute(
                "SELECT perception, measures FROM setups WHERE id = ?", [setup]
            ).fetchone()
        return FactsKey(perception, frozenset(json.loads(measures)))

    def zipped(self, setup: int) -> bytes:
        """The files, laid out as they were."""
        with self._archive.reading() as db:
            (files,) = db.execute("SELECT files FROM setups WHERE id = ?", [setup]).fetchone()
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", strict_timestamps=False) as package:
            for name, sha256 in json.loads(files).items():
                package.write(self._archive.root / "files" / sha256, name)
        return content.getvalue()

    def _copy(self, path: Path) -> str:
        content = path.read_bytes()
        sha256 = hashlib.sha256(content).hexdigest()
        if not (copy := self._archive.root / "files" / sha256).exists():
            self._archive.write_file("files/.new", content).replace(copy)
        return sha256


def _references(inspector: Inspector) -> Iterator[Path]:
    return (path for _, path in reference_files(inspector.rules.file, inspector.references) if path.is_file())
