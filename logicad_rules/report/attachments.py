"""Files that go with a result, such as overlays and proofs."""

import re
import zlib
from pathlib import Path


def attach(folder: Path, input_name: str, ending: str, content: bytes) -> Path:
    """Save under the input's own name. A checksum keeps apart inputs of one name from different folders."""
    name = Path(input_name.replace("\\", "/"))
    stem = re.sub(r"[^\w-]+", "_", name.stem).strip("_-")[:50] or "input"
    # A video's frame or a file's line, as in `line.mp4:12`.
    if number := re.search(r":(\d{1,12})$", name.suffix):
        stem += f"_{number[1]}"
    path = folder / f"{stem}-{zlib.crc32(input_name.encode(errors='backslashreplace')):08x}{ending}"
    path.write_bytes(content)
    return path


def is_attachment(name: str) -> bool:
    return re.search(r"-[0-9a-f]{8}\.\w+$", name) is not None
