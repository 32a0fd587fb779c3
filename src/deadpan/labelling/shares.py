"""What `share` found, as JSON and in words."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from deadpan.evaluation.report import aligned, shown
from deadpan.rendered import Rendered

FORMAT_VERSION = 1
_FEW_LABELS = 20


class Post(NamedTuple):
    score: float
    line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Share:
    """`low` and `high` are a 95% interval. Without labels they are None, and `share` is the mean score."""

    n: int
    labelled: int
    sarcastic: int  # of the labelled rows
    share: float
    low: float | None
    high: float | None
    mean_score: float
    unchecked: int  # rows that no label speaks for; the interval allows for any share among them
    posts: tuple[Post, ...] = ()  # those that score highest

    @property
    def span(self) -> str:
        return "unchecked" if self.low is None else f"{self.low:.1%} to {self.high:.1%}"

    def figures(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "posts"}


@dataclass(frozen=True, kw_only=True)
class Shares(Rendered):
    """Every share is of the rows that could be scored."""

    data: str
    by: str | None
    overall: Share
    groups: dict[str, Share]
    unscored: int
    reused: int  # rows whose scores were taken from the file
    warning: str | None  # the detector's first, and how many rows had one
    warned: int
    waiting: int = 0  # rows that `sample` chose, and that have no label

    def notes(self) -> Iterator[str]:
        """What a reader must know before quoting a figure."""
        overall, groups = self.overall, self.groups.values()
        if not overall.labelled:
            yield (
                "No row has a label, so the share is unchecked: it is the detector's mean score, and can be "
                "far too high or low. Choose rows with `deadpan sample`, label them, and run this again."
            )
        elif overall.labelled == overall.n:
            yield "Every row has a label, so these are counts of the labels, and the detector plays no part."
        else:
            yield "The intervals hold if the labelled rows were chosen at random, and their labels are right."
        if overall.labelled and self.waiting:
            yield (
                f"Rows of the sample with no label: {self.waiting:,}. Stopping early only widens the "
                "interval, but skipping the hard ones biases the share."
            )
        if overall.labelled and (bare := sum(not group.labelled for group in groups)):
            yield f"Groups with no label: {bare:,}. Their shares are unchecked, and only mean scores."
        if overall.labelled and overall.unchecked:
            yield (
                f"No label speaks for {overall.unchecked:,} rows, so the overall interval allows any "
                "share there. Label some, or leave --by out if the labels are a sample of the whole file."
            )
        if few := sum(0 < group.labelled < min(_FEW_LABELS, group.n) for group in groups):
            yield f"Groups with under {_FEW_LABELS} labels: {few:,}. Label more rows, or use larger groups."
        if self.unscored:
            yield f"Rows left out, with no text to score: {self.unscored:,}."
        if self.warning:
            yield f"In {self.warned:,} rows, {self.warning}."

    def to_json(self) -> str:
        document = {
            "format_version": FORMAT_VERSION,
            "data": self.data,
            "by": self.by,
            "overall": self.overall.figures(),
            "groups": {name: group.figures() for name, group in self.groups.items()},
            "unscored": self.unscored,
            "reused": self.reused,
            "notes": list(self.notes()),
        }
        return json.dumps(document, indent=2, allow_nan=False)

    def render(self) -> str:
        rows = [
            [shown(name), f"{each.n:,}", f"{each.labelled:,}", f"{each.share:.1%}", each.span]
            for name, each in [*self.groups.items(), ("Overall", self.overall)]
        ]
        header = [shown(self.by or ""), "Rows", "Labelled", "Sarcastic", "95% interval"]
        return "\n".join([*aligned([header, *rows]), "", *self.notes()])
