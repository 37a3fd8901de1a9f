"""Where a station's photos come from."""

import re
import sys
from pathlib import Path

from logicad_rules import LogicadError
from logicad_rules.errors import needing
from logicad_rules.files import VIDEO_ENDINGS
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.sources.camera import Camera
from logicad_rules.line.sources.shot import Source


def latency_of(name: str) -> float:
    """The default. Readout and transfer delay a photo, and coding or saving it does so further."""
    if "://" in name:
        return 0.5
    if Path(name).is_dir():
        return 1
    return 0 if name.lower().endswith(VIDEO_ENDINGS) else 0.2


def open_source(name: str, archive: Archive, *, triggered: bool, latency: float = 0) -> Source:
    """What `--source` names. `latency` is the seconds from an exposure to its arrival."""
    path, (driver, _, serial) = Path(name), name.partition("#")
    if "://" not in name and path.is_dir():
        with needing("watching a folder", "line"):
            from logicad_rules.line.sources.watched import WatchedFolder
        return WatchedFolder(path.resolve(), archive, latency)
    if driver.lower().endswith(".cti"):
        with needing("a GenICam camera", "genicam"):
            from logicad_rules.line.sources.genicam import genicam_frames
        if not Path(driver).is_file():
            raise LogicadError(f"there is no GenTL producer `{driver}`")
        return Camera(name, lambda: genicam_frames(driver, serial), latency, triggered)
    with needing("a camera or a video", "video"):
        from logicad_rules.line.sources.ffmpeg import Recording, live_frames, played_frames
    if "://" in name:
        # A password may stand before the host, or in the query.
        shown = re.sub(r"(?<=://).*@", "", name).partition("?")[0]
        return Camera(shown, lambda: live_frames(name), latency, triggered)
    if name.isdecimal() or name.startswith(("/dev/", "video=")):
        kind = {"win32": "dshow", "darwin": "avfoundation"}.get(sys.platform, "v4l2")
        device = f"/dev/video{name}" if kind == "v4l2" and name.isdecimal() else name
        return Camera(device, lambda: live_frames(device, kind), latency, triggered)
    if not (name.lower().endswith(VIDEO_ENDINGS) and path.is_file()):
        raise LogicadError(
            f"`{name}` is not a folder, a video file, a camera such as `/dev/video0`, a stream's URL "
            "or a GenTL producer (`.cti`)"
        )
    return Camera(name, lambda: played_frames(path), 0, triggered) if triggered else Recording(path)
