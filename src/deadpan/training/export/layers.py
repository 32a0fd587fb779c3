"""BERT-like encoders and the heads, written as ONNX nodes.

Tracing is slow and gives a slower graph. Every export is checked against torch, so the two cannot part.
"""

from torch import Tensor, nn

from deadpan.model.runtime import IDS
from deadpan.training.encoders.anatomy import Layer, embeddings_of, layers_of
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.export.graph import CONTRIB, Graph
from deadpan.training.network import LinearHead, Network, SharedPrivateHead


class LayerWriter:
    """Weights keep the names that they have in `network`."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._graph, self._network = graph, network
        self._add = graph.add
        self._names: dict[Tensor, str] = {weight: name for name, weight in network.named_parameters()}

    def bert(self, encoder: PackedEncoder) -> str:
        """`z`: (texts, size)."""
        add, constant = self._add, self._graph.constant
        tables, layers = embeddings_of(encoder.model), layers_of(encoder.model)
        first = constant([tables.first_position])
        end = add("Add", add("Shape", IDS, start=1), first)
        places = add("Slice", self._weight(tables.positions.weight), first, end)
        if tables.segments is not None:
            places = add("Add", places, add("Gather", self._weight(tables.segments.weight), constant(0)))
        words = add("Gather", self._weight(tables.words.weight), IDS)
        states = self._norm(add("Add", words, places), tables.norm)
        for layer in layers:
            states = self._layer(states, layer, firsts=layer is layers[-1])
        return add("Flatten", states)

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

    def _layer(self, states: str, layer: Layer, *, firsts: bool) -> str:
        add, constant = self._add, self._graph.constant
        if firsts:
            key, value = self._split(states, layer.key, layer.value)
            states = add("Slice", states, constant([0]), constant([1]), constant([1]))
            query = self._linear(states, layer.query)
        else:
            query, key, value = self._split(states, layer.query, layer.key, layer.value)
        attended = add("MultiHeadAttention", query, key, value, num_heads=layer.heads, domain=CONTRIB)
        states = self._norm(add("Add", self._linear(attended, layer.mix), states), layer.mix_norm)
        fed = self._linear(add("Gelu", self._linear(states, layer.expand)), layer.contract)
        return self._norm(add("Add", fed, states), layer.contract_norm)

    def _split(self, states: str, *linears: nn.Linear) -> list[str]:
        joined = self._linear(states, *linears)
        return self._graph.add_many("Split", len(linears), joined, axis=-1, num_outputs=len(linears))

    def _linear(self, states: str, *linears: nn.Linear) -> str:
        """Layers that read the same input are one product, with their outputs side by side."""
        weight = self._add("Concat", *(self._weight(linear.weight) for linear in linears), axis=0)
        bias = self._add("Concat", *(self._weight(linear.bias) for linear in linears), axis=0)
        return self._add("Add", self._add("MatMul", states, self._add("Transpose", weight)), bias)

    def _output(self, features: str, linear: nn.Linear) -> str:
        # The quantiser takes only `MatMul`, so the logits' own layer stays exact.
        return self._add("Gemm", features, self._weight(linear.weight), self._weight(linear.bias), transB=1)

    def _norm(self, states: str, norm: nn.LayerNorm) -> str:
        weight, bias = self._weight(norm.weight), self._weight(norm.bias)
        return self._add("LayerNormalization", states, weight, bias, epsilon=norm.eps)

    def _weight(self, weight: Tensor) -> str:
        name = self._names[weight]
        self._graph.arrays[name] = weight.numpy(force=True)
        return name
