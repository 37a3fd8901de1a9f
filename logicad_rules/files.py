"""The files under a folder. Only those that are known not to be products are passed over."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

# The usual ones, for offering photos to choose from. A file with any other ending is tried as a photo too.
PHOTO_ENDINGS = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".bmp", ".webp"),
    *(".pgm", ".ppm", ".pnm", ".gif", ".tga", ".jp2", ".avif"),
)
VIDEO_ENDINGS = (
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp"),
    *(".ts", ".mts", ".m2ts", ".h264", ".h265", ".mjpg", ".mjpeg"),
)
# Notepad adds `.txt` to a name, and Windows then hides it.
FACTS_ENDINGS = (".facts", ".fact", ".facts.txt")
_LINES_ENDINGS = (".jsonl", ".ndjson", ".jsonl.txt")
_NO_PRODUCTS = (
    *(".logic", ".proof", ".journal", ".journal-wal", ".csv", ".tsv", ".html", ".htm"),
    *(".txt", ".md", ".rst", ".log", ".docx", ".xlsx", "readme", "license", "licence"),
    *(".json", ".xml", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".names", ".xmp", ".aae"),
    *(".py", ".sh", ".bat", ".ps1", ".md5", ".sha256", "thumbs.db"),
)
_SYSTEM_FOLDERS = (
    *("$recycle.bin", "system volume information", "#recycle", "@eadir", "__macosx", "lost+found"),
    "__pycache__",
)
_MASK_FOLDERS = ("ground_truth", "groundtruth", "mask", "masks")
_MASK_ENDINGS = (".png", ".bmp", ".tif", ".tiff", ".gif", ".pgm", ".npy")
_NAMES_A_PRODUCT = re.compile(rb'"facts"|"photo"\s*:')
_STARTS_WITH_A_FACT = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:\s|#[^\n]*\n)*+"
    rb"(?:nothing\s*$|(?:not )?[a-z]\w*\([^\n]*\)\s*(?:$|;|#|in |or |and )"
    rb"|[A-Z]\w*\([^()\n]*,[^()\n]*\)\s*(?:$|;))",
    re.M,
)
_HEAD_BYTES = 1_000_000


class Kind(Enum):
    PHOTO = auto()
    VIDEO = auto()
    FACTS = auto()
    LINES = auto()


def kind_of(name: str) -> Kind:
    lower = name.lower()
    if lower.endswith(_LINES_ENDINGS) or (lower.endswith(".json") and _NAMES_A_PRODUCT.search(_head(name))):
        return Kind.LINES
    if lower.endswith(FACTS_ENDINGS) or (lower.endswith(".txt") and _STARTS_WITH_A_FACT.match(_head(name))):
        return Kind.FACTS
    return Kind.VIDEO if lower.endswith(VIDEO_ENDINGS) else Kind.PHOTO


class Walk:
    """`skip` is left out. `note` hears of what a user might expect to be checked, and the rest is counted."""

    def __init__(self, skip: Collection[Path] = (), note: Callable[[str], object] = lambda _: None) -> None:
        self._skip = frozenset(map(os.path.realpath, skip))
        self._note = note
        # By ending, or by name for a system's folder.
        self.passed_over: Counter[str] = Counter()

    def files(self, folder: str) -> Iterator[list[str] | tuple[str, str]]:
        """By name at any depth, in lists of neighbours. What cannot be looked into is a path and why."""
        return self._files(folder, set(self._skip), in_masks=False)

    def _files(self, folder: str, seen: set[str], *, in_masks: bool) -> Iterator[list[str] | tuple[str, str]]:
        seen.add(real := os.path.realpath(folder))
        try:
            with os.scandir(folder) as listing:
                children = sorted((each.name, each.path, each.is_dir(), each.is_file()) for each in listing)
        except OSError as error:
            yield folder, f"cannot read the folder: {error.strerror}"
            return
        neighbours: list[str] = []
        for name, path, is_folder, is_file in children:
            if name.startswith(".") or name.lower() in _SYSTEM_FOLDERS:
                self.passed_over["hidden" if name.startswith(".") else f"`{name}`"] += 1
            elif is_folder:
                if os.path.realpath(path) not in seen:
                    yield neighbours
                    neighbours = []
                    if is_masks := name.lower() in _MASK_FOLDERS:
                        self._note(f"skipped the masks in `{path}`; name the folder to have them checked")
                    yield from self._files(path, seen, in_masks=in_masks or is_masks)
            elif in_masks and name.lower().endswith(_MASK_ENDINGS):
                self.passed_over["among masks"] += 1
            elif not is_file and not os.access(path, os.F_OK):
                # It may stand for a folder of products, on a drive that is not mounted.
                yield path, f"the link leads to `{os.path.realpath(path)}`, which is not there"
            elif os.path.join(real, name) not in seen and self._may_be_a_product(path, is_file):  # noqa: PTH118
                neighbours.append(path)
        yield neighbours

    def _may_be_a_product(self, path: str, is_file: bool) -> bool:
        kind = kind_of(path) if is_file else None
        if kind is Kind.LINES and _holds_results(path):
            self._note(f"skipped `{path}`, which holds results; name it to have it checked")
        elif kind is None or (kind is Kind.PHOTO and path.lower().endswith(_NO_PRODUCTS)):
            self.passed_over[f"`{Path(path).suffix.lower() or Path(path).name}`"] += 1
        else:
            return True
        return False


def photos_at(path: Path) -> list[Path]:
    """The photo itself, or the photos that `check` would find in a folder."""
    if not path.is_dir():
        return [path]
    found = (names for names in Walk().files(str(path)) if isinstance(names, list))
    return [Path(name) for names in found for name in names if kind_of(name) is Kind.PHOTO]


def _holds_results(path: str) -> bool:
    """An empty file does only if this run's own results are about to go there."""
    with suppress(OSError, ValueError):
        if os.path.samestat(Path(path).stat(), os.fstat(sys.stdout.fileno())):
            return True
    return b'"rules_sha256"' in _head(path).partition(b"\n")[0]


def _head(name: str) -> bytes:
    """Without the NULs of UTF-16, which PowerShell writes. Nothing of a pipe, which can be read only once."""
    with suppress(OSError, ValueError):
        if Path(name).is_file():
            with Path(name).open("rb") as file:
                return file.read(_HEAD_BYTES).replace(b"\0", b"")
    return b""
