"""The routes behind the page's files."""

import io
import json
import tempfile
import zipfile

import psutil
import pytest

from tests.tables.books import workbook

POSTS = 'Export\nid;Tweet;label\n007;"oh great; the bus";1\n8;;\n9;يا سلام 🙄;0\n'.encode()


def read(client, name, content, **query):
    answer = client.post("/page/read", params=query, files={"file": (name, content)})
    return list(map(json.loads, answer.content.splitlines())) if answer.is_success else answer


def write(client, name, content, marks, **query):
    lines = "\n".join(map(json.dumps, marks)).encode()
    return client.post(
        "/page/write", params=query, files={"file": (name, content), "marks": ("marks", lines)}
    )


@pytest.mark.parametrize(
    ("format", "output", "options"),
    [
        ("csv", "a.csv", []),
        ("excel-csv", "a.csv", ["--output-encoding", "utf-8-sig"]),
        ("json", "a.json", []),
        ("jsonl", "a.jsonl", []),
    ],
)
def test_a_download_is_what_the_command_writes(client, cli, sample_model, tmp_path, format, output, options):
    (tmp_path / "posts.csv").write_bytes(POSTS)
    cli("predict", "-i", tmp_path / "posts.csv", "-o", tmp_path / output, "--model", sample_model, *options)
    outline, *texts = read(client, "posts.csv", POSTS)
    assert (outline["columns"], outline["column"], outline["rows"]) == (["id", "Tweet", "label"], 1, 3)
    found = client.post("/v1/predict", json={"texts": texts}).json()["predictions"]
    marks = [[row["label"], row["score"], row["error"]] for row in found]
    assert write(client, "posts.csv", POSTS, marks, format=format).content == (tmp_path / output).read_bytes()


def test_an_unusual_column_is_asked_for(client):
    content = b"who,said\nsam,\nkim,oh great\n"
    assert read(client, "a.csv", content) == [
        {"columns": ["who", "said"], "examples": ["sam", "oh great"], "column": None, "rows": 2}
    ]
    assert read(client, "a.csv", content, column=1)[1:] == ["", "oh great"]
    assert "no column 3" in read(client, "a.csv", content, column=2).json()["detail"]


def test_the_sheet_and_header_are_chosen_for_reading_and_writing(client):
    book = workbook(may=[["text"], ["hi"]], june=[["text"], ["oh great"]])
    assert read(client, "a.xlsx", book) == [{"sheets": ["may", "june"], "sheet": None}]
    outline, *texts = read(client, "a.xlsx", book, sheet="june", no_header=True)
    assert (outline["sheet"], outline["sheets"], texts) == ("june", ["may", "june"], ["text", "oh great"])
    marked = write(client, "a.xlsx", book, [["x", 1, None]] * 2, format="csv", sheet="june", no_header=True)
    assert marked.text == "text,label,score,error\ntext,x,1.0,\noh great,x,1.0,\n"


def test_cells_that_no_request_could_carry_come_with_their_reason(client):
    content = "\n".join(json.dumps({"text": text}) for text in (["oh"], "a" * 1_000_001, 7, "\ud83d", None))
    listed, long, *others = read(client, "a.jsonl", content.encode())[1:]
    assert ("found list" in listed["error"], "1,000,001" in long["error"]) == (True, True)
    assert others == ["7", "\ud83d", None]


def packed(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", "")
        archive.filelist[0].file_size = size
    return file.getvalue()


REFUSED = {
    "a.parquet": (b"PAR1", 422, "Save it as .csv"),
    "cp1256.csv": ("text\nيا سلام".encode("cp1256"), 422, "Choose its encoding"),
    "broken.csv": (b"id,text\n1,Oh, great\n", 422, "line 2: found 3 fields"),
    "renamed.xlsx": (b"text\n", 422, "cannot be read as a workbook"),
    "vast.xlsx": (packed(600_000_000), 422, "limit of 500,000,000"),
    "deep.jsonl": (b'{"text":' + b"[" * 5000, 422, "limit of 100 levels"),
    "tall.txt": (b"oh\n" * 101, 413, "limit of 100 rows"),
    "large.txt": (b"a" * 10_001, 413, "limit of 10,000 bytes"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(client, monkeypatch, name):
    monkeypatch.setattr("deadpan.serving.http.files.MAX_FILE_ROWS", 100)
    monkeypatch.setattr("deadpan.serving.http.files.MAX_FILE_BYTES", 10_000)
    content, status, cause = REFUSED[name]
    answer = read(client, name, content)
    assert (answer.status_code, name in answer.text, cause in answer.text) == (status, True, True), (
        answer.text
    )


@pytest.mark.parametrize(
    "marks", [[[None] * 3] * 2, [[None] * 3] * 4, [["a", "b"]] * 3], ids=["few", "many", "odd"]
)
def test_marks_must_fit_the_rows(client, marks):
    assert write(client, "a.csv", POSTS, marks, format="csv").status_code == 422


def test_a_malformed_form_is_refused(client):
    for content_type in ("multipart/form-data; boundary=b", "multipart/form-data", "text/csv"):
        assert client.post(
            "/page/read", content=POSTS, headers={"Content-Type": content_type}
        ).is_client_error


def test_no_file_outlives_its_request(client, tmp_path, monkeypatch, until):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    content = b"text\n" + b"a" * 2_000_000  # Too large to be held in memory, and to be written to a cell.
    assert read(client, "a.csv", content)[0]["rows"] == 1
    assert write(client, "a.csv", content, [[None] * 3], format="csv").is_success
    assert "Excel holds at most" in write(client, "a.csv", content, [[None] * 3], format="xlsx").text
    assert list(tmp_path.iterdir()) == []
    until(lambda: not any(str(tmp_path) in file.path for file in psutil.Process().open_files()))
