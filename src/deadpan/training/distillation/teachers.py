"""What the teachers say of each text, as one set of probabilities."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Protocol

import numpy as np

from deadpan.arrays import Integers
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
        self.read_context = any(
            isinstance(teacher, ModelTeacher) and teacher.reads_context for teacher in self._teachers.values()
        )

    def relabel(self, data: TrainingData, label_weight: float, *, also_alone: bool) -> TrainingData:
        """Each row's label becomes the teachers' probabilities, moved by `label_weight` towards its own."""
        asked = questions(data, also_alone=also_alone)
        answers, places = self.answers(asked), {each: at for at, each in enumerate(asked)}
        is_known = ~np.isnan(answers.probabilities[:, 0])

        def relabelled(task: Task) -> Task:
            raw = [data.raw[each] for each in task.train.inputs]
            rows = np.array([places[each] for each in raw], int)
            _check_coverage(task, is_known[rows])
            train = _taught(task, answers, rows, label_weight)
            if also_alone and task.train.has_context:
                lone = np.array([places[each.alone()] for each in raw])
                lone = np.where(is_known[rows] & is_known[lone], lone, rows)
                train = replace(train, alone=_taught(task, answers, lone, label_weight))
            return replace(task, train=train)

        tasks = [task if task.role == "auxiliary" else relabelled(task) for task in data.tasks]
        known = [each for each in languages_of([each.text for each in asked]) if each in self.languages]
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


def questions(data: TrainingData, *, also_alone: bool) -> list[Input]:
    """A reply that may train without its context is asked both ways, since it says less alone."""
    raw = [data.raw[each] for task in data.tasks if task.role != "auxiliary" for each in task.train.inputs]
    return list(dict.fromkeys([*raw, *(map(Input.alone, raw) if also_alone else [])]))


def _check_coverage(task: Task, known: np.ndarray) -> None:
    if not known.any() and task.name in ("target", UNLABELLED):
        raise DeadpanError(f"No teacher has scored a text of {task.name}. Give the teacher's model folder.")
    if not known.all():
        log.warning("No teacher has scored %s texts of %s.", f"{(~known).sum():,}", task.name)


def _taught(task: Task, answers: Answers, rows: Integers, label_weight: float) -> Split:
    """A text that is in no recording or table keeps its own label or, with none, is left out."""
    labels, states, train = answers.probabilities[rows], answers.states[rows], task.train
    known = ~np.isnan(labels[:, 0])
    if task.name == UNLABELLED:
        return Split(list(compress(train.inputs, known)), labels[known].tolist(), states=states[known])
    own = np.eye(labels.shape[1])[train.classes]
    moved = np.where(known[:, None], labels + label_weight * (own - labels), own)
    return replace(train, labels=moved.tolist(), states=states)
