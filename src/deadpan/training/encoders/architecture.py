"""What an encoder on the fast path computes, over operations that torch and the ONNX writer each supply."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Protocol, TypeVar

from torch import nn

from deadpan.training.encoders.anatomy import Embeddings, Half, Layer

V = TypeVar("V")  # a vector for each token: a tensor, or the name of a value in a graph


class Operations(Protocol[V]):
    def look_up(self, tables: Embeddings) -> Iterable[V]: ...
    def add(self, left: V, right: V, /) -> V: ...
    def multiply(self, left: V, right: V, /) -> V: ...
    def gelu(self, states: V, /) -> V: ...
    def norm(self, states: V, norm: nn.LayerNorm | None) -> V: ...
    def dropout(self, states: V, share: float) -> V: ...
    def split(self, states: V, parts: int) -> Sequence[V]: ...

    def linear(self, states: V, *linears: nn.Linear) -> V:
        """One product, with the layers' outputs side by side."""

    def attend(self, joined: V, layer: Layer, query: V | None = None) -> V:
        """`joined` holds queries, keys and values. Given one `query` a text, it holds only the last two."""

    def first(self, states: V) -> V:
        """A vector for each text: its first token's."""

    def mean(self, states: V) -> V:
        """A vector for each text: the mean of its tokens'."""


def embed(ops: Operations[V], tables: Embeddings) -> V:
    return ops.dropout(ops.norm(reduce(ops.add, ops.look_up(tables)), tables.norm), tables.dropout)


def run_layer(ops: Operations[V], layer: Layer, states: V) -> V:
    joined = ops.linear(ops.norm(states, layer.attention.norm_before), *layer.attention.inputs)
    return _after_attention(ops, layer, states, ops.attend(joined, layer))


def run_last_layer(ops: Operations[V], layer: Layer, states: V, pooling: str) -> V:
    """`z`. If only [CLS] leaves the layer, it needs one feed-forward a text, and in BERT one query."""
    if pooling == "mean":
        return ops.mean(run_layer(ops, layer, states))
    read, (query, *others) = ops.norm(states, layer.attention.norm_before), layer.attention.inputs
    if others:
        attended = ops.attend(ops.linear(read, *others), layer, ops.linear(ops.first(read), query))
    else:
        attended = ops.first(ops.attend(ops.linear(read, query), layer))
    return _after_attention(ops, layer, ops.first(states), attended)


def _after_attention(ops: Operations[V], layer: Layer, states: V, attended: V) -> V:
    states = _rejoin(ops, layer.attention, states, attended)
    wide = ops.linear(ops.norm(states, layer.feed.norm_before), *layer.feed.inputs)
    if layer.gated:
        signal, gate = ops.split(wide, 2)
        inner = ops.multiply(ops.gelu(signal), gate)
    else:
        inner = ops.gelu(wide)
    return _rejoin(ops, layer.feed, states, ops.dropout(inner, layer.feed.inner_dropout))


def _rejoin(ops: Operations[V], half: Half, states: V, inner: V) -> V:
    change = ops.dropout(ops.linear(inner, half.output), half.output_dropout)
    return ops.norm(ops.add(change, states), half.norm_after)
