"""What only a GPU can show. There, the other tests of training run on it too."""

import json

import pytest
import torch

from deadpan import Detector
from deadpan.training.methods import METHODS, find_method
from tests import tiny
from tests.training.test_fast_path import TEXTS, load, outcome, plain

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_and_its_model_scores_alike_on_a_cpu(train, files, tmp_path, method):
    source = {"source": files / "source.csv"} if find_method(method).needs else {}
    texts, labels = zip(*tiny.posts(100, seed=7), strict=True)
    found = train(method=method, device="cuda", **source, **tiny.LEARNS | {"max_steps": 150}).predict(texts)
    assert json.loads((tmp_path / "model" / "deadpan.json").read_bytes())["provenance"]["device"] == "cuda"
    assert sum(each.label == label for each, label in zip(found, labels, strict=True)) > 90
    on_cpu = Detector.load(tmp_path / "model", device="cpu").predict(texts)
    assert sum(abs(a.score - b.score) for a, b in zip(found, on_cpu, strict=True)) / len(texts) < 0.02


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert"])
@pytest.mark.parametrize(("dtype", "error"), [(torch.bfloat16, 0.03), (torch.float16, 0.005), (None, 1e-4)])
def test_the_fast_path_gives_what_transformers_does(tmp_path, family, dtype, error):
    folder = tiny.make_encoder(tmp_path, family, layers=3)
    encoder = load(folder).float().cuda()
    with torch.autocast("cuda", dtype, enabled=bool(dtype)):
        z = encoder(TEXTS)
    (z, gradients), (exact_z, exact) = outcome(z.cpu(), encoder.model), plain(folder)
    assert (z - exact_z).norm() < error * exact_z.norm()
    found, expected = (
        torch.cat([each[name].cpu().flatten() for name in exact]) for each in (gradients, exact)
    )
    assert (found - expected).norm() < error * expected.norm()
