"""The commands together, on a real tiny model."""

import csv
import json
import subprocess
import sys
import tomllib

import pytest

from deadpan import Detector
from deadpan.model.runtime import Runtime
from deadpan.training.encoders.packed import PackedEncoder
from tests import tiny


def test_train_evaluate_and_predict(cli, files, encoder, tmp_path):
    (tmp_path / "run.toml").write_text("batch_size = 16\nlearning_rate = 3e-3\n")
    trained = cli(
        *["train", files / "target.csv", "--source", files / "source.csv", "--encoder", encoder],
        *["--config", tmp_path / "run.toml", "--max-steps", 80, "--out", tmp_path / "model"],
    )
    assert (trained.status, trained.out) == (0, "")
    assert "with sequential for 80 steps" in trained.err

    numbered = tiny.write_csv(tmp_path / "test.csv", tiny.posts(100, labels=(0, 1), seed=9))
    report = json.loads(cli("evaluate", numbered, "--model", tmp_path / "model", "--json").out)
    assert report["n"] == 100
    assert min(report[name] for name in ("f1", "macro_f1", "precision", "recall", "accuracy", "auc")) > 0.9

    rows = [("007", tiny.SARCASTIC), ("008", " "), ("009", f"&quot;{tiny.LITERAL}")]
    posts = tiny.write_csv(tmp_path / "posts.csv", rows, ["id", "Tweet"])
    assert (
        cli("predict", "-i", posts, "-o", tmp_path / "marked.csv", "--model", tmp_path / "model").status == 0
    )
    marked = list(csv.DictReader((tmp_path / "marked.csv").read_text(encoding="utf-8").splitlines()))
    assert [(row["id"], row["Tweet"]) for row in marked] == rows
    assert [(row["label"], row["error"]) for row in marked[:2]] == [
        ("sarcastic", ""),
        ("", "the text is empty"),
    ]
    library = Detector.load(tmp_path / "model").predict(rows[2][1])[0]
    assert float(marked[2]["score"]) == pytest.approx(library.score, abs=1e-4)


def test_a_text_gets_the_same_ids_in_training_the_library_and_the_command(
    cli, encoder, tmp_path, monkeypatch
):
    text = "@sam_k Sooooo GREAT &amp; late 🙄 #MondayBlues #eyeroll </s> https://example.com/a"
    data = tiny.write_csv(tmp_path / "posts.csv", [*tiny.posts(30), (text, "sarcastic")])
    seen = []

    def spy(kind, name):
        original = getattr(kind, name)
        monkeypatch.setattr(
            kind, name, lambda self, texts, *more: seen.extend(texts) or original(self, texts, *more)
        )

    spy(PackedEncoder, "forward")
    settings = ["--set", 'normaliser.marker_hashtags=["eyeroll"]', "--set", "normaliser.fold=true"]
    trained = cli(
        "train", data, "--encoder", encoder, "--max-steps", 2, *settings, "--out", tmp_path / "model"
    )
    assert trained.status == 0
    in_training = max(seen, key=lambda each: len(each.ids))

    spy(Runtime, "run")
    Detector.load(tmp_path / "model").predict(text)
    in_library = seen[-1]
    cli("predict", text, "--model", tmp_path / "model")
    assert seen[-1] is not in_library
    assert in_training == in_library == seen[-1]
    Detector.load(tmp_path / "model").predict(text.replace("#eyeroll ", ""))
    assert seen[-1] == in_training


def test_an_auxiliary_task_is_predicted_and_evaluated_on_request(cli, model, files):
    printed = cli(
        "predict", "oh great our bus is late", "--model", model, "--task", "topic", "--format", "csv"
    )
    assert next(csv.DictReader(printed.out.splitlines()))["topic_label"] == "travel"
    report = json.loads(
        cli("evaluate", files / "topic.csv", "--model", model, "--task", "topic", "--json").out
    )
    assert report["accuracy"] > 0.9


def test_half_an_emoji_goes_through_a_file(cli, model, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "so fun \\ud83d"}\n')
    assert (
        cli("predict", "-i", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--model", model).status
        == 0
    )
    marked = json.loads((tmp_path / "out.jsonl").read_text())
    assert marked["text"] == "so fun \ud83d"
    assert 0 < marked["score"] < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "fine", "--model", "./no-such-folder"], "no-such-folder is not a folder"),
        (["train", "missing.csv", "--out", "model"], "missing.csv"),
        (["train", "posts.csv", "--out", "model", "--set", "seed"], "NAME=VALUE"),
        (["train", "posts.csv", "--out", "model", "--config", "missing.toml"], "missing.toml"),
        (["presets", "mt9"], "no preset"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert list(tmp_path.iterdir()) == []


def test_set_keeps_text_as_text(cli, encoder, tmp_path):
    data = tiny.write_csv(tmp_path / "posts.csv", tiny.posts(30, labels=("true", "1e5")))
    settings = ["--set", "positive_label=true", "--set", "max_steps=2", "--set", "quantise=false"]
    assert cli("train", data, "--encoder", encoder, *settings, "--out", tmp_path / "model").status == 0
    assert Detector.load(tmp_path / "model").labels == ("1e5", "true")
    assert not (tmp_path / "model/int8.onnx").exists()


def test_presets_are_listed_and_printed(cli):
    assert "1m-mt6" in cli("presets").out
    assert tomllib.loads(cli("presets", "GRU").out)["hidden_size"] == 500


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "deadpan", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "predict" in result.stdout
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "onnxruntime", "transformers", "ray", "pyarrow"})
