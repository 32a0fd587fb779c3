import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from deadpan.labelling.probe import fit_probe, posterior_mode


def test_the_posterior_mode_is_scikit_learns_ridge_fit():
    lots = np.random.default_rng(0)
    design = lots.normal(size=(80, 6))
    truth = (design[:, 0] + lots.normal(size=80) > 0).astype(int)
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(design, truth).coef_[0]
    assert posterior_mode(design, truth, np.zeros(6), np.full(6, 2.0)) == pytest.approx(expected, abs=1e-4)
    assert posterior_mode(design, truth, np.arange(6.0), np.full(6, 1e9)) == pytest.approx(range(6), abs=1e-4)


def test_copies_of_a_text_do_not_give_its_label_away():
    lots, texts = np.random.default_rng(0), np.tile(np.arange(150), 3)
    features, truth = lots.normal(size=(150, 100))[texts], lots.integers(2, size=150)[texts]
    probe = fit_probe(np.zeros(450), features, [{text: 1} for text in texts], truth, texts)
    assert not probe.tokens
    assert roc_auc_score(truth, features @ probe.weights) > 0.8
    assert roc_auc_score(truth, probe.held_out) < 0.62
