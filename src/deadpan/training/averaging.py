"""A moving average of the weights, which often scores better and more steadily than the last step's."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from deadpan.training.checkpoint import Weights


class MovingAverage:
    """Exponential, over about the last `span` steps. With no span it holds nothing and does nothing."""

    def __init__(self, weights: Weights, span: float) -> None:
        self._weights, self._span = weights, max(span, 1)
        self.values = {name: weight.detach().clone() for name, weight in weights.items() if span}

    def update(self, steps_done: int) -> None:
        # A plain mean at first, so that the untrained weights leave no trace.
        if self.values:
            latest = [self._weights[name].data for name in self.values]
            torch._foreach_lerp_([*self.values.values()], latest, 1 / min(steps_done, self._span))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, value in self.values.items():
            weight = self._weights[name]
            weight.data, self.values[name] = value, weight.data
