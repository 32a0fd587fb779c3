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


def fingerprint(teacher: SavedModel) -> str:
    """Of the manifest as it is stored, so that a field added by a later release does not change it."""
    return hashlib.sha256(to_json(json.loads((teacher.folder / MANIFEST_FILE).read_bytes()))).hexdigest()


def ask(teacher: SavedModel, inputs: Sequence[Input], store: Path, hardware: Hardware) -> Answers:
    """A text that the teacher cannot read leaves it undecided."""
    whose, head = fingerprint(teacher), teacher.head()
    keys, classes = {each: _key(whose, each) for each in inputs}, len(head.labels)
    outputs = cache(lambda: target_outputs(teacher, hardware))

    def answered(chunk: Sequence[Input]) -> Floats:
        read = [teacher.read(*each) for each in chunk]
        rows = [row for row, each in enumerate(read) if isinstance(each, Tokens)]
        logits, features = outputs()([each for each in read if isinstance(each, Tokens)])
        answers = np.zeros((len(chunk), classes + SKETCH_SIZE), np.float32)
        answers[:, :classes] = 1 / classes
        answers[rows] = np.hstack([head.calibration.probabilities(logits), sketch(features, int(whose, 16))])
        return answers

    store.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(store, timeout=600)) as database, progress_bar() as progress:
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
