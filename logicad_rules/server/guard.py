"""What every request must pass: Host, Origin, the token, the size of its body, and room in the queue."""

import asyncio
import hmac
import ipaddress
import os
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from logicad_rules import LogicadError

_TOKEN = "LOGICAD_TOKEN"
_SHORTEST_TOKEN = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_DRAIN_SECONDS = 5


@dataclass(frozen=True)
class Access:
    token: str | None = None
    # Names in lower case. Addresses need no listing, as no other site can rebind one.
    hosts: frozenset[str] = frozenset()
    upload_bytes: int = 32_000_000
    upload_seconds: float = 60
    # Requests with a body that are being read, waiting or being worked on.
    queue: int = 32

    @classmethod
    def on(cls, host: str, further_names: Iterable[str], upload_bytes: int, queue: int) -> Self:
        """For a service at this address, with the token from the environment."""
        token, is_exposed = os.environ.get(_TOKEN, "").strip(), not is_loopback(host)
        if is_exposed and not token:
            raise LogicadError(f"`--host {host}` lets other machines in, so set {_TOKEN} to a secret first")
        if token and not (len(token) >= _SHORTEST_TOKEN and token.isascii() and token.isprintable()):
            raise LogicadError(f"{_TOKEN} needs {_SHORTEST_TOKEN} or more characters, all of them ASCII")
        names = [*further_names, *[host, socket.gethostname()] * is_exposed]
        return cls(token or None, frozenset(map(str.lower, names)), upload_bytes, queue=queue)


def refusal(error: HTTPException) -> JSONResponse:
    # A name from a file system or a request may hold half a character, which UTF-8 cannot.
    message = str(error.detail).encode(errors="backslashreplace").decode()
    return JSONResponse({"error": message}, error.status_code, error.headers)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, access: Access, count_status: Callable[[int], object]) -> None:
        self.in_hand = 0
        self._app = app
        self._access = access
        self._count_status = count_status

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        body = _Body(receive, headers, self._access)

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                await body.drain()
                MutableHeaders(scope=message).update(_HEADERS)
                self._count_status(message["status"])
            await send(message)

        queued = scope["method"] not in ("GET", "HEAD")
        try:
            self._admit(scope["path"], headers, queued)
            body.require_room(int(headers.get("content-length", 0)))
        except HTTPException as error:
            return await refusal(error)(scope, receive, answer)
        self.in_hand += queued
        try:
            await self._app(scope, body.receive, answer)
        finally:
            self.in_hand -= queued

    def _admit(self, path: str, headers: Headers, queued: bool) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._knows(_name_in(f"//{host}")):
            raise HTTPException(421, f"`{host}` is not a name of this service; `--allow-host` adds one")
        # A proxy may put its own Host on the page's requests, and then the page's name is a listed one.
        if origin and origin.lower().partition("://")[2] != host and not self._is_proxy(origin):
            raise HTTPException(403, f"pages from `{origin}` may not use this service")
        is_open = path in ("/", "/alive") or path.startswith("/static/")
        if self._access.token and not is_open:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                token.encode(), self._access.token.encode()
            ):
                message = "send the token as `Authorization: Bearer TOKEN`"
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        if queued and self.in_hand >= self._access.queue:
            raise HTTPException(503, "the queue is full; nothing was checked", {"Retry-After": "1"})

    def _knows(self, name: str) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(name).is_loopback or self._access.token is not None
        return name == "localhost" or name in self._access.hosts

    def _is_proxy(self, origin: str) -> bool:
        return origin.lower().removeprefix("https://") in self._access.hosts


def _name_in(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address).hostname or ""
    return ""


class _Body:
    """A request's body, bounded in size and in time."""

    def __init__(self, receive: Receive, headers: Headers, access: Access) -> None:
        self._receive = receive
        self._access = access
        self._deadline = asyncio.get_running_loop().time() + access.upload_seconds
        self._size = 0
        self._ended = False
        self._waits_to_be_asked = "expect" in headers

    def require_room(self, size: int) -> None:
        if size > self._access.upload_bytes:
            most = self._access.upload_bytes
            raise HTTPException(413, f"the request is over the limit of {most:,} bytes; see `--max-upload`")

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout_at(None if self._ended else self._deadline):
                message = await self._next()
        except TimeoutError:
            self._ended = True
            raise HTTPException(408, "the upload took too long", {"Connection": "close"}) from None
        self.require_room(self._size)
        return message

    async def drain(self) -> None:
        """Most clients send all before they read, and would see a broken connection in place of a refusal."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while not (self._ended or self._waits_to_be_asked):
                    await self._next()

    async def _next(self) -> Message:
        self._waits_to_be_asked = False
        message = await self._receive()
        self._size += len(message.get("body", b""))
        self._ended = not message.get("more_body")
        return message
