"""Moving the threshold, and recalibrating."""

import json
import random

import numpy as np
import pytest

from deadpan import DeadpanError, Detector
from tests import tiny


def test_a_threshold_moves_the_label_and_not_the_score(cli, model, files):
    usual, moved = (Detector.load(model, threshold=each).predict(tiny.SARCASTIC)[0] for each in (None, 1))
    assert (usual.label, moved.label, moved.score) == ("sarcastic", "literal", usual.score)
    assert "literal" in cli("predict", tiny.SARCASTIC, "--model", model, "--threshold", 1).out
    report = cli("evaluate", files / "dev.csv", "--model", model, "--threshold", 0, "--json")
    assert json.loads(report.out)["recall"] == 1
    assert json.loads(report.out)["precision"] < 0.7
    for wrong in (50, float("nan")):
        with pytest.raises(DeadpanError, match="from 0 to 1"):
            Detector.load(model, threshold=wrong)


def test_recalibrated_scores_follow_the_users_own_rates(cli, model, tmp_path):
    # Here only a third of what the model calls sarcastic is so.
    lots = random.Random(0)
    rows = [
        (text, int(label == "sarcastic" and lots.random() < 1 / 3)) for text, label in tiny.posts(900, seed=4)
    ]
    outcome = cli(
        "calibrate", tiny.write_csv(tmp_path / "ours.csv", rows), "--model", model, "--out", tmp_path / "ours"
    )
    assert "Counted labels are not a share" in outcome.out
    ours, texts = Detector.load(tmp_path / "ours"), [text for text, _ in rows]
    after, before = (
        [each.score for each in detector.predict(texts)] for detector in (ours, Detector.load(model))
    )
    assert np.mean(after) == pytest.approx(np.mean([label for _, label in rows]), abs=0.01)
    assert np.all(np.diff(np.array(after)[np.argsort(before)]) >= -1e-9)
    assert [each.label for each in ours.predict([tiny.SARCASTIC, tiny.LITERAL])] == ["sarcastic", "literal"]
    assert ours.tasks == ("topic",)


def test_too_few_rows_and_a_folder_in_use_are_refused(cli, model, files, tmp_path):
    few = tiny.write_csv(tmp_path / "few.csv", [(tiny.SARCASTIC, 1), *[(tiny.LITERAL, 0)] * 97])
    refusal = cli("calibrate", few, "--model", model, "--out", tmp_path / "new").err
    assert "needs 2 more. Label more: at this rate, about 100 rows" in refusal
    assert not (tmp_path / "new").exists()
    assert "already in use" in cli("calibrate", files / "dev.csv", "--model", model, "--out", model).err


def test_labels_that_the_model_cannot_rank_are_refused(cli, model, files, tmp_path):
    inverted = ["--positive-label", "literal", "--model", model, "--out", tmp_path / "new"]
    assert "no better than chance" in cli("calibrate", files / "dev.csv", *inverted).err
    assert not (tmp_path / "new").exists()


def test_a_recalibrated_folder_is_an_ordinary_one(cli, model, files, train, tmp_path):
    assert cli("calibrate", files / "dev.csv", "--model", model, "--out", tmp_path / "ours").status == 0
    assert train(encoder=tmp_path / "ours", quantise=False).labels == ("literal", "sarcastic")
    assert train("ours", overwrite=True, quantise=False).tasks == ()
