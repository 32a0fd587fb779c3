"""Small files that hold vast tables."""

import io
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

MODEL = "tests/formats/model-v1"
STRINGS = (
    f'<Relationship Id="s" Type="{REL_NS}/sharedStrings" Target="/strings.xml"/></Relationships>'.encode()
)


@pytest.fixture
def refusal(cli, request):
    def run(path):
        outcome = cli("predict", "-i", path, "--model", request.config.rootpath / MODEL)
        assert (outcome.status, outcome.out) == (2, "")
        return outcome.err

    return run


def test_a_line_of_separators_is_refused(refusal, tmp_path):
    (tmp_path / "a.csv").write_text("text" + "," * 1_000_000 + "\noh\n")
    assert "a.csv, line 1: 1,000,001 fields, past the limit of 16,384" in refusal(tmp_path / "a.csv")


def test_a_sheet_of_blank_cells_is_refused(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr("deadpan.tables.workbooks.limits.MAX_CELLS", 50_000)
    book = openpyxl.Workbook()
    for _ in range(10):
        book.active.append({"A": "text", "XFD": "far"})
    book.save(tmp_path / "a.xlsx")
    assert "a.xlsx, line 4: the sheet goes past the limit of 50,000 cells" in refusal(tmp_path / "a.xlsx")


def test_a_text_counts_each_time_that_a_sheet_repeats_it(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr("deadpan.tables.workbooks.limits.MAX_UNPACKED_BYTES", 100_000)
    book = openpyxl.Workbook()
    for cell in ["text", *[0] * 10]:
        book.active.append([cell])
    book.save(plain := io.BytesIO())
    # As Excel stores it: once, with each cell holding its number.
    with ZipFile(plain) as source, ZipFile(tmp_path / "a.xlsx", "w") as shared:
        for name in source.namelist():
            shared.writestr(
                name, source.read(name).replace(b't="n"', b't="s"').replace(b"</Relationships>", STRINGS)
            )
        shared.writestr("strings.xml", f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"a" * 30_000}</t></si></sst>')
    assert "100,000 characters" in refusal(tmp_path / "a.xlsx")
