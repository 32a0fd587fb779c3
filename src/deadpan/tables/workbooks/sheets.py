"""Choosing a workbook's sheet, whatever the workbook's format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from deadpan.errors import DeadpanError
from deadpan.tables.columns import listed, name_key
from deadpan.tables.grid import grid_table
from deadpan.tables.header import cell_keys, named_header, top_rows
from deadpan.tables.layout import Layout
from deadpan.tables.table import Row, Table
from deadpan.tables.workbooks.limits import within_limits


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    grid: Callable[[], Iterator[Row]]


class WhichSheet(DeadpanError):
    """Only the user can say which of the sheets to read."""

    def __init__(self, message: str, sheets: Iterable[str]) -> None:
        super().__init__(message)
        self.sheets = tuple(sheets)


def sheet_table(name: str, sheets: Sequence[Sheet], layout: Layout) -> Table:
    tops = {sheet: top for sheet in sheets if (top := top_rows(within_limits(name, sheet.grid())))}
    if not tops:
        raise DeadpanError(f"{name} is empty. It needs a header row, then a row for each text.")
    titles = tuple(sheet.title for sheet in tops)

    named = _named(list(tops), layout.sheet) if layout.sheet else None
    if layout.sheet and layout.required and not named:
        raise WhichSheet(
            f"{name} has no sheet {layout.sheet!r} that holds data. Give --sheet one of {listed(titles)}.",
            titles,
        )
    chosen, *rivals = [named] if named else _likely(tops, layout)
    if rivals:
        raise WhichSheet(
            f"{name}: the texts could be in any of the sheets {listed(titles)}. Choose one with --sheet.",
            titles,
        )
    table = grid_table(name, lambda: within_limits(name, chosen.grid()), layout, ragged=True)
    return replace(table, sheet=chosen.title, sheets=titles, is_whole_file=False)


def _likely(tops: Mapping[Sheet, Sequence[Row]], layout: Layout) -> list[Sheet]:
    visible = [sheet for sheet in tops if sheet.is_visible] or list(tops)
    if layout.no_header and layout.required:
        return visible
    headers = {sheet: row for sheet in visible if (row := named_header(tops[sheet], layout.expected))}
    given = set(map(name_key, layout.expected))
    asked_for = [sheet for sheet, row in headers.items() if given & cell_keys(row)]
    return asked_for or list(headers) or visible


def _named(sheets: Sequence[Sheet], name: str) -> Sheet | None:
    """The sheet of exactly that name or, failing that, the only one of that name in any case and spacing."""
    exact = [sheet for sheet in sheets if sheet.title == name]
    found = exact or [sheet for sheet in sheets if name_key(sheet.title) == name_key(name)]
    return found[0] if len(found) == 1 else None
