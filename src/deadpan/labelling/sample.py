"""Choosing rows to label, and putting them at the top of the file."""

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import groupby

from deadpan.data.contexts import contexts_of
from deadpan.data.options import USUAL, ReadOptions
from deadpan.errors import DeadpanError
from deadpan.labelling.columns import SAMPLE, SAMPLE_BY, find_marks, find_sample
from deadpan.labelling.groups import Grouping
from deadpan.model.marking import added_columns, chunks
from deadpan.tables import ExtendedTable, Row, Table
from deadpan.tables.columns import find_column, find_text_column
from deadpan.tables.context.reading import ContextOf
from deadpan.tables.table import is_blank


@dataclass(frozen=True, kw_only=True)
class Sample:
    """`rows` are shuffled, so that whoever stops labelling early still has a random sample."""

    by: str | None
    rows: dict[int, Row]  # by position in the table
    text_column: int
    context_of: ContextOf
    sizes: dict[str, int]  # each group's rows that have a text
    chosen: dict[str, int]


def draw_sample(
    table: Table,
    again: Callable[[], AbstractContextManager[Table]],
    size: int,
    options: ReadOptions = USUAL,
    *,
    by: str | None = None,
    seed: int = 0,
) -> Sample:
    """`table` is read to count the groups, and `again()` to take the rows, so only those are ever held."""
    text, grouping = find_text_column(table, options.text_column), Grouping.of(table, by)
    context_of = contexts_of(table, text, options)
    keys: Counter[str] = Counter()
    for _, row in _with_text(table, text):
        keys[grouping.key(row)] += 1
        grouping.check_count(len(keys))
    names, sizes = grouping.names(keys), Counter[str]()
    for key, count in keys.items():
        sizes[names[key]] += count
    if not sizes:
        raise DeadpanError(f"{table.name} has no text to label. Name the column with --text-column.")
    if size < len(sizes):
        raise DeadpanError(
            f"-n is {size}, and {table.name} needs a row from each of its groups. Give {len(sizes):,} or more"
            + (", or use larger groups." if by else ".")
        )

    ordered = dict(sorted(sizes.items()))
    chosen, lots = allocate(ordered, size), random.Random(seed)
    wanted = {name: set(lots.sample(range(sizes[name]), count)) for name, count in chosen.items()}
    rows, passed = [], defaultdict[str, int](int)
    with again() as same:
        for position, row in _with_text(same, text):
            name = names[grouping.key(row)]
            if passed[name] in wanted[name]:
                rows.append((position, row))
            passed[name] += 1
    lots.shuffle(rows)
    return Sample(
        by=by, rows=dict(rows), text_column=text, context_of=context_of, sizes=ordered, chosen=chosen
    )


def allocate(sizes: Mapping[str, int], labels: int) -> dict[str, int]:
    """One label for each group, and the rest by the square root of its size.

    Equal numbers would suit the groups' intervals, and proportional ones the overall interval.
    """
    chosen = dict.fromkeys(sizes, 1)
    # Sainte-Laguë: the next label goes to the group with the fewest for its claim.
    queue = sorted((1.5 / math.sqrt(size), name) for name, size in sizes.items() if size > 1)
    for _ in range(min(labels, sum(sizes.values())) - len(sizes)):
        _, name = heapq.heappop(queue)
        chosen[name] += 1
        if chosen[name] < sizes[name]:
            heapq.heappush(queue, ((chosen[name] + 0.5) / math.sqrt(sizes[name]), name))
    return chosen


def sample_first(
    table: Table, sample: Sample, *, label_column: str = "label", labels: Mapping[int, str] | None = None
) -> ExtendedTable:
    """The whole table, with a column of labels and one that marks the sample. `labels` is by position."""
    table, given = _with_marks_renamed(table), labels or {}
    if find_sample(table) is not None:
        raise DeadpanError(
            f"{table.name} holds a sample already. Label that one, or draw from the original file."
        )
    if find_column(table, label_column) is not None:
        raise DeadpanError(
            f"{table.name} has a column {label_column!r} already. Name the new one with --label-column."
        )

    def arranged() -> Iterator[Sequence[tuple[Row, Sequence[object]]]]:
        # A chunk holds only neighbours, since Parquet copies it as one slice.
        for position, row in sample.rows.items():
            yield [(row, (given.get(position), "yes"))]
        for is_chosen, run in groupby(enumerate(table.rows), lambda each: each[0] in sample.rows):
            if not is_chosen:
                for rows in chunks(row for _, row in run):
                    yield [(row, (None, None)) for row in rows]

    marker = SAMPLE if sample.by is None else SAMPLE_BY + sample.by
    return ExtendedTable(table, {label_column: str, marker: str}, arranged())


def _with_text(table: Table, column: int) -> Iterator[tuple[int, Row]]:
    return ((position, row) for position, row in enumerate(table.rows) if not is_blank(row.cells[column]))


def _with_marks_renamed(table: Table) -> Table:
    """A marked file's `label` is the detector's, and makes way."""
    names, schema = list(table.columns), table.arrow_schema
    for marks in find_marks(table):
        if names[marks.start] == "label":
            for index, name in zip(marks, added_columns(table.columns), strict=True):
                names[index] = name
                if schema is not None:
                    schema = schema.set(index, schema.field(index).with_name(name))
    return replace(table, columns=tuple(names), arrow_schema=schema)
