"""Whether LOANT's look-ahead changes the gradient by more than rounding does. Writes results/look-ahead.json.

python -m benchmarks.look_ahead

BERT-base trains as in the short study. At a few steps, one batch's gradient for the encoder is taken in
several ways, and each is set against that of `ant` in fp32.
"""

from dataclasses import replace

import torch
from torch import Tensor

from benchmarks.results import write_result
from benchmarks.steps import Run, deadpan_run
from deadpan.studies.papers import find_study
from deadpan.training.fitting import training_job
from deadpan.training.loop import Trainer

STEPS = (5, 35, 100)
# For one row. The paper's text has the learning rate, 4e-5, on a mean over 128 rows.
LOOK_AHEADS = {"as the paper states": 4e-5 / 128, "as its code does": 0.02, "1": 1.0, "10": 10.0}


def gradient(run: Run, step: int, *, look_ahead: float = 0, precision: str = "fp32", seed: int = 0) -> Tensor:
    """`seed` draws the dropout masks. With no look-ahead, `loant` is `ant`."""
    network, tasks, settings = run.training.network, run.data.tasks, run.training.settings
    method = settings.method.model_copy(update={"look_ahead": look_ahead})
    usual, plan = network.hardware, run.training.plan(tasks)
    network.hardware = replace(usual, precision=precision)
    with training_job(network, tasks, plan, method, settings.heads, settings.selection) as job:
        Trainer(job, settings.loop.model_copy(update={"seed": seed}), network.hardware).gradients(step)
    network.hardware = usual
    return torch.cat([each.grad.flatten() for each in network.encoder.parameters() if each.grad is not None])


def changes(run: Run, step: int) -> dict[str, float]:
    """Each is `‖g - g_ant‖ / ‖g_ant‖`."""
    ways = {f"look-ahead {name}": {"look_ahead": size} for name, size in LOOK_AHEADS.items()}
    ways |= {"rounding to bf16": {"precision": "bf16"}, "other dropout masks": {"seed": 1}}
    plain = gradient(run, step)
    return {
        name: float((gradient(run, step, **way) - plain).norm() / plain.norm()) for name, way in ways.items()
    }


def main() -> None:
    (system,) = [each for each in find_study("loant", "short").tables[0].systems if each.name == "loant"]
    found = {}
    with deadpan_run(**system.settings) as run:
        for step in range(max(STEPS) + 1):
            if step in STEPS:
                found[step] = changes(run, step)
                print(step, found[step], flush=True)
            run.trainer.step(step)
    figures = {"seed": 0, "steps": run.trainer.job.steps, "changes": found}
    write_result("look-ahead", "python -m benchmarks.look_ahead", figures)


if __name__ == "__main__":
    main()
