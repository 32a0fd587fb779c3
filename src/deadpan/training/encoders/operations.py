"""The architecture's operations in torch, on texts that are packed into one (tokens, size) matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from deadpan.training.encoders import kernels
from deadpan.training.encoders.adapters import Adapters
from deadpan.training.encoders.anatomy import Embeddings, Layer
from deadpan.training.encoders.joining import join
from deadpan.training.encoders.packing import Packing

Linears = tuple[nn.Linear, ...]


@dataclass(frozen=True)
class TorchOperations:
    packing: Packing
    dtype: torch.dtype  # of the matrix products
    training: bool = False
    adapters: Adapters | None = None
    _ready: dict[Linears, list[Tensor]] = field(default_factory=dict)

    add = staticmethod(torch.add)
    multiply = staticmethod(torch.mul)
    gelu = staticmethod(functional.gelu)

    def prepare(self, layers: Sequence[Layer]) -> None:
        """Cast all these layers' weights at once. Autocast would launch two kernels for each of them."""
        halves = [half for layer in layers for half in (layer.attention, layer.feed)]
        groups = {each: _parameters(each) for half in halves for each in (half.inputs, (half.output,))}
        joined = iter(join([group for each in groups.values() for group in each], self.dtype))
        self._ready.update({linears: [next(joined) for _ in each] for linears, each in groups.items()})

    def look_up(self, tables: Embeddings) -> Iterator[Tensor]:
        yield tables.words(self.packing.ids)
        if table := tables.positions:
            yield table(self.packing.positions + tables.first_position)
        if table := tables.segments:
            yield table(self.packing.segments) if table.num_embeddings > 1 else table.weight

    def norm(self, states: Tensor, norm: nn.LayerNorm | None) -> Tensor:
        return norm(states) if norm else states

    def dropout(self, states: Tensor, share: float) -> Tensor:
        return kernels.dropout(states, share * self.training)

    def split(self, states: Tensor, parts: int) -> Sequence[Tensor]:
        return states.chunk(parts, dim=-1)

    def linear(self, states: Tensor, *linears: nn.Linear) -> Tensor:
        if self.adapters:
            # Their hooks need each layer's own call. Besides, a joined copy of fixed weights wastes memory.
            low = states.to(self.dtype)
            return torch.cat([each(low) for each in linears], dim=-1) if linears[1:] else linears[0](low)
        return functional.linear(states, *self._ready.get(linears) or join(_parameters(linears), self.dtype))

    def attend(self, joined: Tensor, layer: Layer, query: Tensor | None = None) -> Tensor:
        packing, dropped = self.packing, layer.attention.inner_dropout * self.training
        head = (layer.heads, layer.attention.output.in_features // layer.heads)
        # For each bucket, its queries, keys and values: (texts, width, heads, head size).
        buckets = [each.unflatten(-1, (-1, *head)).unbind(2) for each in packing.to_buckets(joined)]
        if query is not None:
            queries = packing.to_buckets(query, firsts=True)
            buckets = [(q.unflatten(-1, head), *rest) for q, rest in zip(queries, buckets, strict=True)]
        attended = [
            kernels.attention(q, k, v, bias, layer.rotary, dropped).flatten(2)
            for (q, k, v), bias in zip(buckets, packing.biases(layer.window, joined.dtype), strict=True)
        ]
        return packing.from_buckets(attended, firsts=query is not None)

    def first(self, states: Tensor) -> Tensor:
        return states.index_select(0, self.packing.starts)

    def mean(self, states: Tensor) -> Tensor:
        buckets = zip(self.packing.to_buckets(states), self.packing.masks, strict=True)
        means = [kernels.masked_mean(bucket, mask)[:, None] for bucket, mask in buckets]
        return self.packing.from_buckets(means, firsts=True)


def _parameters(linears: Linears) -> list[list[Tensor]]:
    """Their weights and, if they have any, their biases."""
    weights: list[Tensor] = [each.weight for each in linears]
    return [weights] if linears[0].bias is None else [weights, [each.bias for each in linears]]
