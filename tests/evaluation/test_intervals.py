import numpy as np
import pytest
from scipy.stats import norm

from deadpan.evaluation.intervals import bootstrap
from deadpan.evaluation.metrics import Answers


def test_intervals_cover_known_values_at_about_the_stated_rate():
    random, rows, rate, gap, cut = np.random.default_rng(0), 200, 0.3, 1.2, 0.6
    recall, false_alarms = norm.sf(cut - gap), norm.sf(cut)
    known = {
        "auc": norm.cdf(gap / np.sqrt(2)),
        "f1": 2 * rate * recall / (rate + rate * recall + (1 - rate) * false_alarms),
    }
    covered = []
    for seed in range(150):
        truth = (random.random(rows) < rate).astype(int)
        margins = random.normal(gap * truth)
        probabilities = np.stack([norm.sf(margins), norm.cdf(margins)], axis=1)
        answers = Answers(truth, (margins > cut).astype(int), probabilities, has_positive=True)
        intervals = bootstrap(answers.measure, rows=rows, resamples=200, seed=seed)
        covered.append([intervals[name][0] <= value <= intervals[name][1] for name, value in known.items()])

    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.045)


def test_the_interval_of_a_mean_is_the_textbook_one_and_repeats():
    values = np.random.default_rng(0).normal(size=400)

    def mean(counts):
        return {"mean": np.average(values, weights=counts)}

    intervals = bootstrap(mean, rows=400)

    assert intervals["mean"] == pytest.approx(norm.interval(0.95, values.mean(), values.std() / 20), abs=0.01)
    assert intervals == bootstrap(mean, rows=400)


def test_resamples_where_a_statistic_is_undefined_are_passed_over():
    intervals = bootstrap(lambda counts: {"often": 1.0 if counts[0] else None, "never": None}, rows=3)

    assert intervals == {"often": (1, 1), "never": None}
