"""Timing rivals in turn, so that a slow spell of the machine falls on all of them."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import median
from time import perf_counter

import torch

SIDE = 2048


def seconds(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return perf_counter() - started


def in_turn(rivals: Mapping[str, Callable[[int], object]], rounds: int) -> dict[str, list[float]]:
    """Each rival's seconds in each round, after one untimed round. A rival gets the round's number."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(rounds + 1):
        for name in list(rivals)[:: 1 if number % 2 else -1]:
            times[name].append(seconds(partial(rivals[name], number)))
    return {name: each[1:] for name, each in times.items()}


def rates(times: Mapping[str, list[float]], texts_a_round: int) -> dict[str, float]:
    return {name: round(texts_a_round * len(each) / sum(each), 2) for name, each in times.items()}


def matmul_limit(dtype: torch.dtype) -> float:
    """GFLOP/s of a large product on all cores."""
    matrix = torch.randn(SIDE, SIDE).to(dtype)
    return product_rate(lambda: matrix @ matrix.T)


def product_rate(product: Callable[[], object]) -> float:
    """Billions of operations a second, for a product of two square matrices."""
    return round(2 * SIDE**3 / median(seconds(product) for _ in range(9)) / 1e9, 1)


def forward_flops(tokens: float, *, size: int = 768, layers: int = 12) -> float:
    """The linear layers' work for one text. The last layer needs only keys and values, and [CLS]."""
    return 2 * size**2 * (12 * tokens * (layers - 1) + 2 * tokens + 10)
