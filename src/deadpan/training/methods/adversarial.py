"""Objectives that hide the data set from the shared features (Guo et al. 2021)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from deadpan.training.batch import Batch
from deadpan.training.loop import Losses
from deadpan.training.methods.terms import Strengths, step_gauge, task_terms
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


def _domain_loss(network: Network, batch: Batch, z: Tensor, reversal: float) -> _DomainLoss:
    u = network.shared_features(z)
    reversed_u = _Reversal.apply(u, reversal)  # type: ignore[no-untyped-call]
    summed = cross_entropy(network.discriminator(reversed_u), batch.tasks, reduction="sum")
    return _DomainLoss({DOMAIN: summed / sum(batch.sizes.values())}, summed, u, reversed_u)


def ant(network: Network, batch: Batch, strengths: Strengths) -> Iterator[Losses]:
    """`L_s + L_t - λ L_d`, while the discriminator itself minimises `L_d`."""
    z = network.encode(batch.texts)
    domain = _domain_loss(network, batch, z, strengths.reversal)
    yield Losses(task_terms(network, batch, z) | domain.term)


def loant(network: Network, batch: Batch, strengths: Strengths) -> Iterator[Losses]:
    """`L_s(z_s') + L_t(z_t') - λ L_d(z)`, where `z' = z + γ ∂ℓ_d/∂z`.

    `ℓ_d` is the row's own domain loss, so γ means the same at any batch size.
    The step is a constant, which is the paper's first-order `∂z'/∂z = I`.
    """
    z = network.encode(batch.texts)
    domain = _domain_loss(network, batch, z, strengths.reversal)
    step = strengths.look_ahead * domain.slopes([z])[0]
    yield Losses(task_terms(network, batch, z + step) | domain.term, step_gauge(batch, z, step))


def ant_maml(network: Network, batch: Batch, strengths: Strengths) -> Iterator[Losses]:
    """`L_s(w') + L_t(w') - λ L_d(w)`, where `w' = w + α ∂L_d/∂w` over the encoder's weights."""
    weights = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    domain = _domain_loss(network, batch, network.encode(batch.texts), strengths.reversal)
    slopes = domain.slopes(weights)
    yield Losses(domain.term)
    with _moved(weights, slopes, strengths.look_ahead / len(batch.texts)):
        yield Losses(task_terms(network, batch, network.encode(batch.texts)))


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
