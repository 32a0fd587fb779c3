"""The parts that objectives are made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from deadpan.training.batch import Batch
from deadpan.training.loop import Losses
from deadpan.training.network import Network


@dataclass(frozen=True)
class Strengths:
    reversal: float = 0.0  # λ at this step
    look_ahead: float = 0.0  # γ, or α for `ant-maml`


# The loop back-propagates each `Losses` before it asks for the next.
Objective = Callable[[Network, Batch, Strengths], Iterator[Losses]]


def summed_task_losses(network: Network, batch: Batch, z: Tensor) -> dict[int, Tensor]:
    """Each task's cross-entropy, summed over its rows."""
    losses = {}
    for task in batch.sizes:
        rows = batch.tasks == task
        losses[task] = cross_entropy(network.logits(task, z[rows]), batch.classes[rows], reduction="sum")
    return losses


def task_terms(network: Network, batch: Batch, z: Tensor) -> dict[str, Tensor]:
    """`L_t` and each `L_s`, as means. A task with no rows gives zero."""
    summed = summed_task_losses(network, batch, z)
    return {batch.names[task]: loss / max(batch.sizes[task], 1) for task, loss in summed.items()}


def step_gauge(batch: Batch, z: Tensor, step: Tensor) -> dict[str, Tensor]:
    """The mean of `‖z' - z‖ / ‖z‖`. Near zero, the look-ahead does nothing."""
    with torch.no_grad():
        return {"look_ahead": (step.norm(dim=1) / z.norm(dim=1)).sum() / sum(batch.sizes.values())}
