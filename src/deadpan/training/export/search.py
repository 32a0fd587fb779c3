"""How many matrix products can be int8, found with few passes over the dev texts."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache

_TIGHTER = 0.8


def most_that_hold(
    counts: range, drift: Callable[[int], float], limit: float, holds: Callable[[int], bool]
) -> int | None:
    """`drift` is a quick estimate that grows with the count, and `holds` is the slow verdict.

    Bisection finds the last count whose estimate is under the limit. If the verdict goes against that
    count, the limit falls below its estimate, and the search repeats. The last verdict is the answer's.
    """
    estimate = cache(drift)
    while counts:
        if estimate(counts[-1]) < limit:  # the usual case
            place = len(counts) - 1
        elif (place := bisect_left(counts, limit, key=estimate) - 1) < 0:
            return None
        if holds(counts[place]):
            return counts[place]
        counts, limit = counts[:place], _TIGHTER * estimate(counts[place])
    return None
