"""The figures of the built-in detector's card, beside a tuned TF-IDF. Writes results/built-in.json.

PYTHONPATH=. python built-in/assemble.py && python -m benchmarks.built_in
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.behaviour import behaviour, sentences
from benchmarks.results import write_result
from benchmarks.scoring import scores_of
from benchmarks.tf_idf import tuned_tf_idf
from deadpan import Detector
from deadpan.data.datasets import load_dataset
from deadpan.data.examples import Example
from deadpan.evaluation.intervals import bootstrap
from deadpan.evaluation.metrics import Answers
from deadpan.model.detector import model_of
from deadpan.model.saved import BUILT_IN, SavedModel
from deadpan.training.config import read_toml

TESTS = {
    "english": ["semeval18", "isarcasmeval", "figlang-twitter", "figlang-reddit", "csc"],
    "arabic": ["idat", "isarcasmeval-ar", "arsarcasm-v2"],
}
ORDINARY = ["goemotions", "tweeteval-sentiment"]  # English, and only presumed literal
BINS, LONG_TEXTS = 10, 200


def _rows(model: SavedModel, spec: str) -> list[Example]:
    """Those that can be scored, which the baseline is held to as well."""
    return [row for row in load_dataset(spec).examples if model.manifest.normaliser(row.text)]


def _scores(model: SavedModel, rows: Sequence[Example], *, context: bool = True) -> np.ndarray:
    return scores_of(model, [row.text for row in rows], [row.context for row in rows] if context else None)


def _measured(rows: Sequence[Example], scores: np.ndarray, threshold: float) -> dict[str, Any]:
    truth, flagged = np.array([row.label == "sarcastic" for row in rows]), scores >= threshold
    both = np.stack([1 - scores, scores], axis=1)
    answers = Answers(truth.astype(int), flagged.astype(int), both, has_positive=True)

    def measure(counts: np.ndarray) -> dict[str, float | None]:
        literal = counts * ~truth
        return {**answers.measure(counts), "false_alarms": float(literal @ flagged / max(literal.sum(), 1))}

    return {**measure(np.ones(len(rows), int)), "intervals": bootstrap(measure, rows=len(rows))}


def _calibration_error(rows: Sequence[Example], scores: np.ndarray, base_rate: float) -> float:
    """The mean gap between score and share of sarcasm, with the classes weighted to the base rate."""
    truth = np.array([row.label == "sarcastic" for row in rows])
    weights = np.where(truth, base_rate / truth.sum(), (1 - base_rate) / (~truth).sum())
    bins = np.array_split(scores.argsort(), BINS)
    return float(sum(abs(weights[each] @ (scores[each] - truth[each])) for each in bins))


def _by_dialect(model: SavedModel, threshold: float) -> dict[str, Any]:
    dialect = {row.text: row.label for row in load_dataset("arsarcasm-v2:test@dialect").examples}
    groups = defaultdict(list)
    for row in _rows(model, "arsarcasm-v2:test"):
        groups[dialect[row.text]].append(row)
    return {
        name: {"n": len(rows), **_measured(rows, _scores(model, rows), threshold)}
        for name, rows in sorted(groups.items())
    }


def _long_texts(detector: Detector) -> dict[str, Any]:
    """Sincere reviews run together, and the same with one sarcastic sentence after the last."""
    figures: dict[str, Any] = defaultdict(dict)
    for language, kinds in sentences().items():
        for count in 1, 3, 10:
            lots = random.Random(0)
            plain = [" ".join(lots.sample(kinds["sincere review"], count)) for _ in range(LONG_TEXTS)]
            barbed = [f"{text} {lots.choice(kinds['praise of a bad event'])}" for text in plain]
            flagged = [[x.label == "sarcastic" for x in detector.predict(each)] for each in (plain, barbed)]
            words = round(np.mean([len(text.split()) for text in plain]))
            shares = dict(zip(["false_alarms", "recall"], np.mean(flagged, axis=1), strict=True))
            figures[language][count] = {"words": words, **shares}
    return figures


def main() -> None:
    detector, tests, ordinary = Detector.load(), {}, {}
    model, threshold = model_of(detector), detector.threshold
    made = model.manifest.provenance
    recipe = made["config"]
    assert threshold
    for language, corpora in TESTS.items():
        # A teacher's own dev split is too small to tune on.
        own_rows = read_toml(f"built-in/teacher-{language}.toml") | {"dev_share": recipe["dev_share"]}
        baseline = tuned_tf_idf(own_rows, recipe["false_alarms"])
        for corpus in corpora:
            rows = _rows(model, f"{corpus}:test")
            scores = _scores(model, rows)
            tests[corpus] = {
                "language": language,
                "n": len(rows),
                "built_in": _measured(rows, scores, threshold),
                "tf_idf": _measured(rows, baseline.scores([row.text for row in rows]), baseline.threshold),
                "calibration_error": _calibration_error(rows, scores, recipe["base_rate"]),
            }
            if any(row.context for row in rows):
                tests[corpus]["alone"] = _measured(rows, _scores(model, rows, context=False), threshold)
        for corpus in ORDINARY if language == "english" else []:
            rows = _rows(model, f"{corpus}:test@sarcasm")
            ordinary[corpus] = {
                "n": len(rows),
                "built_in": np.mean(_scores(model, rows) >= threshold),
                "tf_idf": np.mean(baseline.scores([row.text for row in rows]) >= baseline.threshold),
            }
    figures = {
        "seed": recipe["seed"],
        "megabytes": round(
            sum(path.stat().st_size for path in BUILT_IN.iterdir() if path.is_file()) / 1e6, 1
        ),
        "threshold": threshold,
        "base_rate": recipe["base_rate"],
        "dev": made["dev"],
        "tests": tests,
        "ordinary": ordinary,
        "arsarcasm_by_dialect": _by_dialect(model, threshold),
        "behaviour": behaviour(detector),
        "long_texts": _long_texts(detector),
    }
    write_result("built-in", "python -m benchmarks.built_in", figures)


if __name__ == "__main__":
    main()
