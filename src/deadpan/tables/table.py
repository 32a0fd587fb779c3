"""A table, whatever file it came from."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    import pyarrow as pa

MAX_COLUMNS = 16_384  # as in Excel
MAX_CELLS = 50_000_000

Column = TypeVar("Column", int, str)


class Row(NamedTuple):
    """`line` is where the row starts in a text file, or else its number, from 1."""

    line: int
    cells: Sequence[object]


class Style(NamedTuple):
    number_format: str
    link: str | None


class StyledCells(list[object]):
    """A sheet's row, with what a marked workbook keeps besides the values. `styles` is by column."""

    def __init__(self, cells: Iterable[object], styles: dict[int, Style]) -> None:
        super().__init__(cells)
        self.styles = styles


@dataclass(frozen=True)
class Table:
    """Every row has one cell for each column. Names are as the file has them: maybe empty, or repeated."""

    name: str
    columns: tuple[str, ...]
    rows: Iterator[Row]
    total: int | None = None
    # Each column's one Python type, or `str` where it has several. Empty where all are text.
    types: tuple[type, ...] = ()
    arrow_schema: "pa.Schema | None" = None
    # False where the file holds more than this table, such as a title or formatting.
    is_whole_file: bool = True
    # The last line of the title, where one was left out.
    title_ends: int | None = None
    # Without a header the names are made up, and the columns that hold prose point to the texts.
    has_header: bool = True
    prose_columns: tuple[int, ...] = ()
    # In a workbook: the sheet that was read, and all that hold anything.
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    # What else the reader had to decide, in sentences for the user.
    doubts: tuple[str, ...] = ()
    close: Callable[[], None] = lambda: None
    # Another pass, to be made before `rows` is begun. Plain lines, which may be a pipe's, give none.
    reread: Callable[[], Iterable[Row]] = tuple


@dataclass(frozen=True)
class ExtendedTable:
    """A table on its way out: each of its rows, paired with the cells of the `added` columns."""

    source: Table
    added: Mapping[str, type]
    chunks: Iterable[Sequence[tuple[Row, Sequence[object]]]]

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.source.columns, *self.added)

    def unique_columns(self) -> list[str]:
        """For the formats that look cells up by name."""
        names: dict[str, None] = {}
        taken = set(self.columns)
        for number, name in enumerate(self.columns, 1):
            if name in names:
                while name in taken or name in names:
                    name = f"{name}_{number}"
            names[name] = None
        return list(names)

    def joined_chunks(self) -> Iterator[list[Row]]:
        for chunk in self.chunks:
            yield [Row(row.line, [*row.cells, *added]) for row, added in chunk]


class Survey(Generic[Column]):
    """What one pass over a table's (column, cell) pairs tells: its length, and what each column holds."""

    def __init__(self, rows: Iterable[Iterable[tuple[Column, object]]]) -> None:
        self.total = 0
        self._types: defaultdict[Column, set[type]] = defaultdict(set)
        self._too_wide_for_float: set[Column] = set()
        for row in rows:
            self.total += 1
            for column, cell in row:
                if cell is not None and cell != "":
                    bits = cell.bit_length() if isinstance(cell, int) else 0
                    self._types[column].add(str if bits > 63 else type(cell))
                    if bits > 53:
                        self._too_wide_for_float.add(column)

    @property
    def used_columns(self) -> Iterable[Column]:
        return self._types.keys()

    def type_of(self, column: Column) -> type:
        types = self._types.get(column, set())
        if types == {int, float} and column not in self._too_wide_for_float:
            return float
        return next(iter(types)) if len(types) == 1 else str


def cell_text(cell: object) -> str | None:
    """A cell as the string that a person sees, or None for null and NaN."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float) and math.isnan(cell):
        return None
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    return str(cell)


def is_blank(cell: object) -> bool:
    return not (cell_text(cell) or "").strip()


def whole_characters(text: str) -> str:
    """JSON can hold half an emoji, which no other format can store. It becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
