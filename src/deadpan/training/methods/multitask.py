"""Methods with no discriminator."""

from collections.abc import Iterator
from typing import ClassVar

import torch
from pydantic import NonNegativeFloat

from deadpan.data.settings import Names, PositiveShare
from deadpan.training.batch import Batch
from deadpan.training.loop import Losses
from deadpan.training.methods.base import Method, Phase, step_gauge, summed_task_losses, task_terms
from deadpan.training.network import Network


class Single(Method):
    """`L_t`."""

    ignores: ClassVar[Names] = ("source", "aux", "weights", "batch_sizes")


class Sequential(Method):
    """`L_s`, and then `L_t`."""

    source_share: PositiveShare = 0.5

    needs = ("source",)
    tunes = {**Method.tunes, "source_share": (0.15, 0.8)}
    ties_heads = True

    def phases(self, sources: list[int]) -> list[Phase]:
        return [Phase(sources, self.source_share), Phase([0], 1 - self.source_share)]


class Mtl(Method):
    """`L_s + L_t`."""

    needs: ClassVar[Names] = ("source", "aux")
    tunes = {**Method.tunes, "source_weight": (0.1, 3)}


class MtlLo(Mtl):
    """`L_s(z_s') + L_t(z_t')`, where `z' = z - γ ∂ℓ/∂z` and `ℓ` is the row's own task loss."""

    look_ahead: NonNegativeFloat = 0.001

    needs = ()
    tunes = {**Mtl.tunes, "look_ahead": (1e-4, 3)}

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        z = network.encode(batch.texts)
        (slope,) = torch.autograd.grad(summed_task_losses(network, batch, z), z)
        step = -self.look_ahead * slope
        yield Losses(task_terms(network, batch, z + step), step_gauge(batch, z, step))
