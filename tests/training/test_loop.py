"""One update of the loop, against torch's own clipping and optimiser."""

import copy

import pytest
import torch

from deadpan.training import loop
from deadpan.training.hardware import Hardware, claim_hardware
from deadpan.training.loop import Job, Losses, Trainer
from deadpan.training.settings import HardwareSettings, LoopSettings


def trainer_of(model, loss, precision="fp32", **settings):
    job = Job(
        name="train",
        model=model,
        steps=4,
        new_weights=set(),
        rate_scale=lambda step: 1.0,
        losses=lambda step, *_: iter([Losses({"only": loss(model, step)})]),
    )
    settings = LoopSettings(learning_rate=0.1, head_learning_rate=0.1, weight_decay=0, **settings)
    return Trainer(job, settings, Hardware(torch.device("cpu"), precision))


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
@pytest.mark.parametrize("clip", [0, 0.5])
def test_clipping_inside_the_optimiser_is_clipping_before_it(clip, precision):
    def loss(model, step):
        return model(torch.ones(3)).sin().sum() * [50, 0.01, 5, 0.01][step]  # some steps are clipped

    torch.manual_seed(0)
    model = torch.nn.Linear(3, 2)
    plain = copy.deepcopy(model)
    trainer, optimiser = (
        trainer_of(model, loss, precision, clip=clip),
        torch.optim.Adam(plain.parameters(), 0.1),
    )
    for step in range(4):
        optimiser.zero_grad()
        loss(plain, step).backward()
        norm = torch.nn.utils.clip_grad_norm_(plain.parameters(), clip or torch.inf)
        optimiser.step()
        assert trainer.step(step)["gradient_norm"] == pytest.approx(float(norm), rel=1e-4)
    torch.testing.assert_close(model.state_dict(), plain.state_dict())


def test_steps_run_in_training_mode_and_without_cudnn_attention(tmp_path):
    seen = set()

    def loss(model, step):
        seen.add((model[0].training, torch.backends.cuda.cudnn_sdp_enabled()))
        return model(torch.ones(3)).sum()

    with claim_hardware(HardwareSettings(device="cpu")):
        trainer_of(torch.nn.Sequential(torch.nn.Linear(3, 2).eval()), loss).fit(tmp_path)
    assert seen == {(True, False)}
    assert torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize(("gap", "saved"), [(0, [1, 2, 3, 4]), (150, [2, 4]), (500, [])])
def test_a_checkpoint_waits_for_enough_work_since_the_last(tmp_path, monkeypatch, gap, saved):
    done, found = [], []

    def loss(model, step):
        done.append(step)
        return model(torch.ones(3)).sum()

    monkeypatch.setitem(loop._SECONDS_BETWEEN_CHECKPOINTS, "cpu", gap)
    monkeypatch.setattr(loop, "monotonic", lambda: 100 * len(done))
    monkeypatch.setattr(loop, "save_checkpoint", lambda path, progress, *_: found.append(progress.step))
    trainer_of(torch.nn.Linear(3, 2), loss, check_every=1).fit(tmp_path)
    assert found == saved
