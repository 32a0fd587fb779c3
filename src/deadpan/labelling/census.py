"""Counting a table's scores and labels by group."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from deadpan.errors import DeadpanError
from deadpan.labelling.columns import find_sample
from deadpan.labelling.groups import Grouping
from deadpan.labelling.shares import Post
from deadpan.tables import Row, Table, cell_text
from deadpan.tables.columns import listed
from deadpan.tables.table import whole_characters

POSTS, _POST_LENGTH = 5, 400
_MOST_SPELLINGS = 20


class Place(NamedTuple):
    """The group that a row is reported in, and the one that `sample` drew it from."""

    group: str
    drawn_from: str


@dataclass
class _Count:
    """The rows of one place that have one label, or none."""

    rows: int = 0
    scores: float = 0.0
    squares: float = 0.0


@dataclass
class Census:
    """One pass over a table, in memory that grows with the groups alone."""

    table: Table
    text: int
    label: int | None
    groups: Grouping
    drawn: Grouping
    counts: defaultdict[tuple[Place, str], _Count] = field(default_factory=lambda: defaultdict(_Count))
    posts: dict[str, list[Post]] = field(default_factory=dict)
    first_lines: dict[str, int] = field(default_factory=dict)  # of each spelling of a label
    all_drawn: bool = True  # whether `sample` chose every labelled row
    waiting: int = 0  # rows that `sample` chose, and that have no label
    unscored: int = 0

    def __post_init__(self) -> None:
        self._sample = find_sample(self.table)

    def add(self, row: Row, score: float | None) -> None:
        if score is None:
            self.unscored += 1
            return
        if label := _cell(row, self.label):
            self._note_label(label, row)
            self.all_drawn &= bool(_cell(row, self._sample))
        else:
            self.waiting += bool(_cell(row, self._sample))
        place = Place(self.groups.key(row), self.drawn.key(row))
        count = self.counts[place, label]
        count.rows, count.scores, count.squares = (
            count.rows + 1,
            count.scores + score,
            count.squares + score**2,
        )
        self._keep_if_high(place.group, row, score)

    def _note_label(self, label: str, row: Row) -> None:
        self.first_lines.setdefault(label, row.line)
        if len(self.first_lines) > _MOST_SPELLINGS:
            raise DeadpanError(
                f"{self.table.name} has over {_MOST_SPELLINGS} labels ({listed(self.first_lines)}). "
                "Name the column that says which rows are sarcastic with --label-column."
            )

    def _keep_if_high(self, group: str, row: Row, score: float) -> None:
        posts = self.posts.setdefault(group, [])
        self.groups.check_count(len(self.posts))
        if len(posts) < POSTS or score > posts[0].score:
            text = whole_characters(_cell(row, self.text))
            text = text if len(text) <= _POST_LENGTH else text[:_POST_LENGTH] + "…"
            if all(text != post.text for post in posts):
                keep = heapq.heappush if len(posts) < POSTS else heapq.heapreplace
                keep(posts, Post(score, row.line, text))


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else (cell_text(row.cells[column]) or "").strip()
