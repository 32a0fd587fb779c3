"""int8 forms of a graph's matrix products, and how much each one loses."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper

from deadpan.arrays import Floats, Integers
from deadpan.model.runtime import IDS
from deadpan.training.export.graph import CONTRIB, Graph

# Without VNNI, x86 adds two u8 × s8 products in 16 bits: 2 · 255 · 63 fits, and 2 · 255 · 127 does not.
WEIGHT_LIMIT = 63
_NARROWEST = 16  # a thinner matrix gains nothing
_OUTLIER_SHARE = 0.01
_WORTH_MORE_WORK = 0.015  # of relative error
_JUDGED_TOKENS = 256


class Product(NamedTuple):
    """`output = input @ weight + bias`, with constant `weight` (inputs, outputs) and `bias`."""

    input: str
    output: str
    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Int8Product:
    input: str
    output: str
    arrays: dict[str, np.ndarray]
    error: float  # of a typical token, relative to the spread of the exact output

    def nodes(self) -> list[NodeProto]:
        def part(name: str) -> str:
            return f"{self.output}.{name}"

        split, smoothed = "outliers" in self.arrays, "smoothing" in self.arrays
        even = part("even") if smoothed else self.input
        levels = [part("step"), part("zero")]
        factors = [
            part("rounded"),
            part("weight"),
            part("step"),
            part("scale"),
            part("zero"),
            "",
            part("bias"),
        ]
        nodes = [
            *[helper.make_node("Mul", [self.input, part("smoothing")], [even])] * smoothed,
            helper.make_node("QuantizeLinear", [even, *levels], [part("rounded")]),
            helper.make_node(
                "MatMulIntegerToFloat", factors, [part("ordinary") if split else self.output], domain=CONTRIB
            ),
        ]
        if split:
            nodes += [
                helper.make_node("Gather", [self.input, part("outliers")], [part("large")], axis=-1),
                helper.make_node("MatMul", [part("large"), part("outlier_weight")], [part("exact")]),
                helper.make_node("Add", [part("ordinary"), part("exact")], [self.output]),
            ]
        return nodes

    def named_arrays(self) -> dict[str, np.ndarray]:
        return {f"{self.output}.{part}": array for part, array in self.arrays.items()}


def find_products(graph: Graph) -> list[Product]:
    makers = {output: node for node in graph.nodes for output in node.output}
    readers = defaultdict(list)
    for node in graph.nodes:
        for name in node.input:
            readers[name].append(node)

    def constant(name: str) -> np.ndarray | None:
        node = makers.get(name)
        if node is None or node.op_type not in ("Transpose", "Concat"):
            return graph.arrays.get(name)
        parts = [part for part in map(constant, node.input) if part is not None]
        options = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        if len(parts) < len(node.input):
            return None
        if node.op_type == "Transpose":
            return parts[0].transpose(options.get("perm"))
        return parts[0] if len(parts) == 1 else np.concatenate(parts, options["axis"])

    products = []
    for node in graph.nodes:
        weight = constant(node.input[1]) if node.op_type == "MatMul" else None
        if weight is None or weight.ndim != 2 or min(weight.shape) < _NARROWEST:
            continue
        following, *others = readers[node.output[0]] or [node]
        bias = constant(following.input[1]) if following.op_type == "Add" and not others else None
        if bias is None or bias.shape != weight.shape[1:]:
            following, bias = node, np.zeros(weight.shape[1], weight.dtype)
        products.append(Product(node.input[0], following.output[0], weight, bias))
    return products


def quantise(product: Product, inputs: Floats) -> Int8Product:
    """`inputs` (tokens, channels) are what the product read for some training texts.

    They fix the activations' range once and for all, so no text's rounding depends on its neighbours.
    A few channels of a transformer dwarf the rest, and would take that whole range. They can shrink while
    their weights grow (Xiao et al. 2023), or stay in full precision (Dettmers et al. 2022).
    The quickest form that is nearly as exact as the best one wins.
    """
    peaks = np.abs(inputs).max(axis=0)
    largest = np.argsort(-peaks)[: math.ceil(_OUTLIER_SHARE * len(peaks))]
    smoothing = (np.maximum(peaks / max(np.quantile(peaks, 0.9), 1e-6), 1) ** -0.7).astype(np.float32)

    forms = [_rounded(product, inputs, largest[:0]), _rounded(product, inputs, largest)]
    # Smoothing is one more pass over the inputs, and the split about two over the outputs.
    if len(peaks) <= product.weight.shape[1]:
        grown = product._replace(weight=product.weight / smoothing[:, None])
        even = _rounded(grown, inputs * smoothing, largest[:0])
        forms.insert(1, replace(even, arrays=even.arrays | {"smoothing": smoothing}))
    least = min(form.error for form in forms)
    return next(form for form in forms if not form.error > least + _WORTH_MORE_WORK)


def _rounded(product: Product, inputs: Floats, outliers: Integers) -> Int8Product:
    ordinary = np.delete(inputs, outliers, axis=1)
    low, high = ordinary.min(initial=0), ordinary.max(initial=1e-6)
    step = (high - low) / 255
    zero = np.round(-low / step)

    def seen(values: Floats) -> Floats:
        return np.asarray(np.round(values / step).clip(-zero, 255 - zero) * step)

    weight = product.weight.copy()
    weight[outliers] = 0  # so it does not matter that those channels are clipped
    scale = np.abs(weight).max(axis=0).clip(1e-12) / WEIGHT_LIMIT
    rounded = np.round(weight / scale)
    shared = inputs.mean(axis=0) @ weight - seen(inputs).mean(axis=0) @ rounded * scale
    arrays = {
        "step": np.array(step, np.float32),
        "zero": np.array(zero, np.uint8),
        "weight": rounded.astype(np.int8),
        "scale": scale,
        "bias": product.bias + shared,  # takes the error that all tokens share
    }
    if len(outliers):
        arrays |= {"outliers": outliers, "outlier_weight": product.weight[outliers]}

    judged = inputs[:: max(1, len(inputs) // _JUDGED_TOKENS)]
    exact = judged @ product.weight
    miss = exact - seen(judged) @ rounded * scale - judged[:, outliers] @ product.weight[outliers] - shared
    spread = _typical_norm(exact - np.median(exact, axis=0)) + 1e-6
    return Int8Product(product.input, product.output, arrays, _typical_norm(miss) / spread)


def _typical_norm(tokens: Floats) -> float:
    """The median. In a large encoder a few tokens are so large that a mean would hide the rest's ruin."""
    return float(np.median(np.linalg.norm(tokens, axis=1)))


