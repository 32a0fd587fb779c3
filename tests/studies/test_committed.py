"""What the product ships must be what the committed studies chose."""

import pytest

from benchmarks.figures.studies import findings, trial_means
from deadpan.studies.sections import recommendation
from deadpan.training.config import preset_path, read_toml
from deadpan.training.methods import METHODS


def test_each_methods_defaults_are_its_best_trial_on_dev():
    winners = {name: max(trials, key=lambda trial: trial[1])[0] for name, trials in trial_means().items()}
    assert winners == {name: method.tuned for name, method in METHODS.items()}


@pytest.mark.parametrize("name", ["semeval18", "isarcasm", "idat", "arsarcasm-v2"])
def test_a_best_preset_is_the_candidate_that_did_best_on_dev(name):
    preset = read_toml(preset_path(f"best-{name}"))
    ((table, found),) = [
        each for each in findings("recipes").tables if each[0].systems[0].settings["data"] == preset["data"]
    ]
    best = max((each for each in found.values() if each.runs), key=lambda each: each.dev).system
    assert (best.name, best.settings) == (table.reference, preset | {"test": preset["data"]})


def test_a_system_with_one_lucky_seed_is_not_called_the_best_on_dev():
    table, found = findings("loant").tables[-1]
    assert found["ant"].dev > found["single"].dev
    assert found["ant"].lead(found["single"], "auc", "dev").value < 0
    assert "single has the best dev AUC" in next(recommendation(table, found))
