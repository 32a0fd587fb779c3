"""Choosing a file, and saying how to read it."""

import re
from datetime import date

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.serving.http.page.actions import choose, download, drop
from tests.tables.books import workbook

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def test_a_dropped_file_asks_for_its_encoding_and_column_on_a_phone(visit, client, tmp_path):
    page = visit(client)
    page.set_viewport_size({"width": 320, "height": 640})
    drop(page, {"منشورات.csv": ("who,said\n" + f"sam,يا سلام {'ه' * 200}\n" * 100).encode("cp1256")})
    expect(page.locator("#file-problem")).to_contain_text("منشورات.csv is not utf-8 text")
    page.get_by_label("Encoding").select_option("cp1256")
    expect(page.locator("#file-status")).to_contain_text("Choose the column")
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#summary")).to_contain_text("of 100 rows")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert download(page, "CSV", tmp_path).read_text(encoding="utf-8").count("sam,يا سلام") == 100


def test_the_page_offers_the_sheets_and_names_what_it_leaves_out(visit, client, tmp_path):
    may = [["Survey"], ["ref", "remark"], [1, "Good soup"]]
    (tmp_path / "a.xlsx").write_bytes(workbook(may=may, june=[["Cold tea"], ["Loved the wait"]]))
    page = visit(client)
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("#file").set_input_files(tmp_path / "a.xlsx")
    expect(page.locator("#file-status")).to_contain_text("Choose the sheet")

    page.locator("#sheet").select_option("may")
    expect(page.locator("#left-out")).to_contain_text(re.compile(r"Left out: .*june.*in row 2", re.DOTALL))
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#summary")).to_contain_text("of 1 row")

    page.locator("#sheet").select_option("june")
    expect(page.locator("#file-status")).to_contain_text("set the header row to None")
    page.get_by_label("Header row").select_option("none")
    expect(page.locator("#summary")).to_contain_text("of 2 rows")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    sheet = openpyxl.load_workbook(download(page, "Excel workbook", tmp_path))["june"]
    assert [cell.value for cell in sheet["A"]] == ["text", "Cold tea", "Loved the wait"]


def test_a_sheet_that_was_found_is_named_and_any_header_row_can_be_chosen(visit, client):
    replies = [["Survey", "May"], ["who", "said"], ["sam", "Cold tea"]]
    page = visit(client)
    choose(page, "a.xlsx", workbook(notes=[["comment"], ["Read me"], ["first"]], replies=replies))
    expect(page.locator("#left-out")).to_contain_text(
        re.compile("Only the sheet .*notes.*Left out: .*replies")
    )
    page.locator("#sheet").select_option("replies")
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#rows")).to_contain_text("said")
    page.get_by_label("Header row").select_option(label="Row 2")
    expect(page.locator("#rows button")).to_have_text(["Cold tea"])
    expect(page.locator("#column option:checked")).to_have_text("said")


def test_numbers_and_dates_are_scored_only_if_the_user_insists(visit, client):
    page = visit(client)
    choose(page, "a.xlsx", workbook(may=[["review", "when", "said"], [4.5, date(2024, 3, 31), "Cold tea"]]))
    expect(page.locator("#file-status")).to_contain_text(re.compile("review.* holds numbers, such as .*4.5"))
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#file-status")).to_contain_text("holds dates")
    expect(page.locator("#results")).to_be_hidden()
    page.get_by_role("button", name="Score it anyway").click()
    expect(page.locator("#rows")).to_contain_text("2024-03-31")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_blank_first_header_cell_is_a_column_like_any_other(visit, client, tmp_path, name):
    rows = [[None, "said"], ["Cold tea", "Warm milk"], ["Hot soup", "Dry bread"]]
    page = visit(client)
    choose(
        page,
        name,
        workbook(may=rows) if name == "a.xlsx" else ",said\nCold tea,Warm milk\nHot soup,Dry bread",
    )
    expect(page.locator("#column option")).to_contain_text(["Choose", "Column 1 (unnamed)", "said"])
    page.get_by_label("Text column").select_option("0")
    expect(page.locator("#rows")).to_contain_text("Cold tea")
    sheet = openpyxl.load_workbook(download(page, "Excel workbook", tmp_path)).active
    assert [list(row[:2]) for row in sheet.values] == rows


def test_the_column_outlasts_a_change_of_encoding(visit, client):
    page = visit(client)
    choose(page, "a.csv", "text,said\nhello,يا سلام".encode("cp1256"))
    page.get_by_label("Encoding").select_option("cp1252")
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#rows")).to_contain_text("يا سلام".encode("cp1256").decode("cp1252"))
    page.get_by_label("Encoding").select_option("utf-8")
    expect(page.locator("#file-problem")).to_contain_text("is not utf-8")
    page.get_by_label("Encoding").select_option("cp1256")
    expect(page.locator("#rows button")).to_have_text("يا سلام")


def test_no_dropped_file_is_ignored(held, visit, serve):
    page = visit(serve(held))
    drop(page, {"slow.txt": b"the lift"})
    expect(page.locator("#progress-text")).to_have_text("0 of 1 row")
    drop(page, {"may.txt": b"Cold tea", "june.txt": b"Hot soup"})
    held.release.set()
    expect(page.locator("#rows button")).to_have_text(["Cold tea"])
    page.get_by_label("One of your 2 files").select_option(label="june.txt")
    expect(page.locator("#rows button")).to_have_text(["Hot soup"])
    expect(page.locator("#file-name")).to_have_text("june.txt")


def test_long_column_names_can_be_told_apart(visit, client):
    question = (
        "Thinking about your most recent visit to any one of our shops, what did you {} about the service?"
    )
    names = [question.format("like"), question.format("dislike"), "note", "note"]
    page = visit(client)
    choose(page, "a.xlsx", workbook(may=[names, ["fine"] * 4]))
    expect(page.locator("#file-status")).to_contain_text("Choose the column")
    openings = [option[:22] for option in page.locator("#column option").all_text_contents()[1:]]
    assert (len(set(openings)), "like" in openings[0], "dislike" in openings[1]) == (4, True, True)


def test_an_empty_file_and_a_picture_are_called_what_they_are(visit, client):
    page = visit(client)
    for name in ("a.csv", "a.txt", "a.xlsx", "a.json"):
        choose(page, name, b"")
        expect(page.locator("#file-problem")).to_contain_text(f"{name} is empty")
    for name in ("a.png", "a.csv"):
        drop(page, {name: PNG})
        expect(page.locator("#file-problem")).to_contain_text(f"{name} is an image, not a table")
