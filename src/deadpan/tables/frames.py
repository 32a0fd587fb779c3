"""Tables in memory: pandas, Hugging Face datasets, and polars or whatever else gives an Arrow stream."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from deadpan.errors import DeadpanError
from deadpan.tables.table import Row, Table
from deadpan.text.inputs import is_missing

_BATCH_ROWS = 512


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class _HubDataset(Protocol):
    @property
    def features(self) -> Any: ...


AnyFrame: TypeAlias = _ArrowStream | _HubDataset


@dataclass(frozen=True)
class Frame:
    """A cell is what a file's reader would give: a plain value, a list, or None."""

    columns: Sequence[str]
    length: int
    rows: Callable[[], Iterable[Sequence[object]]]

    def table(self, name: str) -> Table:
        def numbered() -> Iterator[Row]:
            return (Row(number, cells) for number, cells in enumerate(self.rows(), 1))

        return Table(name, tuple(self.columns), numbered(), self.length, reread=numbered)


def is_frame(value: object) -> bool:
    """As against one column. The classes are asked, since a Series answers to the names in its index."""
    return any(hasattr(type(value), name) for name in ("columns", "column_names", "schema"))


def as_frame(value: Any, what: str) -> Frame:
    if isinstance(value, Frame):
        return value
    if hasattr(type(value), "itertuples"):
        return _from_pandas(value)
    if hasattr(type(value), "features") and hasattr(value, "__len__"):
        return _from_hub_dataset(value)
    if is_frame(value) and hasattr(value, "__arrow_c_stream__"):
        return _from_arrow(value)
    advice = "Give a file's path, a corpus's name, or a frame of pandas, polars, Arrow or Hugging Face."
    if is_frame(value):
        advice = "Give one split of it." if isinstance(value, Mapping) else "Collect its rows into a frame."
    raise DeadpanError(f"Found a {type(value).__name__} as {what}. {advice}")


def _from_pandas(frame: Any) -> Frame:
    """Not through Arrow, which refuses a column of mixed types, even one that nobody reads."""

    def plain(cell: Any) -> object:
        cell = cell.tolist() if hasattr(cell, "tolist") else cell
        return None if is_missing(cell) else list(cell) if isinstance(cell, tuple) else cell

    def rows() -> Iterator[list[object]]:
        return ([*map(plain, row)] for row in frame.itertuples(index=False, name=None))

    return Frame([*map(str, frame.columns)], len(frame), rows)


def _from_hub_dataset(dataset: Any) -> Frame:
    """A `ClassLabel` is read by name, since its 0 may mean sarcastic, and its -1 means no label."""
    frame = _from_arrow(dataset.with_format("arrow")[:])
    classes = [dict(enumerate(getattr(dataset.features[name], "names", ()))) for name in frame.columns]

    def rows() -> Iterator[list[object]]:
        for row in frame.rows():
            cells: Iterable[Any] = row
            yield [names.get(cell) if names else cell for names, cell in zip(classes, cells, strict=True)]

    return Frame(frame.columns, frame.length, rows)


def _from_arrow(stream: _ArrowStream) -> Frame:
    import pyarrow as pa

    from deadpan.tables.parquet import python_values

    table = pa.table(stream)

    def rows() -> Iterator[Sequence[object]]:
        for batch in table.to_batches(_BATCH_ROWS):
            yield from zip(*map(python_values, batch.columns), strict=True)

    return Frame(table.column_names, table.num_rows, rows)
