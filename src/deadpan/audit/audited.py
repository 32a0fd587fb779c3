"""Data sets with what every check needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from deadpan.arrays import Integers
from deadpan.data.examples import Dataset
from deadpan.data.labels import LabelSet, find_labels, label_key, match_labels
from deadpan.data.similar import find_originals
from deadpan.text.inputs import Input
from deadpan.text.normaliser import Normaliser, duplicate_key


@dataclass(frozen=True)
class Audited:
    """Copies share a key, as in training. Near copies share a near key too, in whichever data set.

    A key includes the context, so the same reply in another conversation is no copy.
    """

    dataset: Dataset
    labels: LabelSet
    classes: Integers
    normalised: list[str]
    keys: list[Input]
    near_keys: list[Input]

    @property
    def name(self) -> str:
        return self.dataset.name


def prepare_for_audit(datasets: Sequence[Dataset], normaliser: Normaliser) -> list[Audited]:
    label_sets = [_labels(dataset) for dataset in datasets]
    normalise = cache(normaliser.__call__)
    # A text that the normaliser empties is a copy only of itself.
    key_of = {text: duplicate_key(normalise(text)) or text for dataset in datasets for text in dataset.texts}
    text_of = {key: normalise(text) for text, key in key_of.items()}
    keys = list(text_of)
    near_key_of = {key: keys[at] for key, at in zip(keys, find_originals([*text_of.values()]), strict=True)}

    @cache
    def context_key(context: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(duplicate_key, filter(None, map(normalise, context))))

    return [
        Audited(
            dataset,
            labels,
            np.array(match_labels(dataset, labels)),
            normalised=[normalise(text) for text in dataset.texts],
            keys=[Input(key_of[text], context_key(context)) for text, context in dataset.inputs],
            near_keys=[
                Input(near_key_of[key_of[text]], context_key(context)) for text, context in dataset.inputs
            ],
        )
        for dataset, labels in zip(datasets, label_sets, strict=True)
    ]


def _labels(dataset: Dataset) -> LabelSet:
    # Training refuses one class, but some corpora come as a file for each.
    if len(set(map(label_key, {example.label for example in dataset.examples}))) == 1:
        return LabelSet((dataset.examples[0].label,), has_positive=False)
    return find_labels(dataset)
