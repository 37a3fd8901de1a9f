"""Where things that can be made again are kept, and the keys that they go by."""

import hashlib
import json
import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`LOGICAD_CACHE`, or else the user's cache folder. It may be missing or read-only."""
    return Path(os.environ.get("LOGICAD_CACHE") or user_cache_path("logicad-rules"))


def digest(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
