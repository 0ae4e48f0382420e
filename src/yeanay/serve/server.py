"""Listening, and stopping in good order."""

from __future__ import annotations

import gc
import ipaddress
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import uvicorn
from starlette.types import ASGIApp

from yeanay.errors import InputError, YeanayError, quote
from yeanay.serve.access import Access, name_in

log = logging.getLogger("yeanay")


class Address(NamedTuple):
    """Where to listen. A name is resolved once, so the address that was checked is the one that is bound."""

    family: socket.AddressFamily
    place: Any

    @classmethod
    def resolve(cls, host: str, port: int) -> Address:
        """Look a host up, preferring IPv4."""
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise InputError(f"--host {quote(host)} is no address: {error}") from error
        family, *_, place = min(found, key=lambda entry: entry[0])
        return cls(family, place)

    @property
    def loopback(self) -> bool:
        """Whether only this machine can reach it."""
        return ipaddress.ip_address(self.place[0]).is_loopback


def guarded(host: str, port: int, allow_no_key: bool, allow_host: Iterable[str] | None) -> tuple[Address, Access]:
    """Where to listen and who may call, from a command's options and YEANAY_API_KEY. An open port needs consent."""
    address = Address.resolve(host, port)
    key = os.environ.get("YEANAY_API_KEY", "").strip()
    if not (address.loopback or key or allow_no_key):
        raise InputError(f"other machines can reach {host}: set YEANAY_API_KEY, or pass --allow-no-key")
    names = {name_in(place) for place in allow_host or ()} - {""}
    return address, Access(key, address.loopback, names)


def start_logging() -> None:
    """Send Yeanay's log, which has the server's address, to standard error."""
    logging.basicConfig(format="yeanay: %(message)s")
    log.setLevel(logging.INFO)


def run(app: ASGIApp, address: Address, on_listening: Callable[[str], object] | None = None) -> None:
    """Serve until SIGTERM or SIGINT, and then finish the requests that were accepted.

    `on_listening` is given the server's URL as soon as the port is open.
    """
    try:
        listener = socket.create_server(address.place, family=address.family, backlog=2_048)
    except OSError as error:
        raise YeanayError(f"cannot listen: {error.strerror}; choose another --port or --host") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # No access log: a caller may put anything in a URL. Idle connections outlast those of the usual load balancers.
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_level="warning", access_log=False, timeout_keep_alive=75
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn passes the signal on once it has finished
    gc.freeze()  # spare each full collection the walk over every imported module
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    log.info("serving on %s", url)
    if on_listening:
        on_listening(url)
    uvicorn.Server(config).run([listener])
