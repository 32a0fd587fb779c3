"""Several data sets as one target, and scores for texts in which sarcasm is rare."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from deadpan.data.labels import LabelSet
from deadpan.data.tasks import Split, Task
from deadpan.evaluation.calibrate import quiet_threshold
from deadpan.model.detector import model_of
from deadpan.text.inputs import Input
from deadpan.training.methods.base import Method
from deadpan.training.plan import make_plan
from deadpan.training.settings import Sampling
from tests import tiny


def test_each_pooled_set_is_balanced_on_its_own_and_drawn_by_the_root_of_its_size():
    mostly_literal = Split([Input("")] * 900, [int(row < 90) for row in range(900)])
    mostly_sarcastic = Split([Input("")] * 100, [int(row < 90) for row in range(100)])
    train = Split.pooled([mostly_literal, mostly_sarcastic])
    plan = make_plan(
        [Task("target", "target", LabelSet(("a", "b"), True), train)], Method(), Sampling(max_steps=200)
    )
    drawn = Counter((row >= 900, train.classes[row]) for step in plan for row in step.rows[0])
    assert [drawn[key] / 6400 for key in sorted(drawn)] == pytest.approx(
        [3 / 8, 3 / 8, 1 / 8, 1 / 8], abs=0.015
    )


def test_a_small_set_counts_as_much_as_a_large_one_towards_false_alarms():
    large, small = np.linspace(0, 0.5, 4000), np.linspace(0, 1, 400)
    threshold = quiet_threshold([large, small, np.array([])], 0.1)
    assert np.mean([(each > threshold).mean() for each in (large, small)]) == pytest.approx(0.1, abs=0.006)


def test_scores_assume_the_base_rate_and_the_threshold_keeps_to_the_false_alarms(train, tmp_path):
    """The labels are noise, so an honest score is the base rate itself."""
    rows = [(text, row % 2) for row, (text, _) in enumerate(tiny.posts(900))]
    data = [
        tiny.write_csv(tmp_path / f"{part}.csv", rows[100 * part : 100 * part + 100]) for part in range(2)
    ]
    dev = tiny.write_csv(tmp_path / "dev.csv", rows[200:])
    detector = train(data=data, dev=dev, base_rate=0.1, false_alarms=0.2, quantise=False)
    found = detector.predict([text for text, label in rows[200:] if label == 0])
    assert np.mean([each.score for each in found]) == pytest.approx(0.1, abs=0.01)
    assert np.mean([each.label == "1" for each in found]) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("balance", [True, False])
def test_balanced_the_svm_learns_nothing_from_which_set_a_text_is_in(train, tmp_path, balance):
    def written(place, sarcastic):
        # Only two words, so that no row can be learnt by heart.
        texts = [" ".join([*words, place]) for words in product(["red", "blue"], repeat=8)]
        labels = np.random.default_rng(0).permutation(256) < sarcastic
        return tiny.write_csv(tmp_path / f"{place}.csv", list(zip(texts, labels.astype(int), strict=True)))

    files = {"data": [written("shop", 32), written("forum", 224)], "dev": written("park", 128)}
    model = model_of(train(method="svm", encoder=None, balance=balance, quantise=False, **files))
    (margins,) = model.logits([model.read(f"red blue blue red {place}") for place in ("shop", "forum")])
    assert (abs(margins[1, 1] - margins[0, 1]) < 0.5) == balance
