"""An encoder's graph against its forward pass in torch."""

import numpy as np
import pytest
import torch
from transformers import AutoModel

from deadpan.model.runtime import IDS, SEGMENTS, Runtime
from deadpan.text.tokens import Tokens
from deadpan.training.encoders.anatomy import has_fast_path
from deadpan.training.encoders.hub import load_pretrained
from deadpan.training.encoders.packed import PackedEncoder
from deadpan.training.encoders.transformer import TransformerEncoder
from deadpan.training.export.graph import Graph
from deadpan.training.export.int8 import with_int8, with_int8_words
from deadpan.training.export.layers import LayerWriter
from deadpan.training.export.tracing import trace
from tests.tiny import make_encoder

_random = np.random.default_rng(0)
PAIRS = [
    Tokens(_random.integers(5, 60, n).tolist(), [0] * (n - n // 2) + [1] * (n // 2)) for n in (2, 9, 9, 40)
]
ALONE = [Tokens(text.ids, [0] * len(text.ids)) for text in PAIRS]


def exported(folder, family, inputs=(IDS,), pooling="first", **options):
    pretrained = load_pretrained(AutoModel, str(make_encoder(folder, family, **options)), None, None)
    fast = has_fast_path(pretrained.model.config)
    encoder = (PackedEncoder if fast else TransformerEncoder)(pretrained, pooling=pooling)
    encoder.eval().requires_grad_(False)
    graph = Graph(inputs=inputs)
    graph.outputs[LayerWriter(graph, encoder).bert(encoder) if fast else trace(graph, encoder)] = encoder.size
    return encoder, graph


def run(graph, folder, texts):
    graph.save(folder / "graph.onnx", {})
    return Runtime(folder / "graph.onnx", graph.inputs).run(texts)[0]


@pytest.mark.parametrize(
    ("family", "reads_segments"),
    [("bert", True), ("roberta", False), ("distilbert", False), ("electra", True), ("mpnet", False)],
)
def test_a_graph_takes_segments_when_asked(tmp_path, family, reads_segments):
    encoder, graph = exported(tmp_path, family, (IDS, SEGMENTS))
    assert encoder.reads_segments == reads_segments
    assert torch.equal(encoder(PAIRS), encoder(ALONE)) != reads_segments
    np.testing.assert_allclose(run(graph, tmp_path, PAIRS), encoder(PAIRS), atol=1e-5)


@pytest.mark.parametrize(("family", "pooling"), [("bert", "first"), ("bert", "mean"), ("electra", "mean")])
def test_otherwise_a_graph_takes_only_ids_however_it_pools(tmp_path, family, pooling):
    encoder, graph = exported(tmp_path, family, pooling=pooling)
    np.testing.assert_allclose(run(graph, tmp_path, PAIRS), encoder(ALONE), atol=1e-5)


@pytest.mark.parametrize("pooling", ["first", "mean"])
@pytest.mark.parametrize("options", [{}, dict.fromkeys(["attention_bias", "mlp_bias", "norm_bias"], True)])
def test_modernbert_is_written_with_its_rotations_and_windows(tmp_path, pooling, options):
    encoder, graph = exported(tmp_path, "modernbert", pooling=pooling, layers=3, **options)
    assert isinstance(encoder, PackedEncoder)
    np.testing.assert_allclose(run(graph, tmp_path, ALONE), encoder(ALONE), atol=1e-5)


def test_an_int8_graph_keeps_its_inputs(tmp_path):
    encoder, graph = exported(tmp_path, "bert", (IDS, SEGMENTS))
    found = run(with_int8(with_int8_words(graph), []), tmp_path, PAIRS)
    np.testing.assert_allclose(found, encoder(PAIRS), atol=0.03)
