"""Aligned columns, for a person to read."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from rich.cells import cell_len, set_cell_size

from deadpan.tables.table import ExtendedTable, cell_text, whole_characters

_MAX_WIDTH = 80
# A terminal would obey these: control codes, and the marks that reorder the rest of a line.
_COMMANDS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """With what a terminal would obey spelt out."""
    return _COMMANDS.sub(lambda command: repr(command[0])[1:-1], whole_characters(text))


def aligned_text(table: ExtendedTable) -> Iterator[str]:
    """The first chunk sets the widths, so that a table of any length can stream."""
    chunks = (
        [[*map(_shown, row.cells), *(_shown(_rounded(cell)) for cell in added)] for row, added in chunk]
        for chunk in table.chunks
    )
    first = [list(map(_shown, table.columns)), *next(chunks, [])]
    widths = [max(map(cell_len, column)) for column in zip(*first, strict=True)]
    for chunk in chain([first], chunks):
        yield "".join(_line(cells, widths) for cells in chunk)


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True))
    return "  ".join(padded).rstrip() + "\n"


def _rounded(cell: object) -> object:
    return f"{cell:.3f}" if isinstance(cell, float) else cell


def _shown(cell: object) -> str:
    text = inert((cell_text(cell) or "")[: 4 * _MAX_WIDTH])
    return text if cell_len(text) <= _MAX_WIDTH else set_cell_size(text, _MAX_WIDTH - 1) + "…"
