"""Classification metrics on a 0 to 1 scale. A ratio with nothing to divide by is 0."""

import numpy as np
from numpy.typing import NDArray

from deadpan.arrays import Floats, Integers

Metrics = dict[str, float | None]


def measure(truth: Integers, chosen: Integers, probabilities: Floats, *, has_positive: bool) -> Metrics:
    """F1, macro F1, precision, recall, accuracy and AUC, which is None where `truth` has one class.

    With `has_positive` there are two classes, and F1, precision, recall and AUC are those of class 1.
    Otherwise they are means over the classes that occur, each against the rest.
    """
    answers = Answers(truth, chosen, probabilities, has_positive=has_positive)
    return answers.measure(np.ones(len(truth), dtype=np.int64))


def measure_confusion(confusion: Integers, *, has_positive: bool) -> dict[str, float]:
    """The metrics that need no scores, from (true class, chosen class) → rows."""
    hits, actual, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    occurring = np.flatnonzero(actual + claimed)
    headline = [1] if has_positive else occurring
    f1 = ratio(2 * hits, actual + claimed)
    return {
        "f1": float(f1[headline].mean()),
        "macro_f1": float(f1[occurring].mean()),
        "precision": float(ratio(hits, claimed)[headline].mean()),
        "recall": float(ratio(hits, actual)[headline].mean()),
        "accuracy": float(hits.sum() / actual.sum()),
    }


def log_loss(truth: Integers, probabilities: Floats) -> float:
    likelihoods = probabilities[np.arange(len(truth)), truth].astype(np.float64)
    return float(-np.log(likelihoods.clip(min=np.finfo(np.float64).eps)).mean())


def ratio(part: Floats | Integers, whole: Floats | Integers) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))


class Answers:
    """A model's answers beside the truth, sorted once so that any resample is measured in linear time.

    A resample is given as `counts`: how many times it holds each row.
    """

    def __init__(
        self, truth: Integers, chosen: Integers, probabilities: Floats, *, has_positive: bool
    ) -> None:
        self._classes = probabilities.shape[1]
        self._has_positive = has_positive
        self._cells = truth.astype(np.int64) * self._classes + chosen
        ranked = [1] if has_positive else np.unique(truth)
        self._rankings = [_Ranking(truth == label, probabilities[:, label]) for label in ranked]

    def confusion(self, counts: Integers | None = None) -> Integers:
        """(true class, chosen class) → rows."""
        cells = np.bincount(self._cells, weights=counts, minlength=self._classes**2)
        return cells.astype(np.int64).reshape(self._classes, self._classes)

    def measure(self, counts: Integers) -> Metrics:
        areas = [area for ranking in self._rankings if (area := ranking.auc(counts)) is not None]
        return {
            **measure_confusion(self.confusion(counts), has_positive=self._has_positive),
            "auc": float(np.mean(areas)) if areas else None,
        }


class _Ranking:
    """Where the members of one class fall among the other rows, by that class's score."""

    def __init__(self, is_member: NDArray[np.bool], scores: Floats) -> None:
        order = np.argsort(scores)
        self._members, self._others = order[is_member[order]], order[~is_member[order]]
        self._below = np.searchsorted(scores[self._others], scores[self._members], side="left")
        self._not_above = np.searchsorted(scores[self._others], scores[self._members], side="right")

    def auc(self, counts: Integers) -> float | None:
        """The chance that a member outscores another row. A tie counts half."""
        members = counts[self._members]
        others_so_far = np.append(0, counts[self._others].cumsum())
        pairs = members.sum() * others_so_far[-1]
        wins = members @ (others_so_far[self._below] + others_so_far[self._not_above]) / 2
        return float(wins / pairs) if pairs else None
