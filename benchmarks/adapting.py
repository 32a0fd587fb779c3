"""What `adapt` gains from 300 labels, beside TF-IDF and SetFit on the same labels.

python -m benchmarks.adapting [CORPUS]... [--setfit]

Name only corpora that the detector never saw. The labels and the test rows are disjoint parts of a training
split. `--setfit` needs the `peers` extra, and a GPU to be quick.
"""

import argparse
import random
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline, make_union

from benchmarks.labelling import training_rows
from benchmarks.results import write_result
from deadpan.data.datasets import Dataset
from deadpan.labelling.adapt import adapt
from deadpan.model.saved import SavedModel

CORPORA = ("semeval18", "idat", "ptacek")
_LABELS = 300
_SETFIT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Ranker = Callable[[list[str]], Sequence[float]]


def truth(rows: Dataset) -> list[int]:
    return [int(each.label == "sarcastic") for each in rows.examples]


def ranker(model: SavedModel) -> Ranker:
    return lambda texts: [each.score for each in model.predict(texts)]


def fit_adapt(model: SavedModel, labelled: Dataset) -> Ranker:
    with TemporaryDirectory() as folder:
        model.save_copy(Path(folder), adapt(model, labelled).recalibration.manifest)
        return ranker(SavedModel(Path(folder)))


def fit_tf_idf(model: SavedModel, labelled: Dataset) -> Ranker:
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    pipeline = make_pipeline(make_union(words, letters), LogisticRegression(C=10, max_iter=1000))
    pipeline.fit(cleaned(model, labelled.texts), truth(labelled))
    return lambda texts: pipeline.decision_function(cleaned(model, texts))


def fit_setfit(model: SavedModel, labelled: Dataset) -> Ranker:
    from datasets import Dataset as Rows
    from setfit import SetFitModel, Trainer, TrainingArguments

    rival = SetFitModel.from_pretrained(_SETFIT_ENCODER)
    rows = Rows.from_dict({"text": cleaned(model, labelled.texts), "label": truth(labelled)})
    with TemporaryDirectory() as folder:
        # 20 pairs for each text, as in its paper. The library's default grows with the square of the labels.
        settings = TrainingArguments(
            output_dir=folder, num_iterations=20, save_strategy="no", report_to="none"
        )
        Trainer(model=rival, args=settings, train_dataset=rows).train()
    return lambda texts: rival.predict_proba(cleaned(model, texts), as_numpy=True)[:, 1]


def cleaned(model: SavedModel, texts: list[str]) -> list[str]:
    """The rivals get the normaliser too, which removes the tags that give a label away."""
    return list(map(model.manifest.normaliser, texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--setfit", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--test-rows", type=int, default=1500)
    given = parser.parse_args()
    systems = {"adapt": fit_adapt, "tf_idf": fit_tf_idf} | ({"setfit": fit_setfit} if given.setfit else {})

    model, corpora = SavedModel(given.model), {}
    for corpus in given.corpora:
        rows = training_rows(model, corpus, given.test_rows + 5 * _LABELS).examples
        test, pool = Dataset(corpus, rows[: given.test_rows]), rows[given.test_rows :]
        runs: dict[str, list[dict[str, float]]] = {name: [] for name in systems}
        for seed in range(given.seeds):
            labelled = Dataset(corpus, random.Random(seed).sample(pool, _LABELS))
            for name, fit in systems.items():
                started = perf_counter()
                rank = fit(model, labelled)
                seconds = round(perf_counter() - started, 1)
                runs[name].append({"auc": roc_auc_score(truth(test), rank(test.texts)), "seconds": seconds})
        corpora[corpus] = {"before": roc_auc_score(truth(test), ranker(model)(test.texts)), "runs": runs}

    gains = [run["auc"] - each["before"] for each in corpora.values() for run in each["runs"]["adapt"]]
    figures = {"labels": _LABELS, "mean_gain": mean(gains), "least_gain": min(gains), "corpora": corpora}
    write_result("adapting", shlex.join(["python", "-m", "benchmarks.adapting", *sys.argv[1:]]), figures)


if __name__ == "__main__":
    main()
