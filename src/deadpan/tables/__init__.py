"""Users' tables, streamed in and out: CSV, TSV, JSON Lines, Parquet, XLSX and plain lines."""

from deadpan.tables.formats import (
    FORMATS,
    format_of,
    is_workbook,
    open_table,
    print_table,
    read_stream,
    write_stream,
    write_table,
    write_text,
)
from deadpan.tables.jsonl import json_line
from deadpan.tables.layout import Layout
from deadpan.tables.plain import table_of_texts
from deadpan.tables.table import ExtendedTable, Row, Table, cell_text

__all__ = [
    "FORMATS",
    "ExtendedTable",
    "Layout",
    "Row",
    "Table",
    "cell_text",
    "format_of",
    "is_workbook",
    "json_line",
    "open_table",
    "print_table",
    "read_stream",
    "table_of_texts",
    "write_stream",
    "write_table",
    "write_text",
]
