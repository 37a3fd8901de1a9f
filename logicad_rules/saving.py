"""Writing a file so that a reader, or a power cut, finds either all of the old one or all of the new."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path


def save(path: Path, content: bytes, *, last_check: Callable[[], object] = lambda: None) -> None:
    """`last_check` runs just before the file is replaced, and raises to keep the old one."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        last_check()
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
