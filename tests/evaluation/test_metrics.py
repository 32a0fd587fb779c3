import numpy as np
import pytest
from sklearn import metrics as reference

from deadpan.evaluation.metrics import Answers, log_loss, measure


def answers(classes, rows=300):
    """A fair model whose probabilities take few values, so that many are tied."""
    random = np.random.default_rng(classes)
    truth = random.integers(classes, size=rows)
    votes = random.integers(1, 4, size=(rows, classes)) + np.eye(classes)[truth]
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    return truth, probabilities.argmax(axis=1), probabilities


@pytest.mark.parametrize(("classes", "has_positive"), [(2, True), (2, False), (5, False)])
def test_metrics_agree_with_scikit_learn(classes, has_positive):
    truth, chosen, probabilities = answers(classes)
    average = "binary" if has_positive else "macro"
    scores = probabilities[:, 1] if classes == 2 else probabilities

    assert measure(truth, chosen, probabilities, has_positive=has_positive) == pytest.approx(
        {
            "f1": reference.f1_score(truth, chosen, average=average),
            "macro_f1": reference.f1_score(truth, chosen, average="macro"),
            "precision": reference.precision_score(truth, chosen, average=average),
            "recall": reference.recall_score(truth, chosen, average=average),
            "accuracy": reference.accuracy_score(truth, chosen),
            "auc": reference.roc_auc_score(truth, scores, multi_class="ovr"),
        }
    )
    assert log_loss(truth, probabilities) == pytest.approx(reference.log_loss(truth, probabilities))


def test_counting_a_row_twice_is_the_same_as_repeating_it():
    columns = answers(3)
    counts = np.random.default_rng(0).poisson(size=300)
    repeated = [column.repeat(counts, axis=0) for column in columns]

    counted = Answers(*columns, has_positive=False).measure(counts)

    assert counted == pytest.approx(measure(*repeated, has_positive=False))


@pytest.mark.filterwarnings("error")
def test_one_class_has_no_auc_and_empty_ratios_are_zero():
    nothing = np.zeros(3, dtype=int)

    found = measure(nothing, nothing, np.full((3, 2), 0.5), has_positive=True)

    assert found == {"f1": 0, "macro_f1": 1, "precision": 0, "recall": 0, "accuracy": 1, "auc": None}


def test_a_class_that_never_occurs_stays_out_of_the_means():
    truth = np.array([0, 2, 2])

    found = measure(truth, truth, np.eye(3)[truth], has_positive=False)

    assert set(found.values()) == {1}


def test_a_certain_mistake_has_a_finite_loss():
    assert 30 < log_loss(np.array([1]), np.array([[1.0, 0.0]])) < 40
