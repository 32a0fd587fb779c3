import gc
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import estimator_checks_generator

import deadpan
import deadpan.sklearn
from deadpan import Detector
from deadpan.model.detector import model_of
from deadpan.sklearn import SarcasmClassifier
from tests import tiny
from tests.tiny import LITERAL, SARCASTIC

TEXTS, LABELS = map(list, zip(*tiny.posts(90, labels=(0, 1), seed=3), strict=True))
FORMATS = Path(__file__).parent / "formats"

REASONS = {
    "a text has no count of features": [
        "check_n_features_in",
        "check_n_features_in_after_fitting",
        "check_estimators_empty_data_messages",
    ],
    "they want one-dimensional X refused, and texts come so": ["check_fit1d", "check_fit2d_predict1d"],
    "they are about kinds of numeric matrix, all of which are refused": [
        "check_complex_data",
        "check_dtype_object",
        "check_array_api_input",
        "check_estimator_sparse_tag",
        "check_estimator_sparse_array",
        "check_estimator_sparse_matrix",
    ],
}
LEFT_OUT = {name for names in REASONS.values() for name in names}


class OnNumbers(SarcasmClassifier):
    """scikit-learn runs no check on a text estimator, since they all feed it matrices. See `spelt`."""

    validates = True

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array = True, False
        tags.no_validation = not self.validates
        return tags


def spelt(rows):
    """Each row as a text, with a word for each of its first numbers. Only X changes, and not the fit."""
    words = np.reshape([*tiny.MISHAPS, *tiny.BLESSINGS, *tiny.THINGS, *tiny.PRAISE][:24], (2, 12))
    levels = np.digitize(np.asarray(rows, float)[:, :2], np.linspace(-2, 2, 11))
    return [" ".join(words[column, level] for column, level in enumerate(row)) for row in levels]


CHECKS = [check for _, check in estimator_checks_generator(OnNumbers())]


def name_of(check):
    return getattr(check, "func", check).__name__


@pytest.mark.parametrize("check", [each for each in CHECKS if name_of(each) not in LEFT_OUT], ids=name_of)
def test_scikit_learns_checks(check, model, monkeypatch):
    monkeypatch.setattr(deadpan.sklearn, "_texts", spelt)
    # One part of this check counts features.
    monkeypatch.setattr(OnNumbers, "validates", name_of(check) != "check_classifiers_train")
    check(OnNumbers(model))


def test_the_manual_lists_the_checks_that_are_left_out():
    manual = (FORMATS.parents[1] / "docs/reference/python.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(check_\w+)`", manual)) == LEFT_OUT | {"check_classifiers_train"}


@pytest.fixture(scope="module")
def fitted(model):
    return SarcasmClassifier(model).fit(TEXTS, LABELS)


def test_fitting_is_adapting(fitted, model, tmp_path):
    deadpan.adapt(pd.DataFrame({"text": TEXTS, "label": LABELS}), tmp_path / "adapted", model)
    fitted.save(tmp_path / "saved")
    for folder in "adapted", "saved":
        scores = [each.score for each in Detector.load(tmp_path / folder).predict(TEXTS)]
        assert fitted.predict_proba(TEXTS)[:, 1].tolist() == scores


@pytest.mark.parametrize(
    ("literal", "sarcastic", "named"),
    [
        (False, True, None),
        ("serious", "ironic", None),
        ("b", "a", "a"),
        (2, 1, None),
        (1, 2, None),
        (1, 0, 0),
    ],
)
def test_it_keeps_the_callers_labels(literal, sarcastic, named, fitted, model):
    y = [sarcastic if each else literal for each in LABELS]
    classifier = SarcasmClassifier(model, positive_label=named).fit(TEXTS, y)
    assert classifier.classes_.tolist() == sorted([literal, sarcastic])
    assert classifier.positive_label_ == sarcastic
    assert classifier.predict([SARCASTIC, LITERAL]).tolist() == [sarcastic, literal]
    column = classifier.classes_.tolist().index(sarcastic)
    assert classifier.predict_proba(TEXTS)[:, column].tolist() == fitted.predict_proba(TEXTS)[:, 1].tolist()


