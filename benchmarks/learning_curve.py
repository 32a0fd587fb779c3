"""What a source is worth, by the number of labels. Writes results/learning-curve/curve.json.

python -m benchmarks.learning_curve

Each draw takes other labels, and every method has Deadpan's defaults. Several processes can share the work,
and a stopped one goes on.
"""

import csv
import logging
import random
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import write_result
from benchmarks.yardstick import rounded
from deadpan.atomic import whole_file
from deadpan.data.datasets import load_dataset
from deadpan.studies.compare import method_system
from deadpan.studies.estimates import estimate
from deadpan.studies.findings import results_by_system
from deadpan.studies.folder import StudyFolder
from deadpan.studies.papers.loant import MAIN_SOURCE, pair_title
from deadpan.studies.runner import run_study
from deadpan.studies.study import Study, Table

FOLDER, DRAWN = Path("results/learning-curve"), Path("build/data/drawn")
LABELS, DRAWS = (200, 500, 3000), 3
METHODS = ("single", "sequential", "ant", "loant")
GAINS = [*((method, "single") for method in METHODS[1:]), ("loant", "ant")]
SETTINGS = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "freeze_layers": 3, "check_every": 25}
_STEPS = 200  # on the target. `sequential` first takes as many on the source.


def table(target: str, labels: int, draw: int) -> Table:
    path, corpus = DRAWN / f"{target}-{labels}-{draw}.csv", f"loant-{target}"
    if not path.exists():
        rows = random.Random(draw).sample(load_dataset(corpus).examples, labels)
        with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *((row.text, row.label) for row in rows)])
    data = {"data": str(path), "source": [f"loant-{MAIN_SOURCE[target]}"], "dev": [corpus], "test": corpus}
    systems = [
        method_system(
            method,
            data | SETTINGS | {"max_steps": _STEPS * (1 + (method == "sequential"))},
            seeds=1,
            trials=0,
        )
        for method in METHODS
    ]
    return Table(title=path.stem, systems=systems)


def figures(draws: list[Table], folder: StudyFolder) -> dict[str, Any]:
    found = [results_by_system(each, folder) for each in draws]
    auc = {name: np.array([each[name].first.draws("test", "auc") for each in found]) for name in METHODS}
    estimates = {name: estimate(each) for name, each in auc.items()}
    estimates |= {f"{ours} - {theirs}": estimate(auc[ours] - auc[theirs]) for ours, theirs in GAINS}
    return rounded(estimates)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("deadpan.studies").setLevel(logging.INFO)
    DRAWN.mkdir(parents=True, exist_ok=True)
    points = {
        (target, labels): [table(target, labels, draw) for draw in range(DRAWS)]
        for target in MAIN_SOURCE
        for labels in LABELS
    }
    folder = StudyFolder(FOLDER)
    run_study(Study(title="Learning curve", tables=[x for each in points.values() for x in each]), folder)
    curve = [
        {"pair": pair_title(MAIN_SOURCE[target], target), "labels": labels, "auc": figures(draws, folder)}
        for (target, labels), draws in points.items()
    ]
    result = {"seed": 0, "draws": DRAWS, **SETTINGS, "points": curve}
    write_result("learning-curve/curve", "python -m benchmarks.learning_curve", result)


if __name__ == "__main__":
    main()
