"""Fitting a saved detector's probabilities and threshold to a user's own rows. The ranking stays."""

from dataclasses import dataclass

from deadpan.arrays import Floats
from deadpan.data.datasets import Dataset
from deadpan.errors import DeadpanError
from deadpan.evaluation.calibrate import ThresholdMetric, calibrate
from deadpan.evaluation.metrics import measure
from deadpan.labelling.readings import Readings, read_labelled
from deadpan.model.manifest import Manifest
from deadpan.model.saved import SavedModel


@dataclass(frozen=True, kw_only=True)
class Recalibration:
    """`model.save_copy(out, manifest)` makes the folder. The shares are of the labelled rows."""

    manifest: Manifest
    metric: ThresholdMetric
    auc: float
    old_threshold: float | None
    sarcastic: float
    marked: float
    precision: float
    recall: float

    def render(self) -> str:
        threshold = self.manifest.heads[0].calibration.threshold
        if threshold is None:
            return "The scores now follow the rates of the classes in these rows."
        return (
            f"Scores now assume that {self.sarcastic:.1%} of texts are sarcastic, as in these rows.\n"
            f"The threshold was {self.old_threshold:.3f}, and is {threshold:.3f}. It is for finding "
            f"sarcastic posts, with the best {'F1' if self.metric == 'f1' else 'macro F1'}: here it finds "
            f"{self.recall:.0%} of them, and {self.precision:.0%} of what it marks is sarcastic.\n"
            f"It marks {self.marked:.1%} of these rows. Counted labels are not a share: use `deadpan share`."
        )


def recalibrate(
    model: SavedModel, dataset: Dataset, *, positive_label: str | None = None, metric: ThresholdMetric = "f1"
) -> Recalibration:
    readings = read_labelled(model, dataset, positive_label)
    logits = model.logits(readings.tokens)[0]
    if correction := model.head().correction:
        # An adapted model is too sure of the texts that it learnt from.
        for row, text in enumerate(readings.tokens):
            if (held_out := correction.held_out_logits(text)) is not None:
                logits[row] = held_out
    result = fit_calibration(model.manifest, readings, logits, metric)
    if result.auc <= 0.5:
        raise DeadpanError(
            f"The model ranks {readings.name} no better than chance (AUC {result.auc:.2f}), which "
            "calibrating cannot mend. Check which label means sarcastic, label more rows, or try "
            "`deadpan adapt`."
        )
    return result


def fit_calibration(
    manifest: Manifest, readings: Readings, logits: Floats, metric: ThresholdMetric
) -> Recalibration:
    """`logits` must owe nothing to these rows' labels."""
    truth, old_threshold = readings.truth, manifest.heads[0].calibration.threshold
    has_positive = old_threshold is not None
    calibration = calibrate(logits, truth, has_positive=has_positive, threshold_metric=metric)
    probabilities = calibration.probabilities(logits)
    chosen = calibration.choose(probabilities)
    found = {
        name: value or 0.0
        for name, value in measure(truth, chosen, probabilities, has_positive=has_positive).items()
    }
    made = {"data": readings.name, "rows": readings.counts}
    noted = manifest.model_copy(update={"provenance": manifest.provenance | {"recalibrated": made}})
    return Recalibration(
        manifest=noted.calibrated(calibration),
        metric=metric,
        auc=found["auc"],
        old_threshold=old_threshold,
        sarcastic=float(truth.mean()),
        marked=float(chosen.mean()),
        precision=found["precision"],
        recall=found["recall"],
    )
