"""A detector as a scikit-learn classifier of texts."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.data.datasets import Dataset, Example
from deadpan.data.labels import find_labels, label_key
from deadpan.errors import DeadpanError, needs_extra
from deadpan.labelling.answers import sarcasm_labels
from deadpan.labelling.api import adapt
from deadpan.model.carried import carried
from deadpan.model.detector import Model, model_of
from deadpan.model.texts import column, with_text_column
from deadpan.tables.frames import Frame, is_frame
from deadpan.text.inputs import is_missing
from deadpan.training.api import train

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

__all__ = ["SarcasmClassifier"]

log = logging.getLogger(__name__)

_BINARY_LABELS = ("literal", "sarcastic")


class _Unusable(DeadpanError, ValueError):
    pass


@contextmanager
def _as_value_errors() -> Iterator[None]:
    """Which scikit-learn, and code written for it, expect."""
    try:
        yield
    except DeadpanError as error:
        raise _Unusable(str(error)) from None


class SarcasmClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`fit` adapts `model`, by default the built-in detector, in seconds and without torch.

    With `full_training` it trains every weight under `settings`, which are `deadpan.train`'s.
    `positive_label` is the value that means sarcastic. By default the labels' names, or else the texts, tell.

    After `fit` it has `classes_`, `positive_label_` and `detector_`.
    """

    def __init__(
        self,
        model: Model = None,
        *,
        full_training: bool = False,
        settings: Mapping[str, Any] | None = None,
        positive_label: object = None,
    ) -> None:
        self.model = model
        self.full_training = full_training
        self.settings = settings
        self.positive_label = positive_label

    @_as_value_errors()
    def fit(self, X: Any, y: Any) -> Self:
        texts, y = _texts(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, y)
        check_classification_targets(y)
        classes, indices, counts = np.unique(y, return_inverse=True, return_counts=True)
        self._check(classes)

        positive = self._positive(texts, classes, indices) if len(classes) == 2 else None
        names = (
            [str(each).strip() for each in classes]
            if positive is None
            else _BINARY_LABELS[:: 1 if positive else -1]
        )
        rows = [(text, names[index]) for text, index in zip(texts, indices, strict=True)]
        frame = Frame(("text", "label"), len(rows), lambda: rows)
        detector = carried(lambda out: self._learn(frame, out))
        if len(detector.labels) < len(classes):
            raise DeadpanError(
                f"Only the classes {detector.labels} have names and texts of their own. Mend y."
            )

        self.detector_, self.classes_, self.class_prior_ = detector, classes, counts / len(y)
        self.positive_label_ = None if positive is None else classes[positive]
        # The detector's name for each of `classes_`. An adapted one keeps the names that it had.
        self._labels = names if positive is None else detector.labels[:: 1 if positive else -1]
        return self

    @_as_value_errors()
    def predict_proba(self, X: Any) -> Floats:
        """(texts, classes). Authors' tags are not read, and a text that cannot be scored gets the prior."""
        check_is_fitted(self)
        predictions = model_of(self.detector_).predict(_texts(X))
        if errors := [each.error for each in predictions if each.error]:
            log.warning("%d texts get the classes' prior, since %s.", len(errors), errors[0])
        rows = [
            self.class_prior_ if each.error else [each.probabilities[label] for label in self._labels]
            for each in predictions
        ]
        return np.array(rows, float).reshape(len(rows), len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class, as is scikit-learn's custom. `detector_` has a threshold for the best F1."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def save(self, out: str | PathLike[str]) -> None:
        """Write the fitted detector as a model folder."""
        check_is_fitted(self)
        model = model_of(self.detector_)
        model.save_copy(Path(out), model.manifest)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_class = bool(self.full_training)
        return tags

    def _check(self, classes: np.ndarray) -> None:
        if len(classes) < 2:
            raise DeadpanError(f"y has {len(classes)} class only, {classes.tolist()}. Give texts of two.")
        if self.settings and not self.full_training:
            raise DeadpanError("settings are for full training. Set full_training=True, or leave them out.")
        if len(classes) > 2 and not self.full_training:
            raise DeadpanError(
                f"Only binary classification is supported. y has {len(classes)} classes; for more than two, "
                "set full_training=True."
            )
        if self.positive_label is not None and (len(classes) > 2 or self.positive_label not in list(classes)):
            raise DeadpanError(
                f"positive_label is {self.positive_label!r}, and y has {classes.tolist()}. "
                "It must be one of two classes."
            )

    def _positive(self, texts: Sequence[object], classes: np.ndarray, indices: Integers) -> int:
        """The index of the sarcastic one of two classes."""
        if self.positive_label is not None:
            return list(classes).index(self.positive_label)
        names = [*map(str, classes)]
        if (labels := find_labels(Dataset("y", [Example("", name) for name in names]))).has_positive:
            return int(label_key(names[1]) == label_key(labels.names[1]))
        sarcasm_labels(model := model_of(self.model))
        scores = np.array([each.score for each in model.predict(texts)], float)
        positive = int(np.nanmean(scores[indices == 1]) >= np.nanmean(scores[indices == 0]))
        log.info("%r is taken to mean sarcastic, since its texts score higher.", names[positive])
        return positive

    def _learn(self, frame: Frame, out: Path) -> None:
        if not self.full_training:
            adapt(frame, out, self.model, positive_label=_BINARY_LABELS[1], context=False)
            return
        settings: dict[str, Any] = {"context": False, **(self.settings or {})}
        if self.model is not None or not settings.keys() & {"encoder", "preset", "start_from"}:
            settings["start_from"] = model_of(self.model).folder
        train(frame, out, **settings)


def _texts(X: Any) -> list[object]:
    if isinstance(X, str):
        raise DeadpanError("X is one string. Give a list or column of texts.")
    if is_frame(X):
        table, text = with_text_column(X)
        texts = [row.cells[text] for row in table.rows]
    else:
        texts = column(X[:, 0] if getattr(X, "shape", ())[1:] == (1,) else X, "texts")
    if strays := [each for each in texts if not (isinstance(each, str) or is_missing(each))]:
        raise DeadpanError(f"X holds a {type(strays[0]).__name__}. Give raw texts, one for each row.")
    return texts
