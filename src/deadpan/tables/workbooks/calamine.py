"""Reading XLS and ODS, with calamine."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from deadpan.errors import DeadpanError
from deadpan.tables.layout import Layout
from deadpan.tables.table import Row, Table
from deadpan.tables.workbooks.limits import check_unpacked_size
from deadpan.tables.workbooks.sheets import Sheet, sheet_table


def read_xls_or_ods(name: str, file: BinaryIO, layout: Layout) -> Table:
    with _readable(name):
        if is_zipfile(file):
            check_unpacked_size(name, ZipFile(file))
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
    sheets = [
        Sheet(
            sheet.name, sheet.visible == SheetVisibleEnum.Visible, partial(_grid, name, workbook, sheet.name)
        )
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]
    return sheet_table(name, sheets, layout)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in Rust arrives as a class that cannot be imported, and that is no Exception.
        if not (
            isinstance(error, CalamineError | BadZipFile | OSError)
            or type(error).__name__ == "PanicException"
        ):
            raise
        raise DeadpanError(
            f"{name} cannot be read as a workbook ({error}). It may be damaged, or have a password or a "
            "cell very far from its table. Save it as .xlsx, with no password."
        ) from None


def _grid(name: str, workbook: CalamineWorkbook, title: str) -> Iterator[Row]:
    with _readable(name):
        sheet = workbook.get_sheet_by_name(title)
        if sheet.start is None:
            return
        # Rows come from the top of the sheet, but cells only from its first filled column.
        margin = [None] * sheet.start[1]
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if cells.count("") < len(cells):
                yield Row(line, [*margin, *map(_value, cells)])


def _value(cell: object) -> object:
    """Both formats store a whole number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell
