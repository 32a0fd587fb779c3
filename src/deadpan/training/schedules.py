"""Quantities that change over a run, as functions of the step alone, so that a resumed run repeats them."""

import math

from deadpan.training.config import LoopConfig


def rate_scale(step: int, steps: int, config: LoopConfig) -> float:
    """The learning rate as a share of its peak: a linear warm-up, then the decay."""
    warmup_steps = int(config.warmup * steps)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    decayed = (step - warmup_steps) / (steps - warmup_steps)
    if config.schedule == "cosine":
        return (1 + math.cos(math.pi * decayed)) / 2
    return 1 - decayed if config.schedule == "linear" else 1.0


def reversal_scale(progress: float) -> float:
    """Rises from 0 to 1, so that an untrained discriminator does not steer the encoder."""
    return 2 / (1 + math.exp(-10 * progress)) - 1


def check_interval(steps: int, config: LoopConfig) -> int:
    return config.check_every or min(math.ceil(steps / 12), 500)
