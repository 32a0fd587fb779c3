"""A file that the page sent, opened as a table whose rows have their spreadsheet's numbers."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal

from fastapi import HTTPException

from deadpan.errors import DeadpanError
from deadpan.serving.http.limits import MAX_FILE_ROWS
from deadpan.tables import FORMATS, Layout, Row, Table, read_stream
from deadpan.tables.decoding import WrongEncoding
from deadpan.tables.delimited import SEPARATOR_LINE
from deadpan.tables.table import MAX_CELLS

Encoding = Literal["utf-8", "utf-16", "cp1256", "cp1252", "iso-8859-6"]
USE_THE_COMMAND = "Mark it with `deadpan predict -i FILE -o FILE`."

# Nothing bounds the memory that these take to unpack, so they are left to the command.
_COMMANDS_FORMATS = {"parquet", "xls", "ods"}
_EXTENSIONS = ", ".join(extension for extension, format in FORMATS.items() if format not in _COMMANDS_FORMATS)
_NO_TABLES = {
    "an image": re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|\0...ftyp(hei|avi)", re.S
    ),
    "a PDF": re.compile(rb"%PDF-\d"),
    "a compressed file": re.compile(rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ"),
}
_PACKED = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15")
_NOTHING = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*+")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Reading:
    """How to read the file. `header_row` is as a spreadsheet numbers it."""

    encoding: Encoding = "utf-8"
    sheet: str | None = None
    no_header: bool = False
    header_row: int | None = None


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    reading: Reading
    before_pass: Callable[[], None]

    @contextmanager
    def table(self) -> Iterator[Table]:
        """Each call gives a new pass. A row's `line` is its number in a spreadsheet."""
        self.before_pass()
        self._check_kind()
        chosen, hidden = self.reading, self._hidden_lines()
        layout = Layout(
            encoding=chosen.encoding,
            sheet=chosen.sheet,
            no_header=chosen.no_header,
            header_line=chosen.header_row and chosen.header_row + hidden,
        )
        try:
            with read_stream(self.name, io.BytesIO(self.content), layout) as table:
                _check_size(table)
                yield _renumbered(table, hidden) if self._is_delimited(table) else table
        except WrongEncoding:  # Its own advice is an option of the command.
            raise DeadpanError(
                f"{self.name} is not {chosen.encoding} text. Choose its encoding, or save it as UTF-8."
            ) from None

    @property
    def _format(self) -> str | None:
        return FORMATS.get(PurePath(self.name).suffix.lower())

    def _check_kind(self) -> None:
        """By its first bytes, since advice on its extension or its encoding would not help a picture."""
        wanted = "Choose a file of posts, such as a CSV or an Excel workbook."
        if _NOTHING.fullmatch(self.content):
            raise DeadpanError(f"{self.name} is empty. {wanted}")
        for kind, signature in _NO_TABLES.items():
            if signature.match(self.content):
                raise DeadpanError(f"{self.name} is {kind}, not a table. {wanted}")
        if self._format in _COMMANDS_FORMATS:
            raise DeadpanError(
                f"{self.name} is not a kind that the page reads. Save it as .csv or .xlsx. Or else: "
                + USE_THE_COMMAND
            )
        if self._format is None:
            raise DeadpanError(f"{self.name} is not a kind that the page reads ({_EXTENSIONS}). {wanted}")
        if self._format != "xlsx" and _PACKED.match(self.content):
            raise DeadpanError(
                f"{self.name} is a workbook or an archive, not the text that its name says. "
                "Open it, and save it as .csv or .xlsx."
            )

    def _is_delimited(self, table: Table) -> bool:
        return self._format in ("csv", "tsv") or (self._format == "txt" and len(table.columns) > 1)

    def _hidden_lines(self) -> int:
        """Excel obeys a first line such as `sep=;`, and does not show it."""
        start = self.content[:4096].decode(self.reading.encoding, "replace").removeprefix("\ufeff")
        return int(SEPARATOR_LINE.fullmatch(_LINE_BREAK.split(start)[0]) is not None)


def _check_size(table: Table) -> None:
    rows = table.total or 0
    if rows > MAX_FILE_ROWS or rows * len(table.columns) > MAX_CELLS:
        raise HTTPException(
            413,
            f"{table.name} has {rows:,} rows of {len(table.columns):,} columns, past the limit of "
            f"{MAX_FILE_ROWS:,} rows or {MAX_CELLS:,} cells. {USE_THE_COMMAND}",
        )


def _renumbered(table: Table, hidden: int) -> Table:
    """A quoted cell may take several lines of the file, and is still one row."""

    def breaks(cell: object) -> int:
        has_any = isinstance(cell, str) and ("\n" in cell or "\r" in cell)
        return len(_LINE_BREAK.findall(str(cell))) if has_any else 0

    def rows() -> Iterator[Row]:
        extra = hidden + sum(map(breaks, table.columns))
        for line, cells in table.rows:
            yield Row(line - extra, cells)
            extra += sum(map(breaks, cells))

    return replace(table, rows=rows(), title_ends=table.title_ends and table.title_ends - hidden)
