"""Which data the built-in detector should learn from, judged on corpora that are left out in turn.

PYTHONPATH=. python built-in/assemble.py
python -m benchmarks.yardstick [--train-only] [LANGUAGE]...

Small encoders stand in for the teachers, and only training splits are scored. Several processes can share
the work in build/yardstick, and a stopped one goes on. Writes results/yardstick/LANGUAGE.json.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_curve

from benchmarks.results import write_result
from benchmarks.tf_idf import tuned_tf_idf
from deadpan.data.datasets import load_dataset
from deadpan.studies.cells import Result
from deadpan.studies.estimates import RESAMPLES, Estimate, estimate
from deadpan.studies.folder import StudyFolder
from deadpan.studies.runner import run_study
from deadpan.studies.study import Study, System, Table
from deadpan.text.normaliser import Normaliser

FOLDER = Path("build/yardstick")
FALSE_ALARMS, SEEDS = 0.1, 1
POOLED = "+ written texts"  # every set in one task, which the others are set against
_NORMALISER = {"fold": False, "drop_links": True}
_TRAINING = {"head": "linear", "max_length": 64, "max_steps": 300, "check_every": 300, "learning_rate": 2e-4}


class Language(NamedTuple):
    encoder: dict[str, Any]
    corpora: Sequence[str]
    noisy: str  # a corpus whose labels the model's grades replace
    graded: Sequence[str]
    unseen: str  # never trained on

    @property
    def left_out(self) -> list[str]:
        return [self.unseen, *self.corpora]


LANGUAGES = {
    "english": Language(
        {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "freeze_layers": 2},
        corpora=["isarcasmeval", "figlang-twitter@untagged", "figlang-reddit", "csc"],
        noisy="ghosh",
        graded=["build/data/graded-ghosh.csv", "build/data/graded-english.csv"],
        unseen="semeval18",
    ),
    "arabic": Language(
        {"encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "freeze_layers": 6},
        corpora=["arsarcasm-v2", "isarcasmeval-ar@rephrased"],
        noisy="saudi-irony@balanced",
        graded=["build/data/graded-arabic.csv"],
        unseen="idat",
    ),
}


def recipes(language: str, left_out: str) -> dict[str, dict[str, Any]]:
    _, corpora, noisy, graded, _ = LANGUAGES[language]
    corpora, made = (
        [each for each in corpora if each != left_out],
        [*graded, f"built-in/written/{language}.csv"],
    )
    # About as many rows a step as the pooled recipes have.
    apart = {"data": made, "source": corpora, "batch_size": round(32 / (len(corpora) + 1))}
    own = {
        "corpora": {"data": [*corpora, noisy]},
        "+ model-labelled posts": {"data": [*corpora, *graded]},
        POOLED: {"data": [*corpora, *made]},
        "a head for each corpus": apart | {"method": "mtl"},
        "adversarial": apart | {"method": "ant", "tie_heads": True},
    }
    shared = {"test": f"{left_out}:train", "normaliser": _NORMALISER, "split_seed": 0, "dev_share": 0.02}
    return {name: settings | shared for name, settings in own.items()}


def study(language: str) -> Study:
    encoder, left_out = LANGUAGES[language].encoder, LANGUAGES[language].left_out
    tables = []
    for corpus in left_out:
        systems = [
            System(name=name, settings=settings | _TRAINING | encoder, seeds=SEEDS)
            for name, settings in recipes(language, corpus).items()
        ]
        tables.append(Table(title=corpus, systems=systems))
    return Study(title=language, tables=tables)


def draws(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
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
    settings = recipes(language, corpus)[POOLED]
    strictest = Normaliser.model_validate(_NORMALISER | {"fold": True})  # the rows that a study scores
    rows = [row for row in load_dataset(settings["test"]).examples if strictest(row.text)]
    truth = np.array([row.label == "sarcastic" for row in rows])
    return draws(truth, tuned_tf_idf(settings).scores([row.text for row in rows]))


def rounded(estimates: Mapping[str, Estimate]) -> dict[str, list[float]]:
    """Each as its value and the two ends of its interval."""
    return {name: np.round([each.value, *each.interval()], 4).tolist() for name, each in estimates.items()}


def summary(drawn: np.ndarray) -> dict[str, Any]:
    """`drawn` is (seeds, 1 + resamples, 2)."""
    return rounded({name: estimate(drawn[..., at]) for at, name in enumerate(["auc", "recall"])})


def _figures(language: str, results: Mapping[str, Mapping[str, Sequence[Result]]]) -> dict[str, Any]:
    corpora = LANGUAGES[language].left_out
    # Each is (corpora, seeds, 1 + resamples, 2).
    drawn = {"tuned TF-IDF": np.array([[_tf_idf_draws(language, corpus)] * SEEDS for corpus in corpora])}
    for name, runs in results.items():
        tests = [[each.test for each in runs[corpus]] for corpus in corpora]
        drawn[name] = np.array(
            [[draws(np.array(each.truth), each.by_row[:, 1]) for each in seeds] for seeds in tests]
        )
    figures = {}
    for name, each in drawn.items():
        figures[name] = {
            "mean": summary(each.mean(axis=0)),
            "against_pooled": None if name == POOLED else summary((each - drawn[POOLED]).mean(axis=0)),
            "auc_by_corpus": dict(zip(corpora, each[:, :, 0, 0].mean(axis=1).round(4).tolist(), strict=True)),
        }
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
        results: dict[str, Any] = defaultdict(dict)
        for table in planned.tables:
            for system in table.systems:
                results[system.name][table.title] = runs = [*map(folder.result, system.seed_cells({}))]
        figures = {"seeds": SEEDS, "trained_on": runs[0].hardware, **LANGUAGES[language].encoder}
        figures |= {"training": _TRAINING, "systems": _figures(language, results)}
        write_result(f"yardstick/{language}", f"python -m benchmarks.yardstick {language}", figures)


if __name__ == "__main__":
    main()
