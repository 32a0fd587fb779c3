"""The share of a file's rows that are sarcastic, from every row's score and a few rows' labels.

The estimate is PPI++ (Angelopoulos, Duchi and Zrnic 2023), stratified and for a finite file. Its normal
interval collapses when few labels are sarcastic, so Wilson's is taken at the effective number of labels.
"""

from typing import NamedTuple

import numpy as np

from deadpan.arrays import Floats
from deadpan.evaluation.metrics import ratio

_Z, _ONE_SIDED_Z = 1.959964, 1.644854
# A slope fitted to fewer labels has a bias, which many small strata would add up.
_LABELS_FOR_OWN_SLOPE = 50
_FEW_EVENTS = 10


class Sums(NamedTuple):
    """All that is kept of the rows. Each is (..., strata); `f` is a score and `y` a label, 0 or 1."""

    rows: Floats
    scores: Floats  # Σf over all rows; the rest are over the labelled ones
    labelled: Floats
    y: Floats
    f: Floats
    ff: Floats
    fy: Floats


class Estimate(NamedTuple):
    """Each is (...). `worth` is how many random labels, used alone, would be as precise."""

    share: Floats
    low: Floats
    high: Floats
    worth: Floats


def tuned_slopes(sums: Sums) -> Floats:
    """Each stratum's λ = Cov(y, f) / Var(f): how far to trust the scores. At 0 the labels stand alone."""
    _, covariation, variation = _centred(sums)
    pooled = ratio(covariation.sum(axis=-1, keepdims=True), variation.sum(axis=-1, keepdims=True))
    slopes = np.where(sums.labelled >= _LABELS_FOR_OWN_SLOPE, ratio(covariation, variation), pooled)
    return np.asarray(slopes.clip(0, 1))


def estimate(sums: Sums, slopes: Floats) -> Estimate:
    """Over the strata together, each weighted by its rows, with a 95% interval."""
    weights = ratio(sums.rows, sums.rows.sum(axis=-1, keepdims=True))
    # A stratum with no label could hold anything, and so takes its whole weight into the interval.
    unchecked = sums.labelled == 0
    unknown = (weights * unchecked).sum(axis=-1)
    guess = (weights * unchecked * ratio(sums.scores, sums.rows)).sum(axis=-1)
    weights = ratio(weights * ~unchecked, 1 - unknown[..., None])

    # θ = ȳ + λ (mean of f over the stratum − mean of f over its labelled rows)
    means = ratio(sums.y - slopes * sums.f, sums.labelled) + slopes * ratio(sums.scores, sums.rows)
    share = (weights * means).sum(axis=-1).clip(0, 1)
    worth = _worth(sums, slopes, weights)
    low, high = interval(share, worth)
    known = 1 - unknown
    return Estimate(known * share + guess, known * low, np.minimum(known * high + unknown, 1), worth)


def wilson(share: Floats, labels: Floats) -> tuple[Floats, Floats]:
    pull = _Z**2 / labels
    centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - half) / (1 + pull), (centre + half) / (1 + pull)


def interval(share: Floats, labels: Floats) -> tuple[Floats, Floats]:
    """Wilson's, with Poisson bounds where it misses too often (Brown, Cai and DasGupta 2001)."""
    low, high = wilson(share, labels)
    return np.minimum(low, _poisson_low(share, labels)), np.maximum(high, 1 - _poisson_low(1 - share, labels))


def _poisson_low(share: Floats, labels: Floats) -> Floats:
    """Byar's form of the one-sided bound, for a few rare events. Else it is `share`, and Wilson's wins."""
    rarity = 1 / np.maximum(share * np.minimum(labels, 1e18), 1e-9)  # finite, since 0 · ∞ is undefined
    bound = share * (1 - rarity / 9 - _ONE_SIDED_Z * np.sqrt(rarity) / 3).clip(min=0) ** 3
    return np.where((rarity > 1 / _FEW_EVENTS) & (share < 0.25), bound, share)


def _centred(sums: Sums) -> tuple[Floats, Floats, Floats]:
    """Σ(y − ȳ)², Σ(y − ȳ)(f − f̄) and Σ(f − f̄)²."""
    y, f = ratio(sums.y, sums.labelled), ratio(sums.f, sums.labelled)
    variation = sums.ff - f * sums.f
    return sums.y * (1 - y), sums.fy - y * sums.f, np.where(variation > 1e-9, variation, 0)


def _worth(sums: Sums, slopes: Floats, weights: Floats) -> Floats:
    """Kish's effective sample size, divided by the part of the labels' variance that is left unexplained."""
    # Var θ = Σ leverage · Var(y − λf). Rows that are labelled leave no doubt, hence 1 − n/N.
    leverage = ratio(weights**2 * (1 - ratio(sums.labelled, sums.rows)), sums.labelled)
    mean = (weights * ratio(sums.y, sums.labelled)).sum(axis=-1, keepdims=True)
    total = mean * (1 - mean)

    yy, fy, ff = _centred(sums)
    squares = (yy - 2 * slopes * fy + slopes**2 * ff).clip(min=0)
    # One label shows no spread of its own, so it is measured from the mean of all.
    residual = np.where(sums.labelled > 1, ratio(squares, sums.labelled - 1), (sums.y - mean) ** 2)

    # A sample can miss a detector's rare errors. As in Wilson's bound for no events, z² are presumed.
    presumed = _Z**2 * ratio(leverage, sums.labelled).max(axis=-1)
    left = ratio((leverage * residual).sum(axis=-1) + presumed, (leverage * total).sum(axis=-1) + presumed)
    with np.errstate(divide="ignore"):  # infinite where every row is labelled
        return np.asarray(1 / (leverage.sum(axis=-1) * left))
