"""Writing XLSX."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from itertools import chain
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from deadpan.errors import DeadpanError
from deadpan.tables.table import MAX_COLUMNS, ExtendedTable, Style, StyledCells, cell_text
from deadpan.tables.workbooks.escapes import escape
from deadpan.tables.workbooks.limits import MAX_ROWS

MAX_CELL_LENGTH = 32_767  # as in Excel

_SHEET_TITLE = re.compile(r"[^\\/*?:\[\]\x00-\x1f]{1,31}")


def write_xlsx(table: ExtendedTable, file: BinaryIO) -> None:
    _check_size(table.source.name, rows=(table.source.total or 0) + 1, columns=len(table.columns))
    workbook = openpyxl.Workbook(write_only=True)
    title = table.source.sheet or ""
    sheet = workbook.create_sheet(title if _SHEET_TITLE.fullmatch(title) else "Sheet1")
    sheet.freeze_panes = "A2"
    try:
        for row in _rows(sheet, table):
            sheet.append(row)
    except BaseException:
        # Only saving deletes openpyxl's own copy of the rows. If that fails too, the first fault is the news.
        with suppress(Exception):
            _save(workbook, file)
        raise
    _save(workbook, file)


def _save(workbook: Any, file: BinaryIO) -> None:
    # After a failed write, `Workbook.save` would leave both of these for the garbage collector to trip over.
    workbook.active.close()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        ExcelWriter(workbook, archive).write_data()


def _rows(sheet: Any, table: ExtendedTable) -> Iterator[list[object]]:
    name = table.source.name
    yield [_cell(sheet, column, None, f"{name}, header") for column in table.columns]
    for number, (row, added) in enumerate(chain.from_iterable(table.chunks), 2):
        _check_size(name, rows=number)
        styles = row.cells.styles if isinstance(row.cells, StyledCells) else {}
        where = f"{name}, line {row.line}"
        yield [
            _cell(sheet, value, styles.get(index), where) for index, value in enumerate([*row.cells, *added])
        ]


def _check_size(name: str, *, rows: int, columns: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise DeadpanError(
            f"{name} does not fit in a sheet, which holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns. "
            "Write .csv or .parquet instead."
        )


def _cell(sheet: Any, value: object, style: Style | None, where: str) -> object:
    if _excel_keeps(value):
        cell = WriteOnlyCell(sheet, value)
    elif text := cell_text(value):
        cell = WriteOnlyCell(sheet, _stored(text, where))
        cell.data_type = "s"  # Never a formula or an error code, whatever it starts with.
    else:
        return None
    if style:
        if style.link:
            cell.hyperlink, cell.style = style.link, "Hyperlink"
        if style.number_format != "General":
            cell.number_format = style.number_format
    return cell


def _stored(text: str, where: str) -> str:
    text = escape(text)
    if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
        raise DeadpanError(
            f"{where}: a cell has {length:,} characters, and Excel holds at most {MAX_CELL_LENGTH:,}. "
            "Write .csv or .parquet instead."
        )
    return text


def _excel_keeps(value: object) -> bool:
    """Excel rounds to 15 digits, which would spoil a tweet's id, and knows no time zones."""
    if isinstance(value, int):
        return abs(value) < 10**15
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None
