"""Scoring a detector on labelled texts, and saying how it did."""

import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len

from deadpan.data.datasets import Dataset
from deadpan.data.labels import LabelSet
from deadpan.evaluation.floor import Floor, find_floor
from deadpan.evaluation.intervals import Interval, bootstrap
from deadpan.evaluation.metrics import Answers, Metrics
from deadpan.evaluation.scoring import score_rows
from deadpan.model.saved import SavedModel
from deadpan.rendered import Rendered

FORMAT_VERSION = 1
# With fewer rows of a class than this, bootstrap intervals come out too narrow.
_FEW_ROWS = 20
_TITLES = {
    "f1": "F1",
    "macro_f1": "Macro F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "auc": "AUC",
}


@dataclass(frozen=True, kw_only=True)
class Evaluation(Rendered):
    """Every figure is of the rows that were scored. `unscored` counts the others, by reason."""

    data: str
    labels: LabelSet
    metrics: Metrics
    intervals: dict[str, Interval | None]
    confusion: list[list[int]]  # [true class][chosen class]
    floor: Floor
    unscored: dict[str, int]

    @property
    def n(self) -> int:
        return sum(map(sum, self.confusion))

    def to_json(self) -> str:
        floor = self.floor
        document = {
            "format_version": FORMAT_VERSION,
            "data": self.data,
            "n": self.n,
            **self.metrics,
            "intervals": self.intervals,
            "labels": self.labels.names,
            "positive_label": self.labels.names[1] if self.labels.has_positive else None,
            "confusion": self.confusion,
            "floor": {"label": floor.label, **floor.metrics, "lead": floor.lead, "beaten": floor.beaten},
            "unscored": sum(self.unscored.values()),
            "unscored_reasons": self.unscored,
        }
        return json.dumps(document, indent=2, allow_nan=False)

    def render(self) -> str:
        parts = [self._summary(), self._metrics_table(), self._confusion_table(), self._verdict()]
        return "\n\n".join("\n".join(lines) for lines in parts)

    def _summary(self) -> Iterator[str]:
        yield f"{shown(self.data)}: {self.n:,} of {self.n + sum(self.unscored.values()):,} rows scored."
        for reason, rows in self.unscored.items():
            yield f"  {rows:,} left out: {shown(reason)}"
        if self.labels.has_positive:
            yield f'F1, precision and recall are of "{shown(self.labels.names[1])}".'
        else:
            yield "F1, precision, recall and AUC are means over the classes."

    def _metrics_table(self) -> Iterator[str]:
        rows = [
            [title, _figure(self.metrics[key]), _span(self.intervals[key]), _figure(self.floor.metrics[key])]
            for key, title in _TITLES.items()
        ]
        return aligned([["", "Model", "95% interval", "Floor"], *rows])

    def _confusion_table(self) -> Iterator[str]:
        names = [shown(name) for name in self.labels.names]
        rows = [
            [name, *(f"{count:,}" for count in counts)]
            for name, counts in zip(names, self.confusion, strict=True)
        ]
        return aligned([["True \\ predicted", *names], *rows])

    def _verdict(self) -> Iterator[str]:
        outcome = "beats" if self.floor.beaten else "does not clearly beat"
        yield f'The model {outcome} the floor of always answering "{shown(self.floor.label)}".'
        yield f"Its lead in F1 is {_span(self.floor.lead)} (95% interval)."
        if min(map(sum, self.confusion)) < _FEW_ROWS:
            yield f"A class has fewer than {_FEW_ROWS} rows, so the intervals may be too narrow."


def evaluate(
    model: SavedModel, dataset: Dataset, *, positive_label: str | None = None, task: str | None = None
) -> Evaluation:
    """Score the detector's target head or, with `task`, that auxiliary head."""
    labels = model.label_set(task)
    truth, chosen, probabilities, unscored = score_rows(model, dataset, positive_label, task)
    answers = Answers(truth, chosen, probabilities, has_positive=labels.has_positive)
    return Evaluation(
        data=dataset.name,
        labels=labels,
        metrics=answers.measure(np.ones(len(truth), dtype=np.int64)),
        intervals=bootstrap(answers.measure, rows=len(truth)),
        confusion=answers.confusion().tolist(),
        floor=find_floor(answers, labels),
        unscored=unscored,
    )


def shown(text: str) -> str:
    """A user's text with its control characters spelt out, so that a terminal obeys none."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    # Without a left-to-right mark, the columns after an Arabic name are drawn in reverse order.
    is_arabic = any(unicodedata.bidirectional(letter) == "AL" for letter in text)
    return text + "\N{LEFT-TO-RIGHT MARK}" if is_arabic else text


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _span(interval: Interval | None) -> str:
    return "n/a" if interval is None else " to ".join(map(_figure, interval))


def aligned(rows: list[list[str]]) -> Iterator[str]:
    """The first column flush left, the others flush right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for width, cell in zip(widths, row, strict=True)]
        figures = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        yield "   ".join([row[0] + gaps[0], *figures])
