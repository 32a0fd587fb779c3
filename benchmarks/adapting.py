"""What `adapt` gains from 300 labels, beside TF-IDF and SetFit on the same labels.

python -m benchmarks.adapting [--setfit CORPUS]

The detector never saw these corpora. The labels and the test rows are disjoint parts of a training split.
SetFit is slow on a CPU, so it runs apart, on one corpus's first draw of labels. It needs the `peers` extra.
"""

import argparse
import random
import shlex
import sys
from collections.abc import Callable
from functools import partial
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
from benchmarks.scoring import scores_of
from deadpan.arrays import Floats
from deadpan.data.datasets import Dataset
from deadpan.labelling.adapt import adapt
from deadpan.model.saved import SavedModel

CORPORA = ("semeval18", "idat", "ptacek")
_LABELS, _DRAWS, _TEST_ROWS = 300, 3, 1500
_SETFIT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Ranker = Callable[[list[str]], Floats]
Fit = Callable[[SavedModel, Dataset], Ranker]


def truth(rows: Dataset) -> list[int]:
    return [int(each.label == "sarcastic") for each in rows.examples]


def fit_adapt(model: SavedModel, labelled: Dataset) -> Ranker:
    with TemporaryDirectory() as folder:
        model.save_copy(Path(folder), adapt(model, labelled).recalibration.manifest)
        return partial(scores_of, SavedModel(Path(folder)))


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


def split(model: SavedModel, corpus: str) -> tuple[Dataset, list[Dataset]]:
    """The rows to score, and each draw of labels."""
    rows = training_rows(model, corpus, _TEST_ROWS + 5 * _LABELS).examples
    draws = [random.Random(seed).sample(rows[_TEST_ROWS:], _LABELS) for seed in range(_DRAWS)]
    return Dataset(corpus, rows[:_TEST_ROWS]), [Dataset(corpus, each) for each in draws]


def run(fit: Fit, model: SavedModel, labelled: Dataset, test: Dataset) -> dict[str, float]:
    started = perf_counter()
    rank = fit(model, labelled)
    seconds = round(perf_counter() - started, 1)
    return {"auc": roc_auc_score(truth(test), rank(test.texts)), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setfit", choices=CORPORA)
    given, model, corpora = parser.parse_args(), SavedModel(), {}
    command = shlex.join(["python", "-m", "benchmarks.adapting", *sys.argv[1:]])
    if given.setfit:
        test, draws = split(model, given.setfit)
        write_result(f"setfit/{given.setfit}", command, run(fit_setfit, model, draws[0], test))
        return

    for corpus in CORPORA:
        test, draws = split(model, corpus)
        systems = {"adapt": fit_adapt, "tf_idf": fit_tf_idf}
        runs = {name: [run(fit, model, each, test) for each in draws] for name, fit in systems.items()}
        corpora[corpus] = {"before": roc_auc_score(truth(test), scores_of(model, test.texts)), "runs": runs}
    gains = [draw["auc"] - each["before"] for each in corpora.values() for draw in each["runs"]["adapt"]]
    figures = {"labels": _LABELS, "mean_gain": mean(gains), "least_gain": min(gains), "corpora": corpora}
    write_result("adapting", command, figures)


if __name__ == "__main__":
    main()
