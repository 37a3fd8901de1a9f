"""What `--mqtt` says of a broker."""

import os
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from logicad_rules import LogicadError

PASSWORD = "LOGICAD_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    topic: str
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def at(cls, url: str, authority: Path | None = None) -> Self:
        """`authority` has the certificates to trust, in place of the system's."""
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
            if not host or parts.scheme not in _PORTS:
                raise ValueError
        except (KeyError, ValueError):
            raise LogicadError(
                "`--mqtt` is `mqtt://[USER@]HOST[:PORT][/TOPIC]`, or `mqtts://…` for TLS"
            ) from None
        if parts.password is not None:
            raise LogicadError(f"others can read a command line, so put the broker's password in {PASSWORD}")
        topic = unquote(parts.path).strip("/") or f"logicad/{socket.gethostname()}"
        if {"+", "#"} & set(topic) or {"#", "?"} & set(url) or not topic.isprintable():
            raise LogicadError("the topic of `--mqtt` cannot have `+`, `#` or `?`")
        user, password = parts.username and unquote(parts.username), os.environ.get(PASSWORD) or None
        if password and not user:
            raise LogicadError(f"{PASSWORD} is set, so name its user: `{parts.scheme}://USER@{host}`")
        if authority and parts.scheme != "mqtts":
            raise LogicadError("`--mqtt-ca` is for TLS, so start `--mqtt` with `mqtts://`")
        try:
            tls = ssl.create_default_context(cafile=authority) if parts.scheme == "mqtts" else None
        except OSError as error:
            raise LogicadError(f"`{authority}` is not a certificate: {error.strerror}") from None
        return cls(host, port, topic, user, password, tls)
