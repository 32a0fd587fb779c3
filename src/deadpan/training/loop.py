"""The one training loop. Every method, the recurrent baselines, refitting and pre-training run through it."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from deadpan.errors import DeadpanError
from deadpan.training.averaging import MovingAverage
from deadpan.training.checkpoint import Progress, Weights, load_checkpoint, save_checkpoint
from deadpan.training.hardware import Hardware
from deadpan.training.monitor import Monitor
from deadpan.training.settings import LoopSettings

log = logging.getLogger(__name__)

# A GPU can reach its next check sooner than a checkpoint reaches the disk.
_SECONDS_BETWEEN_CHECKPOINTS = {"cpu": 0, "cuda": 300}


class Losses(NamedTuple):
    terms: Mapping[str, Tensor]  # minimised as a weighted sum
    gauges: Mapping[str, Tensor] = {}  # only logged


class Validation(NamedTuple):
    merit: list[float]  # compared in order; higher is better
    metrics: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    model: nn.Module
    steps: int
    new_weights: Set[nn.Parameter]  # not pre-trained, and so moved at `head_learning_rate`
    rate_scale: Callable[[int], float]
    losses: Callable[[int, int, int], Iterator[Losses]]  # of a step's piece, out of so many pieces
    term_weights: Mapping[str, float] = field(default_factory=dict)
    validate: Callable[[int], Validation | None] = lambda step: None
    patience: int = 0  # checks without a better merit before stopping; 0 never stops


class Diverged(DeadpanError):
    def __init__(self, step: int, name: str, value: float) -> None:
        super().__init__(step, name, value)
        self.where = f"At step {step}, {name} is {value}"

    def __str__(self) -> str:
        return (
            f"{self.where}. Training has stopped, and its last good checkpoint is kept. Go on with "
            "--resume --set precision=fp32, or start again with --overwrite and a lower learning_rate."
        )


class Trainer:
    def __init__(self, job: Job, settings: LoopSettings, hardware: Hardware) -> None:
        self.job, self.settings, self.hardware = job, settings, hardware
        self.weights: Weights = {
            name: each for name, each in job.model.named_parameters() if each.requires_grad
        }
        self.average = MovingAverage(self.weights, settings.averaging * job.steps)
        self._modules = list(job.model.modules())
        self.optimiser = _adamw(job, settings)
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.precision == "fp16")

    def fit(self, workspace: Path) -> Progress:
        """Train, from the checkpoint if there is one. Leaves the best validated weights, or else the last."""
        job, hardware, average = self.job, self.hardware, self.average
        checkpoint = workspace / f"{job.name}.safetensors"
        progress, best = Progress(), Weights()
        if checkpoint.exists():
            progress, best = load_checkpoint(checkpoint, self.weights, average.values, self.optimiser)
            if progress.scaler:
                self.scaler.load_state_dict(progress.scaler)
            log.info("Resuming %s after step %d.", job.name, progress.step)
        interval = self.settings.check_every or min(math.ceil(job.steps / 12), 500)
        started = monotonic() - progress.seconds
        saved_at, gap = progress.seconds, _SECONDS_BETWEEN_CHECKPOINTS[hardware.device.type]
        with Monitor(job.name, progress.step, job.steps, workspace if hardware.leads else None) as monitor:
            while progress.step < job.steps and not 0 < job.patience <= progress.checks_since_best:
                values = self.step(progress.step)
                progress.step += 1
                average.update(progress.step)
                monitor.step(progress.step, values)
                if progress.step % interval and progress.step < job.steps:
                    continue
                with average.in_use():
                    validation = hardware.from_leader(partial(job.validate, progress.step))
                if validation and validation.merit > progress.best_merit:
                    checked = average.values or self.weights
                    best = {name: each.detach().to("cpu", copy=True) for name, each in checked.items()}
                    progress = Progress(progress.step, progress.step, validation.merit)
                elif validation:
                    progress.checks_since_best += 1
                progress.seconds, progress.scaler = monotonic() - started, self.scaler.state_dict()
                monitor.check(progress.step, validation.metrics if validation else {})
                if hardware.leads and progress.seconds >= saved_at + gap:
                    saved_at = progress.seconds
                    save_checkpoint(checkpoint, progress, self.weights, best, average.values, self.optimiser)
        for name, weight in (best or average.values).items():
            self.weights[name].data.copy_(weight)
        self.optimiser.zero_grad()
        return progress

    def step(self, step: int) -> dict[str, float]:
        """One update. Returns the values to log."""
        totals = self.gradients(step)
        self.scaler.unscale_(self.optimiser)
        length = nn.utils.get_total_norm([w.grad for w in self.weights.values() if w.grad is not None])
        *numbers, norm = torch.stack([*totals.values(), length]).tolist()  # the step's one wait for a GPU
        values = dict(zip(totals, numbers, strict=True))
        # In fp16 an overflow is routine: the scaler skips the update and lowers its scale.
        checked = values if self.scaler.is_enabled() else values | {"gradient": norm}
        for name, value in checked.items():
            if not math.isfinite(value):
                raise Diverged(step + 1, name, value)
        scale = self.job.rate_scale(step)
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * scale
        # The fused optimiser divides by this as it reads the gradients, which spares clipping its own pass.
        clip = self.settings.clip
        self.optimiser.grad_scale = length.float() / clip if 0 < clip < norm else None  # type: ignore[attr-defined]
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return values | {"gradient_norm": norm, "rate_scale": scale}

    def gradients(self, step: int) -> dict[str, Tensor]:
        """Fill `.grad` with the step's gradient, summed over its pieces and the processes."""
        job, hardware, accumulate = self.job, self.hardware, self.hardware.accumulate
        if not all(module.training for module in self._modules):  # far quicker than setting each again
            job.model.train()
        self.optimiser.zero_grad()
        torch.manual_seed(
            np.random.SeedSequence([self.settings.seed, step, hardware.rank]).generate_state(1)[0]
        )
        totals: dict[str, Tensor] = defaultdict(lambda: torch.zeros((), device=hardware.device))
        for piece in range(hardware.rank * accumulate, (hardware.rank + 1) * accumulate):
            for terms, gauges in job.losses(step, piece, hardware.processes * accumulate):
                weighted = [job.term_weights.get(name, 1.0) * term for name, term in terms.items()]
                self.scaler.scale(torch.stack(weighted).sum()).backward()
                for name, term in terms.items():
                    totals[f"loss/{name}"] += term.detach()
                for name, gauge in gauges.items():
                    totals[name] += gauge.detach()
        hardware.add_up([*totals.values(), *(w.grad for w in self.weights.values() if w.grad is not None)])
        return totals


def _adamw(job: Job, settings: LoopSettings) -> torch.optim.AdamW:
    # Biases, norms and embeddings do not decay. A token that is never seen thus keeps its vector.
    tables = {module.weight for module in job.model.modules() if isinstance(module, nn.Embedding)}
    groups = defaultdict(list)
    for weight in job.model.parameters():
        if weight.requires_grad:
            peak = settings.head_learning_rate if weight in job.new_weights else settings.learning_rate
            groups[peak, weight.ndim > 1 and weight not in tables].append(weight)
    return torch.optim.AdamW(
        [
            {"params": weights, "peak": peak, "weight_decay": settings.weight_decay if decays else 0.0}
            for (peak, decays), weights in groups.items()
        ],
        fused=True,
    )
