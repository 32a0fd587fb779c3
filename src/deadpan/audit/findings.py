"""One thing that the audit found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from deadpan.data.examples import Dataset

Kind = Literal[
    "leak",
    "skew",
    "format_difference",
    "duplicates",
    "near_duplicates",
    "overlap",
    "near_overlap",
    "conflicting_labels",
    "grouped_labels",
    "imbalance",
    "blank_rows",
]

EXAMPLES_SHOWN = 4
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Quote:
    data: str
    label: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`count` is of rows. `handled` says that training deals with it, when it is given the same data."""

    kind: Kind
    data: tuple[str, ...]
    count: int
    message: str
    remedy: str
    handled: bool
    examples: list[Quote]
    details: Mapping[str, object] = field(default_factory=dict)


def quotes(rows: Iterable[tuple[Dataset, int]]) -> list[Quote]:
    """The first few of these rows."""
    return [
        Quote(dataset.name, dataset.examples[row].label, _shortened(dataset.examples[row].text))
        for dataset, row in islice(rows, EXAMPLES_SHOWN)
    ]


def rows_phrase(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _shortened(text: str) -> str:
    # Both ends stay, since that is where marks are left.
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]}…{text[-half:]}"
