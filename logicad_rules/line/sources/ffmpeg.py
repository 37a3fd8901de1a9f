"""USB cameras, streams and video files, through PyAV."""

import time
import zlib
from collections.abc import Callable, Generator
from itertools import count
from pathlib import Path

import av

from logicad_perception.image import MAX_PIXELS
from logicad_perception.video import frames
from logicad_rules import Inspector, LogicadError
from logicad_rules.inspection.inputs import Inputs
from logicad_rules.line.sources.camera import LOST_SECONDS, Frame
from logicad_rules.line.sources.shot import Shot

_OPTIONS = {"fflags": "nobuffer", "rtsp_transport": "tcp", "analyzeduration": "500000"}
_CONNECT_SECONDS = 10


def _frame(picture: av.VideoFrame, stamp: float | None) -> Frame:
    # The planes themselves have padding, which need not repeat when the picture does.
    return Frame(stamp, zlib.crc32(picture.to_ndarray(format="gray").tobytes()), picture.to_image)


def live_frames(name: str, kind: str | None = None) -> Generator[Frame, None, None]:
    """Damage raises, as a decoder would hide it with an earlier part's pixels."""
    with av.open(name, "r", kind, _OPTIONS, timeout=(_CONNECT_SECONDS, LOST_SECONDS)) as container:
        if not container.streams.video:
            raise LogicadError("it sends no video")
        video = container.streams.video[0]
        video.codec_context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
        # For such a format, FFmpeg makes times up.
        has_clock = not container.format.flags & av.format.Flags.no_timestamps.value
        has_begun = False
        for packet in container.demux(video):
            has_begun |= packet.is_keyframe
            for picture in packet.decode() if has_begun else ():
                if packet.is_corrupt or picture.is_corrupt:
                    raise LogicadError("a frame is damaged")
                yield _frame(picture, picture.time if has_clock else None)


def played_frames(path: Path) -> Generator[Frame, None, None]:
    """A video as a stand-in for a camera: at its own speed, over and over."""
    with av.open(str(path.absolute()), container_options={"protocol_whitelist": "file"}) as container:
        period = 1 / float(container.streams.video[0].average_rate or 25)
    due = time.monotonic()
    for picture in (picture for _ in count() for picture in frames(path)):
        due = max(due + period, time.monotonic())
        time.sleep(max(0, due - time.monotonic()))
        yield Frame(due, zlib.crc32(picture.tobytes()), picture.copy)


class Recording:
    """A video with no PLC. Each frame is judged once, as `check` does."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.problem: str | None = None
        self._items = iter(Inputs([path]))

    def after(self, moment: float, deadline: float, inspector: Inspector) -> Shot | None:
        return None

    def missed(self, moment: float) -> None:
        """It has no triggers."""

    def untriggered(self, in_force: Callable[[], Inspector | None]) -> Shot | None:
        if self.problem or not in_force():
            return None
        if item := next(self._items, None):
            return Shot(item._replace(name=item.name.replace(self.name, Path(self.name).name, 1)))
        self.problem = f"the video `{self.name}` has ended"
        return None

    def close(self) -> None:
        self._items = iter(())
