"""Which data the built-in detector should learn from, judged on corpora that are left out in turn.

python built-in/assemble.py && python -m benchmarks.yardstick [--train-only] [LANGUAGE]...

Small encoders stand in for the teachers, and only training splits are scored. Several processes can share
the work, and a stopped one goes on. Writes results/yardstick/LANGUAGE.json.
"""

import argparse
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_curve

from benchmarks.results import write_result
from benchmarks.tf_idf import tuned_tf_idf
from deadpan.data.datasets import load_dataset
from deadpan.studies.cells import Result
from deadpan.studies.estimates import RESAMPLES, estimate
from deadpan.studies.folder import StudyFolder
from deadpan.studies.runner import run_study
from deadpan.studies.study import Study, System, Table
from deadpan.text.normaliser import Normaliser

FOLDER = Path("build/yardstick")
FALSE_ALARMS, SEEDS = 0.1, 1
_NORMALISER = {"fold": False, "drop_links": True}
_TRAINING = {"head": "linear", "max_length": 64, "max_steps": 600, "check_every": 600, "learning_rate": 1e-4}


class Language(NamedTuple):
    encoder: str
    corpora: Sequence[str]
    left_out: Sequence[str]  # the first is never trained on


LANGUAGES = {
    "english": Language(
        "sentence-transformers/all-MiniLM-L6-v2",
        ["isarcasmeval", "figlang-twitter@untagged", "figlang-reddit", "csc", "ghosh"],
        ["semeval18", "isarcasmeval", "figlang-twitter@untagged", "figlang-reddit", "csc"],
    ),
    "arabic": Language(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        ["arsarcasm-v2", "isarcasmeval-ar@rephrased", "saudi-irony@balanced"],
        ["idat", "arsarcasm-v2", "isarcasmeval-ar@rephrased", "saudi-irony@balanced"],
    ),
}


def mixtures(language: str) -> dict[str, list[str]]:
    """What each adds to the corpora. Each is set against the one before it."""
    ordinary, pairs = f"build/data/ordinary-{language}.csv", f"built-in/written-pairs-{language}.csv"
    return {"corpora": [], "+ model-labelled posts": [ordinary], "+ written pairs": [ordinary, pairs]}


def _data(language: str, left_out: str, extras: Sequence[str]) -> dict[str, Any]:
    corpora = [each for each in LANGUAGES[language].corpora if each != left_out]
    test = f"{left_out}:train"
    return {"data": [*corpora, *extras], "test": test, "normaliser": _NORMALISER, "split_seed": 0}


def study(language: str) -> Study:
    encoder, _, left_out = LANGUAGES[language]
    tables = []
    for corpus in left_out:
        systems = [
            System(
                name=name,
                settings=_data(language, corpus, extras) | _TRAINING | {"encoder": encoder},
                seeds=SEEDS,
            )
            for name, extras in mixtures(language).items()
        ]
        tables.append(Table(title=corpus, systems=systems))
    return Study(title=language, tables=tables)


def _draws(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """(1 + resamples, 2): AUC and recall, on the rows as they are and on resamples that all systems share."""
    rows, found = len(truth), []
    for counts in [
        np.ones(rows),
        *np.random.default_rng(0).multinomial(rows, np.full(rows, 1 / rows), RESAMPLES),
    ]:
        alarms, recall, _ = roc_curve(truth, scores, sample_weight=counts)
        found.append([np.trapezoid(recall, alarms), np.interp(FALSE_ALARMS, alarms, recall)])
    return np.array(found)


def _tf_idf_draws(language: str, corpus: str) -> np.ndarray:
    settings = _data(language, corpus, [*mixtures(language).values()][-1])
    strictest = Normaliser.model_validate(_NORMALISER | {"fold": True})  # the rows that a study scores
    rows = [row for row in load_dataset(settings["test"]).examples if strictest(row.text)]
    truth = np.array([row.label == "sarcastic" for row in rows])
    return _draws(truth, tuned_tf_idf(settings).scores([row.text for row in rows]))


def _summary(draws: np.ndarray) -> dict[str, Any]:
    """`draws` is (seeds, 1 + resamples, 2)."""
    estimates = {name: estimate(draws[..., at]) for at, name in enumerate(["auc", "recall"])}
    return {name: np.round([each.value, *each.interval()], 4).tolist() for name, each in estimates.items()}


def _figures(language: str, results: Mapping[str, Mapping[str, Sequence[Result]]]) -> dict[str, Any]:
    corpora = LANGUAGES[language].left_out
    # Each is (corpora, seeds, 1 + resamples, 2).
    draws = {"tuned TF-IDF": np.array([[_tf_idf_draws(language, corpus)] * SEEDS for corpus in corpora])}
    for name, runs in results.items():
        tests = [[each.test for each in runs[corpus]] for corpus in corpora]
        draws[name] = np.array(
            [[_draws(np.array(each.truth), each.by_row[:, 1]) for each in seeds] for seeds in tests]
        )
    figures, before = {}, None
    for name, each in draws.items():
        figures[name] = {
            "mean": _summary(each.mean(axis=0)),
            "gain": None if before is None else _summary((each - before).mean(axis=0)),
            "auc_by_corpus": dict(zip(corpora, each[:, :, 0, 0].mean(axis=1).round(4).tolist(), strict=True)),
        }
        before = each
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE")
    parser.add_argument("--train-only", action="store_true", help="help with the runs, and write no result")
    given, folder = parser.parse_args(), StudyFolder(FOLDER)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("deadpan.studies").setLevel(logging.INFO)
    for language in given.languages or LANGUAGES:
        run_study(planned := study(language), folder)
        if given.train_only:
            continue
        results: dict[str, Any] = {name: {} for name in mixtures(language)}
        for table in planned.tables:
            for system in table.systems:
                results[system.name][table.title] = runs = [*map(folder.result, system.seed_cells({}))]
        figures = {"seeds": SEEDS, "trained_on": runs[0].hardware, "encoder": LANGUAGES[language].encoder}
        figures |= {"training": _TRAINING, "systems": _figures(language, results)}
        write_result(f"yardstick/{language}", f"python -m benchmarks.yardstick {language}", figures)


if __name__ == "__main__":
    main()
