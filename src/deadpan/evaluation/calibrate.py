"""Fitting a head's probabilities and its decision threshold on dev."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.evaluation.metrics import ratio
from deadpan.model.calibration import Calibration, softmax

ThresholdMetric = Literal["f1", "macro_f1"]

# The weight, in nats, of the penalty `scale − log(scale)`. It keeps the scale positive, so that the ranking
# never flips, and near 1 where the logits are too alike to say otherwise.
_SCALE_PRIOR = 0.1
_NEWTON_STEPS = 100


def calibrate(
    logits: Floats, truth: Integers, *, has_positive: bool, threshold_metric: ThresholdMetric = "f1"
) -> Calibration:
    """Fit to logits of shape (rows, classes). The bias restores the base rate that balanced batches hid."""
    scale, bias = _fit(logits.astype(np.float64), _smoothed_targets(truth, classes=logits.shape[1]))
    calibration = Calibration(scale=scale, bias=tuple(bias.tolist()))
    if not has_positive:
        return calibration
    threshold = _best_threshold(calibration.probabilities(logits)[:, 1], truth, threshold_metric)
    return calibration.model_copy(update={"threshold": threshold})


def _smoothed_targets(truth: Integers, *, classes: int) -> Floats:
    """Platt's targets: a class of n rows earns (n + 1) / (n + 2), so a separable dev set has a finite fit."""
    doubt = 1 / (np.bincount(truth)[truth, None] + 2)
    return np.where(truth[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))


def _fit(logits: Floats, targets: Floats) -> tuple[float, Floats]:
    """Damped Newton steps on the penalised cross-entropy, which is convex in `(scale, *bias)`."""
    # Centring takes any shared offset out of the logits, which would tie the scale to the bias.
    centre = logits.mean(axis=0)
    logits = logits - centre

    def loss(point: Floats) -> float:
        if point[0] <= 0:
            return np.inf
        scaled = point[0] * logits + point[1:]
        cross_entropy = np.logaddexp.reduce(scaled, axis=1).sum() - (targets * scaled).sum()
        return float(cross_entropy + _SCALE_PRIOR * (point[0] - np.log(point[0])))

    point = np.append(1 / (1 + np.abs(logits).max()), np.log(targets.mean(axis=0)))
    for _ in range(_NEWTON_STEPS):
        step, before = _newton_step(point, logits, targets), loss(point)
        while loss(point - step) > before:
            step = step / 2
        point = point - step
        if before - loss(point) < 1e-10:
            break
    bias = point[1:] - point[0] * centre
    return float(point[0]), bias - bias.mean()


def _newton_step(point: Floats, logits: Floats, targets: Floats) -> Floats:
    scale, bias = point[0], point[1:]
    probabilities = softmax(scale * logits + bias)
    residuals = probabilities - targets
    deviations = logits - (probabilities * logits).sum(axis=1, keepdims=True)
    gradient = np.append((residuals * logits).sum() + _SCALE_PRIOR * (1 - 1 / scale), residuals.sum(axis=0))
    hessian = np.empty((len(point), len(point)))
    hessian[0, 0] = (probabilities * deviations**2).sum() + _SCALE_PRIOR / scale**2
    hessian[0, 1:] = hessian[1:, 0] = (probabilities * deviations).sum(axis=0)
    # Softmax ignores a shift of every bias. Adding 1 gives that direction curvature, and no step.
    hessian[1:, 1:] = np.diag(probabilities.sum(axis=0)) - probabilities.T @ probabilities + 1
    return np.linalg.solve(hessian, gradient)


def _best_threshold(scores: Floats, truth: Integers, metric: ThresholdMetric) -> float:
    """The middle one of the thresholds that come within a standard error of the best.

    On a few hundred rows, the very best is often a lucky spike.
    """
    if truth.min() == truth.max():
        return 0.5
    # Halfway between neighbouring scores, so that rounding never moves a dev row across.
    edges = np.concatenate([[0], np.sort(scores), [1]])
    thresholds = ((edges[:-1] + edges[1:]) / 2)[np.diff(edges) > 1e-12]
    curve = _curve(scores, truth, thresholds, metric)
    best = curve.max()
    plateau = thresholds[curve >= best - np.sqrt(best * (1 - best) / len(truth))]
    return float(plateau[len(plateau) // 2])


def _curve(scores: Floats, truth: Integers, thresholds: Floats, metric: ThresholdMetric) -> Floats:
    """The metric at each threshold."""
    true_negatives = np.searchsorted(np.sort(scores[truth == 0]), thresholds)
    true_positives = truth.sum() - np.searchsorted(np.sort(scores[truth == 1]), thresholds)
    errors = len(truth) - true_positives - true_negatives
    f1 = ratio(2 * true_positives, 2 * true_positives + errors)
    return f1 if metric == "f1" else (f1 + ratio(2 * true_negatives, 2 * true_negatives + errors)) / 2


def at_base_rate(calibration: Calibration, truth: Integers, base_rate: float) -> Calibration:
    """From the share of sarcasm in `truth` to another, by Bayes' rule. No label changes."""
    assert calibration.threshold is not None
    gain = base_rate / (1 - base_rate) * (1 - truth.mean()) / truth.mean()  # of the odds
    threshold = gain * calibration.threshold / (1 + (gain - 1) * calibration.threshold)
    bias = calibration.bias[0], calibration.bias[1] + np.log(gain)
    return Calibration(scale=calibration.scale, bias=bias, threshold=threshold)


def quiet_threshold(literal_scores: Sequence[Floats], false_alarms: float) -> float:
    """The score that this share of literal texts reach, on average over their data sets."""
    weights = np.concatenate([np.ones(len(each)) / max(len(each), 1) for each in literal_scores])
    scores = np.concatenate(literal_scores)
    return float(np.quantile(scores, 1 - false_alarms, weights=weights, method="inverted_cdf"))
