"""A teacher's answers in about twenty bytes a text, so that a student can be trained without the teacher.

The file holds hashes of the texts, and no text.
"""

import hashlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.atomic import whole_file
from deadpan.errors import DeadpanError, refuse_newer
from deadpan.model.calibration import softmax
from deadpan.model.manifest import MANIFEST_FILE, Manifest
from deadpan.model.saved import SavedModel
from deadpan.text.inputs import Input
from deadpan.training.distillation.answers import Answers
from deadpan.training.distillation.states import sketch

FORMAT_VERSION = 1
_STATE_AXES = 32
_LEVELS_A_LOGIT, _LEVELS_A_DEVIATION = 8, 2


def record(path: Path, teacher: SavedModel, inputs: Sequence[Input], answers: Answers) -> None:
    keys, rows = np.unique(_keys(inputs), return_index=True)
    centred = answers.states[rows] - answers.states[rows].mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    steps = np.sqrt(variances[-_STATE_AXES:].clip(min=1e-12)) / _LEVELS_A_DEVIATION
    logits = np.log(answers.probabilities[rows].clip(min=1e-30))
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(
            file,
            format_version=FORMAT_VERSION,
            manifest=np.bytes_((teacher.folder / MANIFEST_FILE).read_bytes()),
            keys=keys,
            logits=_levels((logits - logits[:, :1]) * _LEVELS_A_LOGIT),
            states=_levels(centred @ axes[:, -_STATE_AXES:] / steps),
            steps=steps,
        )


class Recording:
    def __init__(self, path: Path) -> None:
        try:
            with np.load(path) as stored:
                refuse_newer(path, "recording", int(stored["format_version"]), FORMAT_VERSION)
                self.manifest = Manifest.model_validate_json(stored["manifest"].item())
                self._keys, self._logits = stored["keys"], stored["logits"] / _LEVELS_A_LOGIT
                self._states = stored["states"] * stored["steps"]
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise DeadpanError(f"{path} is no recording of a teacher. Give a model folder.") from error
        head = self.manifest.heads[0]
        self.labels, self.threshold = head.label_set, head.calibration.threshold
        self.languages = self.manifest.languages
        self.fingerprint = hashlib.sha256(path.read_bytes()).hexdigest()

    def ask(self, inputs: Sequence[Input]) -> Answers:
        """The probabilities are NaN for a text that was not recorded."""
        keys = _keys(inputs)
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        probabilities = np.where((self._keys[rows] == keys)[:, None], softmax(self._logits[rows]), np.nan)
        return Answers(probabilities, sketch(self._states[rows], int(self.fingerprint, 16)))


def _keys(inputs: Sequence[Input]) -> Integers:
    """40 bits: among a million texts, about one pair at most shares a key."""
    joined = ("\0".join([text, *context]).encode(errors="surrogatepass") for text, context in inputs)
    return np.array([int.from_bytes(hashlib.sha256(each).digest()[:5]) for each in joined], np.int64)


def _levels(values: Floats) -> np.ndarray:
    return np.round(values).clip(-127, 127).astype(np.int8)
