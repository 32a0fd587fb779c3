"""The saved graphs against the trained network."""

import json
import logging
import re

import numpy as np
import onnx
import pytest
import torch
from safetensors.numpy import load_file
from safetensors.torch import save_file

from deadpan import DeadpanError
from deadpan.model.runtime import Runtime
from deadpan.text.inputs import Input
from deadpan.training import run
from deadpan.training.export import agreement, folder
from deadpan.training.methods import base
from tests import tiny

DEV = [text for text, _ in tiny.posts(400)[300:]]


@pytest.fixture
def trained(train, files, monkeypatch):
    """Train, and return the detector with the torch network's own scores for the dev texts."""

    def both(**settings):
        scores = []

        def watching(out, network, data, on_dev, *others, **options):
            ids = [network.encoder.tokenizer(Input(data.normaliser(text))) for text in DEV]
            scores.append(on_dev[0].calibration.probabilities(network.score(ids, exact=True).numpy())[:, 1])
            folder.write_model(out, network, data, on_dev, *others, **options)

        monkeypatch.setattr(run, "write_model", watching)
        return train(dev=files / "dev.csv", **tiny.LEARNS | settings), scores[0]

    return both


def saved(tmp_path):
    return json.loads((tmp_path / "model/deadpan.json").read_bytes())


def scores_of(detector):
    return np.array([prediction.score for prediction in detector.predict(DEV)])


# DistilBERT has no token_type_ids. ELECTRA is unknown to the fast path.
@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert", "electra"])
def test_the_exported_model_agrees_with_the_trained_one(trained, tmp_path, family):
    detector, expected = trained(encoder=tiny.make_encoder(tmp_path / family, family))
    found, threshold = scores_of(detector), saved(tmp_path)["heads"][0]["calibration"]["threshold"]
    assert saved(tmp_path)["graphs"][0]["precision"] == "int8"
    assert expected.std() > 0.2
    assert np.abs(found - expected).mean() < 0.02
    assert ((found >= threshold) != (expected >= threshold)).mean() < 0.02
    for graph in (tmp_path / "model").glob("*.onnx"):
        arrays = onnx.load(graph, load_external_data=False).graph.initializer
        outside = {each.data_location == each.EXTERNAL for each in arrays if np.prod(each.dims) >= 32 * 32}
        assert outside == {True}, "no weight is inside a graph, so there is no 2 GB limit"


@pytest.mark.parametrize("head", ["shared-private", "linear"])
def test_without_quantising_the_scores_are_the_trained_ones(trained, tmp_path, head):
    detector, expected = trained(quantise=False, head=head)
    np.testing.assert_allclose(scores_of(detector), expected, atol=1e-4)
    assert not list((tmp_path / "model").glob("int8*"))


@pytest.mark.parametrize("family", ["modernbert", "electra"])
def test_adapters_and_mean_pooling_give_an_ordinary_folder(trained, tmp_path, family):
    encoder = tiny.make_encoder(tmp_path / family, family)
    detector, expected = trained(encoder=encoder, adapters=4, pooling="mean", quantise=False)
    assert expected.std() > 0.2
    np.testing.assert_allclose(scores_of(detector), expected, atol=1e-4)
    assert saved(tmp_path)["provenance"]["config"]["pooling"] == "mean"
    before, after = (load_file(each / "model.safetensors") for each in (encoder, tmp_path / "model"))
    assert before.keys() == after.keys()
    changes = [after[name] - before[name] for name in before if (after[name] != before[name]).any()]
    assert {np.linalg.matrix_rank(change, tol=1e-5) for change in changes} == {4}


def test_weights_that_are_not_contiguous_are_exported(trained, monkeypatch):
    original = base.load_pretrained

    def transposed(*arguments):
        pretrained = original(*arguments)
        for weight in pretrained.model.encoder.parameters():
            weight.data = weight.data.T.contiguous().T if weight.ndim == 2 else weight.data
        return pretrained

    monkeypatch.setattr(base, "load_pretrained", transposed)
    detector, expected = trained(quantise=False)
    assert expected.std() > 0.2
    np.testing.assert_allclose(scores_of(detector), expected, atol=1e-4)


