"""The handshake as the registers of a Modbus TCP server. docs/line.md has the map."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from typing import cast

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from logicad_rules.line.handshake import Handshake, Outcome
from logicad_rules.line.sockets import listening_socket

_TRIGGER, _ACKNOWLEDGE = 0, 4
_CONTROLS = 5
_STATUS, _STATUSES = 10, 10
# Reading and writing registers. Coils would be other names for their bits.
_FUNCTIONS = (3, 4, 6, 16, 23)
_WORD = 1 << 16
_BEATS_A_SECOND = 10


class Modbus:
    """`is_ready` tells whether the product of that number could be judged now."""

    def __init__(self, host: str, port: int, handshake: Handshake, is_ready: Callable[[int], bool]) -> None:
        self._handshake, self._is_ready = handshake, is_ready
        self._started = time.monotonic()
        self._asked: object = None
        self._was_ready = False
        # pymodbus does not say why it cannot listen.
        listening_socket(host, port, "Modbus").close()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(self._listen(host, port))
        self.port: int = cast(asyncio.Server, self._server.transport).sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, name="modbus", daemon=True)
        self._thread.start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._server.shutdown(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self, host: str, port: int) -> ModbusTcpServer:
        registers = [
            SimData(0, count=_STATUS, datatype=DataType.REGISTERS),
            SimData(_STATUS, count=_STATUSES, datatype=DataType.REGISTERS, readonly=True),
        ]
        # The id 0 answers to every unit id.
        server = ModbusTcpServer(SimDevice(0, registers, action=self._access), address=(host, port))
        await server.serve_forever(background=True)
        return server

    async def _access(
        self,
        function: int,
        _: int,
        address: int,
        count: int,
        registers: list[int],
        written: Sequence[int] | None,
    ) -> ExcCodes | None:
        if function not in _FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        values = dict(enumerate(written or (), address))
        # A trigger goes by the part number that comes with it in one request.
        trigger, high, low, product, _ = (values.get(each, registers[each]) for each in range(_CONTROLS))
        # Once the PLC has named the next part, it must not find the last one's pass.
        if values.get(_ACKNOWLEDGE) or [high, low, product] != registers[_TRIGGER + 1 : _ACKNOWLEDGE]:
            self._handshake.acknowledge()
        if _TRIGGER in values:
            self._handshake.set_trigger(bool(trigger), high * _WORD + low, product)
        if address + count > _STATUS:
            registers[_STATUS : _STATUS + _STATUSES] = self._status(product)
        return None

    def _status(self, chosen: int) -> list[int]:
        beat = int((time.monotonic() - self._started) * _BEATS_A_SECOND)
        busy, part, product, outcome, rule = shown = self._handshake.shown()
        # Finding out looks at files, and a PLC may ask every millisecond.
        if not busy and self._asked != (beat, chosen, shown):
            self._asked, self._was_ready = (beat, chosen, shown), self._is_ready(chosen)
        flags = self._was_ready and not busy, busy, outcome is not None, outcome is Outcome.NORMAL
        return [*map(int, flags), *divmod(part, _WORD), product, outcome or 0, rule, beat % _WORD]
