import subprocess
import sys
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from deadpan.errors import DeadpanError
from deadpan.tables import ExtendedTable, open_table, write_table
from tests.tables.books import edited, ods, saved, strict, workbook


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")

    def run(content, name="a.xlsx"):
        (folder / name).write_bytes(content)
        with open_table(folder / name) as table:
            return [table.columns, *((line, list(cells)) for line, cells in table.rows)]

    return run


def holding(xml):
    """A workbook whose one text is the cell `xml`."""
    cell = b'<c r="A2" t="inlineStr"><is><t>here</t></is></c>'
    return edited(workbook(posts=[["text"], ["here"]]), cell, xml.encode())


@pytest.mark.parametrize(
    ("xml", "value"),
    [
        ('<c t="inlineStr"><is><t>ok _xD83D__xDE44_ _xd83d__xde0d_</t></is></c>', "ok 🙄 😍"),
        ('<c t="inlineStr"><is><t>_x005F_x000D_ max005F_ _x12_</t></is></c>', "_x000D_ max005F_ _x12_"),
        ('<c t="inlineStr"><is><t>half _xD83D_</t></is></c>', "half \ufffd"),
        ('<c t="inlineStr"><is><r><t>so </t></r><r><t>bold</t></r><rPh><t>x</t></rPh></is></c>', "so bold"),
        ('<c t="str"><f>B2</f><v>a_x000a_b</v></c>', "a\nb"),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c t="b"><v>0</v></c>', False),
        ('<c t="d"><v>2024-01-02T03:04:00Z</v></c>', datetime(2024, 1, 2, 3, 4)),
        ("<c><v>1000000000000000001</v></c>", 1000000000000000001),
        ("<c><v>-2.5E-1</v></c>", -0.25),
    ],
)
def test_a_cell_is_read_as_excel_shows_it(read, xml, value):
    assert read(holding(xml))[1] == (2, [value])


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["_", "x", "_x", "005F", "000d", "D83D", "\r", "\0", "🙄"]), max_size=8))
def test_a_text_that_looks_like_an_escape_is_read_back(tmp_path_factory, pieces):
    folder, text = tmp_path_factory.getbasetemp(), "a" + "".join(pieces)
    with (folder / "escapes.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(f'text\n"{text}"\n')
    copy(folder / "escapes.csv", folder / "escapes.xlsx")
    with open_table(folder / "escapes.xlsx") as table:
        assert next(table.rows).cells[0] == text


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
@pytest.mark.parametrize("flavour", [bytes, strict])
def test_dates_and_times_keep_their_kinds(read, epoch, flavour):
    row = ["hi", date(2024, 1, 2), datetime(2024, 1, 2), time(9, 30), timedelta(hours=30), 0.5]
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["text", *"abcde"])
    book.active.append(row)
    assert read(flavour(saved(book)))[1] == (2, row)


def test_a_cell_in_the_far_corner_adds_one_row_and_one_column(read, monkeypatch):
    monkeypatch.setattr("deadpan.tables.workbooks.limits.MAX_CELLS", 20_000)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "text", "hi", "oops"
    book.active["XFD2"].number_format = book.active["XFD3"].number_format = "0.0"
    assert read(saved(book)) == [("text", ""), (2, ["hi", None]), (1_048_576, [None, "oops"])]


def test_xls_and_ods_are_read(read):
    xls = Path(__file__).with_name("posts.xls").read_bytes()
    assert read(xls, "a.xls") == [("id", "text", "day"), (4, [7, "يا سلام 🙄", date(2024, 1, 2)])]
    book = ods(notes=[["Read me"]], posts=[[None], [None, "id", "text"], [None, 7, "hi"], [None, 0.5, None]])
    assert read(book, "a.ods") == [("id", "text"), (3, [7, "hi"]), (4, [0.5, None])]


@settings(max_examples=60)
@given(start=st.integers(0, 4800), damage=st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_refused_or_read_rightly(read, start, damage):
    book = workbook(posts=[["text"], ["hi"]])
    try:
        outcome = read(book[:start] + damage + book[start + len(damage) :])
    except DeadpanError as error:
        outcome = str(error)
    assert outcome == [("text",), (2, ["hi"])] or "a.xlsx " in outcome


def copy(source, destination):
    with open_table(source) as table:
        write_table(ExtendedTable(table, {"n": int}, [[(row, [1]) for row in table.rows]]), destination)


@pytest.mark.parametrize("flavour", [bytes, strict])
def test_a_marked_workbook_keeps_its_links_number_formats_and_sheet_name(tmp_path, flavour):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "مارس"
    sheet.append(["Export"])
    sheet.append([None, "text", "id", "share", "day", "source"])
    sheet.append([None, "hi", 7, 0.25, date(2024, 1, 2), '=HYPERLINK("https://example.com/b","open")'])
    sheet["B3"].hyperlink = "https://example.com/a?x=1&y=2"
    sheet["B3"].hyperlink.location = "reply"
    formats = ["00000", "0.0%", "dd/mm/yyyy"]
    for column, code in zip("CDE", formats, strict=True):
        sheet[f"{column}3"].number_format = code
    (tmp_path / "in.xlsx").write_bytes(flavour(edited(saved(book), b"</f><v />", b"</f><v>3</v>")))

    copy(tmp_path / "in.xlsx", tmp_path / "out.xlsx")

    row = openpyxl.load_workbook(tmp_path / "out.xlsx")["مارس"][2]
    assert [cell.value for cell in row] == ["hi", 7, 0.25, datetime(2024, 1, 2), 3, 1]
    assert [cell.number_format for cell in row] == ["General", *formats, "General", "General"]
    links = {cell.coordinate: cell.hyperlink.target for cell in row if cell.hyperlink}
    assert links == {"A2": "https://example.com/a?x=1&y=2#reply", "E2": "https://example.com/b"}


FILL_THE_DISK = """
import resource, sys
from pathlib import Path
from deadpan import DeadpanError, tables
table = tables.table_of_texts("posts", [f"post {n}" for n in range(int(sys.argv[1]))])
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
try:
    tables.write_table(tables.ExtendedTable(table, {}, [[(row, []) for row in table.rows]]), Path("a.xlsx"))
except DeadpanError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("rows", [1, 50, 2000], ids=["in the zip", "closing the sheet", "among the rows"])
def test_a_full_disk_is_one_message(tmp_path, rows):
    command = [sys.executable, "-B", "-c", FILL_THE_DISK, str(rows)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (run.stderr, list(tmp_path.iterdir())) == ("", [])
    assert run.stdout.startswith("a.xlsx was not written")
