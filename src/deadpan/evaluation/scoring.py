"""Running a detector over labelled texts."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.data.datasets import Dataset
from deadpan.data.labels import match_labels
from deadpan.errors import DeadpanError
from deadpan.model.prediction import Prediction
from deadpan.model.saved import SavedModel
from deadpan.progress import progress_bar
from deadpan.text.inputs import Input

log = logging.getLogger(__name__)

_CHUNK = 512


class Scored(NamedTuple):
    truth: Integers
    chosen: Integers
    probabilities: Floats
    unscored: dict[str, int]  # the other rows, by reason


def score_rows(
    model: SavedModel, dataset: Dataset, positive_label: str | None, task: str | None = None
) -> Scored:
    labels = model.label_set(task)
    classes = match_labels(dataset, labels, positive_label=positive_label)
    predictions = _predict(model, dataset.inputs, task)

    truth, chosen, probabilities = [], [], []
    unscored = Counter(dataset.left_out)
    for true_class, prediction in zip(classes, predictions, strict=True):
        if prediction.label is None:
            unscored[str(prediction.error)] += 1
            continue
        truth.append(true_class)
        chosen.append(labels.names.index(prediction.label))
        probabilities.append([prediction.probabilities[name] for name in labels.names])
    if not truth:
        raise DeadpanError(
            f"{dataset.name}: no row could be scored ({'; '.join(unscored) or 'there are none'}). "
            "Check that the texts are in the column read, or name theirs with --text-column."
        )
    return Scored(np.array(truth), np.array(chosen), np.array(probabilities), dict(unscored))


def _predict(model: SavedModel, inputs: list[Input], task: str | None) -> Iterator[Prediction]:
    tasks = () if task is None else (task,)
    warnings: Counter[str] = Counter()
    with progress_bar() as progress:
        bar = progress.add_task("Scoring", total=len(inputs))
        for start in range(0, len(inputs), _CHUNK):
            texts, contexts = zip(*inputs[start : start + _CHUNK], strict=True)
            chunk = model.predict(texts, contexts, tasks=tasks)
            warnings.update(prediction.warning for prediction in chunk if prediction.warning)
            for prediction in chunk:
                yield prediction if task is None or prediction.error else prediction.auxiliary[task]
            progress.advance(bar, len(chunk))
    for warning, rows in warnings.items():
        log.warning("%d of %d rows: %s", rows, len(inputs), warning)
