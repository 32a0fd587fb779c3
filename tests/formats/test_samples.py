"""Files that released versions wrote. Never write these again: add samples of a new format beside them."""

import json
import logging
import shutil
from pathlib import Path

import pytest

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.model.runtime import Runtime
from deadpan.model.saved import SavedModel

SAMPLES = Path(__file__).parent


@pytest.fixture
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))


def predictions(model):
    lines = (SAMPLES / f"{model}-predictions.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_a_version_1_model_reads_and_scores_texts_as_it_did(monkeypatch):
    expected = predictions("model-v1")
    detector, ids, logits = Detector.load(SAMPLES / "model-v1"), [], Runtime.run
    monkeypatch.setattr(
        Runtime,
        "run",
        lambda self, texts, *more: ids.extend(each.ids for each in texts) or logits(self, texts, *more),
    )
    found = detector.predict([each["text"] for each in expected], tasks=["topic"])
    assert ids == [each["ids"] for each in expected]
    assert [each.score for each in found] == pytest.approx([each["score"] for each in expected], abs=0.02)
    assert [(each.label, each.auxiliary["topic"].label) for each in found[:2]] == [
        (each["label"], each["topic"]) for each in expected[:2]
    ]


def test_a_version_2_model_reads_and_scores_replies_as_it_did_also_once_adapted(samples):
    expected = predictions("model-v2")
    replies = [(each["text"], each["context"]) for each in expected]
    assert [list(SavedModel(Path("model-v2")).read(*each).ids) for each in replies] == [
        each["ids"] for each in expected
    ]
    for kind in ("score", "adapted"):
        found = Detector.load("model-v2").predict(*zip(*replies, strict=True))
        assert [each.score for each in found] == pytest.approx([each[kind] for each in expected], abs=0.02)
        shutil.copy("model-v2-adapted.json", "model-v2/deadpan.json")  # `adapt` changes no other file


@pytest.mark.parametrize("run", ["run-v1", "run-v2"])
def test_a_version_1_config_resumes_a_stopped_run(samples, caplog, run):
    caplog.set_level(logging.INFO)
    Path(run).rename("resumed.partial")
    resumed = deadpan.train(out="resumed", config="config-v1.toml", resume=True, quantise=False)
    assert "Resuming train after step 2" in caplog.text
    unbroken = deadpan.train(out="unbroken", config="config-v1.toml", quantise=False)
    texts = ["oh great the bus is late", "oh great #eyeroll the lift is ready"]
    assert [each.score for each in resumed.predict(texts)] == pytest.approx(
        [each.score for each in unbroken.predict(texts)], abs=1e-3
    )


def test_newer_configs_and_checkpoints_are_refused(samples):
    Path("newer.toml").write_text("format_version = 2\n")
    with pytest.raises(DeadpanError, match=r"config format 2.*Upgrade"):
        deadpan.train(config="newer.toml")
    checkpoint = Path("run-v1").rename("model.partial") / "train.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b'format_version\\": 1', b'format_version\\": 2'))
    with pytest.raises(DeadpanError, match=r"checkpoint format 2.*Upgrade"):
        deadpan.train(config="config-v1.toml", resume=True)
