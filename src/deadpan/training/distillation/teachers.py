"""What the teachers say of each text, as one set of probabilities."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deadpan.data.tasks import UNLABELLED, TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.calibration import softmax
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.text.language import language_of, languages_of
from deadpan.training.distillation.answers import Answers, ask, fingerprint
from deadpan.training.distillation.states import SKETCH_SIZE, standardised
from deadpan.training.hardware import Hardware

log = logging.getLogger(__name__)


class Teachers:
    """A text goes to the teachers that were trained on its language or, if none was, to all of them."""

    def __init__(self, folders: Sequence[str], hardware: Hardware) -> None:
        if not folders:
            raise DeadpanError("There is no teacher. Give one or more model folders with --teacher.")
        self._teachers, self._hardware = {folder: SavedModel(Path(folder)) for folder in folders}, hardware
        self.labels = self._teachers[folders[0]].label_set()
        for folder, teacher in self._teachers.items():
            labels = teacher.label_set()
            if labels != self.labels and not (labels.has_positive and self.labels.has_positive):
                raise DeadpanError(
                    f"{folder} has the labels {', '.join(labels.names)}, and {folders[0]} has "
                    f"{', '.join(self.labels.names)}. Give teachers of one task."
                )
        self.languages = {each for one in self._teachers.values() for each in one.manifest.languages}
        self.fingerprints = [*map(fingerprint, self._teachers.values())]

    def relabel(self, data: TrainingData, label_weight: float, store: Path) -> TrainingData:
        """Each row's label becomes the teachers' probabilities, moved by `label_weight` towards its own."""
        relabelled = {at: task for at, task in enumerate(data.tasks) if task.role != "auxiliary"}
        raw = [data.raw[each] for task in relabelled.values() for each in task.train.inputs]
        answers, tasks, end = self.answers(raw, store), list(data.tasks), 0
        for at, task in relabelled.items():
            start, end = end, end + len(task.train.inputs)
            labels, states = (each[start:end] for each in answers)
            if task.name != UNLABELLED:
                labels += label_weight * (np.eye(labels.shape[1])[task.train.classes] - labels)
            tasks[at] = replace(task, train=replace(task.train, labels=labels.tolist(), states=states))
        known = [each for each in languages_of([each.text for each in raw]) if each in self.languages]
        return replace(data, tasks=tasks, languages=tuple(known))

    def answers(self, inputs: Sequence[Input], store: Path) -> Answers:
        """From the mean of the teachers' logits, and of their states. `store` keeps them for a later run."""
        languages = [language_of(each.text) for each in inputs]
        logits, voices = np.zeros((len(inputs), len(self.labels.names))), np.zeros((len(inputs), 1))
        states = np.zeros((len(inputs), SKETCH_SIZE), np.float32)
        for folder, teacher in self._teachers.items():
            own, threshold = teacher.manifest.languages, teacher.head().calibration.threshold
            rows = [row for row, each in enumerate(languages) if each in own or each not in self.languages]
            log.info("%s is scoring %s texts.", folder, f"{len(rows):,}")
            if rows:
                said = ask(teacher, [inputs[row] for row in rows], store, self._hardware)
                # Shifted to put the teacher's threshold at 0, since each has its own data's base rate.
                at_threshold = 1.0 if threshold is None else np.array([1 - threshold, threshold])
                logits[rows] += np.log(said.probabilities.clip(min=1e-9) / np.clip(at_threshold, 1e-9, 1))
                states[rows] += standardised(said.states)
                voices[rows] += 1
        return Answers(softmax(logits / voices), states)
