"""Marking a table: the same rows go out, each with its label and score."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from deadpan.data.contexts import contexts_of
from deadpan.data.options import USUAL, ReadOptions
from deadpan.errors import DeadpanError
from deadpan.model.prediction import Prediction
from deadpan.tables import ExtendedTable, Row, Table, cell_text, open_table, print_table, write_table
from deadpan.tables.columns import find_text_column, name_key

if TYPE_CHECKING:
    from deadpan.model.detector import Detector

CHUNK_ROWS = 2048
CHUNK_CHARACTERS = 4_000_000


@dataclass
class Tally:
    """How far marking has got. `total` is None where the input's length is unknown, as on a pipe."""

    total: int | None = None
    rows: int = 0
    unscored: int = 0
    truncated: int = 0
    warned: int = 0
    first_warning: str | None = None
    tagged: int = 0
    first_tag: str | None = None

    def add(self, predictions: Iterable[Prediction]) -> None:
        for prediction in predictions:
            self.rows += 1
            self.unscored += prediction.error is not None
            self.truncated += prediction.truncated
            self.warned += prediction.warning is not None
            self.first_warning = self.first_warning or prediction.warning
            self.tagged += prediction.tag is not None
            self.first_tag = self.first_tag or prediction.tag


def mark_file(
    detector: "Detector",
    input: str | Path | Table,
    output: str | Path,
    options: ReadOptions = USUAL,
    *,
    tasks: Sequence[str] = (),
    output_encoding: str = "utf-8",
    stdout_format: str = "csv",
    on_progress: Callable[[Tally], object] = lambda tally: None,
) -> Tally:
    """Copy `input` to `output`, adding `label`, `score` and `error`. `-` is the standard stream."""
    source = nullcontext(input) if isinstance(input, Table) else open_table(input, options.layout)
    with source as table:
        marked, tally = mark_table(detector, table, options, tasks=tasks, on_progress=on_progress)
        if str(output) == "-":
            print_table(marked, stdout_format, encoding=output_encoding)
        else:
            write_table(marked, Path(output), encoding=output_encoding)
    return tally


def mark_table(
    detector: "Detector",
    table: Table,
    options: ReadOptions = USUAL,
    *,
    tasks: Sequence[str] = (),
    on_progress: Callable[[Tally], object] = lambda tally: None,
) -> tuple[ExtendedTable, Tally]:
    """Lazy: rows are scored, and the tally grows, as the returned table is written."""
    tasks = list(dict.fromkeys(tasks))
    column = find_text_column(table, options.text_column)
    detector.predict([], tasks=tasks)  # An unknown task is refused before anything is written.
    context_of = contexts_of(table, column, options)
    tally = Tally(table.total)

    def marked_chunks() -> Iterator[list[tuple[Row, Sequence[object]]]]:
        on_progress(tally)
        for rows in chunks(table.rows):
            texts = [text_to_score(row.cells[column]) for row in rows]
            predictions = detector.predict(texts, contexts=map(context_of, rows), tasks=tasks)
            tally.add(predictions)
            on_progress(tally)
            yield [(row, _marks(found, tasks)) for row, found in zip(rows, predictions, strict=True)]

    return ExtendedTable(table, added_columns(table.columns, tasks), marked_chunks()), tally


def with_predictions(table: Table, predictions: Iterable[Prediction]) -> ExtendedTable:
    """The table as `mark_table` gives it, for rows that were scored elsewhere."""

    def marked_rows() -> Iterator[list[tuple[Row, Sequence[object]]]]:
        for row, prediction in zip_longest(table.rows, predictions):
            if row is None or prediction is None:
                raise DeadpanError(f"{table.name} has changed since it was scored. Score it again.")
            yield [(row, _marks(prediction, ()))]

    return ExtendedTable(table, added_columns(table.columns), marked_rows())


def added_columns(columns: Iterable[str], tasks: Sequence[str] = ()) -> dict[str, type]:
    """The new columns' names and types. If one name is taken, all take a prefix, so that they still match."""
    added: dict[str, type] = {"label": str, "score": float, "error": str}
    for task in tasks:
        added |= {f"{task}_label": str, f"{task}_score": float}
    taken = set(map(name_key, columns))
    while not taken.isdisjoint(map(name_key, added)):
        added = {f"predicted_{name}": kind for name, kind in added.items()}
    return added


def text_to_score(cell: object) -> object:
    """A list or an object stays one, so that its row gets a reason and not the score of its JSON."""
    return cell if isinstance(cell, list | dict) else cell_text(cell)


def _marks(prediction: Prediction, tasks: Sequence[str]) -> list[object]:
    marks: list[object] = [prediction.label, prediction.score, prediction.error]
    for task in tasks:
        auxiliary = prediction.auxiliary.get(task, Prediction())
        marks += [auxiliary.label, auxiliary.score]
    return marks


def chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Runs of rows that are small enough to hold at once."""
    chunk, characters = [], 0
    for row in rows:
        chunk.append(row)
        characters += sum(len(cell_text(cell) or "") + 1 for cell in row.cells)
        if len(chunk) == CHUNK_ROWS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