def test_int8_cannot_overflow_on_a_cpu_without_vnni(model):
    weights = [each for each in load_file(model / "int8.safetensors").values() if each.dtype == np.int8]
    largest = max(np.abs(each.astype(int)).max() for each in weights)
    assert 2 * 255 * largest <= np.iinfo(np.int16).max


def test_the_worst_products_return_to_full_precision(trained, tmp_path, monkeypatch, caplog):
    original, spoilt = agreement.quantise, []

    def two_bad(product, samples):
        result = original(product, samples)
        if product.weight.shape == (64, 32) and len(spoilt) < 2:
            spoilt.append(product.output)
            result.arrays["bias"] = result.arrays["bias"] + 50 * np.cos(np.arange(32, dtype=np.float32))
            return type(result)(result.input, result.output, result.arrays, error=9.0)
        return result

    monkeypatch.setattr(agreement, "quantise", two_bad)
    caplog.set_level(logging.INFO)
    detector, expected = trained()
    assert re.findall(r"int8 in (\d+) of 11", caplog.text) == ["9"]
    assert not {f"{name}.weight" for name in spoilt} & load_file(tmp_path / "model/int8.safetensors").keys()
    assert np.abs(scores_of(detector) - expected).mean() < 0.02


def test_where_int8_never_holds_the_model_stays_in_full_precision(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(agreement, "DRIFT_LIMIT", 0)
    detector, expected = trained()
    assert [graph["precision"] for graph in saved(tmp_path)["graphs"]] == ["float32"]
    np.testing.assert_allclose(scores_of(detector), expected, atol=1e-4)


def test_an_encoder_that_cannot_be_exported_is_refused_before_training(train, tmp_path, monkeypatch):
    def unsupported(*_, **__):
        raise RuntimeError("no such operator")

    monkeypatch.setattr(torch.onnx, "export", unsupported)
    with pytest.raises(DeadpanError, match="cannot be saved as a detector: no such operator"):
        train(encoder=tiny.make_encoder(tmp_path / "electra", "electra"))
    assert [path.name for path in tmp_path.iterdir()] == ["electra"]


def test_a_decoder_and_half_an_encoder_are_refused(train, tmp_path):
    with pytest.raises(DeadpanError, match="with a decoder"):
        train(encoder=tiny.make_encoder(tmp_path / "decoder", is_decoder=True))
    partial = tiny.make_encoder(tmp_path / "partial")
    save_file({"embeddings.LayerNorm.bias": torch.zeros(32)}, partial / "model.safetensors")
    with pytest.raises(DeadpanError, match="has no weights for"):
        train(encoder=partial)


def test_an_auxiliary_head_is_calibrated_on_rows_of_its_own(train, tmp_path):
    """Its labels are noise, four to one, and four steps leave its raw probabilities near a half."""
    rows = [(text, "ab"[row % 5 == 0]) for row, (text, _) in enumerate(tiny.posts(400, opening="our"))]
    detector = train(aux=tiny.write_csv(tmp_path / "noise.csv", rows))
    found = [each.auxiliary["noise"].probabilities["a"] for each in detector.predict(DEV, tasks="noise")]
    assert np.mean(found) == pytest.approx(0.8, abs=0.08)


def test_int8_that_spoils_only_an_auxiliary_head_is_not_kept(train, files, tmp_path, monkeypatch):
    run_graph = Runtime.run

    def spoiling(self, *arguments):
        outputs = run_graph(self, *arguments)
        if len(outputs) > 1 and list(tmp_path.glob(".*/int8.onnx")):
            outputs[1][:, 0] += 1e3
        return outputs

    monkeypatch.setattr(Runtime, "run", spoiling)
    train(aux=files / "topic.csv", **tiny.LEARNS)
    assert [graph["precision"] for graph in saved(tmp_path)["graphs"]] == ["float32"]
