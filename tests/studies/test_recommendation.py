import numpy as np

from deadpan.evaluation.metrics import measure
from deadpan.studies.cells import Result, Scores
from deadpan.studies.findings import Run, SystemResults
from deadpan.studies.sections import recommendation
from deadpan.studies.study import System, Table

TRUTH = np.arange(200) % 2


def run(separation):
    scores = 1 / (1 + np.exp(-separation * TRUTH - np.random.default_rng(0).normal(size=200)))
    split = Scores(truth=TRUTH.tolist(), chosen=TRUTH.tolist(), probabilities=[scores.tolist()])
    made = {"dev": measure(TRUTH, TRUTH, split.by_row, has_positive=True), "config": {"select_by": "auc"}}
    return Run(Result.model_construct(has_positive=True, provenance=made), split, split)


def test_a_system_with_one_lucky_seed_is_not_called_the_best_on_dev():
    separations = {"single": [2.0, 0.5, 0.5], "ant": [1.5]}  # seed 0 is kind to both
    found = {
        name: SystemResults(
            System(name=name, settings={"data": "x"}, seeds=len(each)), {}, dict(enumerate(map(run, each))), 0
        )
        for name, each in separations.items()
    }
    table = Table(title="", systems=[each.system for each in found.values()])
    assert found["ant"].dev > found["single"].dev
    assert "single has the best dev AUC" in next(recommendation(table, found))
