"""`deadpan.train` as a user meets it."""

import itertools
import json
import logging
import re

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from deadpan import DeadpanError
from deadpan.training import fitting, hardware
from deadpan.training.loop import Trainer
from deadpan.training.methods.base import Method
from tests import tiny


def manifest(folder):
    return json.loads((folder / "deadpan.json").read_bytes())


def weights(folder):
    return load_file(folder / "model.safetensors") | load_file(folder / "heads.safetensors")


def assert_same_weights(one, other):
    torch.testing.assert_close(weights(one), weights(other), atol=0, rtol=0)


def script_dev_auc(monkeypatch, values):
    original = fitting.calibrate_on_dev

    def scripted(*arguments):
        found = original(*arguments)
        return found._replace(metrics=found.metrics | {"auc": next(values)})

    monkeypatch.setattr(fitting, "calibrate_on_dev", scripted)


def test_labels_keep_their_names_and_meanings(train, tmp_path):
    data = tiny.write_csv(tmp_path / "posts.csv", tiny.posts(300, labels=("جاد", "ساخر")), ["Body", "Class"])
    detector = train(data=data, **tiny.LEARNS)
    assert [each.label for each in detector.predict([tiny.SARCASTIC, tiny.LITERAL])] == ["ساخر", "جاد"]


def test_with_three_classes_the_score_is_the_predicted_ones(train, files):
    detector = train(data=files / "topic.csv", **tiny.LEARNS)
    (prediction,) = detector.predict("oh great our ferry is late")
    assert sorted(detector.labels) == ["office", "other", "travel"]
    assert prediction.label == "other"
    assert prediction.score == prediction.probabilities["other"] > 0.5


def test_the_folder_records_how_it_was_made_and_holds_no_pickle(model):
    made = manifest(model)["provenance"]
    assert (made["config"]["method"], made["config"]["seed"]) == ("loant", 0)
    assert list(made["data_sha256"]) == ["target", "source", "topic", "(dev)"]
    assert {file.suffix for file in model.iterdir() if file.is_file()} == {
        ".json",
        ".md",
        ".onnx",
        ".safetensors",
        ".txt",
    }
    assert [path.name for path in model.parent.iterdir()] == ["model"]


def test_tensorboard_gets_each_term_the_look_ahead_and_dev(model):
    tags = EventAccumulator(str(model / "logs/train")).Reload().Tags()["scalars"]
    assert {"loss/target", "loss/source", "loss/topic", "loss/(domain)", "look_ahead", "dev/auc"} <= set(tags)


def test_a_model_folder_is_an_encoder_too(train, model, tmp_path):
    train(encoder=model, learning_rate=1e-12)
    torch.testing.assert_close(
        *(load_file(each / "model.safetensors") for each in (model, tmp_path / "model"))
    )


