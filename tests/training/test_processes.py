"""Real processes: two that train together on loopback, and one that is killed."""

import runpy
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from deadpan import Detector
from deadpan.training.loop import Trainer
from tests import tiny

# Saves each step's gradient.
SPY = """
import os, sys, torch
from deadpan.cli import main
from deadpan.training.loop import Trainer

original, gradients = Trainer.gradients, []

def spying(self, step):
    values = original(self, step)
    gradients.append({name: w.grad.clone() for name, w in self.weights.items() if w.grad is not None})
    torch.save(gradients, f"gradients-{os.environ.get('RANK', 'alone')}.pt")
    return values

if __name__ == "__main__":
    Trainer.gradients = spying
    main(sys.argv[1:])
"""


def test_two_processes_give_the_gradients_of_one_and_one_folder(cli, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spy.py").write_text(SPY)
    encoder = tiny.make_encoder(tmp_path / "encoder", dropout=0.0)
    command = ["train", files / "target.csv", "--source", files / "source.csv", "--aux", files / "topic.csv"]
    command += ["--method", "loant", "--encoder", encoder, "--max-steps", "4", "--batch-size", "7"]
    command += ["--device", "cpu", "--set", "dropout=0", "--set", "precision=fp32", "--set", "look_ahead=5"]
    monkeypatch.setattr(Trainer, "gradients", runpy.run_path("spy.py")["spying"])
    assert cli(*command, "--out", "one").status == 0

    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--local-addr=127.0.0.1", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    together = [*torchrun, "spy.py", *command, "--set", "accumulate=2", "--out", "two"]
    subprocess.run(together, check=True, timeout=300)

    alone, first, second = (torch.load(tmp_path / f"gradients-{rank}.pt") for rank in ("alone", 0, 1))
    assert [("discriminator.output.bias" in step, "heads.2.output.bias" in step) for step in alone] == [
        (True, False),
        (False, True),
    ] * 2
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    torch.testing.assert_close(first[:2], alone[:2], atol=1e-5, rtol=1e-3)
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["encoder", "one", "two"]
    one, two = (Detector.load(tmp_path / name).predict(tiny.SARCASTIC)[0].score for name in ("one", "two"))
    assert two == pytest.approx(one, abs=0.02)


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(cli, files, encoder, tmp_path):
    command = ["train", files / "target.csv", "--encoder", encoder, "--epochs", "4", "--batch-size", "10"]
    command += ["--set", "patience=0", "--set", "check_every=27"]
    with subprocess.Popen(
        [sys.executable, "-m", "deadpan", *command, "--out", tmp_path / "killed"]
    ) as process:
        while process.poll() is None and not (tmp_path / "killed.partial/train.safetensors").exists():
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "killed").exists()

    resumed = cli(*command, "--out", tmp_path / "killed", "--resume")
    unbroken = cli(*command, "--out", tmp_path / "unbroken")
    assert "Resuming train after step" in resumed.err
    last_checks = [
        [line for line in run.err.splitlines() if "108/108" in line] for run in (resumed, unbroken)
    ]
    assert last_checks[0] == last_checks[1] != []
    weights = [load_file(tmp_path / name / "model.safetensors") for name in ("killed", "unbroken")]
    torch.testing.assert_close(*weights, atol=0, rtol=0)
