"""The service's socket, and the server on it."""

import socket
import ssl
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from logicad_rules import LogicadError
from logicad_rules.line.products import log
from logicad_rules.line.sockets import listening_socket
from logicad_rules.server.guard import is_loopback


class Listener:
    def __init__(self, host: str, port: int, certificate: Path | None = None) -> None:
        self._certificate = certificate
        try:
            if certificate:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate)
        except OSError as error:
            raise LogicadError(f"`{certificate}` is not a certificate with its key: {error}") from None
        self.socket = listening_socket(host, port, "HTTP")
        # An answer is sent in two pieces, and the second would wait 40 ms for the first to be acknowledged.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if certificate else 'http'}://{address}:{self.socket.getsockname()[1]}"
        if not (certificate or is_loopback(host)):
            log.warning("the token travels in the clear; add `--certificate`, or put HTTPS in front")

    def server(self, app: ASGIApp) -> uvicorn.Server:
        """To be run on `socket`."""
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            ssl_certfile=self._certificate,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=30,
        )
        return uvicorn.Server(config)

    def close(self) -> None:
        self.socket.close()
