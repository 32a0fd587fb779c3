"""An ONNX graph whose weights stay in the folder's safetensors files, stored once and with no 2 GB limit."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

from deadpan.model.runtime import IDS, InputName

OPSET = 20
CONTRIB = "com.microsoft"  # ONNX Runtime's own operators


class Place(NamedTuple):
    """ONNX's fields for external data."""

    location: str
    offset: int
    length: int


def store(path: Path, arrays: Mapping[str, np.ndarray]) -> dict[str, Place]:
    """Write a safetensors file, and return where each array's bytes lie in it."""
    save_file(
        {name: np.require(array, requirements="C") for name, array in arrays.items()}, path, {"format": "pt"}
    )
    path.chmod(path.parent.stat().st_mode & 0o666)  # safetensors leaves it readable by its owner alone
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    spans = {name: header[name]["data_offsets"] for name in arrays}
    return {name: Place(path.name, start + first, last - first) for name, (first, last) in spans.items()}


@dataclass
class Graph:
    nodes: list[NodeProto] = field(default_factory=list)  # in the order that they run
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)  # each head's logits, and its number of classes
    inputs: tuple[InputName, ...] = (IDS,)

    def constant(self, value: Any) -> str:
        name = f"constant.{len(self.arrays)}"
        self.arrays[name] = np.asarray(value)
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.add_many(operator, 1, *inputs, **attributes)[0]

    def add_many(self, operator: str, outputs: int, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"{operator}.{len(self.nodes)}.{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def save(self, path: Path, places: Mapping[str, Place], *, taps: Sequence[str] = ()) -> None:
        """Arrays without a place go into the file itself. `taps` are inner values to output as well."""
        needed, nodes = {*self.outputs, *taps}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(_inputs(node))
                nodes.append(node)
        shapes: dict[str, Any] = {name: ["texts", classes] for name, classes in self.outputs.items()}
        graph = helper.make_graph(
            nodes[::-1],
            "deadpan",
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "length"])
                for name in self.inputs
            ],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, shapes.get(name))
                for name in [*shapes, *taps]
            ],
            [_tensor(name, array, places.get(name)) for name, array in self.arrays.items() if name in needed],
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        onnx.save(
            helper.make_model(graph, opset_imports=opsets, ir_version=10, producer_name="deadpan"), path
        )


def _inputs(node: NodeProto) -> Iterator[str]:
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:  # the branches of an `If` read outer values
            yield from _inputs(inner)


def _tensor(name: str, array: np.ndarray, place: Place | None) -> TensorProto:
    if place is None:
        return numpy_helper.from_array(array, name)
    tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in place._asdict().items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor
