"""Methods that hide the data set from the shared features (Guo et al. 2021)."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn.functional import cross_entropy

from deadpan.training.batch import Batch
from deadpan.training.loop import Losses
from deadpan.training.methods.base import step_gauge, task_terms
from deadpan.training.methods.multitask import Mtl
from deadpan.training.network import Network

DOMAIN = "(domain)"  # in brackets, apart from the tasks' names


class _Reversal(torch.autograd.Function):
    """The identity, with its gradient multiplied by `-λ`."""

    @staticmethod
    def forward(context: Any, features: Tensor, strength: float) -> Tensor:
        context.strength = strength
        return features.view_as(features)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return -context.strength * gradient, None


class _DomainLoss(NamedTuple):
    term: dict[str, Tensor]  # `L_d`, a mean over the step's rows
    summed: Tensor
    before_reversal: Tensor
    after_reversal: Tensor

    def slopes(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The plain gradient of the summed loss: it steps over the reversal, and touches no `.grad`."""
        at_features = torch.autograd.grad(self.summed, self.after_reversal, retain_graph=True)
        return torch.autograd.grad(
            self.before_reversal, inputs, at_features, retain_graph=True, materialize_grads=True
        )


class Ant(Mtl):
    """`L_s + L_t - λ L_d`, while the discriminator itself minimises `L_d`."""

    reversal: NonNegativeFloat = 1.0

    needs = ("source",)
    tunes = {**Mtl.tunes, "reversal": (0.01, 2)}

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        z = network.encode(batch.texts)
        domain = self.domain_loss(network, batch, z, progress)
        yield Losses(task_terms(network, batch, z) | domain.term)

    def domain_loss(self, network: Network, batch: Batch, z: Tensor, progress: float) -> _DomainLoss:
        # λ rises from 0, so that an untrained discriminator does not steer the encoder.
        strength = self.reversal * (2 / (1 + math.exp(-10 * progress)) - 1)
        u = network.shared_features(z)
        reversed_u = _Reversal.apply(u, strength)  # type: ignore[no-untyped-call]
        summed = cross_entropy(network.discriminator(reversed_u), batch.domains, reduction="sum")
        return _DomainLoss({DOMAIN: summed / batch.whole}, summed, u, reversed_u)


class Loant(Ant):
    """`L_s(z_s') + L_t(z_t') - λ L_d(z)`, where `z' = z + γ ∂ℓ_d/∂z`.

    `ℓ_d` is the row's own domain loss, so γ means the same at any batch size.
    The step is a constant, which is the paper's first-order `∂z'/∂z = I`.
    """

    look_ahead: NonNegativeFloat = 1.0

    tunes = {**Ant.tunes, "look_ahead": (0.003, 100)}

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        z = network.encode(batch.texts)
        domain = self.domain_loss(network, batch, z, progress)
        step = self.look_ahead * domain.slopes([z])[0]
        yield Losses(task_terms(network, batch, z + step) | domain.term, step_gauge(batch, z, step))


class AntMaml(Ant):
    """`L_s(w') + L_t(w') - λ L_d(w)`, where `w' = w + α ∂L_d/∂w` over the encoder's weights.

    All in full precision: bf16 would round `w'` back to `w`, and in fp16 the slopes would underflow.
    """

    look_ahead: NonNegativeFloat = 0.01

    tunes = {**Ant.tunes, "look_ahead": (1e-5, 1)}

    def losses(self, network: Network, batch: Batch, progress: float) -> Iterator[Losses]:
        weights = [weight for weight in network.encoder.parameters() if weight.requires_grad]
        domain = self.domain_loss(network, batch, network.encoder(batch.texts), progress)
        slopes = domain.slopes(weights)
        yield Losses(domain.term)
        with _moved(weights, slopes, self.look_ahead / len(batch.texts)):
            yield Losses(task_terms(network, batch, network.encoder(batch.texts)))


@contextmanager
def _moved(weights: Sequence[Tensor], slopes: Sequence[Tensor], rate: float) -> Iterator[None]:
    # Swapping the storage back restores every bit, which subtracting the step would not.
    originals = [weight.data for weight in weights]
    try:
        for weight, slope in zip(weights, slopes, strict=True):
            weight.data = weight.data.add(slope, alpha=rate)
        yield
    finally:
        for weight, original in zip(weights, originals, strict=True):
            weight.data = original
