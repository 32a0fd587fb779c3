"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, starmap
from operator import itemgetter
from types import SimpleNamespace

from deadpan.errors import DeadpanError
from deadpan.tables.decoding import MAX_CHARACTERS, Lines
from deadpan.tables.grid import grid_table
from deadpan.tables.header import find_header, named_header, top_rows
from deadpan.tables.layout import Layout
from deadpan.tables.returns import by_line
from deadpan.tables.table import MAX_COLUMNS, ExtendedTable, Row, Table, cell_text, whole_characters

SEPARATORS = ",\t;|"
SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)

_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"]++|"")*+)"(?![^\t\r\n])')
_NEEDS_QUOTES = re.compile(r'[",\t\r\n]|\A\Z')


def read_delimited(lines: Lines, layout: Layout, usual_separator: str) -> Table:
    declared = SEPARATOR_LINE.fullmatch(next(iter(lines), ""))
    separator = declared[1] if declared else _find_separator(lines, layout, usual_separator)
    quoted = separator != "\t" or _uses_quotes(lines, layout)
    top = glance(lines, separator)
    header = find_header(top, layout)
    width = len(header.cells) if header else _usual_width(top)[0]
    doubts: list[str] = []

    def grid() -> Iterator[Row]:
        rows = _whole_rows(_pieces(lines, separator, quoted=quoted), width, doubts)
        return islice(rows, 1 if declared else 0, None)

    try:
        table = grid_table(lines.name, grid, layout)
    except DeadpanError as error:
        error.args = (" ".join([str(error), *doubts]),)
        raise
    return replace(table, doubts=tuple(doubts))


def delimited_text(table: ExtendedTable, separator: str) -> Iterator[str]:
    # Older Pythons quote only the line breaks of the writer's own line ending, so it keeps CRLF.
    writer = csv.writer(SimpleNamespace(write=lambda line: line[:-2] + "\n"), delimiter=separator)
    yield whole_characters(writer.writerow(table.columns))
    for chunk in table.joined_chunks():
        yield whole_characters("".join(writer.writerow(map(cell_text, row.cells)) for row in chunk))


def glance(lines: Iterable[str], separator: str) -> list[Row]:
    """The top rows if `separator` were the right one. Each line stands alone, so that none can fail."""
    _allow_long_cells()
    rows = (next(csv.reader([line], delimiter=separator))[:MAX_COLUMNS] for line in lines)
    return top_rows(starmap(Row, enumerate(rows, 1)))


def _allow_long_cells() -> None:
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))


def _whole_rows(pieces: Iterable[tuple[Row, str]], width: int, doubts: list[str]) -> Iterator[Row]:
    """Rejoins a row that a stray CR has split, if that gives it the table's width, or else notes a doubt."""
    for line in by_line(pieces, itemgetter(1)):
        rows = [row for row, _ in line]
        if len(rows) > 1 and len(cells := _rejoined(rows)) == width:
            yield Row(rows[0].line, cells)
            continue
        if len(rows) > 1 and not doubts and sum(bool(row.cells) for row in rows) > 1:
            doubts.append(
                f"Line {rows[0].line} has a lone carriage return (CR), which is taken to end a row. "
                'If it is part of a text, put "quotes" around that text.'
            )
        yield from rows


def _rejoined(rows: Sequence[Row]) -> list[str]:
    # Nothing follows the stray in CR CR LF, which is a line ending that was converted twice.
    last = max((index for index, row in enumerate(rows) if row.cells), default=0)
    cells = list(map(str, rows[0].cells or [""]))
    for row in rows[1 : last + 1]:
        first, *rest = map(str, row.cells or [""])
        cells[-1] += f"\r{first}"
        cells += rest
    return cells if rows[last].cells else []


def _pieces(lines: Lines, separator: str, *, quoted: bool) -> Iterator[tuple[Row, str]]:
    """Each row as the csv module sees it, and its last character."""
    ending = ""

    def noted() -> Iterator[str]:
        nonlocal ending
        for line in lines:
            ending = line[-1:]
            yield line

    _allow_long_cells()
    reader = csv.reader(
        noted(), delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, strict=True
    )
    start = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise DeadpanError(
                    f"{lines.name}, line {start}: {len(cells):,} fields, past the limit of {MAX_COLUMNS:,}. "
                    "Keep only the columns that you need."
                )
            yield Row(start, cells), ending
            start = reader.line_num + 1
    except csv.Error as error:
        raise DeadpanError(
            f"{lines.name}, line {start}: a quoted cell is not closed where it should be ({error}). "
            'End it with ", and write a quote inside it as "".'
        ) from None


def _find_separator(lines: Lines, layout: Layout, usual: str) -> str:
    def merit(separator: str) -> tuple[bool, int, int]:
        top = glance(lines, separator)
        if (header := named_header(top, layout.expected)) and find_header(top, layout):
            return True, len(header.cells), 0
        # With no name to go by, the right separator is the one that splits most rows alike.
        width, rows = _usual_width(top)
        splits = width > 1 and (2 * rows > len(top) or width == len(top[0].cells))
        return (False, rows, width) if splits else (False, 0, 0)

    return max(usual + SEPARATORS, key=merit)


def _usual_width(top: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of fields, and how many rows have it."""
    return max(Counter(len(row.cells) for row in top).items(), key=itemgetter(1), default=(0, 0))


def _uses_quotes(lines: Lines, layout: Layout) -> bool:
    """Whether a TSV's quotes are syntax, as Excel and pandas write them, or part of its texts.

    They are syntax if every one is where such a writer would put it, and some cell needed them.
    """
    top = glance(lines, "\t")
    if not top:
        return False
    header = find_header(top, layout)
    if header and _QUOTED_CELL.search(next(islice(lines, header.line - 1, None))):
        return True

    needed = False
    tabs = len((header or top[0]).cells) - 1
    try:
        for record in _records(islice(lines, header.line if header else 0, None)):
            text = "".join(record)
            if '"' in _QUOTED_CELL.sub("", text):
                return False
            # Two stray quotes can enclose whole rows, and then prove nothing.
            whole_rows = tabs and len(record) > 1 and all(line.count("\t") == tabs for line in record)
            if not whole_rows or '""' in text:
                needed = needed or any(map(_NEEDS_QUOTES.search, _QUOTED_CELL.findall(text)))
    except csv.Error:
        return False
    return needed


def _records(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines of each row that holds a quote, if quotes are syntax."""
    record: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    for _ in csv.reader(noted(), delimiter="\t", strict=True):
        if '"' in record[0]:
            yield record.copy()
        record.clear()
