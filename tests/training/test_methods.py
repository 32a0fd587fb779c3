"""A method owns itself: its settings, its phases and its terms."""

import json
import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from deadpan import DeadpanError
from deadpan.studies.trials import trials_for
from deadpan.training.loop import Trainer
from deadpan.training.methods import METHODS, find_method

GUIDE = (Path(__file__).parents[2] / "docs/guides/development.md").read_text(encoding="utf-8")


def config(folder):
    return json.loads((folder / "deadpan.json").read_bytes())["provenance"]["config"]


def test_the_guides_method_is_one_file_and_one_line(cli, files, encoder, tmp_path, monkeypatch):
    file, line = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    (tmp_path / "noisy.py").write_text(file, encoding="utf-8")
    monkeypatch.setattr("deadpan.training.methods.__path__", [str(tmp_path)])
    monkeypatch.setitem(METHODS, *json.loads(f"{{{line.strip().rstrip(',')}}}").popitem())

    command = ["train", files / "target.csv", "--encoder", encoder, "--max-steps", 4, "--method", "noisy"]
    for noise in (0, 5):
        assert cli(*command, "--set", f"noise={noise}", "--out", tmp_path / str(noise)).status == 0
    assert config(tmp_path / "5")["noise"] == 5
    quiet, loud = (load_file(tmp_path / name / "heads.safetensors")["shared.bias"] for name in "05")
    assert not torch.equal(quiet, loud)
    assert "noise is '-1'" in cli(*command, "--set", "noise=-1", "--out", tmp_path / "bad").err
    assert all(0.01 <= trial["noise"] <= 1 for trial in trials_for("noisy", 4, [])[1:])


@pytest.mark.parametrize("name", METHODS)
def test_a_default_is_a_round_number(name):
    """No trial has beaten another by more than noise, so none earns a second digit."""
    defaults = [each for each in find_method(name)().model_dump().values() if isinstance(each, float)]
    assert [float(f"{each:.0e}") for each in defaults] == defaults


def test_a_source_alone_chooses_the_method_that_the_guide_advises(train, files, tmp_path):
    train(source=files / "source.csv", freeze_layers=1, quantise=False)
    advice = (Path(__file__).parents[2] / "docs/guides/training.md").read_text(encoding="utf-8")
    made = config(tmp_path / "model")
    assert f"the method is `{made['method']}`" in advice
    assert (made["source_share"], made["rate_factor"]) == (0.5, 1)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_small_step_of_ant_maml_survives_low_precision(train, files, monkeypatch, precision):
    gradients, original = [], Trainer.step

    def watching(self, step):
        original(self, step)
        gradients.append(torch.cat([each.grad.flatten() for each in self.weights.values()]))
        raise DeadpanError("seen enough")

    monkeypatch.setattr(Trainer, "step", watching)
    for each, step in [("fp32", 0), ("fp32", 0.001), (precision, 0), (precision, 0.001)]:
        with pytest.raises(DeadpanError, match="seen enough"):
            train(method="ant-maml", source=files / "source.csv", look_ahead=step, precision=each, clip=0)
    exact, found = gradients[1] - gradients[0], gradients[3] - gradients[2]
    assert (found - exact).norm() < 0.01 * exact.norm()
