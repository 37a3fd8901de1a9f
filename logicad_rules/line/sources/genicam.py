"""GigE Vision and USB3 Vision cameras, through Harvesters and their maker's GenTL producer."""

import zlib
from collections.abc import Generator
from typing import Any

import av
from harvesters.core import Harvester

from logicad_rules import LogicadError
from logicad_rules.language.diagnostics import listing
from logicad_rules.line.sources.camera import LOST_SECONDS, Frame

# GenICam's name for a pixel format, with FFmpeg's and the bytes of a pixel.
_FORMATS = {
    "Mono8": ("gray", 1),
    "RGB8": ("rgb24", 3),
    "BGR8": ("bgr24", 3),
    "RGBa8": ("rgba", 4),
    "BGRa8": ("bgra", 4),
    "BayerRG8": ("bayer_rggb8", 1),
    "BayerBG8": ("bayer_bggr8", 1),
    "BayerGR8": ("bayer_grbg8", 1),
    "BayerGB8": ("bayer_gbrg8", 1),
}


def genicam_frames(producer: str, serial: str) -> Generator[Frame, None, None]:
    """Of the camera with this serial number, or else of the producer's only one."""
    with Harvester() as harvester:
        harvester.add_file(producer, check_existence=True, check_validity=True)
        harvester.update()
        serials = [each.serial_number for each in harvester.device_info_list]
        if not serials:
            raise LogicadError("the producer finds no camera")
        if serial not in serials and (serial or len(serials) > 1):
            raise LogicadError(f"add `#SERIAL` to choose among the cameras {listing(serials)}")
        with harvester.create(serials.index(serial) if serial else 0) as camera:
            camera.start()
            while buffer := camera.try_fetch(timeout=LOST_SECONDS):
                with buffer:
                    frame = _frame(buffer)
                yield frame
            raise LogicadError("it sends no whole frames; its `TriggerMode` must be `Off`")


def _frame(buffer: Any) -> Frame:
    image = buffer.payload.components[0]
    if image.data_format not in _FORMATS:
        raise LogicadError(f"its pixel format `{image.data_format}` is none of {listing(_FORMATS, 9)}")
    name, depth = _FORMATS[image.data_format]
    shape = (image.height, image.width, depth) if depth > 1 else (image.height, image.width)
    # The buffer goes back to the camera.
    pixels = image.data.reshape(image.height, -1)[:, : image.width * depth].reshape(shape).copy()
    stamp = buffer.timestamp / buffer.timestamp_frequency if buffer.timestamp else None
    return Frame(stamp, zlib.crc32(pixels), lambda: av.VideoFrame.from_ndarray(pixels, name).to_image())
