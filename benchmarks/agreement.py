"""How well the model's grades agree with published labels. Writes results/model-labels.json.

python -m benchmarks.agreement
"""

from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.grades import SARCASTIC_FROM, read_grades, text_hash
from benchmarks.results import write_result
from deadpan.arrays import Integers
from deadpan.data.datasets import load_dataset
from deadpan.evaluation.intervals import bootstrap
from deadpan.evaluation.metrics import Metrics

# Each corpus's file of grades. `check` has a random 100 rows of each class, and nothing trains on it.
CORPORA = {
    "isarcasmeval": "check",
    "figlang-reddit": "check",
    "ghosh": "ghosh",
    "isarcasmeval-ar": "check",
    "arsarcasm-v2": "arsarcasm-v2",
    "saudi-irony": "saudi-irony",
}


def agreement(corpus: str) -> dict[str, Any]:
    known = read_grades(CORPORA[corpus])
    rows = {key: row.label for row in load_dataset(corpus).examples if (key := text_hash(row.text)) in known}
    published, grades = np.array([*rows.values()]) == "sarcastic", np.array([known[key] for key in rows])

    def statistics(weights: Integers) -> Metrics:
        return {
            "auc": roc_auc_score(published, grades, sample_weight=weights),
            "found": np.average(grades >= SARCASTIC_FROM, weights=weights * published),
            "false_alarms": np.average(grades >= SARCASTIC_FROM, weights=weights * ~published),
        }

    intervals = bootstrap(statistics, rows=len(rows))
    return {"n": len(rows), **statistics(np.ones(len(rows), int)), "intervals": intervals}


if __name__ == "__main__":
    figures = {"seed": 0, "agreement": {corpus: agreement(corpus) for corpus in CORPORA}}
    write_result("model-labels", "python -m benchmarks.agreement", figures)
