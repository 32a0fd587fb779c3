"""Reading XLSX, by the cells that are filled.

openpyxl's reader finds no sheet in Strict OOXML, garbles escapes and visits every blank row. calamine's
allocates a sheet's whole rectangle, and drops error codes, links and number formats.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import islice
from string import digits
from typing import BinaryIO
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from deadpan.errors import DeadpanError
from deadpan.tables.layout import Layout
from deadpan.tables.table import Row, Style, StyledCells, Table
from deadpan.tables.workbooks.escapes import unescape
from deadpan.tables.workbooks.limits import MAX_ROWS, check_unpacked_size
from deadpan.tables.workbooks.package import Package, relation_id
from deadpan.tables.workbooks.sheets import Sheet, sheet_table

_GENERAL = "General"
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
# SyntaxError is the XML parser's, and RuntimeError is for a zip with a password or an unknown compression.
_DAMAGE = (BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, RuntimeError, OSError, EOFError)

_is_date = lru_cache(maxsize=256)(is_date_format)


def read_xlsx(name: str, file: BinaryIO, layout: Layout) -> Table:
    with _readable(name):
        archive = ZipFile(file)
        check_unpacked_size(name, archive)
        sheets = list(_Workbook(name, Package(archive)).sheets())
    return sheet_table(name, sheets, layout)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DeadpanError(
            f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx, with no password."
        ) from None


class _Workbook:
    def __init__(self, name: str, package: Package) -> None:
        if (part := package.related("", "officeDocument")) is None:
            raise ValueError("it is another kind of zip file")
        self._name, self._package, self._part = name, package, part
        self._strings = list(map(_string, package.elements(package.related(part, "sharedStrings"), "si")))
        self._number_formats = _number_formats(package, package.related(part, "styles"))
        from_1904 = any(
            each.get("date1904") in {"1", "true"} for each in package.elements(part, "workbookPr")
        )
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH

    def sheets(self) -> Iterator[Sheet]:
        relations = self._package.relations(self._part)
        for sheet in self._package.elements(self._part, "sheet"):
            if (relation := relations.get(relation_id(sheet))) and relation.kind == "worksheet":
                is_visible = sheet.get("state", "visible") == "visible"
                yield Sheet(
                    unescape(sheet.attrib["name"]), is_visible, partial(self._grid, relation.target, {})
                )

    def _grid(self, part: str, links: dict[tuple[int, int], str]) -> Iterator[Row]:
        """A sheet lists its links after its rows, so one pass fills `links` for the next."""
        line = 0
        with _readable(self._name):
            for element in self._package.elements(part, "row", "hyperlinks"):
                if element.tag == "hyperlinks":
                    links.update(islice(self._links(part, element), MAX_ROWS))
                    continue
                line = int(element.get("r") or line + 1)
                if cells := self._cells(element, line, links):
                    yield Row(line, cells)

    def _links(self, part: str, listing: Element) -> Iterator[tuple[tuple[int, int], str]]:
        relations = self._package.relations(part)
        for link in listing:
            # A link without a relation leads to another place in this workbook, which is not copied.
            if relation := relations.get(relation_id(link)):
                address = "#".join(filter(None, (relation.target, link.get("location"))))
                left, top, right, bottom = (edge or 1 for edge in range_boundaries(link.attrib["ref"]))
                for line in range(top, bottom + 1):
                    yield from (((line, column), address) for column in range(left - 1, right))

    def _cells(self, row: Element, line: int, links: dict[tuple[int, int], str]) -> StyledCells:
        cells, column = StyledCells((), {}), -1
        for cell in row.findall("c"):
            letters = cell.get("r", "").rstrip(digits)
            column = column_index_from_string(letters) - 1 if letters else column + 1
            number_format = self._number_formats.get(cell.get("s", "0"), _GENERAL)
            if (value := self._value(cell, number_format)) is None:
                continue
            cells.extend([None] * (column + 1 - len(cells)))
            cells[column] = value
            link = links.get((line, column)) or _formula_link(cell)
            if link or number_format != _GENERAL:
                cells.styles[column] = Style(number_format, link)
        return cells

    def _value(self, cell: Element, number_format: str) -> object:
        kind, saved = cell.get("t", "n"), cell.findtext("v")
        if (inline := cell.find("is")) is not None:
            return _string(inline) or None
        if not saved:
            # A script saves a text such as "=)" as a formula, which then has no result.
            formula = cell.findtext("f")
            return f"={formula}" if formula and (kind == "n" or saved is None) else None
        match kind:
            case "s":
                return self._strings[int(saved)] or None
            case "b":
                return saved in {"1", "true"}
            case "d":
                return _as_shown(from_ISO8601(saved), number_format)
            case "n":
                return self._number(saved, number_format)
        return unescape(saved)

    def _number(self, saved: str, number_format: str) -> object:
        number = int(saved) if saved.lstrip("-").isdecimal() else float(saved)
        if _is_date(number_format):
            with suppress(OverflowError, ValueError):  # An id in a column of dates is still a number.
                moment = from_excel(number, self._epoch, timedelta=is_timedelta_format(number_format))
                return _as_shown(moment, number_format)
        return number


def _string(element: Element) -> str:
    """Plain, or in runs that each have a font. Phonetic guides are left out."""
    runs = [element, *element.findall("r")]
    return unescape("".join(run.findtext("t", "") for run in runs))


def _number_formats(package: Package, part: str | None) -> dict[str, str]:
    """By the number of a cell's style."""
    codes, used = dict(BUILTIN_FORMATS), []
    for listing in package.elements(part, "numFmts", "cellXfs"):
        if listing.tag == "numFmts":
            codes |= {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in listing}
        else:
            used = [int(style.get("numFmtId", 0)) for style in listing]
    return {str(style): codes.get(code, _GENERAL) for style, code in enumerate(used)}


def _formula_link(cell: Element) -> str | None:
    link = _LINK_FORMULA.match(cell.findtext("f", ""))
    return link[1] if link and not link[1].startswith("#") else None


def _as_shown(moment: object, number_format: str) -> object:
    if isinstance(moment, datetime) and moment.time() == time() and "h" not in number_format.lower():
        return moment.date()
    return moment
