"""What every command needs of its process: streams that take any text, and a tidy end on a signal."""

import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]  # Windows has no SIGHUP


def accept_any_text() -> None:
    """Files and pipes get UTF-8, not Windows' code page. A terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """By default these signals end Python on the spot, and no `finally` removes its draft."""
    may_handle = threading.current_thread() is threading.main_thread()
    with ExitStack() as restore:
        for stop in _STOPS:
            if may_handle and signal.getsignal(stop) is signal.SIG_DFL:  # `nohup` has SIGHUP ignored
                restore.callback(signal.signal, stop, signal.signal(stop, _exit))
        yield


def _exit(number: int, frame: object) -> None:
    # `timeout` signals twice, and the second must not cut the cleaning short.
    if not isinstance(sys.exception(), SystemExit):
        sys.exit(128 + number)
