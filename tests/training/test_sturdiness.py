"""Work is not lost to a second run, another system or another precision."""

from pathlib import Path

import openpyxl
import pytest
import torch
from safetensors.torch import load_file

from deadpan import DeadpanError
from deadpan.model import runtime
from deadpan.training import pretrain
from deadpan.training.loop import Trainer
from tests import tiny


def test_a_second_run_into_one_folder_is_refused_at_once_and_the_first_ends_well(
    train, tmp_path, monkeypatch
):
    step = Trainer.step

    def interrupted_by_a_rival(self, number):
        if number == 3:
            with pytest.raises(DeadpanError, match="Another run is writing"):
                train(overwrite=True)
        return step(self, number)

    monkeypatch.setattr(Trainer, "step", interrupted_by_a_rival)
    assert train().predict("fine")[0].label
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_training_does_not_ask_what_windows_cannot_answer(train, monkeypatch):
    def unsupported(self):
        raise NotImplementedError("Path.is_mount() is unsupported on this system")

    monkeypatch.setattr(Path, "is_mount", unsupported)
    assert train(quantise=False).labels


def test_a_resumed_fp16_run_keeps_its_loss_scale(train, stop_at, monkeypatch):
    scales, step = [], Trainer.step

    def overflowing_once(self, number):
        scales.append(self.scaler.get_scale())
        values = step(self, number)
        if number == 0:
            self.scaler.update(8.0)
        return values

    monkeypatch.setattr(Trainer, "step", overflowing_once)
    with stop_at(2):
        train(precision="fp16")
    train(precision="fp16", resume=True, quantise=False)
    assert scales == [65536, 8, 8, 8]


def test_pretraining_saves_weights_that_are_not_contiguous(cli, files, encoder, tmp_path, monkeypatch):
    load = pretrain.load_pretrained

    def transposed(*arguments):
        pretrained = load(*arguments)
        for weight in pretrained.model.parameters():
            weight.data = weight.data.T.contiguous().T if weight.ndim == 2 else weight.data
        return pretrained

    monkeypatch.setattr(pretrain, "load_pretrained", transposed)
    options = ["--min-words", 2, "--max-steps", 2, "--set", "head_steps=0", "--learning-rate", 1e-12]
    assert (
        cli("pretrain", files / "target.csv", "--encoder", encoder, *options, "--out", tmp_path / "a").status
        == 0
    )
    name = "encoder.layer.0.output.dense.weight"
    saved = load_file(tmp_path / "a/model.safetensors")[f"bert.{name}"]
    torch.testing.assert_close(saved, load_file(encoder / "model.safetensors")[name])


def test_a_students_device_is_not_forced_on_onnx_runtime(cli, files, model, encoder, tmp_path, monkeypatch):
    devices, open_session = set(), runtime.open_session
    monkeypatch.setattr(
        runtime, "open_session", lambda path, device: devices.add(device) or open_session(path)
    )
    monkeypatch.setattr(
        "deadpan.training.hardware._device", lambda name: torch.device("cpu")
    )  # a pretend GPU
    command = ["distill", files / "target.csv", "--teacher", model, "--encoder", encoder, "--max-steps", 2]
    assert cli(*command, "--device", "cuda", "--set", "quantise=false", "--out", tmp_path / "a").status == 0
    assert devices == {"cpu"}


def test_training_reads_a_named_sheet_without_a_header(cli, encoder, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    book.active.append(["about these posts", "none"])
    sheet = book.create_sheet("March")
    for row in tiny.posts(40):
        sheet.append(row)
    book.save(tmp_path / "posts.xlsx")
    layout = ["--sheet", "March", "--no-header", "--text-column", 1, "--label-column", 2]
    trained = cli(
        "train",
        tmp_path / "posts.xlsx",
        *layout,
        "--encoder",
        encoder,
        "--max-steps",
        2,
        "--out",
        tmp_path / "a",
    )
    assert (trained.status, "40 rows" in trained.err) == (0, True)
