"""The learning rate, as a function of the step alone, so that a resumed run repeats it."""

import math

from deadpan.training.settings import Schedule


def rate_scale(step: int, steps: int, settings: Schedule) -> float:
    """The learning rate as a share of its peak: a linear warm-up, then the decay."""
    warmup_steps = int(settings.warmup * steps)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    decayed = (step - warmup_steps) / (steps - warmup_steps)
    if settings.schedule == "cosine":
        return (1 + math.cos(math.pi * decayed)) / 2
    return 1 - decayed if settings.schedule == "linear" else 1.0
