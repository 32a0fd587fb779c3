"""Intervals, on simulated systems whose true difference is known."""

import numpy as np
import pytest
from scipy.stats import norm

from deadpan.studies.estimates import Estimate, estimate
from deadpan.studies.findings import claim_verdict, verdict
from deadpan.studies.study import Claim

ROWS, SEEDS, RESAMPLES = 300, 3, 200


def simulated_lead(random, gap, seed_spread):
    """A system is right on a row when its skill, its luck with the seed and the row's ease outweigh noise."""
    ease = random.normal(size=ROWS)
    counts = np.vstack([np.ones(ROWS), random.multinomial(ROWS, np.full(ROWS, 1 / ROWS), RESAMPLES)])

    def accuracies(skill):
        luck, own_ease = seed_spread * random.normal(size=(SEEDS, 1)), 0.5 * random.normal(size=ROWS)
        return (skill + luck + ease + own_ease > 0.5 * random.normal(size=(SEEDS, ROWS))) @ counts.T / ROWS

    spread = np.sqrt(seed_spread**2 + 1 + 0.25 + 0.25)
    true_lead = norm.cdf((0.7 + gap) / spread) - norm.cdf(0.7 / spread)
    return estimate(accuracies(0.7 + gap) - accuracies(0.7)), true_lead


@pytest.mark.parametrize("seed_spread", [0, 0.05, 0.3], ids=["rows", "both", "seeds"])
def test_intervals_cover_a_known_difference_at_about_the_stated_rate(seed_spread):
    random = np.random.default_rng(0)
    studies = [simulated_lead(random, 0.2, seed_spread) for _ in range(400)]
    covered = np.mean([lead.interval()[0] <= truth <= lead.interval()[1] for lead, truth in studies])
    assert 0.91 <= covered <= 0.985


def lead(value, seeds=3):
    return Estimate(value, 0.01, np.inf, seeds)


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (lead(0.019), "within noise"),
        (lead(0.021), "better, but not after allowing for 6 comparisons"),
        (lead(0.03), "better"),
        (lead(-0.03), "worse"),
        (lead(0.1, seeds=1), "better on one seed, which settles nothing"),
    ],
)
def test_a_difference_in_words(found, words):
    assert verdict(found, comparisons=6) == words


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (lead(0.05), "holds"),
        (lead(0.025), "holds, with a smaller gain"),
        (lead(0.0), "fails: any gain is smaller"),
        (lead(-0.03), "fails"),
        (Estimate(0.02, 0.03, np.inf, 3), "unsettled: within noise"),
        (lead(0.05, seeds=1), "unsettled: one seed"),
        (None, "unsettled: unrun"),
    ],
)
def test_a_claim_of_five_points_in_words(found, words):
    assert claim_verdict(Claim("a", "b", 0.05), found) == words
