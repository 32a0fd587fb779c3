"""BERT-like encoders and the heads, written as ONNX nodes.

Tracing is slow and gives a slower graph. Every export is checked against torch, so the two cannot part.
"""

from collections.abc import Iterator
from functools import partial

from torch import Tensor, nn

from deadpan.model.runtime import IDS, SEGMENTS
from deadpan.training.encoders.anatomy import Embeddings, Layer, embeddings_of, layers_of
from deadpan.training.encoders.architecture import embed, run_layer
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.export.graph import CONTRIB, Graph
from deadpan.training.network import LinearHead, Network, SharedPrivateHead


class LayerWriter:
    """The architecture's operations, on (texts, length, size) values. Weights keep `network`'s names."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._graph, self._network = graph, network
        self._add, self.add, self.gelu = graph.add, partial(graph.add, "Add"), partial(graph.add, "Gelu")
        self._names: dict[Tensor, str] = {weight: name for name, weight in network.named_parameters()}

    def bert(self, encoder: PackedEncoder) -> str:
        """`z`: (texts, size)."""
        states, layers = embed(self, embeddings_of(encoder.model)), layers_of(encoder.model)
        for layer in layers:
            states = run_layer(self, layer, states, firsts=layer is layers[-1])
        return self._add("Flatten", states)

    def head(self, task: int, z: str) -> str:
        """The task's logits: (texts, classes)."""
        add, head, shared = self._add, self._network.heads[task], self._network.shared
        if isinstance(head, LinearHead):
            return self._output(z, head.output)
        assert isinstance(head, SharedPrivateHead)
        assert shared is not None
        features = add("Tanh", self._linear(z, head.private, shared))  # [v, u]
        return self._output(
            add("Relu", self._linear(features, head.classifier.hidden)), head.classifier.output
        )

    def look_up(self, tables: Embeddings) -> Iterator[str]:
        add, constant = self._add, self._graph.constant
        yield add("Gather", self._weight(tables.words.weight), IDS)
        first = constant([tables.first_position])
        end = add("Add", add("Shape", IDS, start=1), first)
        yield add("Slice", self._weight(tables.positions.weight), first, end)
        if table := tables.segments:
            given = SEGMENTS in self._graph.inputs and table.num_embeddings > 1
            yield add("Gather", self._weight(table.weight), SEGMENTS if given else constant(0))

    def norm(self, states: str, norm: nn.LayerNorm) -> str:
        weight, bias = self._weight(norm.weight), self._weight(norm.bias)
        return self._add("LayerNormalization", states, weight, bias, epsilon=norm.eps)

    def dropout(self, states: str, share: float) -> str:
        return states

    def linear(self, states: str, *linears: nn.Linear) -> list[str]:
        joined, parts = self._linear(states, *linears), len(linears)
        return (
            self._graph.add_many("Split", parts, joined, axis=-1, num_outputs=parts)
            if parts > 1
            else [joined]
        )

    def firsts(self, states: str) -> str:
        return self._add("Slice", states, *map(self._graph.constant, ([0], [1], [1])))

    def attend(self, query: str, key: str, value: str, layer: Layer, firsts: bool) -> str:
        return self._add("MultiHeadAttention", query, key, value, num_heads=layer.heads, domain=CONTRIB)

    def _linear(self, states: str, *linears: nn.Linear) -> str:
        """Layers that read the same input are one product, with their outputs side by side."""
        weight = self._add("Concat", *(self._weight(linear.weight) for linear in linears), axis=0)
        bias = self._add("Concat", *(self._weight(linear.bias) for linear in linears), axis=0)
        return self._add("Add", self._add("MatMul", states, self._add("Transpose", weight)), bias)

    def _output(self, features: str, linear: nn.Linear) -> str:
        # The quantiser takes only `MatMul`, so the logits' own layer stays exact.
        return self._add("Gemm", features, self._weight(linear.weight), self._weight(linear.bias), transB=1)

    def _weight(self, weight: Tensor) -> str:
        name = self._names[weight]
        self._graph.arrays[name] = weight.numpy(force=True)
        return name
