import json
import logging

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForMaskedLM, AutoTokenizer

from deadpan.training.encoders.hub import load_pretrained
from deadpan.training.hardware import Hardware
from deadpan.training.loop import Trainer
from deadpan.training.masked_lm import MaskedLm
from tests import tiny


@pytest.fixture(scope="module")
def with_head(tmp_path_factory):
    return tiny.make_encoder(tmp_path_factory.mktemp("masked"), kind="AutoModelForMaskedLM")


@pytest.fixture
def pretrain(cli, tmp_path):
    long = [text for text, _ in tiny.posts(200)]
    (tmp_path / "texts.txt").write_text("\n".join([*long, *long[:50], "too short", "also short"]))

    def run(encoder, *options, out="adapted"):
        usual = ["--min-words", 5, "--max-steps", 12, "--learning-rate", 3e-3, "--set", "check_every=4"]
        return cli(
            "pretrain",
            tmp_path / "texts.txt",
            "--encoder",
            encoder,
            "--out",
            tmp_path / out,
            *usual,
            *options,
        )

    return run


def test_it_lowers_the_held_out_loss_and_gives_an_encoder(pretrain, with_head, train, tmp_path):
    result = pretrain(with_head)
    losses = json.loads(result.out)["held_out_loss"]
    assert losses["after"] < losses["before"] - 0.3
    assert "180 texts; 20 are held out" in result.err  # neither the short texts nor the copies
    assert "no masked-LM head" not in result.err
    _, report = AutoModelForMaskedLM.from_pretrained(tmp_path / "adapted", output_loading_info=True)
    assert not report["missing_keys"]
    assert AutoTokenizer.from_pretrained(tmp_path / "adapted").tokenize("oh great") == ["oh", "great"]
    assert train(encoder=tmp_path / "adapted").predict("fine")[0].label


def test_a_missing_head_trains_first_and_alone(pretrain, encoder, monkeypatch):
    trained, original = {}, Trainer.fit

    def watching(self, workspace):
        trained[self.job.name] = {name.split(".")[1] for name in self.weights}
        return original(self, workspace)

    monkeypatch.setattr(Trainer, "fit", watching)
    result = pretrain(encoder, "--set", "head_steps=30")
    losses = json.loads(result.out)["held_out_loss"]
    assert "has no masked-LM head" in result.err
    assert list(trained.items()) == [("head", {"cls"}), ("pretrain", {"bert", "cls"})]
    assert losses["after"] < losses["new_head"] < losses["before"]


def test_it_resumes_to_the_same_weights(pretrain, encoder, tmp_path, monkeypatch):
    whole, original = pretrain(encoder, "--set", "head_steps=4", out="whole"), Trainer.step

    def stopping(self, step):
        if step == 9:
            raise KeyboardInterrupt
        return original(self, step)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", stopping)
        assert pretrain(encoder, "--set", "head_steps=4").status == 130
    resumed = pretrain(encoder, "--set", "head_steps=4", "--resume")
    assert "Resuming pretrain after step 8" in resumed.err
    assert resumed.out == whole.out
    torch.testing.assert_close(
        *(load_file(tmp_path / each / "model.safetensors") for each in ("whole", "adapted")), atol=0, rtol=0
    )


def test_the_papers_filter_is_the_default_and_too_little_text_is_refused(cli, files, encoder, tmp_path):
    result = cli("pretrain", files / "target.csv", "--encoder", encoder, "--out", tmp_path / "adapted")
    assert result.status == 2
    assert "0 distinct texts of 21 words or more" in result.err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert"])
def test_the_loss_and_its_gradient_are_those_of_transformers(tmp_path, family):
    folder = tiny.make_encoder(tmp_path, family, kind="AutoModelForMaskedLM")
    ours = MaskedLm(
        load_pretrained(AutoModelForMaskedLM, str(folder), None, None), 0.3, Hardware(torch.device("cpu"))
    )
    theirs, random = AutoModelForMaskedLM.from_pretrained(folder).eval(), np.random.default_rng(0)
    texts = [ours.mask(random.integers(5, 60, length), random) for length in (9, 60, 4, 12)]
    expected = 0
    for text in texts:
        labels = torch.full((1, len(text.ids)), -100)
        labels[0, text.places] = torch.tensor(text.answers)
        expected += theirs(input_ids=torch.tensor([text.ids]), labels=labels).loss * len(text.places)
    found = ours.eval()(texts)
    torch.testing.assert_close(found, expected)
    gradients = [
        torch.autograd.grad(loss, list(each.parameters()))
        for loss, each in [(found, ours), (expected, theirs)]
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_masking_follows_berts_shares(with_head):
    pretrained = load_pretrained(AutoModelForMaskedLM, str(with_head), None, None)
    ids = np.full(40_002, 7)
    masked = MaskedLm(pretrained, 0.15, Hardware(torch.device("cpu"))).mask(ids, np.random.default_rng(0))
    shown = np.array(masked.ids)[masked.places]
    assert len(set(masked.places) - {0, 40_001}) == 6000
    assert (shown == pretrained.hub_tokenizer.mask_token_id).mean() == pytest.approx(0.8, abs=0.02)
    assert (shown == 7).mean() == pytest.approx(0.1, abs=0.02)
    assert set(np.delete(masked.ids, masked.places)) == set(masked.answers) == {7}


def test_a_runs_dev_and_test_texts_stay_out_of_its_pretraining(train, with_head, files, caplog):
    caplog.set_level(logging.INFO)
    pretraining = {"data": files / "target.csv", "min_words": 2, "max_steps": 2}
    train(encoder=with_head, pretrain=pretraining, test_share=0.5, dev_share=0.2, quantise=False)
    assert "on 108 texts; 12 are held out" in caplog.text  # 300 less 150 for test and 30 for dev
