"""The tasks of one training run: data sets, each with a role."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.data.datasets import Dataset
from deadpan.data.labels import LabelSet, match_labels
from deadpan.text.inputs import Input
from deadpan.text.language import Language
from deadpan.text.normaliser import Normaliser

Role = Literal["target", "source", "auxiliary"]

UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Split:
    """Normalised inputs. A label is the index of a class, or a teacher's probability for each."""

    inputs: list[Input] = field(default_factory=list)
    labels: list[Any] = field(default_factory=list)
    sizes: tuple[int, ...] = ()  # of the data sets that were pooled in it, in their order
    states: Floats | None = None  # what each input looks like to the teachers
    alone: "Split | None" = None  # the same rows as the teachers read them without their contexts

    @classmethod
    def of(cls, dataset: Dataset, labels: LabelSet, positive_label: str | None = None) -> "Split":
        return cls(dataset.inputs, match_labels(dataset, labels, positive_label=positive_label))

    @classmethod
    def joined(cls, splits: Sequence["Split"]) -> "Split":
        inputs, labels = (
            [x for each in splits for x in each.inputs],
            [y for each in splits for y in each.labels],
        )
        return cls(inputs, labels)

    @classmethod
    def pooled(cls, splits: Sequence["Split"]) -> "Split":
        return replace(cls.joined(splits), sizes=tuple(len(each.inputs) for each in splits))

    @property
    def sets(self) -> list[Integers]:
        """The row numbers of each data set."""
        return np.split(np.arange(len(self.inputs)), np.cumsum(self.sizes[:-1], dtype=int))

    @property
    def texts(self) -> list[str]:
        return [each.text for each in self.inputs]

    @property
    def turns(self) -> list[str]:
        """The texts and their contexts."""
        return [turn for each in self.inputs for turn in (each.text, *each.context)]

    @property
    def has_context(self) -> bool:
        return any(each.context for each in self.inputs)

    @property
    def classes(self) -> list[int]:
        return np.argmax(self.labels, axis=1).tolist() if np.ndim(self.labels[:1]) > 1 else self.labels

    def set_shares(self, temperature: float) -> Floats:
        """How balanced batches divide their rows between the data sets."""
        weights = np.array([len(rows) for rows in self.sets]) ** (1 / temperature)
        return np.asarray(weights / weights.sum())

    def balancing_weights(self, temperature: float) -> Floats:
        """How often balanced batches would draw each row, with a mean of 1, for a model that needs none."""
        classes, weights = np.array(self.classes), np.empty(len(self.inputs))
        for rows, share in zip(self.sets, self.set_shares(temperature), strict=True):
            counts = np.bincount(classes[rows])
            weights[rows] = share / np.count_nonzero(counts) / counts[classes[rows]]
        return np.asarray(weights / weights.mean())

    def fingerprint(self, labels: LabelSet) -> str:
        return digest([labels.names, self.inputs if self.has_context else self.texts, self.classes])


@dataclass(frozen=True)
class Task:
    """`dev` calibrates the task's head. A source has none, since its head is not saved."""

    name: str
    role: Role
    labels: LabelSet
    train: Split
    dev: Split = field(default_factory=Split)
    origin: str = ""  # the data's name, for messages


@dataclass(frozen=True)
class TrainingData:
    """`tasks` holds the target, then the sources, then the auxiliaries. `test` is raw, as it was read."""

    tasks: list[Task]
    test: Dataset | None
    normaliser: Normaliser
    raw: Mapping[Input, Input]  # from each normalised input back to what a teacher is to read
    arabic_share: float
    languages: tuple[Language, ...]
    held_out_keys: frozenset[str]  # of dev, test and the excluded texts
    context_column: str | None = None
    keeps_context: bool = False  # from the detector that the run starts from, even if these rows have none

    @property
    def has_context(self) -> bool:
        return self.keeps_context or any(task.train.has_context for task in self.tasks)

    @property
    def fingerprints(self) -> dict[str, str]:
        of_tasks = {task.name: task.train.fingerprint(task.labels) for task in self.tasks}
        return of_tasks | {"(dev)": self.tasks[0].dev.fingerprint(self.tasks[0].labels)}


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
