"""The fast path. It computes what an encoder's own forward pass does, and less besides."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.checkpoint import checkpoint

from deadpan.text.tokens import Tokens
from deadpan.training.encoders.anatomy import embeddings_of, layers_of
from deadpan.training.encoders.architecture import embed, run_last_layer, run_layer
from deadpan.training.encoders.cache import StateCache
from deadpan.training.encoders.hub import Pretrained
from deadpan.training.encoders.kernels import compute_dtype
from deadpan.training.encoders.operations import TorchOperations
from deadpan.training.encoders.packing import Packing
from deadpan.training.encoders.transformer import TransformerEncoder


class PackedEncoder(TransformerEncoder):
    def __init__(self, pretrained: Pretrained, *, pooling: str = "first") -> None:
        super().__init__(pretrained, pooling=pooling)
        self._layers = layers_of(self.model)
        self._frozen = 0
        self._cache: StateCache | None = None
        self._recomputes = False

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        weight = self._layers[0].feed.output.weight
        packing, dtype = Packing(texts, weight.device), compute_dtype(weight)
        ops = TorchOperations(packing, dtype, self.training, self.adapters)
        *lower, last = self._layers[self._frozen :]
        on_gpu = _is_gpu(weight.device)
        if on_gpu and not self.adapters and dtype != weight.dtype:
            ops.prepare(lower)  # a CPU casts each weight as it is needed, while it is in the cache
        if not self._cache:
            states = embed(ops, embeddings_of(self.model))
        elif on_gpu:  # which runs the frozen layers sooner than the disk gives their output
            states = self._run_frozen(packing, dtype)
        else:
            states = self._cache.states(texts, dtype, partial(self._states_to_cache, dtype)).to(weight)
            states = pad(states, (0, 0, 0, len(packing.ids) - len(states)))
        for layer in lower:
            states = self._run(partial(run_layer, ops, layer), states)
        return self._run(partial(run_last_layer, ops, last, pooling=self.pooling), states)

    def freeze(self, layers: int, cache: Path) -> None:
        """Frozen layers run without dropout, and so only once for each text."""
        super().freeze(layers, cache)
        self._frozen, self._cache = layers, StateCache(cache, f"{self.fingerprint}-{layers}")

    def recompute_activations(self) -> None:
        self._recomputes = True

    def _run(self, layer: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
        return checkpoint(layer, states, use_reentrant=False) if self._recomputes else layer(states)

    @torch.no_grad()
    def _run_frozen(self, packing: Packing, dtype: torch.dtype) -> Tensor:
        ops = TorchOperations(packing, dtype)
        states = embed(ops, embeddings_of(self.model))
        for layer in self._layers[: self._frozen]:
            states = run_layer(ops, layer, states)
        return states

    def _states_to_cache(self, dtype: torch.dtype, texts: Sequence[Tokens]) -> Sequence[Tensor]:
        packing = Packing(texts, self.device)
        return self._run_frozen(packing, dtype)[: sum(packing.lengths)].split(packing.lengths)


def _is_gpu(device: torch.device) -> bool:
    return device.type != "cpu"
