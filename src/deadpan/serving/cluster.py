"""Starting Ray on this machine, or joining it on others."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

from joblib import cpu_count

from deadpan.errors import DeadpanError, needs_extra

with needs_extra("ray"):
    import ray

# The user's own values win, so that Ray can still be debugged.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
_CONNECT_SECONDS = 10
# Only names and counts pass through Ray, which would otherwise claim 30% of the memory.
_OBJECT_STORE_BYTES = 200_000_000


@contextmanager
def running_ray(address: str | None) -> Iterator[None]:
    """Join the cluster at `address`, or else start a private one. A caller's own Ray is used as it is."""
    if ray.is_initialized():
        if address:
            raise DeadpanError(f"This process is already on Ray, so it cannot join {address}. Leave it out.")
        yield
        return

    data_log = logging.getLogger("ray.data")  # It has a handler of its own, which `ray.init` leaves alone.
    level, on_sigterm = data_log.level, signal.getsignal(signal.SIGTERM)
    data_log.setLevel(logging.CRITICAL)
    try:
        with patch.dict(os.environ, {**_QUIET, **os.environ}):
            with _muted_stderr():
                if address:
                    _join(address)
                else:
                    _start()
            yield
    finally:
        ray.shutdown(wait_for_processes=True)
        data_log.setLevel(level)
        # Ray replaces the handler, and its shutdown leaves none, so that no `finally` would run.
        if on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)


def resource_by_node(name: str) -> list[int]:
    """How many of `CPU` or `GPU` each live node has."""
    return [int(node["Resources"].get(name, 0)) for node in ray.nodes() if node["Alive"]]


def _start() -> None:
    # `ray.init` has no options for these, and reads the variables behind the constants only on import.
    with (
        # Despite its name, this keeps Ray on loopback on Linux too.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Under `uv run`, Ray would copy the working directory and install the project again.
        patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Even with no dashboard and no statistics, this server calls the clouds' metadata services.
        patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init(
            "local",
            num_cpus=cpu_count(),
            object_store_memory=_OBJECT_STORE_BYTES,
            include_dashboard=False,
            logging_level=logging.CRITICAL,
            log_to_driver=False,
        )


def _join(address: str) -> None:
    try:
        # Ray would retry a closed port for minutes.
        socket.create_connection(_host_and_port(address), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except (OSError, RuntimeError, ray.exceptions.RayError) as error:
        raise DeadpanError(
            f"Cannot join Ray at {address} ({error}). Give the address that `ray start --head` printed, "
            "or leave --ray-address out to use this machine."
        ) from error


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise DeadpanError(f"--ray-address is {address!r}. Give the head node's HOST:PORT, as in head:6379.")


@contextmanager
def _muted_stderr() -> Iterator[None]:
    """Ray's C++ core writes straight to the descriptor until its log is set up. Failures still raise."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
