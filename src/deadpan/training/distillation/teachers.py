"""What the teachers say of each text, as one set of probabilities."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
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
from deadpan.text.language import language_of, languages_of

log = logging.getLogger(__name__)

_CHUNK = 2048


class Teachers:
    """A text goes to the teachers that were trained on its language or, if none was, to all of them."""

    def __init__(self, folders: Sequence[str]) -> None:
        if not folders:
            raise DeadpanError("There is no teacher. Give one or more model folders with --teacher.")
        self._teachers = {folder: SavedModel(Path(folder)) for folder in folders}
        self.labels = self._teachers[folders[0]].label_set()
        for folder, teacher in self._teachers.items():
            labels = teacher.label_set()
            if labels != self.labels and not (labels.has_positive and self.labels.has_positive):
                raise DeadpanError(
                    f"{folder} has the labels {', '.join(labels.names)}, and {folders[0]} has "
                    f"{', '.join(self.labels.names)}. Give teachers of one task."
                )
        self.languages = {each for one in self._teachers.values() for each in one.manifest.languages}
        self.fingerprints = [_fingerprint(teacher) for teacher in self._teachers.values()]

    def relabel(self, data: TrainingData, label_weight: float, store: Path) -> TrainingData:
        """Each row's label becomes the teachers' probabilities, moved by `label_weight` towards its own."""
        tasks, read = list(data.tasks), []
        for index, task in enumerate(tasks):
            if task.role != "auxiliary":
                raw = [data.raw[each].text for each in task.train.inputs]
                labels = self.probabilities(raw, store)
                if task.name != UNLABELLED:
                    labels += label_weight * (np.eye(labels.shape[1])[task.train.classes] - labels)
                tasks[index] = replace(task, train=replace(task.train, labels=labels.tolist()))
                read += raw
        return replace(
            data, tasks=tasks, languages=tuple(filter(self.languages.__contains__, languages_of(read)))
        )

    def probabilities(self, texts: Sequence[str], store: Path) -> Floats:
        """(texts, classes), from the mean of the teachers' logits. `store` keeps them for a later run."""
        languages = [language_of(text) for text in texts]
        summed, voices = np.zeros((len(texts), len(self.labels.names))), np.zeros((len(texts), 1))
        store.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(store, timeout=600)) as database, progress_bar() as progress:
            database.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, probabilities TEXT)")
            for folder, teacher in self._teachers.items():
                own = teacher.manifest.languages
                rows = [
                    row for row, each in enumerate(languages) if each in own or each not in self.languages
                ]
                log.info("%s is scoring %s texts.", folder, f"{len(rows):,}")
                starts = range(0, len(rows), _CHUNK)
                for start in progress.track(starts, description="Teaching"):
                    chunk = rows[start : start + _CHUNK]
                    summed[chunk] += _logits(teacher, [texts[row] for row in chunk], database)
                voices[rows] += 1
        return softmax(summed / voices)


def _fingerprint(teacher: SavedModel) -> str:
    return hashlib.sha256(to_json(json.loads((teacher.folder / MANIFEST_FILE).read_bytes()))).hexdigest()


def _logits(teacher: SavedModel, texts: Sequence[str], database: sqlite3.Connection) -> Floats:
    """Shifted to put the teacher's threshold at 0, since each is calibrated to its own data's base rate."""
    whose = _fingerprint(teacher)
    keys = {text: hashlib.sha256((whose + text).encode(errors="surrogatepass")).digest() for text in texts}
    query = "SELECT probabilities FROM scores WHERE key = ?"
    missing = [text for text in keys if not database.execute(query, [keys[text]]).fetchone()]
    with database:
        for text, prediction in zip(missing, teacher.predict(missing), strict=True):
            # A text that it cannot read leaves it undecided.
            said = [prediction.probabilities.get(name, 1.0) for name in teacher.head().labels]
            database.execute("INSERT OR IGNORE INTO scores VALUES (?, ?)", [keys[text], json.dumps(said)])
    stored = [json.loads(database.execute(query, [keys[text]]).fetchone()[0]) for text in texts]
    threshold = teacher.manifest.heads[0].calibration.threshold
    at_threshold = 1.0 if threshold is None else np.array([1 - threshold, threshold])
    return np.asarray(np.log(np.clip(stored, 1e-9, 1) / np.clip(at_threshold, 1e-9, 1)))