def test_a_classifier_keeps_its_encoder_and_gets_a_new_head(train, tmp_path):
    classifier = tiny.make_encoder(tmp_path / "nli", kind="AutoModelForSequenceClassification", num_labels=3)
    assert len(train(encoder=classifier, learning_rate=1e-12).labels) == 2
    name = "encoder.layer.0.output.dense.weight"
    torch.testing.assert_close(
        weights(tmp_path / "model")[name], load_file(classifier / "model.safetensors")[f"bert.{name}"]
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_length": 67}, "at most 66 tokens"),
        ({"method": "loant"}, "needs a source"),
        ({"method": "mtl"}, "needs a second task"),
        ({"method": "lonat"}, "method is 'lonat'.*loant"),
        ({"learning_rat": 1}, "Did you mean learning_rate"),
        ({"max_steps": 0}, "max_steps is 0"),
        ({"normaliser": {"folds": True}}, "Did you mean normaliser.fold"),
        ({"weights": {"dialect": 2}, "method": "mtl-lo"}, "'dialect'.*target"),
        ({"freeze_layers": 2}, "at most 1"),
        ({"accumulate": 9}, "Raise batch_size"),
        ({"pretrain": {"epoch": 1}}, "Did you mean pretrain.epochs"),
        ({"pretrain": {"device": "cuda"}}, "Set device instead"),
        ({"pretrain": {"batch_size": 2, "accumulate": 4}}, "Raise batch_size"),
        ({"freeze_layers": 1, "cache": "model/cache"}, "inside --out"),
        ({"out": "."}, "working directory"),
        ({"encoder": "./no-such-encoder"}, "does not load"),
        ({"preset": "mt7"}, "no preset 'mt7'.*mt6"),
        ({"data": None}, "no data"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(train, tmp_path, monkeypatch, settings, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DeadpanError, match=message):
        train(**settings)
    assert list(tmp_path.iterdir()) == []


def test_roberta_reads_two_tokens_fewer_than_it_has_positions(train, tmp_path):
    encoder = tiny.make_encoder(tmp_path / "roberta", "roberta")
    with pytest.raises(DeadpanError, match="at most 64 tokens"):
        train(encoder=encoder, max_length=65)
    assert train(encoder=encoder).predict("oh great " * 100)[0].truncated


def test_what_a_method_cannot_use_is_left_out_aloud(train, files, tmp_path, caplog):
    train("with", method="single", source=files / "source.csv")
    train("without")
    assert "single does not use source" in caplog.text
    assert_same_weights(tmp_path / "with", tmp_path / "without")


def test_arguments_win_over_the_config_and_that_over_the_preset(train, tmp_path):
    (tmp_path / "run.toml").write_text("seed = 5\nmax_length = 20\n[normaliser]\nfold = true\n")
    train(preset="bert-st", config=tmp_path / "run.toml", seed=6)
    saved = manifest(tmp_path / "model")
    assert (saved["provenance"]["config"]["head"], saved["max_length"]) == ("linear", 20)
    assert (saved["provenance"]["config"]["seed"], saved["normaliser"]["fold"]) == (6, True)


def test_a_later_choice_outdates_what_went_with_the_earlier_one(train, files, tmp_path):
    (tmp_path / "run.toml").write_text('method = "loant"\nlook_ahead = 5\nmax_steps = 400\n')
    train(
        config=tmp_path / "run.toml",
        source=files / "source.csv",
        method="ant-maml",
        epochs=0.1,
        max_steps=None,
    )
    config = manifest(tmp_path / "model")["provenance"]["config"]
    assert (config["max_steps"], config["look_ahead"]) == (None, 0.01)


def test_the_default_encoder_suits_the_language(train, tmp_path, monkeypatch):
    asked = []

    def refuse(kind, name, *_):
        asked.append(name)
        raise DeadpanError("not downloaded")

    monkeypatch.setattr("deadpan.training.methods.base.load_pretrained", refuse)
    arabic = [(f"يا سلام على الزحمة رقم {number}", number % 2) for number in range(40)]
    for rows in (tiny.posts(40, labels=(0, 1)), arabic, tiny.posts(200, labels=(0, 1)) + arabic):
        with pytest.raises(DeadpanError, match="not downloaded"):
            train(data=tiny.write_csv(tmp_path / "posts.csv", rows), encoder=None)
    assert asked == ["FacebookAI/roberta-base", *["FacebookAI/xlm-roberta-base"] * 2]


def test_the_default_learning_rate_suits_the_size():
    assert [Method.usual_rate(size) for size in (384, 768, 1024)] == [1e-4, 3e-5, 1.8e-5]


@pytest.mark.parametrize(
    ("features", "precision"), [({"avx512_f": True}, "fp32"), ({"avx512_bf16": True}, "bf16")]
)
def test_bf16_is_used_only_where_the_cpu_has_it(monkeypatch, features, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert hardware.fastest_precision(torch.device("cpu")) == precision


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_every_precision_learns(train, files, device, precision):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    detector = train(
        method="loant", source=files / "source.csv", device=device, precision=precision, **tiny.LEARNS
    )
    assert [each.label for each in detector.predict([tiny.SARCASTIC, tiny.LITERAL])] == [
        "sarcastic",
        "literal",
    ]


def test_training_leaves_torchs_random_state_alone(train):
    before = torch.get_rng_state()
    train()
    assert torch.equal(torch.get_rng_state(), before)


def test_the_best_checkpoint_is_kept_and_training_stops_early(train, tmp_path, monkeypatch, caplog):
    script_dev_auc(monkeypatch, iter([0.6, 0.9, 0.7, 0.8, 0.6, 0.9]))
    caplog.set_level(logging.INFO)
    flat = {"schedule": "constant", "warmup": 0}
    train("long", max_steps=100, patience=2, **flat)
    assert "Keeping step 4 of the 8 that ran" in caplog.text
    train("short", max_steps=4, **flat)
    assert_same_weights(tmp_path / "long", tmp_path / "short")


def test_test_labels_choose_nothing(train, tmp_path):
    for name, labels in [("true", ("literal", "sarcastic")), ("flipped", ("sarcastic", "literal"))]:
        train(name, test=tiny.write_csv(tmp_path / "test.csv", tiny.posts(60, labels=labels, seed=3)))
    assert_same_weights(tmp_path / "true", tmp_path / "flipped")
    assert manifest(tmp_path / "true")["heads"] == manifest(tmp_path / "flipped")["heads"]


def test_a_refit_adds_dev_runs_as_long_as_dev_chose_and_keeps_the_calibration(
    train, files, tmp_path, monkeypatch
):
    seen, original = [], fitting.training_job

    def watching(network, tasks, plan, *others, **options):
        seen.append((len(tasks[0].train.texts), len(plan), options["stop"]))
        return original(network, tasks, plan, *others, **options)

    settings = {"dev": files / "dev.csv", "max_steps": None, "epochs": 1, "batch_size": 30}
    train("plain", **settings)
    monkeypatch.setattr("deadpan.training.run.training_job", watching)
    train("refit", refit=True, **settings)
    plain, refit = manifest(tmp_path / "plain"), manifest(tmp_path / "refit")
    assert seen == [(300, 10, None), (400, 10, plain["provenance"]["best_step"])]
    assert refit["heads"] == plain["heads"]
    with pytest.raises(AssertionError):
        assert_same_weights(tmp_path / "plain", tmp_path / "refit")


def test_an_auxiliary_batch_changes_no_other_tasks_head(train, files, tmp_path, monkeypatch):
    moves, original = [], Trainer.step

    def watching(self, step):
        before = {name: weight.detach().clone() for name, weight in self.weights.items()}
        values = original(self, step)
        moved = [name for name, weight in self.weights.items() if not torch.equal(weight, before[name])]
        moves.append(frozenset(re.match(r"heads\.\d|\w+", name)[0] for name in moved))
        return values

    monkeypatch.setattr(Trainer, "step", watching)
    mood = tiny.write_csv(tmp_path / "mood.csv", tiny.posts(300, opening="our", labels=("glad", "cross")))
    train(method="loant", source=files / "source.csv", aux=[files / "topic.csv", mood], max_steps=10)
    assert set(moves) == {
        frozenset({"encoder", "shared", "heads.0", "heads.1", "discriminator"}),
        frozenset({"encoder", "heads.2"}),
        frozenset({"encoder", "heads.3"}),
    }


def test_a_task_of_weight_zero_teaches_nothing(train, files, tmp_path):
    flipped = tiny.write_csv(tmp_path / "source.csv", tiny.posts(300, opening="my", labels="10"))
    settings = {"method": "mtl", "balance": False, "weights": {"source": 0}}
    train("true", source=files / "source.csv", **settings)
    train("flipped", source=flipped, **settings)
    assert_same_weights(tmp_path / "true", tmp_path / "flipped")


# Stopping and resuming


@pytest.mark.parametrize(
    ("job", "settings"),
    [
        ("train", {"method": "loant"}),
        ("train", {"method": "sequential", "source_share": 0.3}),
        ("train", {"freeze_layers": 1, "precision": "fp32"}),
        ("refit", {"refit": True}),
    ],
)
def test_a_stopped_run_resumes_to_the_same_weights(
    train, files, tmp_path, stop_at, caplog, monkeypatch, job, settings
):
    script_dev_auc(monkeypatch, itertools.count())  # so that the last step's weights are the ones kept
    settings |= {"source": files / "source.csv", "aux": files / "topic.csv", "max_steps": 24, "patience": 0}
    settings |= {"check_every": 4, "learning_rate": 3e-3}
    train("whole", **settings)
    assert manifest(tmp_path / "whole")["provenance"]["best_step"] == 24
    with stop_at(10, job):
        train("resumed", **settings)
    assert not (tmp_path / "resumed").exists()
    caplog.set_level(logging.INFO)
    train("resumed", resume=True, **settings)
    assert f"Resuming {job} after step 8" in caplog.text
    assert_same_weights(tmp_path / "whole", tmp_path / "resumed")


def test_a_stopped_run_is_neither_lost_nor_resumed_with_other_settings(train, tmp_path, stop_at):
    with stop_at(3):
        train()
    with pytest.raises(DeadpanError, match=r"unfinished run.*--resume"):
        train()
    with pytest.raises(DeadpanError, match="data hashes"):
        train(resume=True, data=tiny.write_csv(tmp_path / "other.csv", tiny.posts(299)))
    with pytest.raises(DeadpanError, match="batch_size = 8, and now it is 4"):
        train(resume=True, batch_size=4)
    assert train(overwrite=True, batch_size=4).labels


def test_a_run_does_not_resume_with_its_tasks_swapped_or_another_encoder(train, files, tmp_path, stop_at):
    aux, encoder = [files / "topic.csv", files / "source.csv"], tiny.make_encoder(tmp_path / "encoder")
    with stop_at(3):
        train(aux=aux, encoder=encoder)
    with pytest.raises(DeadpanError, match="data hashes"):
        train(aux=aux[::-1], encoder=encoder, resume=True)
    with pytest.raises(DeadpanError, match="encoder hash"):
        train(aux=aux, encoder=tiny.make_encoder(encoder, layers=1), resume=True)


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_checkpoint(
    train, files, tmp_path, monkeypatch
):
    original = Trainer.gradients

    def spoiling(self, step):
        if step == 3:
            self.weights["heads.1.classifier.output.bias"].data[0] = torch.nan
        return original(self, step)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "gradients", spoiling)
        with pytest.raises(DeadpanError, match="At step 4, loss/source is nan"):
            train(method="loant", source=files / "source.csv")
    assert train(source=files / "source.csv", resume=True).predict("fine")[0].score > 0


# What is already in --out


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_model_is_replaced_only_on_request(train, tmp_path):
    train()
    before = snapshot(tmp_path)
    with pytest.raises(DeadpanError, match=r"already holds a model.*--overwrite"):
        train(seed=1)
    assert snapshot(tmp_path) == before
    train(seed=1, overwrite=True)
    assert manifest(tmp_path / "model")["provenance"]["config"]["seed"] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["model", "model/notes.txt", "model.partial/notes.txt"])
def test_other_files_are_never_overwritten(train, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(DeadpanError, match="--out"):
        train(overwrite=True)
    assert snapshot(tmp_path) == {tmp_path / name: b"mine"}


def test_a_full_disk_leaves_the_earlier_model_and_the_checkpoint(train, tmp_path, monkeypatch):
    train()
    before = snapshot(tmp_path / "model")

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("deadpan.model.manifest.Manifest.write", full)
        with pytest.raises(OSError, match="No space"):
            train(seed=1, overwrite=True)
    assert snapshot(tmp_path / "model") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.partial"]
    assert train(seed=1, overwrite=True, resume=True).labels
