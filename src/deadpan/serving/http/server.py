"""Listening on a port, until told to stop."""

import logging
import os
import re
import signal
import socket
from ipaddress import ip_address

import uvicorn

from deadpan.errors import DeadpanError
from deadpan.model.detector import Detector
from deadpan.serving.http.app import make_app
from deadpan.serving.http.guard import KEY_VARIABLE, Access
from deadpan.serving.http.protocol import Protocol

log = logging.getLogger(__name__)


def run_server(detector: Detector, host: str, port: int, queue_size: int) -> None:
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        server = make_server(detector, access_for(host, address), queue_size)
        # The readers' notes and warnings name users' files and columns.
        for readers in ("deadpan.data", "deadpan.tables"):
            logging.getLogger(readers).setLevel(logging.ERROR)
        # uvicorn raises SIGTERM again once it has finished, which would make a clean stop look like a kill.
        signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
        log.info("Serving on http://%s:%d (Ctrl-C stops it).", _in_url(address), port)
        server.run([listener])


def make_server(detector: Detector, access: Access, queue_size: int) -> uvicorn.Server:
    app = make_app(detector, access, queue_size)
    # No access log: a client may put a text in a URL.
    config = uvicorn.Config(app, http=Protocol, ws="none", log_level="warning", access_log=False)
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        # IPv4 first, for a name such as localhost that has both.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise DeadpanError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, a small answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def access_for(host: str, address: str) -> Access:
    """`host` is what the user gave, and `address` what it stands for."""
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if key and not re.fullmatch("[!-~]+", key):
        raise DeadpanError(
            f"{KEY_VARIABLE} holds a space or a non-ASCII character. Choose a key without them."
        )
    if ip_address(address).is_loopback:
        names = (host.lower(), address, "localhost", "127.0.0.1", "::1")
        return Access(hosts=frozenset(map(_in_url, names)), key=key)
    if not key:
        log.warning(
            "Anyone who can reach %s can use this server. Set %s to ask for a key.", host, KEY_VARIABLE
        )
    return Access(key=key)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
