import errno
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deadpan.errors import DeadpanError
from deadpan.tables import ExtendedTable, Row, Table, cell_text, open_table, write_table


def in_memory(columns, rows):
    return Table("posts", columns, (Row(line, cells) for line, cells in enumerate(rows, 2)))


def extended(table):
    """Adds a column `n` of ones, in chunks of 700 rows: no multiple of a Parquet batch."""
    rows = [(row, [1]) for row in table.rows]
    return ExtendedTable(table, {"n": int}, [rows[start : start + 700] for start in range(0, len(rows), 700)])


def convert(source, destination):
    with open_table(source) as table:
        write_table(extended(table), destination)


cells = st.text(
    st.sampled_from(",;\t\"'\r\n =\\") | st.characters(codec="utf-8", min_codepoint=1), max_size=8
)


@pytest.mark.parametrize("extension", ["csv", "tsv", "txt", "json", "jsonl", "parquet", "xlsx"])
@settings(max_examples=40)
@given(rows=st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=5))
@example(rows=[["null", "a\rb\0"], ["007", '"'], [" ", "#N/A"], ["\ufffe", "\ufeff"]])
def test_what_is_written_is_read_back(tmp_path_factory, extension, rows):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{extension}"
    write_table(extended(in_memory(("note", "text"), rows)), path)
    with open_table(path) as table:
        assert table.columns == ("note", "text", "n")
        assert [[cell_text(cell) or "" for cell in row.cells] for row in table.rows] == [
            [*r, "1"] for r in rows
        ]


def test_parquet_keeps_its_types(tmp_path):
    original = pa.table(
        {
            "text": pa.array(["a", None] * 600, pa.large_string()),
            "id": pa.array([2**64 - 1, None] * 600, pa.uint64()),
            "at": pa.array([1, 2] * 600, pa.timestamp("ns", "UTC")),
            "price": [Decimal("1.10"), None] * 600,
            "tags": [[{"a": 1}], []] * 600,
            "size": pa.DictionaryArray.from_arrays([1, 0] * 600, ["small", "big"], ordered=True),
        }
    )
    pq.write_table(original, tmp_path / "in.parquet")
    convert(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("n") == pq.read_table(tmp_path / "in.parquet")


def test_json_keeps_its_values(tmp_path):
    record = {"text": "رائع \ud83d", "id": 10**20 + 1, "ok": True, "x": 0.1, "more": {"a": [1, None]}}
    (tmp_path / "in.jsonl").write_text(json.dumps(record))
    convert(tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == record | {"n": 1}


def test_json_to_parquet_keeps_a_type_that_a_whole_column_has(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a", "id": 1, "x": 1}\n{"text": 2, "id": null, "x": 0.5}')
    convert(tmp_path / "in.jsonl", tmp_path / "out.parquet")
    expected = {"text": ["a", "2"], "id": [1, None], "x": [1.0, 0.5], "n": [1, 1]}
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == expected


def test_json_output_is_valid_and_loses_no_repeated_column(tmp_path):
    write_table(
        extended(in_memory(("a", "a", "a_2"), [[float("nan"), date(2024, 1, 2), 3]])), tmp_path / "o.jsonl"
    )
    assert (tmp_path / "o.jsonl").read_text() == '{"a": null, "a_2_2": "2024-01-02", "a_2": 3, "n": 1}\n'


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx"])
def test_half_an_emoji_becomes_a_replacement_character(tmp_path, extension):
    write_table(extended(in_memory(("text",), [["so fun \ud83d"]])), tmp_path / f"out.{extension}")
    with open_table(tmp_path / f"out.{extension}") as table:
        assert next(table.rows).cells[0] == "so fun \ufffd"


def test_a_workbook_holds_text_as_text_and_opens(tmp_path):
    row = ["=1+1", "#N/A", "bell\a", 1000000000000000001, datetime(2024, 1, 2, tzinfo=UTC), 7]
    write_table(extended(in_memory(("=a", *"bcdef"), [row])), tmp_path / "out.xlsx")
    header, written = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.data_type for cell in (header[0], *written)] == list("ssssssnn")
    texts = ["=1+1", "#N/A", "bell_x0007_", "1000000000000000001", "2024-01-02 00:00:00+00:00"]
    assert [cell.value for cell in written] == [*texts, 7, 1]


def test_a_text_too_long_for_excel_is_refused_not_cut(tmp_path):
    with pytest.raises(DeadpanError, match="posts, line 2: a cell has 32,768 characters"):
        write_table(extended(in_memory(("text",), [["a" * 32_768]])), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("deadpan.tables.workbooks.writing.MAX_ROWS", 2)
    with pytest.raises(DeadpanError, match="does not fit in a sheet"):
        write_table(extended(in_memory(("text",), [["a"], ["b"]])), tmp_path / "out.xlsx")


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx"])
def test_a_full_disk_leaves_the_earlier_output(tmp_path, extension):
    def chunks():
        yield [(Row(2, ["a"]), [1])]
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"out.{extension}"
    path.write_text("earlier")
    with pytest.raises(DeadpanError, match="was not written: No space left"):
        write_table(ExtendedTable(in_memory(("text",), []), {"n": int}, chunks()), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_long_id_beside_a_fraction_is_not_rounded(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": 1000000000000000001}\n{"id": 0.5}')
    convert(tmp_path / "in.jsonl", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == ["1000000000000000001", "0.5"]
