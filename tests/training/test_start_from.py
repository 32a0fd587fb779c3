"""Building on a saved detector. With a learning rate of almost zero, the result must be that detector."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import deadpan
from deadpan import DeadpanError, Detector
from deadpan.model.detector import model_of
from deadpan.model.manifest import Manifest
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.training.export.int8 import WEIGHT_LIMIT
from deadpan.training.loop import Trainer
from deadpan.training.reopening import SavedWeights
from tests import tiny
from tests.conversations import conversations, write_conversations

STILL = {"max_steps": 1, "learning_rate": 1e-12, "head_learning_rate": 1e-12, "quantise": False}
INPUTS = [Input(text) for text, _ in tiny.posts(40, seed=5)]
CHOICE_OF_INT8 = "deadpan.training.export.agreement.most_that_hold"
RELEASE = Path(__file__).parents[1] / "formats/release-0.1.0"


def leads(folder, inputs=INPUTS):
    """The sarcastic logit's lead before calibration, which each run fits afresh."""
    model = SavedModel(folder)
    logits = model.logits([model.read(*each) for each in inputs])[0]
    return logits[:, 1] - logits[:, 0]


def exact(folder, tmp_path):
    """A copy that runs in full precision."""
    copy, manifest = shutil.copytree(folder, tmp_path / "exact"), Manifest.read(folder)
    manifest.model_copy(update={"graphs": manifest.graphs[-1:]}).write(copy)
    return copy


def assert_alike(found, expected, share):
    """Up to a shift, and to that share of how the texts differ."""
    assert np.std(found - expected) < share * np.std(expected)


@pytest.fixture
def restart(tmp_path, files):
    def run(start, out="restarted", data=files / "target.csv", **settings):
        deadpan.train(data, tmp_path / out, start_from=start, **STILL | settings)
        return tmp_path / out

    return run


def test_a_folder_is_taken_over_whole(model, restart, tmp_path):
    assert leads(restart(model)) == pytest.approx(leads(exact(model, tmp_path)), abs=1e-4)


def test_a_folder_of_the_first_release_is_too(restart):
    restarted = restart(RELEASE / "model")
    assert leads(restarted) == pytest.approx(leads(RELEASE / "model"), abs=1e-4)
    assert Manifest.read(restarted).normaliser.rules == 1


def test_the_built_in_detector_is_rebuilt_from_int8(cli, files, tmp_path):
    data = tiny.write_csv(tmp_path / "few.csv", tiny.posts(20))
    options = [word for name, value in STILL.items() for word in ("--set", f"{name}={value}")]
    outcome = cli("train", data, "--start-from", "built-in", "--out", tmp_path / "model", *options)
    assert outcome.status == 0, outcome.err

    start, made = model_of(None).manifest, Manifest.read(tmp_path / "model")
    inputs = [*INPUTS[:10], *map(Input, start.probe_texts)]
    assert_alike(leads(tmp_path / "model", inputs), leads(None, inputs), 0.1)
    for kept in "normaliser", "pooling", "max_length", "reads_context", "languages":
        assert getattr(made, kept) == getattr(start, kept)
    assert made.provenance["base_model"] == start.provenance["config"]["encoder"]


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"head": "linear", "pooling": "mean"}),
        ("xlm-roberta", {"head": "shared-private", "pooling": "first"}),
        ("distilbert", {"head": "shared-private", "pooling": "mean"}),
    ],
)
def test_a_compact_folder_is_rebuilt(family, settings, train, restart, tmp_path):
    encoder = tiny.make_encoder(tmp_path / "encoder", family)
    normaliser = {"drop_links": True, "marker_hashtags": ["jk"]}
    train(encoder=encoder, compact=True, max_length=40, normaliser=normaliser, **settings, **tiny.LEARNS)
    assert not (tmp_path / "model/model.safetensors").exists()

    restarted = restart(tmp_path / "model")
    assert_alike(leads(restarted), leads(tmp_path / "model"), 0.1)
    made, start = Manifest.read(restarted), Manifest.read(tmp_path / "model")
    assert (made.normaliser, made.pooling, made.max_length) == (start.normaliser, settings["pooling"], 40)
    assert leads(restart(restarted, "again")) == pytest.approx(leads(restarted), abs=1e-4)


