"""Any other encoder becomes ONNX nodes through torch's exporter."""

import logging
import warnings

import onnx_ir
import torch
from torch import Tensor, nn

from deadpan.model.runtime import IDS
from deadpan.training.encoders.base import Encoder
from deadpan.training.export.graph import OPSET, Graph


class _Unpadded(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder  # named as in `Network`, so that the weights keep their names

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        ids, *segments = inputs
        return self.encoder.read(ids, torch.ones_like(ids, dtype=torch.bool), *segments)


def trace(graph: Graph, encoder: Encoder) -> str:
    """Add the encoder to `graph`, and return `z`: (texts, size)."""
    names = graph.inputs if encoder.reads_segments else (IDS,)
    examples = tuple(torch.ones((2, 4), dtype=torch.long, device=encoder.device) for _ in names)
    exporter_log = logging.getLogger("torch.onnx")
    level = exporter_log.level
    exporter_log.setLevel(logging.ERROR)  # it lists each torchvision operator that it lacks
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Unpadded(encoder).eval(),
                (examples,),
                input_names=names,
                dynamic_shapes=(({0: "texts", 1: "length"},) * len(names),),
                opset_version=OPSET,
                optimize=False,  # it would fold transposes into copies of the weights
                verbose=False,
            )
    finally:
        exporter_log.setLevel(level)
    assert program is not None
    traced = program.model.graph
    for node in traced.all_nodes():
        node.metadata_props.clear()  # stack traces, which name this machine's folders
    graph.nodes += map(onnx_ir.serde.serialize_node, traced)
    graph.arrays |= {
        name: value.const_value.numpy() for name, value in traced.initializers.items() if value.const_value
    }
    return str(traced.outputs[0].name)
