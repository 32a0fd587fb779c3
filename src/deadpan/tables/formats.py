"""Choosing a reader or a writer. Those built on slow imports wait until they are needed."""

import codecs
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from deadpan.atomic import whole_file
from deadpan.errors import DeadpanError
from deadpan.tables.columns import listed
from deadpan.tables.decoding import Lines, check_encoding, decode
from deadpan.tables.delimited import delimited_text, read_delimited
from deadpan.tables.json_document import json_text, read_json
from deadpan.tables.jsonl import jsonl_text, read_jsonl
from deadpan.tables.layout import UNSTATED, Layout
from deadpan.tables.plain import STDIN, open_stdin, read_plain
from deadpan.tables.table import ExtendedTable, Table
from deadpan.tables.terminal import aligned_text

log = logging.getLogger(__name__)

FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".txt": "txt",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".xls": "xls",
    ".ods": "ods",
}
_ONLY_READ = {"xls", "ods"}
_WORKBOOKS = {"xlsx", *_ONLY_READ}


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise DeadpanError(f"{path}: the extension sets the format. Use one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def output_format_of(path: Path) -> str:
    if (format := format_of(path)) in _ONLY_READ:
        raise DeadpanError(f"{path}: {path.suffix} files are read, but not written. Write .xlsx instead.")
    return format


def writable_name(path: Path) -> Path:
    """A name for the marked copy of a file, in the nearest format that is written."""
    return path.with_name(f"{path.name}.xlsx") if format_of(path) in _ONLY_READ else path


def is_workbook(path: Path) -> bool:
    return FORMATS.get(path.suffix.lower()) in _WORKBOOKS


@contextmanager
def open_table(path: str | Path, layout: Layout = UNSTATED) -> Iterator[Table]:
    """`-` is standard input. Whatever the table leaves out of the file is logged."""
    name, path = str(path), Path(path)
    if name != "-" and not path.is_file():
        raise DeadpanError(
            f"{name} {'is not a file' if path.exists() else 'does not exist'}. Check the path."
        )
    if layout.sheet and layout.required and not is_workbook(path):
        raise DeadpanError(f"{STDIN if name == '-' else name} has no sheets. Leave --sheet out.")
    with open_stdin(layout) if name == "-" else _open_file(name, layout) as table:
        _tell_what_is_left_out(table, layout)
        yield table


@contextmanager
def read_stream(name: str, file: BinaryIO, layout: Layout = UNSTATED) -> Iterator[Table]:
    """The extension of `name` sets the format. `file` must be able to seek."""
    format = format_of(Path(name))
    if format == "parquet":
        from deadpan.tables.parquet import read_parquet

        yield read_parquet(name, file)
    elif format == "xlsx":
        from deadpan.tables.workbooks.xlsx import read_xlsx

        yield read_xlsx(name, file, layout)
    elif format in _ONLY_READ:
        from deadpan.tables.workbooks.calamine import read_xls_or_ods

        yield read_xls_or_ods(name, file, layout)
    else:
        with decode(file, layout.encoding) as text:
            yield _read_text(Lines(name, text), format, layout)


def write_table(table: ExtendedTable, path: Path, *, encoding: str = "utf-8") -> None:
    """The file appears whole or not at all."""
    format = output_format_of(path)
    if not table.source.is_whole_file and path.resolve() == Path(table.source.name).resolve():
        raise DeadpanError(
            f"Writing over {path} would lose what lies outside its table, such as a title, formatting or "
            "other sheets. Write to another file."
        )
    try:
        with whole_file(path) as draft, draft.open("wb") as file:
            write_stream(table, file, format, encoding=encoding)
            table.source.close()  # It may be `path`, and Windows cannot rename over an open file.
    except OSError as error:
        raise DeadpanError(
            f"{path} was not written: {error.strerror or error}. Mend that, or write somewhere else."
        ) from error


def write_stream(table: ExtendedTable, file: BinaryIO, format: str, *, encoding: str = "utf-8") -> None:
    if format == "parquet":
        from deadpan.tables.parquet import write_parquet

        write_parquet(table, file)
    elif format == "xlsx":
        from deadpan.tables.workbooks.writing import write_xlsx

        write_xlsx(table, file)
    else:
        write_text(_as_text(table, format), file, encoding)


def print_table(table: ExtendedTable, format: str, *, encoding: str = "utf-8") -> None:
    """`format` is `csv`, `tsv`, `jsonl`, or `table` for aligned columns."""
    write_text(_as_text(table, format), sys.stdout.buffer, encoding)


def write_text(pieces: Iterable[str], file: BinaryIO, encoding: str) -> None:
    check_encoding(encoding)
    try:
        for piece in codecs.iterencode(pieces, encoding):
            file.write(piece)
            file.flush()
    except UnicodeEncodeError as error:
        raise DeadpanError(
            f"The output holds {error.object[error.start]!r}, which {encoding} cannot store. "
            "Use --output-encoding utf-8, or utf-8-sig for Excel."
        ) from None


@contextmanager
def _open_file(name: str, layout: Layout) -> Iterator[Table]:
    with Path(name).open("rb") as file, read_stream(name, file, layout) as table:
        yield replace(table, close=file.close)


def _tell_what_is_left_out(table: Table, layout: Layout) -> None:
    if others := [sheet for sheet in table.sheets if sheet != table.sheet]:
        told = f"{table.name}: read the sheet {table.sheet!r}, and left out {listed(others)}."
        if layout.sheet and layout.required:
            log.info(told)
        else:
            log.warning(f"{told} Choose another with --sheet.")
    for doubt in table.doubts:
        log.warning("%s: %s", table.name, doubt)
    if table.title_ends:
        log.info(
            "%s: the header is on line %d; what is above it is left out.", table.name, table.title_ends + 1
        )


def _read_text(lines: Lines, format: str, layout: Layout) -> Table:
    if format == "jsonl":
        return read_jsonl(lines)
    if format == "json":
        return read_json(lines, layout)
    if format == "txt":
        return read_plain(lines, layout)
    return read_delimited(lines, layout, "," if format == "csv" else "\t")


def _as_text(table: ExtendedTable, format: str) -> Iterator[str]:
    if format == "jsonl":
        return jsonl_text(table)
    if format == "json":
        return json_text(table)
    if format == "table":
        return aligned_text(table)
    return delimited_text(table, "," if format == "csv" else "\t")
