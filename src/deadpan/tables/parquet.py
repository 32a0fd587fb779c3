"""Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import groupby
from typing import BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from deadpan.errors import DeadpanError
from deadpan.tables.table import ExtendedTable, Row, Table, cell_text, is_blank, whole_characters

_BATCH_ROWS = 512
_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("us"),
}


class _BatchCells(list[object]):
    """Cells that remember their batch, so that a Parquet output can copy it with no conversion."""

    def __init__(self, cells: Iterable[object], batch: pa.RecordBatch, position: int) -> None:
        super().__init__(cells)
        self.batch, self.position = batch, position


def read_parquet(name: str, file: BinaryIO) -> Table:
    with _readable(name):
        # With a buffer, a row group of any size is read a page at a time.
        parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        schema = parquet.schema_arrow

    def rows() -> Iterator[Row]:
        line = 0
        with _readable(name):
            for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
                for position, cells in enumerate(zip(*map(python_values, batch.columns), strict=True)):
                    line += 1
                    yield Row(line, _BatchCells(cells, batch, position))

    return Table(
        name, tuple(schema.names), rows(), parquet.metadata.num_rows, arrow_schema=schema, reread=rows
    )


def write_parquet(table: ExtendedTable, file: BinaryIO) -> None:
    source = table.source
    schema = source.arrow_schema
    if schema is None:
        types = source.types or (str,) * len(source.columns)
        schema = pa.schema(map(_field, table.unique_columns(), types))
    added = list(map(_field, table.added, table.added.values()))
    extended = pa.schema([*schema, *added], schema.metadata)

    with pq.ParquetWriter(file, extended) as writer:
        for chunk in table.chunks:
            cells = [row.cells for row, _ in chunk]
            kept = _arrays(cells, schema) if source.arrow_schema is None else _original_arrays(cells)
            new = _arrays([marks for _, marks in chunk], added)
            writer.write_table(pa.Table.from_arrays([*kept, *new], schema=extended))


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DeadpanError(f"{name} cannot be read as Parquet ({error}). Export it again.") from None


def python_values(column: pa.Array) -> list[object]:
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):  # Nanoseconds and far-off years, which a datetime cannot hold.
        return list(column.cast(pa.string()).to_pylist())


def _field(name: str, kind: type) -> pa.Field:
    return pa.field(whole_characters(name), _ARROW_TYPES.get(kind, pa.string()))


def _arrays(rows: Sequence[Sequence[object]], fields: Iterable[pa.Field]) -> list[pa.Array]:
    return [_array(cells, field.type) for cells, field in zip(zip(*rows, strict=True), fields, strict=True)]


def _array(cells: Sequence[object], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        return pa.array([text and whole_characters(text) for text in map(cell_text, cells)], kind)
    return pa.array([None if is_blank(cell) else cell for cell in cells], kind)


def _original_arrays(rows: Sequence[Sequence[object]]) -> list[pa.ChunkedArray]:
    slices = []
    for _, group in groupby(cast(Sequence[_BatchCells], rows), lambda cells: id(cells.batch)):
        first, *rest = group
        slices.append(first.batch.slice(first.position, 1 + len(rest)))
    return list(pa.Table.from_batches(slices).columns)
