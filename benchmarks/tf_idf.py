"""What the built-in detector must beat: word and character TF-IDF, tuned on the same dev rows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_union

from deadpan.data.preparation import prepare
from deadpan.data.settings import DataSettings
from deadpan.evaluation.calibrate import quiet_threshold
from deadpan.training.settings import Sampling


class Baseline(NamedTuple):
    scores: Callable[[Sequence[str]], np.ndarray]  # of raw texts
    threshold: float
    strength: float


def tuned_tf_idf(settings: dict[str, Any], false_alarms: float = 0.1) -> Baseline:
    """It gets a recipe's rows, weighted as the recipe draws them, and a threshold by the same rule."""
    data = prepare(DataSettings.model_validate(settings))
    train, dev = data.tasks[0].train, data.tasks[0].dev
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=3, sublinear_tf=True, lowercase=False),
    )
    inputs, held = features.fit_transform(train.texts), features.transform(dev.texts)
    truth = np.array(dev.classes)
    weights = train.balancing_weights(settings.get("temperature", Sampling().temperature))

    def dev_auc(model: LogisticRegression) -> float:
        scores = model.decision_function(held)
        return float(np.mean([roc_auc_score(truth[rows], scores[rows]) for rows in dev.sets]))

    models = [
        LogisticRegression(C=strength, solver="liblinear", dual=True, max_iter=1000, random_state=0).fit(
            inputs, train.classes, weights
        )
        for strength in (0.1, 0.3, 1, 3, 10)
    ]
    best = max(models, key=dev_auc)
    on_dev = best.predict_proba(held)[:, 1]
    return Baseline(
        lambda texts: best.predict_proba(features.transform([*map(data.normaliser, texts)]))[:, 1],
        quiet_threshold([on_dev[rows[truth[rows] == 0]] for rows in dev.sets], false_alarms),
        best.C,
    )
