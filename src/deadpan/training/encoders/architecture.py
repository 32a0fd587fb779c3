"""What a BERT-like encoder computes, over operations that torch and the ONNX writer each supply."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Protocol, TypeVar

from torch import nn

from deadpan.training.encoders.anatomy import Embeddings, Half, Layer

V = TypeVar("V")  # a vector for each token: a tensor, or the name of a value in a graph


class Operations(Protocol[V]):
    def look_up(self, tables: Embeddings) -> Iterable[V]: ...
    def add(self, left: V, right: V, /) -> V: ...
    def gelu(self, states: V, /) -> V: ...
    def norm(self, states: V, norm: nn.LayerNorm) -> V: ...
    def dropout(self, states: V, share: float) -> V: ...
    def linear(self, states: V, *linears: nn.Linear) -> Sequence[V]: ...
    def firsts(self, states: V) -> V: ...
    def attend(self, query: V, key: V, value: V, layer: Layer, firsts: bool) -> V: ...


def embed(ops: Operations[V], tables: Embeddings) -> V:
    return ops.dropout(ops.norm(reduce(ops.add, ops.look_up(tables)), tables.norm), tables.dropout)


def run_layer(ops: Operations[V], layer: Layer, states: V, *, firsts: bool = False) -> V:
    """With `firsts` only [CLS] leaves the layer, which then needs one query and one feed-forward a text."""
    if firsts:
        key, value = ops.linear(states, *layer.attention.inputs[1:])
        states = ops.firsts(states)
        (query,) = ops.linear(states, layer.attention.inputs[0])
    else:
        query, key, value = ops.linear(states, *layer.attention.inputs)
    states = _rejoin(ops, layer.attention, states, ops.attend(query, key, value, layer, firsts))
    return _rejoin(ops, layer.feed, states, ops.gelu(*ops.linear(states, *layer.feed.inputs)))


def _rejoin(ops: Operations[V], half: Half, states: V, inner: V) -> V:
    (change,) = ops.linear(inner, half.output)
    return ops.norm(ops.add(ops.dropout(change, half.dropout), states), half.norm)
