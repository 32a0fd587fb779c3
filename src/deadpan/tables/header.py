"""From a grid of cells, as people lay one out, to a table."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from deadpan.errors import DeadpanError
from deadpan.tables.columns import TEXT_KEYS, name_key
from deadpan.tables.table import Row, Survey, Table, cell_text, is_blank

log = logging.getLogger(__name__)

_ROWS_SEARCHED = 20


def top_rows(grid: Iterable[Row]) -> list[Row]:
    """The rows in which a header is looked for."""
    return list(islice((row for row in grid if filled_cells(row)), _ROWS_SEARCHED))


def filled_cells(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row.cells)


def find_header(top: Sequence[Row], expected: Sequence[str]) -> Row | None:
    """The row that names a text column, or an expected one, with only narrower rows above it.

    A row as wide as the header may be data, and so is never passed over as a title.
    """
    keys = TEXT_KEYS | {name_key(name) for name in expected} - {""}
    header, widest = None, 0
    for row in top:
        width = filled_cells(row)
        if width > widest and any(name_key(cell_text(cell) or "") in keys for cell in row.cells):
            if width > 1:
                return row
            header = row  # A lone "Tweets" may yet turn out to be a title.
        widest = max(widest, width)
    return header


def grid_table(
    name: str, grid: Callable[[], Iterator[Row]], expected: Sequence[str], *, ragged: bool = False
) -> Table:
    """Reads `grid` through once, so that a broken row is found before any work is spent on the others.

    In a `ragged` grid, such as a sheet, a row ends at its last filled cell.
    """
    top = top_rows(grid())
    if not top:
        raise DeadpanError(f"{name} is empty. It needs a header row, then a row for each text.")
    header = find_header(top, expected) or top[0]
    has_title = header is not top[0]
    if has_title:
        log.info("%s: the header is on line %d; what is above it is left out.", name, header.line)
    names = [cell_text(cell) or "" for cell in header.cells]
    named = [index for index, column in enumerate(names) if column.strip()]

    def body() -> Iterator[Row]:
        for row in grid():
            if row.line > header.line and not _is_spacer(row, len(names)):
                if not (ragged or named[-1] < len(row.cells) <= len(names)):
                    raise DeadpanError(_wrong_field_count(name, row, header))
                yield row

    survey = Survey(enumerate(row.cells) for row in body())
    kept = sorted({*named, *survey.used_columns})
    return Table(
        name,
        tuple(names[index] if index < len(names) else "" for index in kept),
        (Row(line, [cells[i] if i < len(cells) else None for i in kept]) for line, cells in body()),
        total=survey.total,
        types=tuple(map(survey.type_of, kept)),
        is_whole_file=not has_title,
    )


def _is_spacer(row: Row, width: int) -> bool:
    # In a table of one column, `""` is how a writer tells a blank text from an empty line.
    is_blank_text = width == len(row.cells) == 1 and row.cells[0] is not None
    return all(map(is_blank, row.cells)) and not is_blank_text


def _wrong_field_count(name: str, row: Row, header: Row) -> str:
    return (
        f"{name}, line {row.line}: found {len(row.cells)} fields, but the header on line {header.line} has "
        f'{len(header.cells)}. Give each row a field for each column, and put "quotes" around a text that '
        f"holds the separator or a line break. If line {header.line} is a title or data, start the file "
        "with a header row."
    )
