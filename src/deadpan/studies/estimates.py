"""Means with intervals over both seeds and test rows."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t

from deadpan.arrays import Floats
from deadpan.evaluation.metrics import Answers

RESAMPLES = 400


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # standard
    freedom: float
    seeds: int

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """At 95%, for so many comparisons together (Bonferroni)."""
        reach = self.error * float(t.ppf(1 - 0.025 / comparisons, self.freedom))
        return self.value - reach, self.value + reach


def resampled(answers: Answers, rows: int, resamples: int = RESAMPLES) -> dict[str, Floats]:
    """Each metric on the rows as they are, then on resamples that are the same for every model."""
    random = np.random.default_rng(0)
    counts = [np.ones(rows, np.int64), *random.multinomial(rows, np.full(rows, 1 / rows), resamples)]
    measured = [answers.measure(each) for each in counts]
    return {name: np.array([each[name] for each in measured], dtype=float) for name in measured[0]}


def estimate(draws: Floats) -> Estimate:
    """`draws` is (seeds, 1 + resamples), of one model's metric or of the difference between two.

    Resampling three seeds would give far too narrow an interval, so their variance enters through
    Student's t, with Satterthwaite's degrees of freedom. Of one seed, only the rows' variance is known.
    """
    seeds, values = len(draws), draws[:, 0]
    resamples = draws[:, 1:][:, np.isfinite(draws[:, 1:]).all(axis=0)]  # AUC needs both classes
    if not resamples.size:
        return Estimate(float("nan"), float("nan"), np.inf, seeds)
    of_rows = resamples.mean(axis=0).var()
    if seeds == 1:
        return Estimate(float(values[0]), float(np.sqrt(of_rows)), np.inf, 1)
    of_seeds = values.var(ddof=1) / seeds
    # Seeds that err on different rows show in both variances, and must count once.
    of_both = (resamples - resamples.mean(axis=0)).var(axis=1).mean() / (seeds - 1)
    variance = of_rows + max(of_seeds - of_both, 0)
    freedom = max(seeds - 1, (seeds - 1) * (variance / of_seeds) ** 2) if of_seeds > 0 else np.inf
    return Estimate(float(values.mean()), float(np.sqrt(variance)), float(freedom), seeds)