def test_a_change_of_under_half_a_level_survives_the_next_rounding():
    start, lots = model_of(None), np.random.default_rng(0)
    layer = SavedWeights(start.folder, start.manifest).pretrained(16).model.encoder.layer[0]
    weight = layer.attention.output.dense.weight.numpy(force=True)
    level = np.abs(weight).max(axis=1, keepdims=True) / WEIGHT_LIMIT
    change = 0.1 * lots.choice([-1, 1], weight.shape)
    kept = np.round(weight / level + change) - np.round(weight / level)
    assert np.mean(kept / change) == pytest.approx(1, abs=0.1)


def test_products_that_export_left_exact_are_rebuilt_too(train, restart, tmp_path, monkeypatch):
    monkeypatch.setattr(CHOICE_OF_INT8, lambda counts, *_: counts[0])
    train(compact=True, **tiny.LEARNS)
    figures = Manifest.read(tmp_path / "model").provenance["int8"]
    assert figures["int8_products"] < figures["products"]
    assert_alike(leads(restart(tmp_path / "model")), leads(tmp_path / "model"), 0.1)


@pytest.mark.parametrize("head", ["linear", "shared-private"])
def test_what_adapt_learnt_of_the_features_is_kept(head, train, restart, files, tmp_path, monkeypatch):
    train(head=head, quantise=False)
    assert deadpan.adapt(files / "target.csv", tmp_path / "adapted", tmp_path / "model").outcome == "adapted"
    manifest = Manifest.read(tmp_path / "adapted")
    without_tokens = manifest.corrected(manifest.heads[0].correction.model_copy(update={"tokens": {}}))
    SavedModel(tmp_path / "adapted").save_copy(tmp_path / "features", without_tokens)
    adapted = leads(tmp_path / "features")
    assert np.std(adapted - leads(tmp_path / "model")) > 0.5

    restarted = restart(tmp_path / "adapted")
    assert_alike(leads(restarted), adapted, 1e-3)
    assert Manifest.read(restarted).heads[0].correction is None

    monkeypatch.setattr(CHOICE_OF_INT8, lambda counts, *_: counts[0])
    compact = restart(restarted, "compact", quantise=True, compact=True)
    assert not (compact / "model.safetensors").exists()
    assert_alike(leads(restart(compact, "rebuilt")), adapted, 0.3)


def test_context_is_still_read_after_rows_with_none(context_model, restart):
    rows = conversations(20)
    restarted = restart(context_model)
    inputs = [row.input for row in rows] + [row.input.alone() for row in rows]
    assert leads(restarted, inputs) == pytest.approx(leads(context_model, inputs), abs=1e-3)

    detector = Detector.load(restarted)
    assert (detector.reads_context, detector.context_column) == (True, "before")


def test_lone_texts_are_calibrated_on_dev_whether_or_not_context_is_kept(context_model, restart):
    kept, dropped = (Detector.load(restart(context_model, str(on), context=on)) for on in (True, False))
    assert not dropped.reads_context
    one, other = (each.predict(tiny.SARCASTIC)[0].score for each in (kept, dropped))
    assert one == pytest.approx(other, abs=1e-4)


def test_the_starts_context_column_is_read_unasked(context_model, restart, tmp_path):
    data = write_conversations(tmp_path / "replies.csv", conversations(700)[500:])
    assert Manifest.read(restart(context_model, data=data)).provenance["dev"]["auc"] > 0.9


def test_a_stopped_run_resumes_to_the_same_weights(model, restart, monkeypatch):
    settings = {"learning_rate": 1e-3, "max_length": 20, **tiny.QUICK}
    whole, step = restart(model, "whole", **settings), Trainer.step
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", lambda self, at: step(self, at) if at < 3 else sys.exit())
        with pytest.raises(SystemExit):
            restart(model, **settings)
    resumed = restart(None, resume=True, learning_rate=1e-3, **tiny.QUICK)
    assert leads(resumed).tolist() == leads(whole).tolist()


