"""What the teachers say of each text, as one set of probabilities."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Protocol

import numpy as np

from deadpan.data.labels import LabelSet
from deadpan.data.tasks import UNLABELLED, Split, Task, TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.calibration import softmax
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.text.language import Language, language_of, languages_of
from deadpan.training.distillation.answers import Answers, ModelTeacher
from deadpan.training.distillation.recording import Recording
from deadpan.training.distillation.score_table import ScoreTable
from deadpan.training.distillation.states import SKETCH_SIZE, standardised
from deadpan.training.hardware import Hardware

log = logging.getLogger(__name__)


class Teacher(Protocol):
    @property
    def labels(self) -> LabelSet: ...
    @property
    def threshold(self) -> float | None: ...
    @property
    def languages(self) -> Sequence[Language]: ...
    @property
    def fingerprint(self) -> str: ...

    def ask(self, inputs: Sequence[Input]) -> Answers: ...


def _open(path: Path, store: Path, hardware: Hardware) -> Teacher:
    if not path.is_file():
        return ModelTeacher(SavedModel(path), store, hardware)
    return Recording(path) if path.suffix == ".npz" else ScoreTable(path)


class Teachers:
    """A text goes to the teachers that were trained on its language or, if none was, to all of them."""

    def __init__(self, names: Sequence[str], store: Path, hardware: Hardware) -> None:
        """Each is a model folder, a recording of one, or a table. `store` keeps what the folders say."""
        if not names:
            raise DeadpanError("There is no teacher. Give one or more model folders with --teacher.")
        self._teachers = {name: _open(Path(name), store, hardware) for name in names}
        self.labels = self._teachers[names[0]].labels
        for name, teacher in self._teachers.items():
            labels = teacher.labels
            if labels != self.labels and not (labels.has_positive and self.labels.has_positive):
                raise DeadpanError(
                    f"{name} has the labels {', '.join(labels.names)}, and {names[0]} has "
                    f"{', '.join(self.labels.names)}. Give teachers of one task."
                )
        self.languages = {each for teacher in self._teachers.values() for each in teacher.languages}
        self.fingerprints = [teacher.fingerprint for teacher in self._teachers.values()]

    def relabel(self, data: TrainingData, label_weight: float) -> TrainingData:
        """Each row's label becomes the teachers' probabilities, moved by `label_weight` towards its own."""
        relabelled = {at: task for at, task in enumerate(data.tasks) if task.role != "auxiliary"}
        raw = [data.raw[each] for task in relabelled.values() for each in task.train.inputs]
        answers, tasks, end = self.answers(raw), list(data.tasks), 0
        for at, task in relabelled.items():
            start, end = end, end + len(task.train.inputs)
            tasks[at] = _relabelled(task, Answers(*(each[start:end] for each in answers)), label_weight)
        known = [each for each in languages_of([each.text for each in raw]) if each in self.languages]
        return replace(data, tasks=tasks, languages=tuple(known))

    def answers(self, inputs: Sequence[Input]) -> Answers:
        """From the mean of the teachers' logits, and of their states. NaN where none has an answer."""
        languages = [language_of(each.text) for each in inputs]
        logits, voices = np.zeros((len(inputs), len(self.labels.names))), np.zeros((len(inputs), 1))
        states = np.zeros((len(inputs), SKETCH_SIZE), np.float32)
        for name, teacher in self._teachers.items():
            own, threshold = teacher.languages, teacher.threshold
            rows = np.flatnonzero([each in own or each not in self.languages for each in languages])
            log.info("%s is scoring %s texts.", name, f"{len(rows):,}")
            if not len(rows):
                continue
            said = teacher.ask([inputs[row] for row in rows.tolist()])
            if (known := ~np.isnan(said.probabilities[:, 0])).any():
                # Shifted to put the teacher's threshold at 0, since each has its own data's base rate.
                at_threshold = 1.0 if threshold is None else np.array([1 - threshold, threshold])
                odds = said.probabilities[known].clip(min=1e-9) / np.clip(at_threshold, 1e-9, 1)
                logits[rows[known]] += np.log(odds)
                states[rows[known]] += standardised(said.states[known])
                voices[rows[known]] += 1
        return Answers(softmax(logits / np.where(voices, voices, np.nan)), states)


def _relabelled(task: Task, answers: Answers, label_weight: float) -> Task:
    """A text that is in no recording or table keeps its own label or, with none, is left out."""
    (labels, states), train = answers, task.train
    known = ~np.isnan(labels[:, 0])
    if not known.any() and task.name in ("target", UNLABELLED):
        raise DeadpanError(f"No teacher has scored a text of {task.name}. Give the teacher's model folder.")
    if not known.all():
        log.warning("No teacher has scored %s texts of %s.", f"{(~known).sum():,}", task.name)
    if task.name == UNLABELLED:
        inputs = list(compress(train.inputs, known))
        return replace(task, train=Split(inputs, labels[known].tolist(), states=states[known]))
    own = np.eye(labels.shape[1])[train.classes]
    moved = np.where(known[:, None], labels + label_weight * (own - labels), own)
    return replace(task, train=replace(train, labels=moved.tolist(), states=states))
