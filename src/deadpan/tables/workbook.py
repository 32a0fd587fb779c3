"""Excel workbooks."""

import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell

from deadpan.errors import DeadpanError
from deadpan.tables.decoding import MAX_CHARACTERS
from deadpan.tables.layout import Layout
from deadpan.tables.sheets import Sheet, sheet_table
from deadpan.tables.table import (
    MAX_CELLS,
    MAX_COLUMNS,
    ExtendedTable,
    Row,
    Table,
    cell_text,
    whole_characters,
)

MAX_UNPACKED_BYTES = 500_000_000
# Excel's own limits.
MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767

# XML cannot carry these, so Excel spells them as `_x000D_`.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_SPELLED_CONTROL = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")
# openpyxl has no exception of its own for a damaged file. SyntaxError is the XML parser's.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, OSError, EOFError)


def read_workbook(name: str, file: BinaryIO, layout: Layout) -> Table:
    with _readable(name):
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise DeadpanError(
                f"{name} unpacks to {unpacked:,} bytes, past the limit of {MAX_UNPACKED_BYTES:,}. "
                "Save the sheet as CSV."
            )
        sheets = [
            Sheet(sheet.title, sheet.sheet_state == "visible", partial(_grid, name, file, sheet))
            for sheet in _load(file).worksheets
        ]
    return sheet_table(name, sheets, layout)


def write_workbook(table: ExtendedTable, file: BinaryIO) -> None:
    name = table.source.name
    _check_size(name, rows=(table.source.total or 0) + 1, columns=len(table.columns))
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    try:
        sheet.freeze_panes = "A2"
        sheet.append([_cell(sheet, column, f"{name}, header") for column in table.columns])
        rows = (row for chunk in table.joined_chunks() for row in chunk)
        for number, row in enumerate(rows, 2):
            _check_size(name, rows=number)
            sheet.append([_cell(sheet, value, f"{name}, line {row.line}") for value in row.cells])
    finally:
        workbook.save(file)  # even after a fault, since only this deletes openpyxl's own copy of the rows


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DeadpanError(
            f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx, with no password."
        ) from None


def _load(file: BinaryIO, *, results: bool = False) -> Any:
    with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
        return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some writers state a size that is too small.
    return enumerate(sheet.iter_rows(), 1)


def _grid(name: str, file: BinaryIO, sheet: Any) -> Iterator[Row]:
    # openpyxl gives formulas or their results, never both. A script saves a text such as "=)" as a
    # formula with no result, so formulas are read first, and results only if there are any formulas.
    results, spanned, characters = None, 0, 0
    with _readable(name):
        for line, cells in _sheet_rows(sheet):
            if line > MAX_ROWS:
                raise DeadpanError(f"{name} goes past Excel's limit of {MAX_ROWS:,} rows. Save it as CSV.")
            if any(cell.data_type == "f" for cell in cells):
                results = results or _sheet_rows(_load(file, results=True)[sheet.title])
                computed = next(row for number, row in results if number == line)
                cells = [
                    cell if result.value is None and result.data_type == "n" else result
                    for cell, result in zip(cells, computed, strict=True)
                ]
            values = [_value(cell, name) for cell in cells]
            # Blank cells and repeated texts take no room in the file, so its size bounds neither.
            spanned += len(values)
            characters += sum(len(value) for value in values if isinstance(value, str))
            if spanned > MAX_CELLS or characters > MAX_UNPACKED_BYTES:
                raise DeadpanError(
                    f"{name}, line {line}: the sheet goes past the limit of {MAX_CELLS:,} cells, blank ones "
                    f"included, or {MAX_UNPACKED_BYTES:,} characters. Save it as CSV."
                )
            yield Row(line, values)


def _value(cell: Any, name: str) -> object:
    value = cell.value
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise DeadpanError(
                f"{name}, cell {cell.coordinate}: longer than the limit of {MAX_CHARACTERS:,} characters. "
                "Shorten or split it."
            )
        return _SPELLED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return value.date()
    return value


def _check_size(name: str, *, rows: int, columns: int = 0) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise DeadpanError(
            f"{name} does not fit in a sheet, which holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns. "
            "Write .csv or .parquet instead."
        )


def _cell(sheet: Any, value: object, where: str) -> object:
    if _excel_keeps(value):
        return value
    if not (text := cell_text(value)):
        return None
    text = _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", whole_characters(text))
    if (length := len(text.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
        raise DeadpanError(
            f"{where}: a cell has {length:,} characters, and Excel holds at most {MAX_CELL_LENGTH:,}. "
            "Write .csv or .parquet instead."
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Never a formula or an error code, whatever it starts with.
    return cell


def _excel_keeps(value: object) -> bool:
    """Excel rounds to 15 digits, which would spoil a tweet's id, and knows no time zones."""
    if isinstance(value, int):
        return abs(value) < 10**15
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None
