"""What a line is made of. It needs no extra, so that mistakes are told before anything starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from logicad_rules.line.broker import Broker


class Limits(NamedTuple):
    """Of the archive. `good_days` is the age of good products' photos, and `days` that of all else."""

    gigabytes: float = 20
    good_days: float = 30
    days: float = 365


@dataclass(frozen=True)
class LineSettings:
    """Times are in seconds. With `is_numbered`, the products' order was given and so stays over restarts."""

    archive: Path
    source: str | None = None
    product: str | None = None
    latency: float | None = None
    modbus: tuple[str, int] | None = None
    deadline: float = 2
    is_numbered: bool = False
    broker: Broker | None = None
    limits: Limits = Limits()  # noqa: RUF009
