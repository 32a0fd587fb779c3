"""Labelled rows as a model reads them, and whether there are enough to learn from."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Integers
from deadpan.data.datasets import Dataset
from deadpan.data.labels import match_labels
from deadpan.errors import DeadpanError
from deadpan.labelling.answers import meanings
from deadpan.model.saved import SavedModel
from deadpan.text.tokens import Tokens

log = logging.getLogger(__name__)

_FEWEST_ROWS, _ENOUGH_ROWS = 3, 30  # of each class


@dataclass(frozen=True)
class Readings:
    name: str
    tokens: list[Tokens]
    truth: Integers
    counts: dict[str, int]  # by label


def read_labelled(model: SavedModel, dataset: Dataset, positive_label: str | None) -> Readings:
    labels = model.label_set()
    if labels.has_positive:
        spellings = dict.fromkeys(example.label for example in dataset.examples)
        meaning = meanings(dataset.name, spellings, labels, positive_label)
        classes = [meaning[example.label] for example in dataset.examples]
    else:
        classes = match_labels(dataset, labels, positive_label=positive_label)
    read = [model.read(*each) for each in dataset.inputs]
    truth = np.array(
        [each for each, text in zip(classes, read, strict=True) if isinstance(text, Tokens)], int
    )
    if len(truth) < len(read):
        log.info("%s: left out %d rows that cannot be scored.", dataset.name, len(read) - len(truth))
    counts = dict(zip(labels.names, np.bincount(truth, minlength=len(labels.names)).tolist(), strict=True))
    _check_enough(dataset.name, counts)
    return Readings(dataset.name, [text for text in read if isinstance(text, Tokens)], truth, counts)


def _check_enough(name: str, counts: dict[str, int]) -> None:
    label, found = min(counts.items(), key=lambda each: each[1])
    rows = sum(counts.values())
    scarcest = f"{name}: {found} of {rows:,} rows are labelled {label!r}"
    if found < _FEWEST_ROWS:
        # Laplace's rule of succession gives a rate even where none was found.
        more = math.ceil((_FEWEST_ROWS - found) * (rows + 2) / (found + 1))
        raise DeadpanError(
            f"{scarcest}, and this needs {_FEWEST_ROWS - found} more. Label more: at this rate, about "
            f"{more:,} rows. `deadpan share` works with the labels that you have."
        )
    if found < _ENOUGH_ROWS:
        log.warning("%s. With under %d, the result is rough.", scarcest, _ENOUGH_ROWS)
