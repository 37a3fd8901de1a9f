"""Writing a file all at once, without losing the one that was there."""

import os
import tempfile
from itertools import count
from pathlib import Path


def create(path: Path, content: bytes) -> bool:
    """False, if something has that name already."""
    if os.path.lexists(path):
        return False
    _write(path, content)
    return True


def replace(path: Path, content: bytes) -> Path | None:
    """Returns the copy that holds what the file had, if that was anything else."""
    old = path.read_bytes() if path.exists() else None
    if old == content:
        return None
    copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    copy = next(each for each in copies if create(each, old)) if old else None
    _write(path, content)
    return copy


def _write(path: Path, content: bytes) -> None:
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
