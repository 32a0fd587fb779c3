"""Encoders on the fast path, and the heads, written as ONNX nodes.

Tracing is slow and gives a slower graph. Every export is checked against torch, so the two cannot part.
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from onnx import TensorProto
from torch import Tensor, nn

from deadpan.model.runtime import IDS, SEGMENTS
from deadpan.training.encoders.anatomy import Embeddings, Layer, Rotary, embeddings_of, layers_of
from deadpan.training.encoders.architecture import embed, run_last_layer, run_layer
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.export.graph import CONTRIB, Graph
from deadpan.training.network import LinearHead, Network, SharedPrivateHead


class LayerWriter:
    """The architecture's operations, on (texts, length, size) values. Weights keep `network`'s names."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._graph, self._network = graph, network
        self._add = graph.add
        self.add, self.multiply, self.gelu = (partial(graph.add, name) for name in ("Add", "Mul", "Gelu"))
        self._turns, self._window = cache(self._write_turns), cache(self._write_window)  # layers share them
        self._names: dict[Tensor, str] = {weight: name for name, weight in network.named_parameters()}

    def bert(self, encoder: PackedEncoder) -> str:
        """`z`: (texts, size)."""
        states, (*lower, last) = embed(self, embeddings_of(encoder.model)), layers_of(encoder.model)
        for layer in lower:
            states = run_layer(self, layer, states)
        return self._add("Flatten", run_last_layer(self, last, states, encoder.pooling))

    def head(self, task: int, z: str) -> str:
        """The task's logits: (texts, classes)."""
        add, head, shared = self._add, self._network.heads[task], self._network.shared
        if isinstance(head, LinearHead):
            return self._output(z, head.output)
        assert isinstance(head, SharedPrivateHead)
        assert shared is not None
        features = add("Tanh", self.linear(z, head.private, shared))  # [v, u]
        hidden = add("Relu", self.linear(features, head.classifier.hidden))
        logits = self._output(hidden, head.classifier.output)
        return logits if head.shortcut is None else self.add(logits, self._output(z, head.shortcut))

    def look_up(self, tables: Embeddings) -> Iterator[str]:
        add, constant = self._add, self._graph.constant
        yield add("Gather", self._weight(tables.words.weight), IDS)
        if table := tables.positions:
            first = constant([tables.first_position])
            end = add("Add", add("Shape", IDS, start=1), first)
            yield add("Slice", self._weight(table.weight), first, end)
        if table := tables.segments:
            given = SEGMENTS in self._graph.inputs and table.num_embeddings > 1
            yield add("Gather", self._weight(table.weight), SEGMENTS if given else constant(0))

    def norm(self, states: str, norm: nn.LayerNorm | None) -> str:
        if norm is None:
            return states
        return self._add(
            "LayerNormalization", states, *map(self._weight, norm.parameters()), epsilon=norm.eps
        )

    def dropout(self, states: str, share: float) -> str:
        return states

    def split(self, states: str, parts: int) -> list[str]:
        return self._graph.add_many("Split", parts, states, axis=-1, num_outputs=parts)

    def linear(self, states: str, *linears: nn.Linear) -> str:
        weight = self._add("Concat", *(self._weight(linear.weight) for linear in linears), axis=0)
        product = self._add("MatMul", states, self._add("Transpose", weight))
        biases = [self._weight(linear.bias) for linear in linears if linear.bias is not None]
        return self.add(product, self._add("Concat", *biases, axis=0)) if biases else product

    def attend(self, joined: str, layer: Layer, query: str | None = None) -> str:
        query, key, value = [query, *self.split(joined, 2)] if query else self.split(joined, 3)
        contrib = partial(self._add, domain=CONTRIB)
        if layer.rotary:
            query, key = (
                contrib("RotaryEmbedding", each, *self._turns(layer.rotary)) for each in (query, key)
            )
        optional = [] if layer.window is None else ["", "", self._window(layer.window)]
        return contrib("MultiHeadAttention", query, key, value, *optional, num_heads=layer.heads)

    def first(self, states: str) -> str:
        return self._add("Slice", states, *map(self._graph.constant, ([0], [1], [1])))

    def mean(self, states: str) -> str:
        return self._add("ReduceMean", states, self._graph.constant([1]))

    def _places(self) -> str:
        """0, 1, 2… as a (length, 1) column of floats."""
        add, constant = self._add, self._graph.constant
        places = add("Range", constant(0), add("Squeeze", add("Shape", IDS, start=1)), constant(1))
        return add("Unsqueeze", add("Cast", places, to=TensorProto.FLOAT), constant([1]))

    def _write_turns(self, rotary: Rotary) -> tuple[str, str, str]:
        """The first position, and cosines and sines: (length, head size / 2)."""
        angles = self.multiply(self._places(), self._graph.constant(rotary.frequencies()))
        return self._graph.constant([0]), self._add("Cos", angles), self._add("Sin", angles)

    def _write_window(self, window: int) -> str:
        """What hides far tokens from attention: (1, 1, length, length)."""
        add, constant, places = self._add, self._graph.constant, self._places()
        distance = add("Abs", add("Sub", places, add("Transpose", places)))
        limit, hidden, shown = map(constant, np.array([window, -1e30, 0], np.float32))
        return add(
            "Unsqueeze", add("Where", add("Greater", distance, limit), hidden, shown), constant([0, 1])
        )

    def _output(self, features: str, linear: nn.Linear) -> str:
        # The quantiser takes only `MatMul`, so the logits' own layer stays exact.
        return self._add("Gemm", features, self._weight(linear.weight), self._weight(linear.bias), transB=1)

    def _weight(self, weight: Tensor) -> str:
        name = self._names[weight]
        self._graph.arrays[name] = weight.numpy(force=True)
        return name
