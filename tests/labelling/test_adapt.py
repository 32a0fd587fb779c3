import random

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import deadpan
from deadpan import Detector
from deadpan.data.datasets import load_dataset
from deadpan.labelling.adapt import adapt
from deadpan.labelling.scores import Scorer
from deadpan.model.saved import SavedModel
from deadpan.tables import table_of_texts
from tests import tiny

# These users find sarcasm in travel, which the model's features know of and its target's head does not.
OURS = [(text, int(topic == "travel")) for text, topic in tiny.topics(600)]
TEXTS, TRUTH = map(list, zip(*OURS, strict=True))


def scores(model, texts):
    return np.array([each.score for each in Detector.load(model).predict(texts)])


@pytest.fixture
def partly_labelled(tmp_path):
    return tiny.write_csv(tmp_path / "ours.csv", OURS[:200] + [(text, "") for text in TEXTS[200:]])


@pytest.fixture
def adapted(cli, model, partly_labelled, tmp_path):
    assert "is kept" in cli("adapt", partly_labelled, "--model", model, "--out", tmp_path / "ours").out
    return tmp_path / "ours"


def test_an_adapted_model_ranks_new_texts_better_and_is_an_ordinary_folder(model, adapted):
    before, after = (scores(each, TEXTS[200:]) for each in (model, adapted))
    assert roc_auc_score(TRUTH[200:], after) > roc_auc_score(TRUTH[200:], before) + 0.2
    assert after.mean() == pytest.approx(np.mean(TRUTH[:200]), abs=0.06)
    assert scores(adapted, TEXTS[200]) == pytest.approx(after[0], abs=1e-3)
    old, new = (Detector.load(each).predict(TEXTS[0], tasks=["topic"])[0] for each in (model, adapted))
    assert old.auxiliary == new.auxiliary
    assert TEXTS[0] not in (adapted / "deadpan.json").read_text(encoding="utf-8")


def test_a_catchphrase_that_the_detector_cannot_know_is_learnt(tmp_path):
    lots = random.Random(0)
    names = [f"{one} and {other}" for one in ("apples", "stone", "rain") for other in ("chairs", "milk")]
    texts = [f"{text} {lots.choice(names)}" for text, _ in tiny.topics(300)]
    truth = [int("milk" in text) for text in texts]
    labelled = tiny.write_csv(tmp_path / "ours.csv", list(zip(texts[:200], truth, strict=False)))
    deadpan.adapt(labelled, tmp_path / "ours")
    model = SavedModel(tmp_path / "ours")
    learnt = model.head().correction.tokens
    assert max(learnt, key=learnt.get) in model.read("milk").ids
    assert roc_auc_score(truth[200:], scores(tmp_path / "ours", texts[200:])) > 0.95


def test_share_scores_what_was_learnt_from_as_if_it_had_not_been(adapted):
    def in_share(folder):
        table = table_of_texts("posts", TEXTS)
        return np.array([score for chunk in Scorer(SavedModel(folder), table, 0) for _, score in chunk])

    fair, own = in_share(adapted), scores(adapted, TEXTS)
    assert fair[200:] == pytest.approx(own[200:])
    assert np.mean(np.abs(fair - TRUTH)[:200] > np.abs(own - TRUTH)[:200]) > 0.6


@pytest.mark.parametrize(("learnt_with", "read_with"), [("a", None), (None, "a"), ("a", "b")])
def test_what_was_learnt_from_is_known_under_any_context(learnt_with, read_with, tmp_path):
    rows = [{"text": text, "label": label, "context": learnt_with} for text, label in OURS[:100]]
    assert deadpan.adapt(pa.Table.from_pylist(rows), tmp_path / "ours").outcome == "adapted"
    model = SavedModel(tmp_path / "ours")
    held_out = model.head().correction.held_out_logits
    assert all(held_out(model.read(text, read_with)) is not None for text in TEXTS[:100])
    assert held_out(model.read("a text that it never saw", read_with)) is None


def test_labels_the_wrong_way_round_are_pointed_out(cli, model, tmp_path):
    rows = [(text, int(label != "sarcastic")) for text, label in tiny.posts(100)]
    labelled = tiny.write_csv(tmp_path / "swapped.csv", rows)
    assert "backwards" in cli("adapt", labelled, "--model", model, "--out", tmp_path / "ours").out


def test_adapting_or_calibrating_again_on_the_same_labels_gains_nothing(
    cli, adapted, partly_labelled, tmp_path
):
    for command in ("adapt", "calibrate"):
        assert cli(command, partly_labelled, "--model", adapted, "--out", tmp_path / command).status == 0
        assert scores(tmp_path / command, TEXTS) == pytest.approx(scores(adapted, TEXTS), abs=0.01)


def test_a_ranking_that_is_no_better_is_not_kept(model, tmp_path):
    lots = random.Random(0)
    rows = [(text, int((label == "sarcastic") != (lots.random() < 0.1))) for text, label in tiny.posts(300)]
    result = adapt(SavedModel(model), load_dataset(str(tiny.write_csv(tmp_path / "noisy.csv", rows))))
    assert (result.outcome, result.recalibration.manifest.heads[0].correction) == ("no better", None)
    before = scores(model, [text for text, _ in rows])
    assert result.auc["before"].value == pytest.approx(roc_auc_score([label for _, label in rows], before))


def test_a_format_1_model_is_only_recalibrated(cli, old_model, partly_labelled, tmp_path):
    outcome = cli("adapt", partly_labelled, "--model", old_model, "--out", tmp_path / "ours")
    assert "could only be recalibrated" in outcome.out
    before, after = (scores(each, TEXTS[:200]) for each in (old_model, tmp_path / "ours"))
    assert np.all(np.diff(after[np.argsort(before)]) >= -1e-9)
    assert after.mean() == pytest.approx(np.mean(TRUTH[:200]), abs=0.01)
