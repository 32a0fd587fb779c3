"""The figures of the built-in detector's card, beside TF-IDF and the teachers. Writes results/built-in.json.

python -m benchmarks.built_in
"""

import csv
import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import deadpan
from benchmarks.behaviour import behaviour
from benchmarks.results import write_result
from deadpan import Detector
from deadpan.data.datasets import Dataset, load_dataset
from deadpan.evaluation.report import evaluate
from deadpan.evaluation.scoring import score_rows
from deadpan.model.detector import model_of
from deadpan.model.saved import BUILT_IN

TESTS = {
    "english": ["semeval18:test", "isarcasmeval:test"],
    "arabic": ["idat:test", "isarcasmeval-ar:test", "arsarcasm-v2:test"],
}
TF_IDF_DATA = {"english": ["ghosh", "isarcasmeval"], "arabic": ["arsarcasm-v2", "isarcasmeval-ar"]}
BINS = 10


def _tf_idf(language: str, folder: Path) -> Detector:
    pooled = folder / f"{language}.csv"
    rows = [(row.text, row.label) for spec in TF_IDF_DATA[language] for row in load_dataset(spec).examples]
    with pooled.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return deadpan.train(pooled, folder / language, method="svm", exclude=TESTS[language])


def _scores(detector: Detector, dataset: Dataset) -> dict[str, Any]:
    report = evaluate(model_of(detector), dataset)
    return {"n": report.n, **report.metrics, "intervals": report.intervals, "floor": report.floor.metrics}


def _calibration(detector: Detector, dataset: Dataset) -> dict[str, float]:
    """The error is the mean gap between score and share of sarcasm, over tenths of the rows by score."""
    scored = score_rows(model_of(detector), dataset, None)
    scores, truth = scored.probabilities[:, 1], scored.truth
    gaps = [abs(scores[rows].mean() - truth[rows].mean()) for rows in np.array_split(scores.argsort(), BINS)]
    return {"base_rate": truth.mean(), "mean_score": float(scores.mean()), "error": float(np.mean(gaps))}


def _by_dialect(detector: Detector) -> dict[str, Any]:
    dialect = {row.text: row.label for row in load_dataset("arsarcasm-v2:test@dialect").examples}
    rows = defaultdict(list)
    for row in load_dataset("arsarcasm-v2:test").examples:
        rows[dialect[row.text]].append(row)
    return {name: _scores(detector, Dataset(name, each)) for name, each in sorted(rows.items())}


def main() -> None:
    detector, tests = Detector.load(), {}
    with TemporaryDirectory() as folder:
        for language, specs in TESTS.items():
            rivals = {"built_in": detector, "tf_idf": _tf_idf(language, Path(folder))}
            if (teacher := Path(f"build/teacher-{language}")).exists():
                rivals["teacher"] = Detector.load(teacher)
            for dataset in map(load_dataset, specs):
                tests[dataset.name] = {name: _scores(rival, dataset) for name, rival in rivals.items()}
                tests[dataset.name]["calibration"] = _calibration(detector, dataset)
    made = json.loads((BUILT_IN / "deadpan.json").read_bytes())["provenance"]
    figures = {
        "seed": made["config"]["seed"],
        "megabytes": round(sum(path.stat().st_size for path in BUILT_IN.iterdir()) / 1e6, 1),
        "threshold": detector.threshold,
        "dev": made["dev"],
        "tests": tests,
        "arsarcasm_by_dialect": _by_dialect(detector),
        "behaviour": behaviour(detector),
    }
    write_result("built-in", "python -m benchmarks.built_in", figures)


if __name__ == "__main__":
    main()