def test_other_classes_get_a_new_head(model, restart, files, caplog):
    restarted = restart(model, data=files / "topic.csv")
    assert Detector.load(restarted).labels == ("office", "other", "travel")
    assert "only its encoder is kept" in caplog.text


def test_it_learns_on_with_a_source_and_a_refit(model, restart, files, tmp_path):
    flipped = tiny.write_csv(tmp_path / "flipped.csv", tiny.posts(300, labels=("yes", "no")))
    settings = {"source": files / "source.csv", "method": "loant", "refit": True, "head_learning_rate": 3e-3}
    restarted = restart(model, data=flipped, **settings, **tiny.LEARNS)
    assert deadpan.evaluate(files / "dev.csv", restarted).metrics["auc"] < 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoder": "other"}, "encoder is 'other', but start_from"),
        ({"head": "linear"}, "head is 'linear', but start_from"),
        ({"pretrain": {"data": "posts.txt"}}, "pretrain is"),
        ({"start_from": "absent"}, "absent is not a folder"),
        ({"start_from": RELEASE / "lstm"}, "is a baseline"),
        ({"start_from": "built-in", "max_length": 100_000}, "reads at most"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(settings, message, model, files, tmp_path):
    with pytest.raises(DeadpanError, match=message):
        deadpan.train(files / "target.csv", tmp_path / "out", **{"start_from": model} | settings)
    assert list(tmp_path.iterdir()) == []


def test_weights_that_miss_the_saved_scores_are_refused(model, restart, tmp_path):
    folder = shutil.copytree(model, tmp_path / "copy")
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    manifest["graphs"][-1]["probes"] = [[round(b), round(a)] for a, b in manifest["graphs"][-1]["probes"]]
    (folder / "deadpan.json").write_text(json.dumps(manifest))
    with pytest.raises(DeadpanError, match="do not give the scores"):
        restart(folder)


def test_a_folder_of_links_is_rebuilt_as_the_hubs_cache_needs(tmp_path):
    start = model_of(None)
    for file in start.folder.iterdir():
        (tmp_path / file.name).symlink_to(file)
    weights = SavedWeights(tmp_path, start.manifest)
    assert weights.pretrained(16).model.config.vocab_size == start.tokenizer._tokenizer.get_vocab_size()


def test_long_texts_are_still_read_in_passages(model, restart, tmp_path):
    saved = SavedModel(model)
    saved.save_copy(tmp_path / "start", saved.manifest.model_copy(update={"passages_over": 20}))
    assert Manifest.read(restart(tmp_path / "start")).passages_over == 20


@pytest.fixture
def with_config(model, tmp_path, monkeypatch):
    """Start from a folder with those changes to its config.json. Nothing may ask for code, or fetch any."""
    monkeypatch.setattr("builtins.input", pytest.fail)
    monkeypatch.setattr(
        "transformers.modeling_utils.lazy_import_flash_attention", lambda *_, **__: sys.exit()
    )

    def start(**changes):
        config = shutil.copytree(model, tmp_path / "start") / "config.json"
        config.write_text(json.dumps(json.loads(config.read_bytes()) | changes))
        return SavedWeights(config.parent, Manifest.read(config.parent)).pretrained(16)

    return start


def test_a_kernel_that_a_folder_names_is_not_fetched(with_config):
    assert with_config(attn_implementation="us/kernel").model.config._attn_implementation == "sdpa"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "align_text_model", "auto_map": {"AutoModel": "modeling.Model"}}, "custom code"),
        ({"quantization_config": {"quant_method": "ours"}}, "is quantised"),
    ],
)
def test_a_folder_that_needs_code_is_refused(with_config, changes, message):
    with pytest.raises(DeadpanError, match=message):
        with_config(**changes)
