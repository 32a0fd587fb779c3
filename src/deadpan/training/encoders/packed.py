"""The fast path for BERT-like encoders. It computes what their own forward pass does, and less besides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad
from torch.utils.checkpoint import checkpoint

from deadpan.text.tokens import Tokens
from deadpan.training.encoders.anatomy import Embeddings, Layer, embeddings_of, layers_of
from deadpan.training.encoders.architecture import embed, run_layer
from deadpan.training.encoders.cache import StateCache
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.encoders.kernels import attention, compute_dtype, dropout
from deadpan.training.encoders.packing import Packing
from deadpan.training.encoders.transformer import TransformerEncoder


class PackedEncoder(TransformerEncoder):
    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__(pretrained)
        self._layers = layers_of(self.model)
        self._frozen = 0
        self._cache: StateCache | None = None
        self._recomputes = False

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        packing = Packing(texts, self.device)
        ops = _Torch(packing, self.training)
        if self._cache:
            weight = self._layers[0].feed.output.weight
            states = self._cache.states(texts, compute_dtype(weight), self._run_frozen).to(weight)
            states = pad(states, (0, 0, 0, len(packing.ids) - len(states)))
        else:
            states = embed(ops, embeddings_of(self.model))
        for layer in self._layers[self._frozen :]:
            run = partial(run_layer, ops, layer, firsts=layer is self._layers[-1])
            states = checkpoint(run, states, use_reentrant=False) if self._recomputes else run(states)
        return states

    def freeze(self, layers: int, cache: Path) -> None:
        """Frozen layers run without dropout, and so only once for each text."""
        super().freeze(layers, cache)
        self._frozen, self._cache = layers, StateCache(cache, f"{self.fingerprint}-{layers}")

    def recompute_activations(self) -> None:
        self._recomputes = True

    @torch.no_grad()
    def _run_frozen(self, texts: Sequence[Tokens]) -> Sequence[Tensor]:
        packing = Packing(texts, self.device)
        ops = _Torch(packing, training=False)
        states = embed(ops, embeddings_of(self.model))
        for layer in self._layers[: self._frozen]:
            states = run_layer(ops, layer, states)
        return states[: sum(packing.lengths)].split(packing.lengths)


@dataclass(frozen=True)
class _Torch:
    """The architecture's operations, on (tokens, size) matrices."""

    packing: Packing
    training: bool

    add = staticmethod(torch.add)
    gelu = staticmethod(gelu)

    def look_up(self, tables: Embeddings) -> Iterator[Tensor]:
        yield tables.words(self.packing.ids)
        yield tables.positions(self.packing.positions + tables.first_position)
        if table := tables.segments:
            yield table(self.packing.segments) if table.num_embeddings > 1 else table.weight

    def norm(self, states: Tensor, norm: nn.LayerNorm) -> Tensor:
        return norm(states)

    def dropout(self, states: Tensor, share: float) -> Tensor:
        return dropout(states, share * self.training)

    def linear(self, states: Tensor, *linears: nn.Linear) -> list[Tensor]:
        low = states.to(compute_dtype(states))  # autocast would cast it again for each reader
        return [linear(low) for linear in linears]

    def firsts(self, states: Tensor) -> Tensor:
        return states[self.packing.starts]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, layer: Layer, firsts: bool) -> Tensor:
        packing, dropped = self.packing, layer.attention_dropout * self.training
        queries = packing.to_buckets(query, firsts=firsts)
        buckets = zip(queries, *map(packing.to_buckets, (key, value)), packing.masks, strict=True)
        attended = [attention(q, k, v, mask, layer.heads, dropped) for q, k, v, mask in buckets]
        return packing.from_buckets(attended, firsts=firsts)
