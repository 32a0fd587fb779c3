"""Sheets, titles and missing headers, in each command that reads a file."""

import io
import json
import sys
from pathlib import Path

import psutil
import pytest

from tests import tiny
from tests.tables.books import ods, workbook

MODEL = Path(__file__).parents[1] / "formats" / "model-v1"
POSTS = tiny.posts(120)
REVIEWS = [["ref", "text"], [1, "Loved the two hour wait"], [2, "Good soup"]]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def predict(cli):
    def run(name, content, *options):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("predict", "-i", name, "--model", MODEL, *options)

    return run


def kept(outcome):
    assert outcome.status == 0, outcome.err
    return [line.rsplit(",", 3)[0] for line in outcome.out.splitlines()]


COMMANDS = {
    "predict": lambda file: ["predict", "-i", file, "--model", MODEL, "--format", "jsonl"],
    "explain": lambda file: ["explain", "-i", file, "--model", MODEL, "--json"],
    "evaluate": lambda file: ["evaluate", file, "--model", MODEL, "--json"],
    "calibrate": lambda file: ["calibrate", file, "--model", MODEL, "--out", Path(file).stem],
    "audit": lambda file: ["audit", file, "other.csv", "--json"],
    "analyse": lambda file: ["analyse", "divergence", file, "other.csv", "--json"],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_sheet_without_a_header_gives_what_a_clean_file_does(cli, command):
    tiny.write_csv(Path("clean.csv"), POSTS)
    tiny.write_csv(Path("other.csv"), tiny.posts(60, opening="my"))
    Path("book.xlsx").write_bytes(workbook(cover=REVIEWS, May=POSTS))

    clean = cli(*COMMANDS[command]("clean.csv"))
    chosen = cli(*COMMANDS[command]("book.xlsx"), "--sheet", "may", "--no-header")

    assert (clean.status, chosen.status) == (0, 0), chosen.err
    assert "read the sheet 'May', and left out 'cover'" in chosen.err
    if command == "predict":
        assert [json.loads(line)["score"] for line in chosen.out.splitlines()] == [
            json.loads(line)["predicted_score"] for line in clean.out.splitlines()
        ]
    elif command == "calibrate":
        heads = [json.loads(Path(name, "deadpan.json").read_bytes())["heads"] for name in ("book", "clean")]
        assert heads[0] == heads[1]
    else:
        assert chosen.out.replace("book.xlsx", "clean.csv") == clean.out


@pytest.mark.parametrize(("name", "make"), [("a.xlsx", workbook), ("a.ods", ods)])
def test_a_sheet_is_never_left_out_in_silence(predict, name, make):
    book = make(front=[["Issue", "Review"], [4, "Draft"]], rest=[["ref", "remark"], [1, "Good soup"]])
    warning = f"warning: {name}: read the sheet 'front', and left out 'rest'. Choose another with --sheet."
    assert warning in predict(name, book).err
    assert kept(predict(name, book, "--text-column", "remark")) == ["ref,remark", "1,Good soup"]


def test_a_hidden_sheet_is_named_and_can_be_chosen(predict):
    book = workbook(shown=REVIEWS, hidden=[["text"], ["psst"]])
    assert "left out 'hidden'" in predict("a.xlsx", book).err
    assert kept(predict("a.xlsx", book, "--sheet", "hidden")) == ["text", "psst"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.xlsx", workbook(a=REVIEWS, b=REVIEWS), [], "sheets 'a', 'b'. Choose one with --sheet"),
        ("a.xlsx", workbook(a=[["x"]], b=[["y"]]), [], "sheets 'a', 'b'. Choose one with --sheet"),
        ("a.xlsx", workbook(a=REVIEWS), ["--sheet", "c"], "no sheet 'c' that holds data"),
        ("a.csv", "text\nhi\n", ["--sheet", "c"], "has no sheets"),
        ("a.csv", "Good soup\nCold tea\n", [], "give --no-header"),
        ("a.csv", "Ann Lee,Good soup\nBo Li,Cold tea\n", ["--no-header"], "Give its number"),
        ("a.csv", "Good soup\nOh, cold tea\nFine\n", ["--no-header"], "name the file .txt"),
        ("a.csv", "Survey,\nref,remark\n1,Good soup\n", [], "header reads 'ref', 'remark'"),
        ("a.csv", "Survey, May\nref,who,remark\n1,Ann,Good soup\n", [], "reads 'ref', 'who', 'remark'"),
        ("a.csv", "Comments,\nref,remark\n1,Good soup\n", [], "header reads 'ref', 'remark'"),
        ("a.csv", "text\nhi\n", ["-o", "b.xls"], "Write .xlsx instead"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubt_is_a_message_that_says_what_to_do(predict, name, content, options, message):
    outcome = predict(name, content, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("Good soup; hot\ntext\nFine\n", [], ["text", "Good soup; hot", "text", "Fine"]),
        ("1;Good soup\n2;Cold tea\n", [], ["column_1,column_2", "1,Good soup", "2,Cold tea"]),
        ("Ann Lee,Good soup\n", ["--text-column", "2"], ["column_1,column_2", "Ann Lee,Good soup"]),
    ],
)
def test_without_a_header_every_row_is_scored(predict, cli, content, options, rows):
    outcome = predict("a.csv", content, "--no-header", *options)
    assert kept(outcome) == rows
    text = rows[1].split(",")[-1]
    alone = cli("predict", text, "--model", MODEL, "--format", "csv")
    scores = [float(each.out.splitlines()[1].split(",")[-2]) for each in (outcome, alone)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_a_pipe_without_a_header_is_a_table_if_a_column_is_named(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1,text\n")))
    outcome = cli("predict", "--no-header", "--text-column", "2", "--model", MODEL)
    assert kept(outcome) == ["column_1,column_2", "1,text"]


@pytest.mark.parametrize("extension", ["csv", "json", "jsonl", "parquet"])
def test_the_input_is_closed_before_it_is_replaced(cli, monkeypatch, extension):
    path, rename = Path(f"a.{extension}").resolve(), Path.replace
    cli("predict", "hi", "-o", path, "--model", MODEL)

    def as_on_windows(draft, target):
        if str(target) in [file.path for file in psutil.Process().open_files()]:
            raise PermissionError("The file is in use")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert cli("predict", "-i", path, "-o", path, "--model", MODEL).status == 0
    assert b"predicted_score" in path.read_bytes()


def test_json_beside_other_lists_names_them_and_is_not_written_over(predict):
    content = json.dumps({"data": [{"text": "hi"}], "includes": {"users": [{"name": "Ann"}]}})
    assert "'$.data' is read, and not '$.includes.users'" in predict("a.json", content).err
    assert "would lose" in predict("a.json", content, "-o", "a.json").err


def test_a_carriage_return_that_may_end_a_row_is_named(predict):
    outcome = predict("a.csv", "id,text\n1,Good\rwell, fine\n")
    assert kept(outcome) == ["id,text", "1,Good", "well, fine"]
    assert "warning: a.csv: Line 2 has a lone carriage return" in outcome.err
