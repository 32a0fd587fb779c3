"""What the teachers say of each text, as one set of probabilities."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from pydantic_core import to_json

from deadpan.arrays import Floats
from deadpan.data.tasks import UNLABELLED, TrainingData
from deadpan.errors import DeadpanError
from deadpan.model.calibration import softmax
from deadpan.model.manifest import MANIFEST_FILE
from deadpan.model.saved import SavedModel
from deadpan.progress import progress_bar
from deadpan.text.inputs import Input
from deadpan.text.language import language_of, languages_of
from deadpan.text.tokens import Tokens
from deadpan.training.hardware import Hardware
from deadpan.training.reopening import target_logits

log = logging.getLogger(__name__)

_CHUNK = 2048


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
        self.fingerprints = [*map(_fingerprint, self._teachers.values())]

    def relabel(self, data: TrainingData, label_weight: float, store: Path) -> TrainingData:
        """Each row's label becomes the teachers' probabilities, moved by `label_weight` towards its own."""
        taught = {at: task for at, task in enumerate(data.tasks) if task.role != "auxiliary"}
        raw = [data.raw[each] for task in taught.values() for each in task.train.inputs]
        ends = np.cumsum([len(task.train.inputs) for task in taught.values()])
        tasks = list(data.tasks)
        for (at, task), labels in zip(
            taught.items(), np.split(self.probabilities(raw, store), ends), strict=False
        ):
            if task.name != UNLABELLED:
                labels += label_weight * (np.eye(labels.shape[1])[task.train.classes] - labels)
            tasks[at] = replace(task, train=replace(task.train, labels=labels.tolist()))
        known = [each for each in languages_of([each.text for each in raw]) if each in self.languages]
        return replace(data, tasks=tasks, languages=tuple(known))

    def probabilities(self, inputs: Sequence[Input], store: Path) -> Floats:
        """(texts, classes), from the mean of the teachers' logits. `store` keeps them for a later run."""
        languages = [language_of(each.text) for each in inputs]
        summed, voices = np.zeros((len(inputs), len(self.labels.names))), np.zeros((len(inputs), 1))
        store.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(store, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, probabilities TEXT)")
            for folder, teacher in self._teachers.items():
                own = teacher.manifest.languages
                rows = [
                    row for row, each in enumerate(languages) if each in own or each not in self.languages
                ]
                log.info("%s is scoring %s texts.", folder, f"{len(rows):,}")
                if rows:
                    summed[rows] += self._logits(teacher, [inputs[row] for row in rows], database)
                    voices[rows] += 1
        return softmax(summed / voices)

    def _logits(self, teacher: SavedModel, inputs: Sequence[Input], database: sqlite3.Connection) -> Floats:
        """Shifted to put the teacher's threshold at 0, since each has its own data's base rate."""
        whose, calibration = _fingerprint(teacher), teacher.head().calibration
        keys = {each: _key(whose, each) for each in inputs}
        query = "SELECT probabilities FROM scores WHERE key = ?"
        missing = [each for each, key in keys.items() if not database.execute(query, [key]).fetchone()]
        scorer = cache(lambda: target_logits(teacher, self._hardware))
        with progress_bar() as progress:
            for start in progress.track(range(0, len(missing), _CHUNK), description="Teaching"):
                read = {each: teacher.read(*each) for each in missing[start : start + _CHUNK]}
                readable = {each: tokens for each, tokens in read.items() if isinstance(tokens, Tokens)}
                found = calibration.probabilities(scorer()([*readable.values()])).tolist()
                # A text that it cannot read leaves it undecided.
                said = dict.fromkeys(read, [1.0] * len(self.labels.names)) | dict(
                    zip(readable, found, strict=True)
                )
                with database:
                    rows = [(keys[each], json.dumps(probabilities)) for each, probabilities in said.items()]
                    database.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", rows)
        stored = [json.loads(database.execute(query, [keys[each]]).fetchone()[0]) for each in inputs]
        threshold = calibration.threshold
        at_threshold = 1.0 if threshold is None else np.array([1 - threshold, threshold])
        return np.asarray(np.log(np.clip(stored, 1e-9, 1) / np.clip(at_threshold, 1e-9, 1)))


def _fingerprint(teacher: SavedModel) -> str:
    """Of the manifest as it is stored, so that a field added by a later release does not change it."""
    return hashlib.sha256(to_json(json.loads((teacher.folder / MANIFEST_FILE).read_bytes()))).hexdigest()


def _key(whose: str, input: Input) -> bytes:
    return hashlib.sha256(
        (whose + "\0".join([input.text, *input.context])).encode(errors="surrogatepass")
    ).digest()
