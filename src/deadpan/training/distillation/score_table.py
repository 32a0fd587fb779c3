"""A table of texts and scores as a teacher, so that a student can learn from any model, or from raters."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from deadpan.data.datasets import ReadOptions, load_dataset
from deadpan.data.labels import LabelSet
from deadpan.data.tasks import digest
from deadpan.errors import DeadpanError
from deadpan.text.inputs import Input
from deadpan.text.language import languages_of
from deadpan.training.distillation.answers import Answers
from deadpan.training.distillation.states import SKETCH_SIZE

_SUREST = 0.999  # logits are averaged, so a score of 0 or 1 would overrule every other teacher


class ScoreTable:
    """A text has its score in any context and spacing, and the mean of its scores if it is listed twice."""

    labels, threshold = LabelSet(("literal", "sarcastic"), has_positive=True), 0.5

    def __init__(self, path: Path) -> None:
        listed = defaultdict(list)
        for row in load_dataset(str(path), ReadOptions(label_column="score")).examples:
            listed[_key(row.text)].append(_probability(row.label, path))
        self._scores = {text: fmean(scores) for text, scores in listed.items()}
        self.languages = languages_of([*self._scores])
        self.fingerprint = digest(sorted(self._scores.items()))

    def ask(self, inputs: Sequence[Input]) -> Answers:
        """The probabilities are NaN for a text that is not listed."""
        listed = [self._scores.get(_key(each.text), np.nan) for each in inputs]
        scores = np.clip(listed, 1 - _SUREST, _SUREST)
        return Answers(np.column_stack([1 - scores, scores]), np.zeros((len(inputs), SKETCH_SIZE)))


def _key(text: str) -> str:
    return " ".join(text.split())


def _probability(cell: str, path: Path) -> float:
    try:
        score = float(cell.replace(",", "."))
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise DeadpanError(f"{path} has the score {cell!r}. Give each text's chance of sarcasm, from 0 to 1.")
    return score
