"""What a detector must beat: the same answer for every text."""

from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Integers
from deadpan.data.labels import LabelSet
from deadpan.evaluation.intervals import Interval, bootstrap
from deadpan.evaluation.metrics import Answers, Metrics, measure_confusion


@dataclass(frozen=True, kw_only=True)
class Floor:
    """`lead` is the interval of the detector's F1 less the floor's, both measured on the same resamples."""

    label: str
    metrics: Metrics
    lead: Interval

    @property
    def beaten(self) -> bool:
        return self.lead[0] > 0


def find_floor(answers: Answers, labels: LabelSet) -> Floor:
    """Always sarcastic or, where no class is sarcasm, always the most frequent class."""
    confusion = answers.confusion()
    constant = 1 if labels.has_positive else int(confusion.sum(axis=1).argmax())

    def measured(confusion: Integers) -> dict[str, float]:
        return measure_confusion(confusion, has_positive=labels.has_positive)

    def lead(counts: Integers) -> Metrics:
        resample = answers.confusion(counts)
        return {"f1": measured(resample)["f1"] - measured(_always(constant, resample))["f1"]}

    interval = bootstrap(lead, rows=int(confusion.sum()))["f1"]
    assert interval is not None  # F1 is defined on every resample.
    auc = 0.5 if np.count_nonzero(confusion.sum(axis=1)) > 1 else None
    metrics = {**measured(_always(constant, confusion)), "auc": auc}
    return Floor(label=labels.names[constant], metrics=metrics, lead=interval)


def _always(label: int, confusion: Integers) -> Integers:
    """The confusion matrix of answering `label` on the same rows."""
    constant = np.zeros_like(confusion)
    constant[:, label] = confusion.sum(axis=1)
    return constant
