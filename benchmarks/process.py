"""Running `deadpan` as a user would, and measuring it from outside."""

import subprocess
import sys
from collections.abc import Sequence
from os import wait4, waitstatus_to_exitcode
from time import perf_counter
from typing import NamedTuple


class Finished(NamedTuple):
    output: str
    seconds: float
    peak_mb: float


def run_python(arguments: Sequence[object]) -> Finished:
    command = [sys.executable, *map(str, arguments)]
    started = perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = wait4(process.pid, 0)
    if code := waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return Finished(output, round(perf_counter() - started, 1), round(usage.ru_maxrss * unit / 1e6))


def run_deadpan(*arguments: object) -> Finished:
    return run_python(["-m", "deadpan", *arguments])
