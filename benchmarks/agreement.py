"""How well a model labeller agrees with four corpora's published labels.

It was shown the rows of `draw` as normalised text, with no label or context, and answered once.
"""

import csv
import hashlib
import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import write_result
from deadpan.arrays import Integers
from deadpan.data.datasets import Example, load_dataset
from deadpan.evaluation.intervals import bootstrap
from deadpan.evaluation.metrics import Metrics

CORPORA = ("isarcasmeval", "figlang-reddit", "arsarcasm-v2", "isarcasmeval-ar")
SEED, ROWS_A_LABEL, RESAMPLES = 0, 100, 10_000


def model_labels(name: str) -> list[dict[str, str]]:
    with Path(f"built-in/model-labels-{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def draw(corpus: str) -> list[Example]:
    examples, chance = load_dataset(corpus).examples, random.Random(SEED)
    rows = [
        row
        for label in ("sarcastic", "literal")
        for row in chance.sample([row for row in examples if row.label == label], ROWS_A_LABEL)
    ]
    chance.shuffle(rows)
    return rows


def agreement(corpus: str) -> dict[str, Any]:
    """Every figure after `unsure` leaves those rows out."""
    answers = {row["hash"]: row["label"] for row in model_labels("check") if row["corpus"] == corpus}
    pairs = [(row.label, answers[hashlib.sha256(row.text.encode()).hexdigest()[:12]]) for row in draw(corpus)]
    published, called = (np.array([pair for pair in pairs if pair[1] != "unsure"]) == "sarcastic").T

    def statistics(weights: Integers) -> Metrics:
        accuracy, theirs, ours = np.average([published == called, published, called], axis=1, weights=weights)
        by_chance = theirs * ours + (1 - theirs) * (1 - ours)
        return {
            "accuracy": accuracy,
            "kappa": (accuracy - by_chance) / (1 - by_chance),
            "sarcastic_called_sarcastic": np.average(called, weights=weights * published),
            "literal_called_sarcastic": np.average(called, weights=weights * ~published),
        }

    intervals = bootstrap(statistics, rows=len(called), resamples=RESAMPLES, seed=SEED)
    return {"rows": len(pairs), "unsure": len(pairs) - len(called)} | {
        name: {"value": round(value, 4), "interval": np.round(intervals[name], 4).tolist()}
        for name, value in statistics(np.ones(len(called), dtype=np.int64)).items()
    }


def main() -> None:
    figures = {
        "seed": SEED,
        "intervals": f"95%, percentile bootstrap over rows, {RESAMPLES:,} resamples",
        "agreement": {corpus: agreement(corpus) for corpus in CORPORA},
        "model_labelled": {
            language: dict(Counter(row["label"] for row in model_labels(language)).most_common())
            for language in ("english", "arabic")
        },
    }
    write_result("model-labels", "python -m benchmarks.agreement", figures)


if __name__ == "__main__":
    main()
