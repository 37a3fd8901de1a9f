"""Listening on a TCP port."""

import socket

from logicad_rules import LogicadError


def listening_socket(host: str, port: int, protocol: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        reason = str(error).partition(" (while")[0]
        raise LogicadError(f"cannot listen for {protocol} on `{host}`, port {port}: {reason}") from None
