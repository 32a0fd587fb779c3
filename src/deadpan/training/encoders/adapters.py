"""Low-rank adapters (Hu et al. 2022): a fixed layer `W` acts as `W + s · up @ down`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

_ALPHA = 32  # s = α / rank, so that one learning rate suits every rank


class _Adapter(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        bound = layer.in_features**-0.5
        self.down = nn.Parameter(layer.weight.new_empty(rank, layer.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(layer.weight.new_zeros(layer.out_features, rank))
        self.scale = _ALPHA / rank

    def forward(self, layer: nn.Linear, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + linear(self.scale * linear(inputs[0], self.down), self.up)


class Adapters(nn.Module):
    """They hang on the layers as hooks, so the encoder's own weights keep their names."""

    def __init__(self, layers: Sequence[nn.Linear], rank: int) -> None:
        super().__init__()
        self._pairs = [(layer, _Adapter(layer, rank)) for layer in layers]
        self._hooks = [layer.register_forward_hook(adapter) for layer, adapter in self._pairs]
        self.each = nn.ModuleList(adapter for _, adapter in self._pairs)

    @torch.no_grad()
    def merge(self) -> None:
        for (layer, adapter), hook in zip(self._pairs, self._hooks, strict=True):
            layer.weight.addmm_(adapter.up, adapter.down, alpha=adapter.scale)
            hook.remove()
