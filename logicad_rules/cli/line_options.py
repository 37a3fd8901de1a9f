"""The options of `serve` that make it a station on a line."""

import argparse
import math
from pathlib import Path

from logicad_rules import LogicadError
from logicad_rules.cli.numbers import number_in
from logicad_rules.line.broker import PASSWORD, Broker
from logicad_rules.line.settings import Limits, LineSettings

_NEEDS = {
    **dict.fromkeys(("source", "mqtt", "keep_gb", "keep_good_days", "keep_days"), "archive"),
    **dict.fromkeys(("modbus", "product"), "source"),
    **dict.fromkeys(("deadline", "latency"), "modbus"),
    "mqtt_ca": "mqtt",
}


def add_line_options(parser: argparse.ArgumentParser) -> None:
    line = parser.add_argument_group("a station on a line")
    line.add_argument(
        "--source", help="a folder to watch, a video, a USB camera, a stream's URL, or PRODUCER.cti[#SERIAL]"
    )
    line.add_argument("--product", metavar="NAME", help="what the source shows (default: the only product)")
    line.add_argument(
        "--modbus", type=_address, metavar="[HOST:]PORT", help="answer a PLC (default host: 127.0.0.1)"
    )
    line.add_argument(
        "--deadline",
        type=number_in(1),
        metavar="MS",
        help=f"from a trigger to its result (default: {LineSettings.deadline * 1000})",
    )
    line.add_argument(
        "--latency",
        type=number_in(0.0),
        metavar="MS",
        help="how late a photo may arrive (default: 200, 500 for a stream, 1000 for a folder)",
    )
    line.add_argument(
        "--mqtt", metavar="URL", help=f"mqtt[s]://[USER@]HOST[:PORT][/TOPIC], with the password in {PASSWORD}"
    )
    line.add_argument("--mqtt-ca", type=Path, metavar="PEM", help="who signed the broker's certificate")
    line.add_argument("--archive", type=Path, metavar="DIR", help="keep every result and photo here")
    for (name, metavar, meaning), default in zip(
        [
            ("--keep-gb", "GB", "the archive's size"),
            ("--keep-good-days", "DAYS", "the age of good products' photos"),
            ("--keep-days", "DAYS", "the age of all else"),
        ],
        Limits(),
        strict=True,
    ):
        line.add_argument(name, type=_limit, metavar=metavar, help=f"limits {meaning} (default: {default})")


def line_settings(arguments: argparse.Namespace) -> LineSettings | None:
    """None for a service that keeps nothing."""
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    for name, needed in _NEEDS.items():
        if given.get(name) == "":
            raise LogicadError(f"`--{name}` is empty")
        if name in given and needed not in given:
            raise LogicadError(f"`--{name.replace('_', '-')}` needs `--{needed}`")
    if "archive" not in given:
        return None
    return LineSettings(
        archive=arguments.archive,
        source=arguments.source,
        product=arguments.product,
        latency=arguments.latency and arguments.latency / 1000,
        modbus=arguments.modbus,
        deadline=arguments.deadline / 1000 if arguments.deadline else LineSettings.deadline,
        is_numbered=bool(arguments.rules),
        broker=arguments.mqtt and Broker.at(arguments.mqtt, arguments.mqtt_ca),
        limits=Limits(*map(given.get, ("keep_gb", "keep_good_days", "keep_days"), Limits())),
    )


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 1 << 16):
        raise argparse.ArgumentTypeError(f"expected a port such as 5020, or HOST:PORT, not `{text}`")
    return host.strip("[]") or "127.0.0.1", int(port)


def _limit(text: str) -> float:
    if not (amount := number_in(0.0, math.inf)(text)):
        raise argparse.ArgumentTypeError("0 would drop everything at once; for no limit, give a large number")
    return amount
