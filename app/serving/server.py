"""Listening, and refusing the requests that are not for this server."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from retrograph.graphs.errors import InputError, brief, option
from retrograph.serving.site import json_reply

LONGEST = 16_384  # bytes of a request's address, and of its headers
LOOPBACK = "localhost", "127.0.0.1", "::1"
MOST_CLIENTS = 500
HEADERS = [("X-Content-Type-Options", "nosniff"), ("Cache-Control", "no-cache")]


def listening_socket(host: str, port: int) -> socket.socket:
    if not host.strip():  # which to a socket would mean every address
        raise InputError(f"{option('host')} is empty. Leave it out, or name an address.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {brief(host, 60)}, port {port}: {reason}. "
            f"Choose another {option('port')}, or {option('host')}."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def run(application: ASGIApp, listener: socket.socket, names: Iterable[str]) -> None:
    """Serve until the process is stopped. `names` are those that clients may call this host by."""
    own = listener.getsockname()[0]
    known = {name.lower().strip("[]") for name in (*LOOPBACK, own, *names)}
    guarded = Guard(application, known, ipaddress.ip_address(own).is_unspecified)
    config = uvicorn.Config(
        guarded,
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        server_header=False,
        proxy_headers=False,
        headers=HEADERS,
        limit_concurrency=MOST_CLIENTS,
    )
    uvicorn.Server(config).run([listener])


@dataclass
class Guard:
    """A page elsewhere can have its own name point here, and would then be let read the answers."""

    application: ASGIApp
    names: set[str]
    is_everywhere: bool  # whether it listens on all this machine's addresses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, words = self._refusal(scope)
        reply = json_reply({"error": words}, status) if words else self.application
        await reply(scope, receive, send)

    def _refusal(self, scope: Scope) -> tuple[int, str]:
        headers = Headers(scope=scope)
        if not self._is_ours(headers.get("host", "")):
            return 400, "This server does not go by that name. To allow it, give --allow-host."
        if len(scope["raw_path"]) + len(scope["query_string"]) > LONGEST:
            return 414, f"The address has over {LONGEST:,} bytes. Name the state with at."
        if sum(len(name) + len(value) for name, value in scope["headers"]) > LONGEST:
            return 431, f"The headers have over {LONGEST:,} bytes. Send fewer."
        has_body = headers.get("content-length", "0") != "0" or "transfer-encoding" in headers
        if has_body and scope["method"] in ("GET", "HEAD"):
            return 413, "This server reads no body. Put the question in the address."
        return 200, ""

    def _is_ours(self, host: str) -> bool:
        with suppress(ValueError):
            address = urlsplit(f"//{host}")
            if address.netloc == host and "@" not in host and (name := address.hostname):
                return name in self.names or (
                    self.is_everywhere and bool(ipaddress.ip_address(name))
                )
        return False
