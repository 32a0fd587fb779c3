"""Percentile bootstrap intervals over rows."""

from collections.abc import Callable

import numpy as np

from deadpan.arrays import Integers
from deadpan.evaluation.metrics import Metrics

Interval = tuple[float, float]


def bootstrap(
    statistics: Callable[[Integers], Metrics], *, rows: int, resamples: int = 1000, seed: int = 0
) -> dict[str, Interval | None]:
    """A 95% interval for each statistic, over the resamples in which it is defined.

    `statistics` is told how many times a resample holds each row. Only one resample exists at a time.
    """
    random = np.random.default_rng(seed)
    draws = [
        statistics(np.bincount(random.integers(rows, size=rows), minlength=rows)) for _ in range(resamples)
    ]
    return {name: _middle([draw[name] for draw in draws]) for name in draws[0]}


def _middle(values: list[float | None]) -> Interval | None:
    defined = [value for value in values if value is not None]
    if not defined:
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)
