"""The best rule of the form "this class if the text has one clue, else that class", and its score."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.audit.index import ClueIndex
from deadpan.audit.tally import Tally
from deadpan.data.labels import LabelSet

FOLDS = 5
_FEWEST_GROUPS = 20


@dataclass(frozen=True, kw_only=True)
class TrivialRule:
    """`f1` is as `evaluate` gives it: of the sarcastic class, or else the mean over the classes."""

    clue: str
    then: str
    otherwise: str
    f1: float


@dataclass(frozen=True, kw_only=True)
class Floor:
    label: str
    f1: float


def find_floor(classes: Integers, labels: LabelSet) -> Floor:
    """Always sarcastic or, where no class is sarcasm, always the most frequent class."""
    constant = 1 if labels.has_positive else int(np.bincount(classes).argmax())
    return Floor(label=labels.names[constant], f1=_f1(classes, np.full_like(classes, constant), labels))


def find_rule(
    index: ClueIndex, classes: Integers, labels: LabelSet, groups: Sequence[str]
) -> TrivialRule | None:
    """The rule is chosen on all rows. Its score is of rules chosen without the rows that they answer.

    Rows of one group share a fold, or else a rule would be scored on copies of the rows that chose it.
    """
    if len(labels.names) < 2 or len(set(groups)) < _FEWEST_GROUPS:
        return None
    folds = np.array([zlib.crc32(group.encode(errors="surrogatepass")) % FOLDS for group in groups])
    answers = np.zeros_like(classes)
    for fold in range(FOLDS):
        columns, then, otherwise = _choose(Tally(index, classes, folds != fold), labels)
        answers[folds == fold] = np.where(index.holding(columns), then, otherwise)[folds == fold]

    tally = Tally(index, classes, np.ones(index.size, dtype=bool))
    columns, then, otherwise = _choose(tally, labels)
    return TrivialRule(
        clue=tally.clue(columns).description,
        then=labels.names[then],
        otherwise=labels.names[otherwise],
        f1=_f1(classes, answers, labels),
    )


def _choose(tally: Tally, labels: LabelSet) -> tuple[list[int], int, int]:
    families = list(tally.families())
    candidates = [[column] for column in range(len(tally.counts))] + families
    having = np.vstack([tally.counts, *(tally.count(tally.index.holding(family)) for family in families)])
    totals, lacking = tally.totals, tally.totals - having

    then = (having * totals.sum() - np.outer(having.sum(axis=1), totals)).argmax(axis=1)
    otherwise = np.where(np.arange(len(totals)) == then[:, None], -1, lacking).argmax(axis=1)
    with_clue, without = _f1_of_answer(having, then, totals), _f1_of_answer(lacking, otherwise, totals)
    scores = np.where(then == 1, with_clue, without) if labels.has_positive else with_clue + without
    best = int(scores.argmax())
    return candidates[best], int(then[best]), int(otherwise[best])


def _f1_of_answer(counts: Integers, answers: Integers, totals: Integers) -> Floats:
    """For each rule, the F1 of the class that it answers for the texts in `counts[rule, class]`."""
    right = counts[np.arange(len(counts)), answers]
    f1: Floats = 2 * right / np.maximum(counts.sum(axis=1) + totals[answers], 1)
    return f1


def _f1(classes: Integers, answers: Integers, labels: LabelSet) -> float:
    right, true, answered = (
        np.bincount(each, minlength=len(labels.names))
        for each in (classes[classes == answers], classes, answers)
    )
    by_class = 2 * right / (true + answered)
    return float(by_class[1] if labels.has_positive else by_class.mean())
