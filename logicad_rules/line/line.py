"""A line, put together: its archive, and its station, PLC and broker if it has them."""

import threading
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass

from logicad_rules import Inspection, LogicadError
from logicad_rules.errors import needing
from logicad_rules.inspection.inputs import Input
from logicad_rules.language.diagnostics import listing, printable
from logicad_rules.line.archive.retention import Retention
from logicad_rules.line.archive.store import Archive
from logicad_rules.line.handshake import Handshake
from logicad_rules.line.products import Product, Products, State, log
from logicad_rules.line.recorder import Recorder
from logicad_rules.line.settings import LineSettings
from logicad_rules.line.sources import latency_of, open_source
from logicad_rules.line.sources.shot import Shot, Source
from logicad_rules.line.station import Station

UPKEEP_SECONDS = 1.0


@dataclass(frozen=True)
class LineStatus:
    """`problem` says why it is not `ready`, and `broker_problem` why results are waiting to be sent."""

    ready: bool
    problem: str | None
    source: str | None
    product: str | None
    broker_problem: str | None


class Line:
    """It runs from now until `close`. A `source` stands in for the one that the settings name."""

    def __init__(self, settings: LineSettings, products: Products, source: Source | None = None) -> None:
        self.products = products
        self.station: Station | None = None
        self.modbus_port: int | None = None
        self._publisher = None
        self._stopping = threading.Event()
        with ExitStack() as stack:
            self.archive = stack.enter_context(closing(Archive(settings.archive)))
            self.recorder = stack.enter_context(closing(Recorder(self.archive)))
            self._keep_setups()
            if settings.source:
                self._start_station(stack, settings, source)
            if settings.broker:
                with needing("MQTT", "line"):
                    from logicad_rules.line.mqtt import Publisher
                self._publisher = Publisher(settings.broker, self.archive, self._state)
                stack.callback(self._publisher.close)
            upkeep = threading.Thread(
                target=self._upkeep, args=[Retention(self.archive, settings.limits)], daemon=True
            )
            upkeep.start()
            stack.callback(upkeep.join)
            self._running = stack.pop_all()
        log.info(
            "archiving in %s: up to %g GB, good products' photos for %g days and all else for %g",
            *(printable(str(settings.archive)), *settings.limits),
        )

    def close(self) -> None:
        self._stopping.set()
        self._running.close()

    def status(self) -> LineStatus:
        station = self.station
        problem, product = (station.problem, station.product) if station else (self.archive.problem, None)
        return LineStatus(
            ready=not problem,
            problem=problem and self.products.folder.plainly(problem),
            source=self.products.folder.plainly(station.source.name) if station else None,
            product=product.name if product else None,
            broker_problem=self._publisher.problem if self._publisher else None,
        )

    def check(self, product: Product, item: Input, *, repair: bool = False) -> tuple[Inspection, State]:
        """As `product.inspect`, and the result is in the archive before it is given."""
        record, state = self.recorder.judge(product, Shot(item), repair=repair)
        self.recorder.add(record)
        return record.inspection, state

    def _start_station(self, stack: ExitStack, settings: LineSettings, source: Source | None) -> None:
        names = [product.name for product in self.products]
        if settings.product and not self.products.find(settings.product):
            raise LogicadError(
                f"there is no product `{settings.product}`; served are {listing(names) or 'none'}"
            )
        # A folder's files could take other numbers at the next start.
        numbered = names if settings.is_numbered or len(names) == 1 else []
        if len(names) > 1 and not settings.product and not (settings.modbus and numbered):
            by_number = ", or list them after `--rules` in the order of their numbers" * bool(settings.modbus)
            raise LogicadError(f"say with `--product` which of {listing(names)} the source shows{by_number}")
        latency = latency_of(str(settings.source)) if settings.latency is None else settings.latency
        if settings.modbus and latency >= settings.deadline:
            raise LogicadError(
                f"no part could pass, as `--deadline` is no longer than `--latency`, {latency * 1000:g} ms"
            )
        source = source or open_source(
            str(settings.source), self.archive, triggered=bool(settings.modbus), latency=latency
        )
        stack.callback(source.close)
        handshake = Handshake(settings.deadline)
        self.station = Station(self.products, source, self.recorder, handshake, numbered, settings.product)
        stack.callback(self.station.close)
        if settings.modbus:
            with needing("Modbus", "line"):
                from logicad_rules.line.modbus import Modbus
            modbus = stack.enter_context(closing(Modbus(*settings.modbus, handshake, self.station.choose)))
            self.modbus_port = modbus.port
            numbers = "".join(f", product {number} is {name}" for number, name in enumerate(numbered, 1))
            log.info("Modbus on %s, port %d%s", settings.modbus[0], modbus.port, printable(numbers))

    def _state(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self.status()).items() if name != "broker_problem"}

    def _keep_setups(self) -> None:
        """Ahead of time, so that no part waits for the copying."""
        for product in self.products:
            self.recorder.setups.keep(product.state)

    def _upkeep(self, retention: Retention) -> None:
        told, is_dropping = None, False
        while not self._stopping.wait(0.01 if is_dropping else UPKEEP_SECONDS):
            try:
                if is_dropping := retention.step():
                    continue
                self.archive.try_again()
                self._keep_setups()
                problem = self.status().problem
            except (LogicadError, OSError) as error:
                is_dropping, problem = False, str(error)
            if problem != told:
                if problem:
                    log.warning("NOT READY: %s", problem)
                else:
                    log.info("ready")
                told = problem
