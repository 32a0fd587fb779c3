"""One teacher's answers, kept on disk by the text's hash, so that none is asked for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json

from deadpan.arrays import Floats
from deadpan.model.manifest import MANIFEST_FILE
from deadpan.model.saved import SavedModel
from deadpan.progress import progress_bar
from deadpan.text.inputs import Input
from deadpan.text.tokens import Tokens
from deadpan.training.distillation.states import SKETCH_SIZE, sketch
from deadpan.training.hardware import Hardware
from deadpan.training.reopening import target_outputs

_CHUNK = 2048


class Answers(NamedTuple):
    probabilities: Floats  # (texts, classes)
    states: Floats  # (texts, SKETCH_SIZE)


class ModelTeacher:
    def __init__(self, model: SavedModel, store: Path, hardware: Hardware) -> None:
        self._model, self._store, self._hardware = model, store, hardware
        head = model.manifest.heads[0]
        self.labels, self.threshold = head.label_set, head.calibration.threshold
        self.languages, self.reads_context = model.manifest.languages, model.manifest.reads_context
        # Of the manifest as it is stored, so that a field added by a later release does not change it.
        stored = json.loads((model.folder / MANIFEST_FILE).read_bytes())
        self.fingerprint = hashlib.sha256(to_json(stored)).hexdigest()

    def ask(self, inputs: Sequence[Input]) -> Answers:
        """A text that the teacher cannot read leaves it undecided."""
        model, classes = self._model, len(self.labels.names)
        keys = {each: _key(self.fingerprint, each) for each in inputs}
        outputs = cache(lambda: target_outputs(model, self._hardware))

        def answered(chunk: Sequence[Input]) -> Floats:
            read = [model.read(*each) for each in chunk]
            rows = [row for row, each in enumerate(read) if isinstance(each, Tokens)]
            logits, features = outputs()([each for each in read if isinstance(each, Tokens)])
            answers = np.zeros((len(chunk), classes + SKETCH_SIZE), np.float32)
            answers[:, :classes] = 1 / classes
            states = sketch(features, int(self.fingerprint, 16))
            answers[rows] = np.hstack([model.head().calibration.probabilities(logits), states])
            return answers

        self._store.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._store, timeout=600)) as database, progress_bar() as progress:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, floats BLOB)")
            query = "SELECT floats FROM answers WHERE key = ?"
            known = {key: row[0] for key in keys.values() for row in database.execute(query, [key])}
            missing = [each for each, key in keys.items() if key not in known]
            for start in progress.track(range(0, len(missing), _CHUNK), description="Teaching"):
                chunk = missing[start : start + _CHUNK]
                new = {keys[each]: row.tobytes() for each, row in zip(chunk, answered(chunk), strict=True)}
                with database:
                    database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", new.items())
                known |= new
        stored = np.frombuffer(b"".join(known[keys[each]] for each in inputs), np.float32)
        return Answers(*np.hsplit(stored.reshape(len(inputs), -1), [classes]))


def _key(whose: str, input: Input) -> bytes:
    joined = whose + "\0".join([input.text, *input.context])
    return hashlib.sha256(joined.encode(errors="surrogatepass")).digest()
