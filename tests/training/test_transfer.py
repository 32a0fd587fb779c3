"""Two invented domains, built so that transfer must help.

One letter in each text decides its label. The target's training rows show 8 of the 24 letters. The source
shows them all, with some wrong labels. Each domain has a word of its own in every text.
"""

import random

import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

import deadpan
from deadpan.text.inputs import Input
from deadpan.training import run
from tests import tiny

LETTERS = "abcdefghijklmnopqrstuvwx"
ADVERSARIAL = ["ant", "ant-maml", "loant"]
TRANSFER = ["sequential", "mtl", "mtl-lo", *ADVERSARIAL]
# The others give nearly the same figures with any seed.
SEEDS = dict.fromkeys(TRANSFER, 1) | dict.fromkeys(["single", *ADVERSARIAL], 3)


def rows(count, own_word, letters, seed, wrong=0.0):
    draw, made = random.Random(seed), []
    for row in range(count):
        letter = letters[row % len(letters)]
        words = [letter, letter, own_word, own_word, *draw.choices(tiny.THINGS, k=2)]
        made.append((" ".join(words), (LETTERS.index(letter) + (draw.random() < wrong)) % 2))
    return made


TEST = rows(240, "late", LETTERS, seed=1)
BOTH = [text for text, _ in TEST + rows(240, "early", LETTERS, seed=5)]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """By method, as means over seeds: AUC on the test rows, and a new probe's accuracy on the domain."""
    folder = tmp_path_factory.mktemp("transfer")
    settings = {
        "data": tiny.write_csv(folder / "target.csv", rows(200, "late", LETTERS[:8], seed=2)),
        "dev": tiny.write_csv(folder / "dev.csv", rows(96, "late", LETTERS, seed=3)),
        "source": tiny.write_csv(folder / "source.csv", rows(1200, "early", LETTERS, seed=4, wrong=0.15)),
        "encoder": tiny.make_encoder(folder / "encoder", layers=1, dropout=0.0),
        # The shared features are then `z`. On a task this easy a tanh saturates, and hides the domain itself.
        "head": "linear",
        "learning_rate": 1e-3,
        "head_learning_rate": 1e-2,
        "max_steps": 200,
        "check_every": 200,
        "batch_size": 24,
        "precision": "fp32",
        "quantise": False,
    }
    write_model, readability = run.write_model, []

    def probing(out, network, *others, **options):
        with torch.no_grad():
            z = network.eval().encoder([network.encoder.tokenizer(Input(text)) for text in BOTH])
            u = network.shared_features(z).double().numpy()
        readability.append(cross_val_score(LinearDiscriminantAnalysis(), u, np.repeat([0, 1], 240)).mean())
        write_model(out, network, *others, **options)

    def outcome(method, seed):
        detector = deadpan.train(out=folder / f"{method}-{seed}", method=method, seed=seed, **settings)
        scores = [each.score for each in detector.predict(text for text, _ in TEST)]
        return roc_auc_score([label for _, label in TEST], scores), readability[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "write_model", probing)
        means = {
            each: np.mean([outcome(each, seed) for seed in range(seeds)], axis=0)
            for each, seeds in SEEDS.items()
        }
    return {method: {"auc": auc, "domain": domain} for method, (auc, domain) in means.items()}


@pytest.mark.parametrize("method", TRANSFER)
def test_transfer_beats_the_target_alone(outcomes, method):
    assert outcomes[method]["auc"] > outcomes["single"]["auc"] + 0.1


@pytest.mark.parametrize("method", ADVERSARIAL)
def test_an_adversary_makes_the_domain_harder_to_read(outcomes, method):
    assert outcomes[method]["domain"] < outcomes["mtl"]["domain"] - 0.05
