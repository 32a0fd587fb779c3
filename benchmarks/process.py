"""Running `deadpan` as a user would, and measuring it from outside."""

import resource
import subprocess
import sys
from collections.abc import Sequence
from time import perf_counter
from typing import NamedTuple


class Finished(NamedTuple):
    output: str
    seconds: float
    peak_mb: int


def run_python(arguments: Sequence[object]) -> Finished:
    # A child's peak memory starts at its parent's, so a small process, this file, stands between.
    started = perf_counter()
    printed = subprocess.check_output([sys.executable, __file__, *map(str, arguments)], text=True)
    output, _, peak = printed.rstrip().rpartition("\n")
    return Finished(output, round(perf_counter() - started, 1), int(peak))


def run_deadpan(*arguments: object) -> Finished:
    return run_python(["-m", "deadpan", *arguments])


if __name__ == "__main__":
    subprocess.run([sys.executable, *sys.argv[1:]], check=True)
    unit = 1 if sys.platform == "darwin" else 1024
    print(round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6))
