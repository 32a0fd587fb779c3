"""Logistic regression on a detector's features, under a prior whose centre is the detector itself.

log-odds = bias + scale · (the detector's log-odds) + weights · z + tokens · bag

The bag of tokens catches a user's own names and catchphrases, which the detector had no reason to keep in z.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Floats, Integers

_DIRECTIONS = 200  # of the features, by variance; the prior would silence the rest
_TOKENS = 500  # the commonest, which bounds the time
# The prior's variance for what the features add to a text's log-odds, and likewise for the bag.
_VARIANCES = (0.3, 1.0, 3.0)
_BIAS_VARIANCE, _SCALE_VARIANCE = 100.0, 0.25
_FOLDS = 10


@dataclass(frozen=True)
class Probe:
    """`held_out` is each row's log-odds from a fit without its fold."""

    bias: float
    scale: float
    weights: Floats
    tokens: dict[int, float]
    held_out: Floats


def fit_probe(
    before: Floats, features: Floats, bags: Sequence[Mapping[int, float]], truth: Integers, texts: Integers
) -> Probe:
    """`texts` numbers the distinct texts, so that copies share a fold. The held-out loss sets the prior."""
    centre = features.mean(axis=0, dtype=np.float64)
    basis = _basis(features - centre)
    tokens = _recurring(bags, texts)
    held = np.array([[bag.get(token, 0) for token in tokens] for bag in bags])
    design = np.column_stack([np.ones(len(truth)), before, (features - centre) @ basis, held])
    added = design.shape[1] - 2
    mean = np.append([0, 1], np.zeros(added))
    folds = _folds(truth, texts)

    fits = []
    for variance in _VARIANCES:
        precision = 1 / np.append([_BIAS_VARIANCE, _SCALE_VARIANCE], np.full(added, variance))
        point, held_out = posterior_mode(design, truth, mean, precision), np.empty(len(truth))
        for fold in np.unique(folds):
            out = folds == fold
            held_out[out] = design[out] @ posterior_mode(design[~out], truth[~out], mean, precision, point)
        on_basis, on_tokens = np.split(point[2:], [basis.shape[1]])
        weights, by_token = basis @ on_basis, dict(zip(tokens, on_tokens.tolist(), strict=True))
        fits.append(Probe(float(point[0] - centre @ weights), float(point[1]), weights, by_token, held_out))
    return min(fits, key=lambda fit: _cross_entropy(fit.held_out, truth))


def posterior_mode(
    design: Floats, truth: Integers, mean: Floats, precision: Floats, start: Floats | None = None
) -> Floats:
    """Damped Newton steps, under independent normal priors."""

    def loss(point: Floats) -> float:
        return _cross_entropy(design @ point, truth) + float(precision @ (point - mean) ** 2) / 2

    point = np.zeros(len(mean)) if start is None else start
    for _ in range(100):
        chances = (1 + np.tanh(design @ point / 2)) / 2
        gradient = design.T @ (chances - truth) + precision * (point - mean)
        hessian = (design.T * (chances * (1 - chances))) @ design + np.diag(precision)
        step, before = np.linalg.solve(hessian, gradient), loss(point)
        while loss(point - step) > before:
            step = step / 2
        point = point - step
        if before - loss(point) < 1e-6:
            break
    return point


def _cross_entropy(log_odds: Floats, truth: Integers) -> float:
    return float((np.logaddexp(0, log_odds) - truth * log_odds).sum())


def _basis(centred: Floats) -> Floats:
    """(size, directions): principal axes, half whitened, that give rows a mean squared length of 1.

    Fine-tuning leaves most of the variance on the few axes that the detector uses already. Whitening in
    full would raise noise to their level.
    """
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    kept = min(_DIRECTIONS, int((spreads > 1e-6 * spreads[0]).sum()))
    if not kept:
        return np.zeros((centred.shape[1], 0))
    basis = axes[:kept].T / np.sqrt(spreads[:kept] + np.median(spreads[:kept]))
    return np.asarray(basis / np.sqrt(((centred @ basis) ** 2).sum(axis=1).mean()))


def _recurring(bags: Sequence[Mapping[int, float]], texts: Integers) -> list[int]:
    """Tokens of two texts or more. One that is in a single text would only learn that text by heart."""
    _, firsts = np.unique(texts, return_index=True)
    counts = Counter(token for row in firsts for token in bags[row])
    return sorted(token for token, count in counts.most_common(_TOKENS) if count > 1)


def _folds(truth: Integers, texts: Integers) -> Integers:
    """Each class is dealt round the folds, or a fold's own base rate would count against its rows."""
    classes = np.zeros(texts.max() + 1)
    classes[texts] = truth
    order = np.lexsort((np.random.default_rng(0).random(len(classes)), classes))
    return np.asarray(np.argsort(order)[texts] % _FOLDS)
