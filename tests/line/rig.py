"""A line with no hardware and no model: grey tiles, a camera that shows what a file says, and a PLC.

`python -m tests.line.rig FOLDER [SECONDS]` runs its station, and prints the Modbus port. With SECONDS, each
photo has 800 by 560 noisy pixels, is there at once, and takes that long.
"""

import io
import socket
import struct
import sys
import threading
import time
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logicad_perception.observation import Observation
from logicad_rules import Inspector
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.archive.history import History, Search
from logicad_rules.line.folder import Folder
from logicad_rules.line.line import Line
from logicad_rules.line.products import Products
from logicad_rules.line.settings import LineSettings
from logicad_rules.line.sources.camera import Camera, Frame
from logicad_rules.line.sources.shot import Shot

TILE = """\
product tile
predicate grey(number) functional
rule not_glaring: grey <= 250
rule light "The tile is light": grey >= 100
"""
LIGHT, DARK, GLARING = 200, 50, 255
PATIENCE = 180
LOOPBACK = ("127.0.0.1", 0)


class Eye:
    """A source of facts: the grey of the first pixel. `look` runs for each photo."""

    predicates = ("grey",)

    def __init__(self):
        self.look = lambda: None

    def observe(self, photo, context):
        self.look()
        return Observation(f"grey({photo.getpixel((0, 0))[0]})")

    def inspector(self, rules):
        return Inspector(rules, sources=[self])


def tile(grey, size=(32, 24), kind="PNG", mark=0):
    """Tiles with another `mark` are other files."""
    picture, content = Image.new("L", size, grey), io.BytesIO()
    picture.putpixel((size[0] - 1, size[1] - 1), mark)
    picture.save(content, kind)
    return content.getvalue()


def show(folder, grey):
    """Puts a tile before the camera."""
    with (folder / "scene").open("r+b" if (folder / "scene").exists() else "wb") as file:
        file.write(bytes([grey]))


def camera(folder, triggered=True):
    def frames():
        for number in count():
            # The exposure is over well before its frame arrives.
            picture = Image.new("RGB", (32, 24), 3 * tuple((folder / "scene").read_bytes()))
            time.sleep(0.001)
            yield Frame(time.monotonic(), number, picture.copy)

    return Camera("test", frames, 0, triggered)


class Instant:
    """A camera that needs no time."""

    name, problem = "instant", None

    def __init__(self, picture):
        self.picture = picture

    def after(self, moment, deadline, inspector):
        return Shot(Input("frame", photo=self.picture))

    def missed(self, moment):
        pass

    def untriggered(self, in_force):
        return None

    def close(self):
        pass


def lay_out(folder):
    folder.mkdir(exist_ok=True)
    (folder / "tile.logic").write_text(TILE)
    show(folder, LIGHT)
    return folder


@contextmanager
def line_in(folder, given=None, make_inspector=None, rules=(), **settings):
    """`given` is a source in place of the one that `source` would name."""
    with closing(Products(Folder(folder), make_inspector or Eye().inspector)) as products:
        products.start(rules, editing=False)
        settings = {
            "archive": folder / "archive",
            "source": given and given.name,
            "deadline": PATIENCE,
            "latency": 0 if given else None,
        } | settings
        with closing(Line(LineSettings(**settings), products, given)) as line:
            yield line


def results(line, **search):
    """Oldest first."""
    return [each.fields for each in History(line.archive).all(Search(**search))][::-1]


class Status(NamedTuple):
    ready: int
    busy: int
    valid: int
    passed: int
    part: int
    product: int
    outcome: int
    rule: int
    heartbeat: int


class Plc:
    """A Modbus client written from the specification."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def close(self):
        self._socket.close()

    def write(self, address, *values):
        self._ask(struct.pack(f">BHHB{len(values)}H", 16, address, len(values), 2 * len(values), *values))

    def read(self):
        return Status(*struct.unpack(">4HI4H", self._ask(struct.pack(">BHH", 3, 10, 10))[2:]))

    def wait(self, condition, pause=0.001):
        deadline = time.monotonic() + PATIENCE
        while not condition(status := self.read()):
            assert time.monotonic() < deadline, status
            time.sleep(pause)
        return status

    def trigger(self, part, product=0):
        self.write(0, 0, *divmod(part, 1 << 16), product)
        self.write(0, 1)

    def result(self):
        return self.wait(lambda status: status.valid)

    def inspect(self, part, product=0):
        self.write(3, product)
        self.wait(lambda status: status.ready)
        self.trigger(part, product)
        return self.result()

    def _ask(self, request):
        self._socket.sendall(struct.pack(">HHHB", 1, 0, len(request) + 1, 1) + request)
        if not (answer := self._socket.recv(256)):
            raise ConnectionResetError
        assert answer[7] == request[0], f"Modbus exception {answer[8]}"
        return answer[7:]


if __name__ == "__main__":
    folder, eye = Path(sys.argv[1]), Eye()
    if sys.argv[2:]:
        eye.look = lambda: time.sleep(float(sys.argv[2]))
        noisy = Image.effect_noise((800, 560), 5).point(lambda grey: grey + LIGHT - 128).convert("RGB")
    source = Instant(noisy) if sys.argv[2:] else camera(folder)
    with line_in(folder, source, eye.inspector, modbus=LOOPBACK) as line:
        print(line.modbus_port, flush=True)
        threading.Event().wait()
