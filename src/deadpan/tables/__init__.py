"""Users' tables, streamed in and out: CSV, TSV, JSON, Parquet, workbooks and plain lines."""

from deadpan.tables.formats import (
    FORMATS,
    is_workbook,
    open_table,
    output_format_of,
    print_table,
    read_stream,
    writable_name,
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
    "is_workbook",
    "json_line",
    "open_table",
    "output_format_of",
    "print_table",
    "read_stream",
    "table_of_texts",
    "writable_name",
    "write_stream",
    "write_table",
    "write_text",
]
