"""Finding the header among the top rows of a file, as people lay one out."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median

from deadpan.tables.columns import TEXT_KEYS, USUAL_KEYS, name_key
from deadpan.tables.layout import Layout
from deadpan.tables.table import Row, cell_text, is_blank

_ROWS_SEARCHED = 20
_LONGEST_NAME = 100
_LETTER = re.compile(r"[^\W\d_]|^\s*#\s*$")


def top_rows(grid: Iterable[Row]) -> list[Row]:
    """The rows in which a header is looked for."""
    return list(islice((row for row in grid if filled_cells(row)), _ROWS_SEARCHED))


def filled_cells(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row.cells)


def cell_keys(row: Row) -> set[str]:
    return {name_key(text) for cell in row.cells if (text := cell_text(cell))}


def find_header(top: Sequence[Row], layout: Layout) -> Row | None:
    """None where there is no header: the user says so, or the file is empty."""
    if layout.header_line:
        return next((row for row in top if row.line == layout.header_line), None)
    named = named_header(top, layout.expected)
    if not top or (layout.no_header and (layout.required or not named)):
        return None
    return named or _under_title(top) or top[0]


def named_header(top: Sequence[Row], expected: Sequence[str]) -> Row | None:
    """The row that names a text column, or an expected one, and has the most names that are known."""
    given = {name_key(name) for name in expected} - {""}
    header, best = None, (0, 0)
    for index, row in enumerate(top):
        keys = cell_keys(row)
        merit = len(keys & given), len(keys & (USUAL_KEYS | given))
        # A usual name or two prove little: a row of data can read "comment, sarcastic".
        is_sure = bool(keys & given) or (len(keys) > 1 and keys <= USUAL_KEYS)
        if keys & (TEXT_KEYS | given) and merit > best and (is_sure or _is_placed_as_header(top, index)):
            header, best = row, merit
        if best[1] > 1:
            break
    # A title can be the very name that was given, and the header below it then has that name too.
    below = _under_title(top[top.index(header) :]) if header and filled_cells(header) == 1 else None
    return below if below and given & cell_keys(below) else header


def _is_placed_as_header(top: Sequence[Row], index: int) -> bool:
    """Whether the rows above this one can be a title, and it is not one itself, as a lone "Tweets" can be."""
    row, width = top[index], filled_cells(top[index])
    if width == 1 and _under_title(top[index:]):
        return False
    if not index:
        return True
    above = set(map(filled_cells, top[:index]))
    # A row above that is just as wide may be the header of this one, even across a blank line.
    is_set_off = row.line > top[index - 1].line + 1 and (width == 1 or width not in above)
    return _could_be_names(row) and (width > max(above) or is_set_off)


def _under_title(top: Sequence[Row]) -> Row | None:
    """The first row as wide as the table, if it reads like a header and what is above it like a title."""
    widths = list(map(filled_cells, top))
    wide = max(2, median(widths[-3:]))
    index = next((index for index, width in enumerate(widths) if width >= wide), 0)
    if not index or not _could_be_names(top[index]):
        return None
    # A header that leaves its first column unnamed, as pandas does, is narrow too.
    starts_at_the_left = _first_filled(top[0]) <= _first_filled(top[index])
    return top[index] if starts_at_the_left else None


def _first_filled(row: Row) -> int:
    return next(index for index, cell in enumerate(row.cells) if not is_blank(cell))


def _could_be_names(row: Row) -> bool:
    cells = (cell for cell in row.cells if not is_blank(cell))
    return all(
        isinstance(cell, str) and len(cell) <= _LONGEST_NAME and _LETTER.search(cell) for cell in cells
    )
