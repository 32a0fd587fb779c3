"""The settings that neither paper has."""

import itertools
import json
import logging
import re

import pytest
import torch
from safetensors.torch import load_file

from deadpan.data.similar import find_originals
from deadpan.training.loop import Trainer
from tests import tiny

BIAS = "heads.0.classifier.output.bias"


def heads(folder):
    return load_file(folder / "heads.safetensors")


def test_the_saved_weights_are_the_moving_average_also_after_a_stop(train, tmp_path, monkeypatch, stop_at):
    seen, step = [], Trainer.step

    def watching(self, number):
        values = step(self, number)
        seen.append(self.weights[BIAS].detach().clone())
        return values

    settings = {"averaging": 0.5, "learning_rate": 3e-3, "quantise": False, "check_every": 4}
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", watching)
        train("once", **settings)
    expected = seen[0] / 8 + seen[1] / 8 + seen[2] / 4 + seen[3] / 2
    torch.testing.assert_close(heads(tmp_path / "once")[BIAS], expected)

    settings |= {"max_steps": 12, "patience": 0}
    train("whole", **settings)
    with stop_at(6):
        train("resumed", **settings)
    train("resumed", resume=True, **settings)
    assert json.loads((tmp_path / "whole/deadpan.json").read_bytes())["provenance"]["best_step"] > 4
    torch.testing.assert_close(heads(tmp_path / "whole"), heads(tmp_path / "resumed"), atol=0, rtol=0)


def test_a_tied_head_learns_from_the_source_as_far_as_its_weight_allows(train, files, tmp_path):
    settings = {"method": "mtl", "source": files / "source.csv", "tie_heads": True, "quantise": False}
    train("tied", **settings)
    train("by-setting", source_weight=0, **settings)
    train("by-name", weights={"source": 0}, **settings)
    tied, by_setting, by_name = (heads(tmp_path / name) for name in ("tied", "by-setting", "by-name"))
    assert not any(name.startswith("heads.1") for name in tied)
    assert torch.equal(by_setting[BIAS], by_name[BIAS])
    assert not torch.equal(tied[BIAS], by_name[BIAS])


def test_excluded_texts_stay_out_and_the_split_seed_fixes_the_split(train, tmp_path):
    excluded = tmp_path / "later.txt"  # with no labels
    excluded.write_text("\n".join(text for text, _ in tiny.posts(400)[:100]))
    made = []
    for seed in range(2):
        train(f"{seed}", exclude=excluded, split_seed=5, seed=seed, rate_factor=0.5, quantise=False)
        made.append(json.loads((tmp_path / f"{seed}/deadpan.json").read_bytes())["provenance"])
    assert made[0]["dev"]["n"] == pytest.approx(20, abs=1)
    assert made[0]["data_sha256"] == made[1]["data_sha256"]
    assert made[0]["config"]["learning_rate"] == 5e-4


def test_near_copies_of_test_texts_stay_out_of_target_and_source_when_asked(train, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    held = "what a treat to queue ninety minutes for one cold coffee"
    test = tiny.write_csv(tmp_path / "test.csv", [(held, "sarcastic"), ("a calm day", "literal")])
    target = [*tiny.posts(60), (f"{held} again", "sarcastic"), ("what a treat to sleep in", "literal")]
    source = [*tiny.posts(60, opening="my"), (f"wow {held}", "sarcastic"), (f"{held} friends", "literal")]
    settings = {
        "data": tiny.write_csv(tmp_path / "target.csv", target),
        "source": tiny.write_csv(tmp_path / "source.csv", source),
        "test": test,
        "quantise": False,
    }
    kept = r"(target|source)\.csv: (\d+) rows"
    train("kept", **settings)
    assert re.findall(kept, caplog.text) == [("target", "62"), ("source", "62")]
    caplog.clear()
    train("dropped", drop_near_copies=True, **settings)
    assert re.findall(kept, caplog.text) == [("target", "61"), ("source", "60")]


def test_the_recorded_time_includes_the_steps_before_a_stop(train, tmp_path, monkeypatch, stop_at):
    steps, step = [], Trainer.step
    monkeypatch.setattr(Trainer, "step", lambda self, number: steps.append(number) or step(self, number))
    monkeypatch.setattr("deadpan.training.loop.monotonic", lambda: len(steps))  # a second a step
    settings = {"max_steps": 12, "check_every": 4, "patience": 0, "quantise": False}
    with stop_at(6):
        train(**settings)
    train(resume=True, **settings)
    assert json.loads((tmp_path / "model/deadpan.json").read_bytes())["provenance"]["training_seconds"] == 12


def test_a_run_that_was_stopped_under_other_defaults_resumes_under_them(train, files, tmp_path, stop_at):
    settings = {
        "source": files / "source.csv",
        "freeze_layers": 1,
        "max_steps": 6,
        "check_every": 2,
        "quantise": False,
    }
    earlier = {"method": "loant", "look_ahead": 10, "reversal": 1, "source_weight": 1, "rate_factor": 2}
    train("whole", **settings, **earlier)
    with stop_at(3):
        train("resumed", **settings, **earlier)
    train("resumed", resume=True, **settings)
    torch.testing.assert_close(heads(tmp_path / "whole"), heads(tmp_path / "resumed"), atol=0, rtol=0)


def test_which_near_copies_go_does_not_depend_on_the_order_of_the_rows():
    words = [f"w{number}" for number in range(40)]
    chain = [
        " ".join(words[start : start + 20]) for start in range(0, 8, 2)
    ]  # each is near its neighbours alone
    for order in itertools.permutations(chain):
        assert find_originals([*order, "quite another text of six words"]) == [0, 0, 0, 0, 4]
