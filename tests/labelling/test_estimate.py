"""The estimator, against its authors' code, the textbook and exhaustive counting."""

from itertools import combinations

import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy import stats

from deadpan.labelling.estimate import Sums, estimate, interval, tuned_slopes, wilson


def stratum(scores, labels):
    """The first rows are the labelled ones."""
    f, y = scores[: len(labels)], np.asarray(labels, float)
    return [len(scores), scores.sum(), len(y), y.sum(), f.sum(), f @ f, f @ y]


def tuned(*strata):
    sums = Sums(*np.array(strata, float).T)
    return estimate(sums, tuned_slopes(sums))


@pytest.mark.parametrize("truth", [lambda f: 0.7 * f, lambda f: 0.2 + 0.2 * f, lambda f: 0.9 - 0.8 * f])
def test_it_agrees_with_ppi_python(truth):
    lots = np.random.default_rng(0)
    scores = lots.beta(0.5, 0.7, 400_000)
    labels = (lots.random(3000) < truth(scores[:3000])).astype(float)
    ours, given = tuned(stratum(scores, labels)), (labels, scores[:3000], scores[3000:])
    low, high = np.ravel(ppi_mean_ci(*given, alpha=0.05))
    assert ours.share == pytest.approx(ppi_mean_pointestimate(*given).item(), abs=2e-4)
    assert ours.high - ours.low == pytest.approx(high - low, rel=0.015)


def test_wilsons_interval_is_scipys_and_the_poisson_bound_is_the_gamma_quantile():
    expected = stats.binomtest(7, 40).proportion_ci(method="wilson")
    assert wilson(np.array(7 / 40), np.array(40.0)) == pytest.approx(tuple(expected), abs=1e-6)
    assert 50 * interval(np.array(3 / 50), np.array(50.0))[0] == pytest.approx(stats.gamma.ppf(0.05, 3), 0.01)


def test_over_every_possible_sample_the_estimate_is_unbiased_for_a_fixed_slope():
    scores, labels = np.array([0.9, 0.1, 0.6, 0.4, 0.5, 0.8, 0.3]), np.array([1, 0, 0, 1, 1, 1, 0])
    shares = []
    for chosen in map(list, combinations(range(7), 4)):
        ordered = np.append(scores[chosen], np.delete(scores, chosen))
        shares.append(estimate(Sums(*np.array([stratum(ordered, labels[chosen])]).T), np.array([0.7])).share)
    assert np.mean(shares) == pytest.approx(4 / 7)


def test_strata_have_the_textbook_mean_and_variance():
    # Cochran's (5.1) and (5.12), with enough labels for the normal limit.
    found = tuned([90_000, 0, 4000, 400, 0, 0, 0], [10_000, 0, 5000, 3000, 0, 0, 0])
    variance = 0.9**2 * (1 - 4 / 90) * 0.1 * 0.9 / 3999 + 0.1**2 * (1 - 1 / 2) * 0.6 * 0.4 / 4999
    assert found.share == pytest.approx(0.15)
    assert found.high - found.low == pytest.approx(2 * 1.96 * variance**0.5, rel=0.005)


def test_none_found_all_labelled_and_a_stratum_without_labels():
    scores = np.linspace(0, 1, 100_000)
    assert tuned(stratum(scores, [0] * 50))[:3] == pytest.approx((0, 0, 3.84 / 53.84), abs=1e-3)
    assert tuned(stratum(scores[:4], [0, 1, 1, 1]))[:3] == pytest.approx((0.75, 0.75, 0.75))
    assert tuned(stratum(scores[:4], [0] * 4))[:3] == (0, 0, 0)
    assert tuned([4, 2, 4, 2, 2, 1, 1], [4, 1, 0, 0, 0, 0, 0])[:3] == pytest.approx((0.375, 0.25, 0.75))


@pytest.mark.parametrize(("strata", "labels"), [(1, 50), (1, 300), (40, 3), (100, 1)])
@pytest.mark.parametrize("share", [0.02, 0.3])
@pytest.mark.parametrize("lead", [0.6, -0.3], ids=["sharp", "backwards"])
def test_the_interval_covers_the_truth(strata, labels, share, lead):
    lots = np.random.default_rng(0)
    y = lots.random((3000, strata, labels)) < share
    f = 0.3 + lead * y + 0.1 * lots.random(y.shape)
    totals = [each.sum(axis=-1) for each in (y, f, f * f, f * y)]
    sums = Sums(*np.broadcast_arrays(1e6, 1e6 * (0.35 + lead * share), labels, *totals))
    found = estimate(sums, tuned_slopes(sums))
    assert ((found.low <= share) & (share <= found.high)).mean() >= 0.93