def with_int8_words(graph: Graph) -> Graph:
    """A copy of `graph` whose word vectors are int8, with a scale for each word."""
    copy = replace(graph, nodes=[], arrays=dict(graph.arrays))
    for node in graph.nodes:
        table = graph.arrays.get(node.input[0]) if node.op_type == "Gather" and node.input[1] == IDS else None
        if table is None or table.ndim != 2:
            copy.nodes.append(node)
            continue
        scale = np.abs(table).max(axis=1, keepdims=True).clip(1e-12) / 127
        rounded, scales, wide = (f"{node.output[0]}.{part}" for part in ("rounded", "scales", "wide"))
        copy.nodes += [
            helper.make_node(
                "Gather", [copy.constant(np.round(table / scale).astype(np.int8)), IDS], [rounded]
            ),
            helper.make_node("Gather", [copy.constant(scale), IDS], [scales]),
            helper.make_node("Cast", [rounded], [wide], to=TensorProto.FLOAT),
            helper.make_node("Mul", [wide, scales], node.output),
        ]
    return copy


def with_int8(graph: Graph, products: Sequence[Int8Product]) -> Graph:
    """A copy of `graph` in which `products` replace their exact forms."""
    replaced = {product.output: product.nodes() for product in products}
    nodes = [new for node in graph.nodes for new in replaced.get(node.output[0], [node])]
    arrays = {name: array for product in products for name, array in product.named_arrays().items()}
    return replace(graph, nodes=nodes, arrays=graph.arrays | arrays)
