"""The fast path for BERT-like encoders. It computes what their own forward pass does, and less besides."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import gelu, pad
from torch.utils.checkpoint import checkpoint

from deadpan.text.tokens import Tokens
from deadpan.training.encoders.anatomy import Layer, embeddings_of, layers_of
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
        if self._cache:
            weight = self._layers[0].query.weight
            states = self._cache.states(texts, compute_dtype(weight), self._run_frozen).to(weight)
            states = pad(states, (0, 0, 0, len(packing.ids) - len(states)))
        else:
            states = self._embed(packing, self.training)
        for layer in self._layers[self._frozen :]:
            # Only [CLS] leaves the last layer, so it needs one query and one feed-forward a text.
            run = partial(
                _run_layer, layer, packing, training=self.training, firsts=layer is self._layers[-1]
            )
            states = checkpoint(run, states, use_reentrant=False) if self._recomputes else run(states)
        return states

    def freeze(self, layers: int, cache: Path) -> None:
        """Frozen layers run without dropout, and so only once for each text."""
        super().freeze(layers, cache)
        self._frozen, self._cache = layers, StateCache(cache, f"{self.fingerprint}-{layers}")

    def recompute_activations(self) -> None:
        self._recomputes = True

    def _embed(self, packing: Packing, training: bool) -> Tensor:
        tables = embeddings_of(self.model)
        states = tables.words(packing.ids) + tables.positions(packing.positions + tables.first_position)
        if tables.segments is not None:
            states = states + tables.segments.weight[0]
        return dropout(tables.norm(states), tables.dropout * training)

    @torch.no_grad()
    def _run_frozen(self, texts: Sequence[Tokens]) -> Sequence[Tensor]:
        packing = Packing(texts, self.device)
        states = self._embed(packing, training=False)
        for layer in self._layers[: self._frozen]:
            states = _run_layer(layer, packing, states, training=False, firsts=False)
        return states[: sum(packing.lengths)].split(packing.lengths)


def _run_layer(layer: Layer, packing: Packing, states: Tensor, *, training: bool, firsts: bool) -> Tensor:
    """(tokens, size) → (tokens, size) or, with `firsts`, (texts, size)."""

    def by_head(packed: Tensor, *, firsts: bool = False) -> list[Tensor]:
        buckets = packing.to_buckets(packed, firsts=firsts)
        return [bucket.unflatten(-1, (layer.heads, -1)).transpose(1, 2) for bucket in buckets]

    low = states.to(compute_dtype(states))  # autocast would cast it again for each reader
    keys, values = by_head(layer.key(low)), by_head(layer.value(low))
    if firsts:
        states, low = states[packing.starts], low[packing.starts]
    queries = by_head(layer.query(low), firsts=firsts)
    attended = [
        attention(*bucket, layer.attention_dropout * training).transpose(1, 2).flatten(2)
        for bucket in zip(queries, keys, values, packing.masks, strict=True)
    ]
    mixed = layer.mix(packing.from_buckets(attended, firsts=firsts))
    states = layer.mix_norm(states + dropout(mixed, layer.mix_dropout * training))
    fed = layer.contract(gelu(layer.expand(states)))
    return layer.contract_norm(states + dropout(fed, layer.contract_dropout * training))
