import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax
from sklearn.calibration import _sigmoid_calibration
from sklearn.metrics import f1_score, precision_recall_curve

from deadpan.evaluation.calibrate import calibrate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def as_logits(margins):
    return np.stack([np.zeros(len(margins)), margins], axis=1)


def overlapping(random, rows, rate=0.2):
    truth = (random.random(rows) < rate).astype(int)
    return as_logits(random.normal(1.5 * truth)), truth


def decide(calibration, logits):
    return calibration.choose(calibration.probabilities(logits))


def test_two_classes_agree_with_platt_scaling():
    logits, truth = overlapping(np.random.default_rng(0), 400)
    slope, intercept = _sigmoid_calibration(logits[:, 1], truth)

    scores = calibrate(logits, truth, has_positive=True).probabilities(logits)[:, 1]

    assert scores == pytest.approx(expit(-slope * logits[:, 1] - intercept), abs=1e-3)


@pytest.mark.parametrize("scale", [0.02, 1, 20])
def test_a_known_scale_and_base_rate_are_recovered(scale):
    random, bias = np.random.default_rng(0), np.array([1.0, 0.0, -1.0])
    logits = random.normal(size=(20_000, 3)) / scale
    truth = random.multinomial(1, softmax(scale * logits + bias, axis=1)).argmax(axis=1)

    calibration = calibrate(logits, truth, has_positive=False)

    assert calibration.scale == pytest.approx(scale, rel=0.05)
    assert calibration.bias == pytest.approx(bias, abs=0.05)
    assert calibration.threshold is None


@pytest.mark.parametrize("margin", [0.01, 5, 1000])
@pytest.mark.parametrize("counts", [(1, 1), (5, 3), (290, 10)])
def test_a_separable_set_is_separated_without_certainty(margin, counts):
    truth = np.repeat([0, 1], counts)
    logits = as_logits(margin * (truth - 0.5) * np.linspace(1, 1.2, len(truth)))

    calibration = calibrate(logits, truth, has_positive=True)

    assert (decide(calibration, logits) == truth).all()
    assert calibration.probabilities(logits).min() > 1e-3


def test_logits_that_say_nothing_give_the_base_rate():
    logits = 7 + np.random.default_rng(0).normal(scale=1e-7, size=(200, 2))

    calibration = calibrate(logits, np.repeat([0, 1], [150, 50]), has_positive=True)

    assert calibration.scale == pytest.approx(1, abs=0.01)
    assert calibration.probabilities(logits)[:, 1] == pytest.approx(0.25, abs=0.01)


def test_a_model_that_is_wrong_on_dev_keeps_its_ranking():
    logits = as_logits(np.linspace(-5, 5, 100))

    calibration = calibrate(logits, np.repeat([1, 0], 50), has_positive=True)

    assert (np.diff(calibration.probabilities(logits)[:, 1]) > 0).all()


@pytest.mark.parametrize("only", [0, 1])
def test_a_dev_set_of_one_class_is_answered_with_that_class(only):
    logits = as_logits(np.linspace(-2, 2, 20))

    assert (decide(calibrate(logits, np.full(20, only), has_positive=True), logits) == only).all()


@given(st.data(), st.integers(2, 30), st.integers(2, 4))
def test_any_dev_set_gives_a_converged_fit(data, rows, classes):
    logits = data.draw(arrays(np.float32, (rows, classes), elements=st.floats(-100, 100, width=32)))
    truth = data.draw(arrays(int, rows, elements=st.integers(0, classes - 1)))

    calibration = calibrate(logits, truth, has_positive=classes == 2)

    probabilities = calibration.probabilities(logits)
    assert calibration.scale > 0
    assert calibration.threshold not in probabilities[:, 1].tolist()
    # At the optimum each class is expected as often as it occurs, give or take the smoothing.
    counts = np.bincount(truth, minlength=classes)
    given_away = counts / (counts + 2)
    expected = counts - given_away + (given_away.sum() - given_away) / (classes - 1)
    assert probabilities.sum(axis=0) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("metric", "average"), [("f1", "binary"), ("macro_f1", "macro")])
def test_the_threshold_serves_the_metric_asked_for(metric, average):
    logits, truth = overlapping(np.random.default_rng(0), 5000, rate=0.7)
    best = max(f1_score(truth, logits[:, 1] > cut, average=average) for cut in np.linspace(-2, 2, 21))

    calibration = calibrate(logits, truth, has_positive=True, threshold_metric=metric)

    assert f1_score(truth, decide(calibration, logits), average=average) > best - 0.007


def test_the_threshold_is_steadier_than_the_peak_of_the_curve():
    random, ours, peaks = np.random.default_rng(0), [], []
    for _ in range(100):
        logits, truth = overlapping(random, 300)
        ours.append(logits[decide(calibrate(logits, truth, has_positive=True), logits) == 1, 1].min())
        precision, recall, cuts = precision_recall_curve(truth, logits[:, 1])
        peaks.append(cuts[np.argmax(precision * recall / (precision + recall + 1e-12))])

    assert np.std(ours) < 0.9 * np.std(peaks)