@pytest.mark.parametrize(
    "wrap",
    [
        pd.Series,
        lambda texts: np.array(texts)[:, None],
        lambda texts: pd.DataFrame({"said": texts}),
        lambda texts: pd.DataFrame({"id": 1, "tweet": texts}),
    ],
)
def test_texts_come_in_any_column(wrap, fitted):
    assert fitted.predict_proba(wrap(TEXTS)).tolist() == fitted.predict_proba(TEXTS).tolist()


def test_a_missing_text_keeps_its_row_and_a_tag_gives_nothing_away(fitted):
    missing, tagged, plain = fitted.predict_proba([None, f"{LITERAL} #sarcasm", LITERAL])
    assert missing == pytest.approx([1 - np.mean(LABELS), np.mean(LABELS)])
    assert tagged.tolist() == plain.tolist()
    assert fitted.predict_proba([]).shape == (0, 2)


def test_pipelines_searches_and_cross_validation(model):
    frame = pd.DataFrame({"said": [text.upper() for text in TEXTS], "day": 1})
    lowered = make_column_transformer((FunctionTransformer(lambda each: each.map(str.lower)), ["said"]))
    pipeline = make_pipeline(lowered, SarcasmClassifier(Detector.load(model)))
    assert cross_val_score(pipeline, frame, LABELS, cv=2, scoring="roc_auc").min() > 0.9

    weak = FORMATS / "release-0.1.0/lstm"
    search = GridSearchCV(SarcasmClassifier(), {"model": [weak, model]}, cv=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.9


def test_a_pickle_needs_no_folder_and_leaves_none(model):
    classifier = SarcasmClassifier(model).fit(TEXTS, LABELS)
    stored, expected = pickle.dumps(classifier), classifier.predict_proba(TEXTS)
    folder = model_of(classifier.detector_).folder
    del classifier
    gc.collect()
    assert not folder.parent.exists()
    assert pickle.loads(stored).predict_proba(TEXTS).tolist() == expected.tolist()


def test_a_stored_pickle_still_opens():
    classifier = pickle.loads((FORMATS / "classifier-v1.pickle").read_bytes())
    assert classifier.classes_.tolist() == ["plain", "wry"]
    assert classifier.predict_proba([SARCASTIC])[0] == pytest.approx([0.416, 0.584], abs=0.01)


def test_full_training_builds_on_the_model_and_takes_many_classes(model):
    texts, topics = zip(*tiny.topics(200), strict=True)
    y = [{"travel": 10, "office": 9, "other": 2}[each] for each in topics]
    settings = tiny.LEARNS | {"quantise": False}
    classifier = clone(SarcasmClassifier(model, full_training=True, settings=settings)).fit(texts, y)
    assert classifier.classes_.tolist() == [2, 9, 10]
    assert pickle.loads(pickle.dumps(classifier)).score(texts, y) > 0.9


def test_full_training_may_start_from_an_encoder(encoder):
    settings = {"encoder": encoder, "quantise": False, **tiny.QUICK}
    classifier = SarcasmClassifier(full_training=True, settings=settings).fit(TEXTS, LABELS)
    assert model_of(classifier.detector_).manifest.provenance["config"]["encoder"] == str(encoder)


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (SARCASTIC, [1], {}, "one string"),
        (np.zeros((90, 3)), LABELS, {}, "Give raw texts"),
        (csr_matrix(np.eye(90)), LABELS, {}, "Give raw texts"),
        (TEXTS, LABELS[1:], {}, "inconsistent numbers"),
        (TEXTS, LABELS, {"positive_label": "yes"}, "positive_label is 'yes'"),
        (TEXTS, LABELS, {"settings": {"epochs": 1}}, "full_training=True"),
        (TEXTS[:4], [0, 0, 0, 1], {}, "Label more"),
    ],
)
def test_mistakes_are_named(X, y, options, message, model):
    with pytest.raises(ValueError, match=message):
        SarcasmClassifier(model, **options).fit(X, y)


def test_the_default_fit_needs_no_torch_and_tidies_up(tmp_path):
    script = f"""
import sys
from deadpan.sklearn import SarcasmClassifier
classifier = SarcasmClassifier().fit({TEXTS[:20]!r}, {LABELS[:20]!r})
print(classifier.predict_proba(["fine"]).shape, "torch" in sys.modules)
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        == "(1, 2) False\n"
    )
    assert list(tmp_path.glob("deadpan-*")) == []
