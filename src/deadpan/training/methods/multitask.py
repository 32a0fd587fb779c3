"""Objectives with no discriminator."""

from collections.abc import Iterator

import torch

from deadpan.training.batch import Batch
from deadpan.training.loop import Losses
from deadpan.training.methods.terms import Strengths, step_gauge, summed_task_losses, task_terms
from deadpan.training.network import Network


def mtl(network: Network, batch: Batch, strengths: Strengths) -> Iterator[Losses]:
    """`L_s(z_s) + L_t(z_t)`, for whichever tasks the batch holds."""
    yield Losses(task_terms(network, batch, network.encode(batch.texts)))


def mtl_lo(network: Network, batch: Batch, strengths: Strengths) -> Iterator[Losses]:
    """`L_s(z_s') + L_t(z_t')`, where `z' = z - γ ∂ℓ/∂z` and `ℓ` is the row's own task loss."""
    z = network.encode(batch.texts)
    (slope,) = torch.autograd.grad(list(summed_task_losses(network, batch, z).values()), z)
    step = -strengths.look_ahead * slope
    yield Losses(task_terms(network, batch, z + step), step_gauge(batch, z, step))
