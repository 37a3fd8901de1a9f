"""Pins, by which a rule file knows that a photo is still the same one."""

import hashlib
from pathlib import Path

# The hex digits of a photo's hash that are written as its pin, and that tell one good photo from another.
PIN_DIGITS = 12


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
