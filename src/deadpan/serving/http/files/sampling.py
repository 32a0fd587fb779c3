"""The page's sample, and the file that its labels make: the one that `deadpan sample` writes, filled in."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, replace
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from deadpan.data.options import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.labelling.answers import meanings, sarcasm_labels
from deadpan.labelling.columns import SAMPLE_BY, find_labels_column, find_marks, find_sample
from deadpan.labelling.forecast import forecast
from deadpan.labelling.sample import Sample, draw_sample, sample_first
from deadpan.model.saved import SavedModel
from deadpan.serving.http.limits import MAX_SAMPLE
from deadpan.tables import ExtendedTable, Row, Table, cell_text
from deadpan.tables.columns import name_key
from deadpan.tables.grid import picked
from deadpan.tables.table import is_blank

Opener = Callable[[], AbstractContextManager[Table]]
Answer = Literal["sarcastic", "literal", "skipped"]
LABEL = "label"


class Labels(BaseModel):
    """The sample's rows, by position and in the order in which they are shown, each with its answer."""

    model_config = ConfigDict(extra="forbid")

    drawn_by: str | None
    rows: Annotated[list[tuple[NonNegativeInt, Answer | None]], Field(max_length=MAX_SAMPLE)]

    def count(self, answer: Answer) -> int:
        return sum(given == answer for _, given in self.rows)

    def with_skipped_as(self, answer: Answer) -> Self:
        rows = [(position, answer if given == "skipped" else given) for position, given in self.rows]
        return self.model_copy(update={"rows": rows})


def own_names(table: Table) -> tuple[str, ...]:
    """A name for each column that no other has, and that leaves `label` to the labels."""
    kept = _added_by_deadpan(table)
    taken, uses, names = set(map(name_key, table.columns)), Counter(table.columns), []
    for index, name in enumerate(table.columns):
        is_label = name_key(name) == LABEL
        if index not in kept and (is_label or not name.strip() or uses[name] > 1):
            name = f"original_{name.strip()}" if is_label else f"{name.strip() or 'column'}_{index + 1}"
            while name_key(name) in taken:
                name = f"{name}_{index + 1}"
            taken.add(name_key(name))
        names.append(name)
    return tuple(names)


def grouping_names(table: Table) -> list[str | None]:
    """What `by` calls each column. None for one that holds labels or a detector's marks."""
    added = _added_by_deadpan(table)
    return [None if index in added else name for index, name in enumerate(own_names(table))]


def read_options(table: Table, column: int, context: int | None) -> ReadOptions:
    names = own_names(table)
    context_column = None if context is None else names[context]
    return ReadOptions(names[column], context_column=context_column, context=context is not None)


def drawn(
    model: SavedModel, opener: Opener, options: ReadOptions, size: int, by: str | None, seed: int
) -> dict[str, object]:
    """A new sample, and the margins that its labels will buy."""
    with _named(opener) as table:
        sample = draw_sample(table, lambda: _named(opener), size, options, by=by, seed=seed)
    outlook = forecast(model, sample)
    return {
        "drawn_by": by,
        "rows": [(position, None) for position in sample.rows],
        "overall": asdict(outlook.overall),
        "groups": {name: asdict(each) for name, each in outlook.groups.items()},
    }


def held_sample(model: SavedModel, table: Table) -> Labels | None:
    """The sample of a file that the page or `deadpan sample` wrote, with its labels so far."""
    if (marker := find_sample(table)) is None:
        return None
    label, cells = find_labels_column(table, None), {}
    for position, row in enumerate(table.rows):
        cell = "" if label is None else (cell_text(row.cells[label]) or "").strip()
        if not is_blank(row.cells[marker]):
            cells[position] = cell
        elif cell:
            raise DeadpanError(
                f"{table.name}, row {row.line}, has a label but is not in the sample. Clear it, since only "
                "rows that were chosen at random give a true share."
            )
        if len(cells) > MAX_SAMPLE:
            raise DeadpanError(
                f"The sample in {table.name} is past the limit of {MAX_SAMPLE:,} rows. Use `deadpan share`."
            )
    meaning = meanings(table.name, dict.fromkeys(filter(None, cells.values())), sarcasm_labels(model), None)
    reached = max((position for position, cell in cells.items() if cell), default=-1)

    def answer(position: int, cell: str) -> Answer | None:
        if cell:
            return "sarcastic" if meaning[cell] else "literal"
        return "skipped" if position < reached else None

    name = table.columns[marker]
    return Labels(
        drawn_by=name.removeprefix(SAMPLE_BY) if name.startswith(SAMPLE_BY) else None,
        rows=[(position, answer(position, cell)) for position, cell in cells.items()],
    )


@contextmanager
def labelled(opener: Opener, labels: Labels) -> Iterator[ExtendedTable]:
    answers = dict(labels.rows)
    with _named(opener) as table:
        found = {position: row for position, row in enumerate(_unsampled(table).rows) if position in answers}
    if len(found) != len(labels.rows):
        raise DeadpanError(f"The labels do not fit the rows of {table.name}. Choose the file again.")
    rows = {position: found[position] for position in answers}
    # The draw is over, and only its rows and its groups' column are written.
    sample = Sample(
        by=labels.drawn_by, rows=rows, text_column=0, context_of=lambda _: (), sizes={}, chosen={}
    )
    given = {position: answer for position, answer in labels.rows if answer and answer != "skipped"}
    with _named(opener) as table:
        yield sample_first(_unsampled(table), sample, labels=given)


@contextmanager
def _named(opener: Opener) -> Iterator[Table]:
    with opener() as table:
        yield replace(table, columns=own_names(table))


def _sample_columns(table: Table) -> set[int]:
    if (marker := find_sample(table)) is None:
        return set()
    with suppress(DeadpanError):  # Doubt over the labels must not stop a file from being marked.
        if (label := find_labels_column(table, None)) is not None:
            return {marker, label}
    return {marker}


def _added_by_deadpan(table: Table) -> set[int]:
    return _sample_columns(table).union(*find_marks(table))


def _unsampled(table: Table) -> Table:
    """Without an earlier sample's columns, which are written afresh."""
    if not (dropped := _sample_columns(table)):
        return table
    kept = [index for index in range(len(table.columns)) if index not in dropped]

    def narrowed(rows: Iterable[Row]) -> Iterator[Row]:
        return (Row(line, picked(cells, kept)) for line, cells in rows)

    return replace(
        table,
        columns=tuple(table.columns[index] for index in kept),
        types=table.types and tuple(table.types[index] for index in kept),
        rows=narrowed(table.rows),
        reread=lambda: narrowed(table.reread()),
    )
