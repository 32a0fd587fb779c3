"""How often the interval of `share` covers the truth, and how many labels the detector saves.

python -m benchmarks.shares

Each corpus is scored once. A file is a very long mixture of its sarcastic and literal rows, so that the
interval gains nothing from the file being finite.
"""

from itertools import product
from typing import Any

import numpy as np

from benchmarks.labelling import training_rows
from benchmarks.results import write_result
from benchmarks.scoring import scores_of
from deadpan.arrays import Floats
from deadpan.labelling.estimate import Sums, estimate, tuned_slopes, wilson
from deadpan.model.saved import SavedModel

CORPORA = ("semeval18", "idat", "figlang-reddit", "ptacek")
SHARES, LABELS = (0.02, 0.05, 0.1, 0.25, 0.5), (50, 100, 200, 500, 1000)
_ROWS_SCORED, _ROWS_IN_FILE, _TRIALS = 1000, 1e9, 10_000
# Each group's part of the rows, its part of the labels, and its share as a multiple of the first's.
_ONE_GROUP = [(1.0, 1.0, 1.0)]
_THREE_GROUPS = [(0.8, 0.56, 1.0), (0.15, 0.28, 1.6), (0.05, 0.16, 0.2)]

Scores = tuple[Floats, Floats]  # of the literal rows, and of the sarcastic ones


def score(model: SavedModel, corpus: str) -> Scores:
    rows = training_rows(model, corpus, _ROWS_SCORED)
    scores = scores_of(model, rows.texts)
    sarcastic = np.array([each.label == "sarcastic" for each in rows.examples])
    return scores[~sarcastic], scores[sarcastic]


def draw(scores: Scores, share: float, labels: int, rows: float, lots: np.random.Generator) -> Floats:
    """(fields of `Sums`, trials) for one stratum."""
    literal, sarcastic = scores
    y = lots.random((_TRIALS, labels)) < share
    f = lots.choice(literal, y.shape)
    f[y] = lots.choice(sarcastic, y.sum())
    mean = share * sarcastic.mean() + (1 - share) * literal.mean()
    sums = [each.sum(axis=1) for each in (y, f, f * f, f * y)]
    return np.array(np.broadcast_arrays(rows, rows * mean, labels, *sums))


def simulate(scores: Scores, share: float, labels: int, groups: list[tuple[float, ...]]) -> dict[str, Any]:
    lots = np.random.default_rng(0)
    strata = [
        draw(scores, share * times, round(labels * effort), _ROWS_IN_FILE * size, lots)
        for size, effort, times in groups
    ]
    sums, truth = Sums(*np.stack(strata, axis=-1)), sum(size * share * times for size, _, times in groups)
    found = estimate(sums, tuned_slopes(sums))
    figures = {"coverage": ((found.low <= truth) & (truth <= found.high)).mean()}
    if len(groups) == 1:
        alone = sums.y[:, 0] / labels
        low, high = wilson(alone, sums.labelled[:, 0])
        figures["wilson_coverage"] = ((low <= truth) & (truth <= high)).mean()
        figures["width"] = (found.high - found.low).mean()
        figures["width_to_wilson"] = figures["width"] / (high - low).mean()
    return {"share": share, "labels": labels} | {name: round(float(x), 4) for name, x in figures.items()}


def main() -> None:
    model = SavedModel()
    real = {corpus: score(model, corpus) for corpus in CORPORA}
    literal, sarcastic = real[CORPORA[0]]
    invented = {
        "backwards": (sarcastic, literal),
        "99% right": (np.repeat([0.0, 1.0], [99, 1]), np.repeat([0.0, 1.0], [1, 99])),
    }
    detectors = {
        name: {
            "real": name in real,
            "auc": round(float((scores[1][:, None] > scores[0]).mean()), 3),
            "settings": [simulate(scores, *each, _ONE_GROUP) for each in product(SHARES, LABELS)],
            "in_groups": [simulate(scores, *each, _THREE_GROUPS) for each in product(SHARES, LABELS)],
        }
        for name, scores in (real | invented).items()
    }
    write_result("shares", "python -m benchmarks.shares", {"trials": _TRIALS, "detectors": detectors})


if __name__ == "__main__":
    main()
