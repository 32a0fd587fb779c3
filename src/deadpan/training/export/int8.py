"""int8 forms of a graph's matrix products, and how much each one loses."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from onnx import NodeProto, helper

from deadpan.model.calibration import Floats
from deadpan.training.export.graph import CONTRIB, Graph

# Without VNNI, x86 adds two u8 × s8 products in 16 bits: 2 · 255 · 63 fits, and 2 · 255 · 127 does not.
WEIGHT_LIMIT = 63
_NARROWEST = 16  # a thinner matrix gains nothing
_OUTLIER_SHARE = 0.01
_WORTH_SPLITTING = 0.01  # of relative error; the split costs three more passes over the activations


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
    arrays: dict[str, np.ndarray]  # weight, scale and bias, and perhaps three more for the outliers
    error: float  # relative to the spread of the exact output

    def nodes(self) -> list[NodeProto]:
        def part(name: str) -> str:
            return f"{self.output}.{name}"

        def int8(source: str, output: str) -> NodeProto:
            inputs = [source, part("weight"), part("scale"), "", part("bias")]
            return helper.make_node("DynamicQuantizeMatMul", inputs, [output], domain=CONTRIB)

        if "outliers" not in self.arrays:
            return [int8(self.input, self.output)]
        return [
            helper.make_node("Mul", [self.input, part("ordinary")], [part("small")]),
            int8(part("small"), part("rounded")),
            helper.make_node("Gather", [self.input, part("outliers")], [part("large")], axis=-1),
            helper.make_node("MatMul", [part("large"), part("outlier_weight")], [part("exact")]),
            helper.make_node("Add", [part("rounded"), part("exact")], [self.output]),
        ]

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


def quantise(product: Product, samples: Sequence[Floats]) -> Int8Product:
    """`samples` are the product's inputs for a few texts, each (tokens, inputs).

    A few channels of a transformer's activations dwarf the rest, and would take the whole 8-bit range.
    Where it pays, they stay in full precision (Dettmers et al. 2022).
    """
    inputs = np.concatenate(samples)
    exact = inputs @ product.weight

    def attempt(outliers: np.ndarray) -> Int8Product:
        ordinary = np.ones(len(product.weight), np.float32)
        ordinary[outliers] = 0
        weight = product.weight * ordinary[:, None]
        scale = np.abs(weight).max(axis=0).clip(1e-12) / WEIGHT_LIMIT
        rounded = np.round(weight / scale)
        seen = np.concatenate([_as_uint8(text * ordinary) for text in samples])
        miss = exact - seen @ rounded * scale - inputs[:, outliers] @ product.weight[outliers]
        # Whatever part of the error is the same for every token goes into the bias.
        arrays = {"weight": rounded.astype(np.int8), "scale": scale, "bias": product.bias + miss.mean(axis=0)}
        if len(outliers):
            arrays |= {"ordinary": ordinary, "outliers": outliers, "outlier_weight": product.weight[outliers]}
        error = np.sqrt(miss.var(axis=0).sum() / (exact.var(axis=0).sum() + 1e-12))
        return Int8Product(product.input, product.output, arrays, float(error))

    largest = np.argsort(-np.abs(inputs).max(axis=0))
    plain, split = attempt(largest[:0]), attempt(largest[: math.ceil(_OUTLIER_SHARE * len(largest))])
    return split if plain.error - split.error > _WORTH_SPLITTING else plain


def with_int8(graph: Graph, products: Sequence[Int8Product]) -> Graph:
    """A copy of `graph` in which `products` replace their exact forms."""
    replaced = {product.output: product.nodes() for product in products}
    nodes = [new for node in graph.nodes for new in replaced.get(node.output[0], [node])]
    arrays = {name: array for product in products for name, array in product.named_arrays().items()}
    return Graph(nodes, graph.arrays | arrays, graph.outputs)


def _as_uint8(values: Floats) -> Floats:
    """What ONNX Runtime's rounding to 256 levels leaves of one text's activations."""
    step = max((max(values.max(), 0) - min(values.min(), 0)) / 255, 1e-12)
    return np.asarray(np.round(values / step) * step)
