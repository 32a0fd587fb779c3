"""Fitting a saved detector's probabilities and threshold to a user's own rows. The weights stay."""

import logging
from pathlib import Path

import numpy as np

from deadpan.data.datasets import Dataset
from deadpan.errors import DeadpanError
from deadpan.evaluation.calibrate import ThresholdMetric, calibrate
from deadpan.evaluation.metrics import measure
from deadpan.evaluation.scoring import Scored, score_rows
from deadpan.model.saved import SavedModel

log = logging.getLogger(__name__)

_FEWEST_ROWS, _ENOUGH_ROWS = 5, 30  # of each class


def recalibrate(
    model: SavedModel, dataset: Dataset, out: Path, *, positive_label: str | None, metric: ThresholdMetric
) -> None:
    """Write a copy of the detector to `out`, without its logs."""
    manifest, labels = model.manifest, model.label_set()
    scored = score_rows(model, dataset, positive_label)
    counts = np.bincount(scored.truth, minlength=len(labels.names))
    scarcest = f"{dataset.name} has {counts.min()} rows labelled {labels.names[counts.argmin()]!r}"
    if counts.min() < _FEWEST_ROWS:
        raise DeadpanError(f"{scarcest}, and calibrating needs at least {_FEWEST_ROWS}. Label more.")
    if counts.min() < _ENOUGH_ROWS:
        log.warning("%s. With under %d, the result is rough.", scarcest, _ENOUGH_ROWS)
    _check_ranking(scored, dataset.name, has_positive=labels.has_positive)

    logits = manifest.heads[0].calibration.logits(scored.probabilities)
    calibration = calibrate(logits, scored.truth, has_positive=labels.has_positive, threshold_metric=metric)
    made = {"data": dataset.name, "rows": dict(zip(labels.names, counts.tolist(), strict=True))}
    noted = manifest.model_copy(update={"provenance": manifest.provenance | {"recalibrated": made}})
    model.save_copy(out, noted.calibrated(calibration))
    if calibration.threshold is not None:
        log.info(
            "Scores now assume that %.0f%% of texts are %s. The threshold was %.3f, and is %.3f.",
            *(
                100 * scored.truth.mean(),
                labels.names[1],
                model.head().calibration.threshold,
                calibration.threshold,
            ),
        )
    log.info("Saved the detector in %s.", out)


def _check_ranking(scored: Scored, name: str, *, has_positive: bool) -> None:
    auc = measure(scored.truth, scored.chosen, scored.probabilities, has_positive=has_positive)["auc"] or 0.0
    if auc <= 0.5:
        raise DeadpanError(
            f"The model ranks {name} no better than chance (AUC {auc:.2f}), which calibrating cannot mend. "
            "Check which label means sarcastic, or train a detector on your own texts."
        )
    log.info("The model's AUC on these rows is %.2f, which calibrating does not change.", auc)
