"""Teaching a detector a user's own texts from a few labels, with no training of the encoder."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from deadpan.arrays import Floats, Integers
from deadpan.data.datasets import Dataset
from deadpan.evaluation.calibrate import ThresholdMetric
from deadpan.evaluation.intervals import Interval, bootstrap
from deadpan.evaluation.metrics import Answers, Metrics
from deadpan.evaluation.report import aligned
from deadpan.labelling.answers import sarcasm_labels
from deadpan.labelling.probe import fit_probe
from deadpan.labelling.readings import read_labelled
from deadpan.labelling.recalibrate import Recalibration, fit_calibration
from deadpan.model.correction import Correction, bag, fingerprint
from deadpan.model.saved import SavedModel
from deadpan.rendered import Rendered

Outcome = Literal["adapted", "no better", "no features"]

_VERDICTS: dict[Outcome, str] = {
    "adapted": "The new ranking is better, and is kept.",
    "no better": "The new ranking is not clearly better, so the old one is kept, and only recalibrated.",
    "no features": "This model's graph gives out no features, so it could only be recalibrated, and ranks "
    "texts as before. A model trained with this release can learn more.",
}


class Measured(NamedTuple):
    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class Adaptation(Rendered):
    """`model.save_copy(out, recalibration.manifest)` makes the folder.

    `auc` holds `before` and, where there are features, the cross-validated `after` and `gain`.
    """

    outcome: Outcome
    rows: int
    auc: dict[str, Measured]
    recalibration: Recalibration = field(repr=False)
    replaces: bool  # an earlier adaptation, which `before` leaves out too

    def render(self) -> str:
        rows = [
            [name.capitalize(), f"{value:.3f}", f"{low:.3f} to {high:.3f}"]
            for name, (value, (low, high)) in self.auc.items()
        ]
        lines = [*aligned([[f"{self.rows:,} labels", "AUC", "95% interval"], *rows]), ""]
        if "after" in self.auc:
            lines.append("Each row's score after is from a fit that did not see it.")
        if self.replaces:
            lines.append("The model's earlier adaptation is set aside. Give all your labels in one file.")
        lines.append(_VERDICTS[self.outcome])
        if self.auc["before"].interval[1] < 0.5:
            lines.append("The detector ranked these rows backwards. Check which label means sarcastic.")
        elif self.recalibration.auc <= 0.5:
            lines.append("It ranks these rows no better than chance. Check which label means sarcastic.")
        return "\n".join([*lines, self.recalibration.render()])


def adapt(
    model: SavedModel, dataset: Dataset, *, positive_label: str | None = None, metric: ThresholdMetric = "f1"
) -> Adaptation:
    sarcasm_labels(model)
    readings, head = read_labelled(model, dataset, positive_label), model.head()
    logits, features = model.uncorrected(readings.tokens)
    lead = (logits[:, 1] - logits[:, 0]).astype(np.float64)
    manifest = model.manifest.corrected(None)
    rankings: dict[str, Floats] = {"before": lead}
    outcome: Outcome = "no features"

    if model.manifest.has_features:
        alone = [fingerprint(text.own_ids) for text in readings.tokens]
        _, texts = np.unique(alone, return_inverse=True)
        probe = fit_probe(lead, features, [*map(bag, readings.tokens)], readings.truth, texts)
        rankings["after"] = probe.held_out
    auc = _compare(rankings, readings.truth)

    if "gain" in auc:
        gain, (low, high) = auc["gain"]
        # By half a standard error: a few hundred labels are too few to prove most real gains.
        outcome = "adapted" if gain > (high - low) / 8 else "no better"
    if outcome == "adapted":
        held_out = probe.held_out - probe.bias  # The calibration fits the bias again.
        whole = [fingerprint(text.ids) for text in readings.tokens]
        correction = Correction(
            scale=probe.scale,
            weights=tuple(probe.weights.tolist()),
            tokens=probe.tokens,
            held_out=dict(zip(alone + whole, held_out.tolist() * 2, strict=True)),
        )
        manifest, logits = manifest.corrected(correction), np.outer(held_out, [0, 1])
    return Adaptation(
        outcome=outcome,
        rows=len(lead),
        auc=auc,
        recalibration=fit_calibration(manifest, readings, logits, metric),
        replaces=head.correction is not None,
    )


def _compare(rankings: dict[str, Floats], truth: Integers) -> dict[str, Measured]:
    """Each ranking's AUC, and the gain from the first to the second on the same resamples."""
    answers = {
        name: Answers(truth, truth, np.column_stack([-scores, scores]), has_positive=True)
        for name, scores in rankings.items()
    }

    def areas(counts: Integers) -> Metrics:
        found = {name: each.measure(counts)["auc"] for name, each in answers.items()}
        if "after" in found:
            before, after = found.values()
            found["gain"] = None if before is None or after is None else after - before
        return found

    values, intervals = areas(np.ones(len(truth), np.int64)), bootstrap(areas, rows=len(truth))
    return {name: Measured(value or 0.0, intervals[name] or (0.0, 1.0)) for name, value in values.items()}
