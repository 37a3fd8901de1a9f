"""The frames of a video file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from PIL import Image

from logicad_perception.image import MAX_PIXELS
from logicad_rules import LogicadError


def frames(path: Path) -> Iterator[Image.Image]:
    """Upright and in RGB. Damage raises, where a player would hide it with an earlier frame's pixels."""
    count = 0
    try:
        # A file may be a playlist in disguise, which must not reach out to the network.
        with av.open(str(path.absolute()), container_options={"protocol_whitelist": "file"}) as container:
            for count, frame in enumerate(_decoded(container), start=1):  # noqa: B007
                yield frame.to_image().rotate(frame.rotation, expand=True)
    except (av.FFmpegError, ValueError) as error:
        place = f" after frame {count}" if count else ""
        cause = getattr(error, "strerror", None) or error
        raise LogicadError(f"cannot read the video `{path}`{place}: {cause}") from None
    if not count:
        raise LogicadError(f"the video `{path}` has no frames")


def _decoded(container: Any) -> Iterator[Any]:
    if len(container.streams.video) != 1:
        raise ValueError(f"it has {len(container.streams.video)} video streams, not one")
    (video,) = container.streams.video
    video.codec_context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
    reached = 0.0
    for packet in container.demux():
        if (time := packet.dts if packet.pts is None else packet.pts) is not None:
            reached = max(reached, (time + (packet.duration or 0)) * packet.time_base)
        for frame in packet.decode() if packet.stream is video else ():
            if packet.is_corrupt or frame.is_corrupt:
                raise ValueError("it is damaged or cut short")
            yield frame
    if video.average_rate and reached + 1.5 / video.average_rate < _stated_seconds(container, video):
        raise ValueError("it is cut short")


def _stated_seconds(container: Any, video: Any) -> float:
    """For the containers whose end FFmpeg takes without complaint, wherever it falls."""
    if container.format.name == "avi":
        return float(video.frames * video.time_base)
    if "mp4" in container.format.name:
        return float((video.duration or 0) * video.time_base)
    return (container.duration or 0) / av.time_base if "matroska" in container.format.name else 0
