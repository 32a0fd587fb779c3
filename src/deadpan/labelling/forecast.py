"""What a sample's labels will buy, told before anyone spends time on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.evaluation.report import aligned, shown
from deadpan.labelling.answers import sarcasm_labels
from deadpan.labelling.estimate import Sums, estimate, interval
from deadpan.labelling.sample import Sample
from deadpan.model.marking import text_to_score
from deadpan.model.saved import SavedModel

_SHARES = (0.05, 0.2, 0.5)
_TEXTS_SCORED = 200


@dataclass(frozen=True)
class Outlook:
    """`margins` is half the width of the 95% interval from the labels alone, by the share that is found."""

    rows: int
    labels: int
    margins: dict[float, float]


@dataclass(frozen=True)
class Forecast:
    """`narrowing` is the part of each margin that the detector takes off, if its scores are true."""

    overall: Outlook
    groups: dict[str, Outlook]
    narrowing: float

    def render(self) -> str:
        rows = [
            [shown(name), f"{each.rows:,}", f"{each.labels:,}"]
            + [f"±{100 * margin:.1f}" for margin in each.margins.values()]
            for name, each in [*self.groups.items(), ("Overall", self.overall)]
        ]
        header = ["", "Rows", "To label", *(f"If {share:.0%}" for share in _SHARES)]
        reading = (
            "The margins are in points, at 95% confidence, if that share proves sarcastic. Four times the "
            f"labels halve them.\nIf the detector is as good as its scores claim, it takes off "
            f"{self.narrowing:.0%}."
        )
        return "\n".join([*aligned([header, *rows]), "", reading])


def forecast(model: SavedModel, sample: Sample) -> Forecast:
    groups = {name: _outlook(sample, [name]) for name in sample.sizes} if sample.by else {}
    return Forecast(_outlook(sample, list(sample.sizes)), groups, _narrowing(model, sample))


def _outlook(sample: Sample, names: Sequence[str]) -> Outlook:
    rows, labels = (np.array([each[name] for name in names], float) for each in (sample.sizes, sample.chosen))
    none = np.zeros(len(names))
    # With no sarcastic label and no slope, `worth` is that of the design alone.
    worth = estimate(Sums(rows, none, labels, none, none, none, none), none).worth
    low, high = interval(np.array(_SHARES), worth)
    margins = dict(zip(_SHARES, ((high - low) / 2).tolist(), strict=True))
    return Outlook(int(rows.sum()), int(labels.sum()), margins)


def _narrowing(model: SavedModel, sample: Sample) -> float:
    sarcasm_labels(model)
    rows = list(sample.rows.values())[:_TEXTS_SCORED]
    texts = [text_to_score(row.cells[sample.text_column]) for row in rows]
    found = model.predict(texts, list(map(sample.context_of, rows)), honour_tags=True)
    scores = np.array([each.score for each in found if each.score is not None])
    if not len(scores) or not 0 < scores.mean() < 1:
        return 0.0
    # Where y is drawn with probability f, ρ² = Var f / Var y.
    return float(1 - np.sqrt(max(0, 1 - scores.var() / (scores.mean() * (1 - scores.mean())))))
