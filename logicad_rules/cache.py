"""Where things that can be made again are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`LOGICAD_CACHE`, or else the user's cache folder. It may be missing or read-only."""
    return Path(os.environ.get("LOGICAD_CACHE") or user_cache_path("logicad-rules"))
