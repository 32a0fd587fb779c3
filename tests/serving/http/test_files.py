"""The routes behind the page's files."""

import io
import json
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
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
    [outline] = read(client, "a.csv", content)
    released = {"columns": ["who", "said"], "examples": ["sam", "oh great"], "column": None, "rows": 2}
    assert outline.items() >= released.items()
    assert read(client, "a.csv", content, column=1)[1:] == ["", "oh great"]
    assert "no column 3" in read(client, "a.csv", content, column=2).json()["detail"]


def test_the_sheet_and_header_are_chosen_for_reading_and_writing(client):
    book = workbook(may=[["text"], ["hi"]], june=[["text"], ["oh great"]])
    assert read(client, "a.xlsx", book) == [{"sheets": ["may", "june"], "sheet": None}]
    outline, *texts = read(client, "a.xlsx", book, sheet="june", no_header=True)
    assert (outline["sheet"], outline["sheets"], texts) == ("june", ["may", "june"], ["text", "oh great"])
    marked = write(client, "a.xlsx", book, [["x", 1, None]] * 2, format="csv", sheet="june", no_header=True)
    assert marked.text == "text,label,score,error\ntext,x,1.0,\noh great,x,1.0,\n"


NUMBERED = {
    "plain.csv": (b"text\noh\n\nah\n", [2, 4]),
    "breaks.csv": (b'id,"the\nnote",text\n1,,"oh\r\ngreat\nagain"\n2,,ah\n', [2, 3]),
    "separator.csv": (b"sep=;\nid;text\n1;oh\n2;ah\n", [2, 3]),
    "title.xlsx": (workbook(may=[["Survey"], [], ["id", "text"], [1, "oh\nno"], [], [2, "ah"]]), [4, 6]),
    "lines.txt": (b"oh\n\nah\n", [1, 2, 3]),
}


@pytest.mark.parametrize("name", NUMBERED)
def test_rows_have_their_spreadsheets_numbers(client, name):
    content, numbers = NUMBERED[name]
    assert [row["number"] for row in read(client, name, content, numbered=True)[1:]] == numbers


@pytest.mark.parametrize("opening", [b"", b"sep=,\n"])
def test_a_header_row_is_chosen_by_its_number(client, opening):
    content = opening + b"Survey,May\n\nwho,said\nsam,oh great\n"
    outline, *texts = read(client, "a.csv", content, header_row=3, column=1)
    assert (outline["columns"], outline["title_ends"], texts) == (["who", "said"], 2, ["oh great"])
    assert "has nothing in the row" in read(client, "a.csv", content, header_row=2).text


KINDS = {
    "numbers": [7, -0.5, "1,200.50", "$3", "12%", "1.2E+18", "+44 20 7946 0000", "٣٫٥"],
    "dates": [
        "2024-03-31T10:00:00Z",
        "31/3/24 9:05 pm",
        "5 March 2024",
        "Mar 5, 2024",
        "Sun Mar 31 10:00:00 +0000 2024",
        "Sun, 31 Mar 2024 10:00:00 GMT",
    ],
    "links": ["https://example.com/a"],
    "texts": ["10/10 would wait again", "🙄", ":-)", "May the bus come", "https://example.com/a wow", None],
}


def test_what_each_column_holds_is_told(client):
    cells = [(kind, cell) for kind, examples in KINDS.items() for cell in examples]
    row = {f"c{index}": cell for index, (_, cell) in enumerate(cells)}
    assert read(client, "a.jsonl", json.dumps(row).encode())[0]["kinds"] == [kind for kind, _ in cells]


def test_a_request_whose_client_has_left_is_not_worked_on(serve, held, until):
    client = serve(held)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(read, client, "a.jsonl", b'{"text": []}')  # Its reason comes from the model.
        until(lambda: held.calls)
        with pytest.raises(httpx.ReadTimeout):
            client.post("/page/read", files={"file": ("a.csv", POSTS)}, timeout=httpx.Timeout(60, read=0.2))
        until(lambda: 'places{queue="file"} 2' in client.get("/metrics").text)
        held.release.set()
        assert first.result()[0]["rows"] == 1
    until(lambda: 'route="/page/read",status="499"' in client.get("/metrics").text)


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
    "empty.xlsx": (b"", 422, "is empty"),
    "blank.txt": (b"\xef\xbb\xbf \r\n\r\n", 422, "is empty"),
    "photo.csv": (b"\xff\xd8\xff\xe0", 422, "is an image"),
    "report.pdf": (b"%PDF-1.7", 422, "is a PDF"),
    "posts.csv.gz": (b"\x1f\x8b\x08", 422, "is a compressed file"),
    "workbook.csv": (workbook(may=[["text"]]), 422, "is a workbook"),
    "notes.docx": (packed(0), 422, "Choose a file of posts"),
    "lists.json": (b'{"a": [{"text": "oh"}], "b": [{"text": "ah"}]}', 422, "Keep one."),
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
    monkeypatch.setattr("deadpan.serving.http.files.upload.MAX_FILE_ROWS", 100)
    monkeypatch.setattr("deadpan.serving.http.files.routes.MAX_FILE_BYTES", 10_000)
    content, status, cause = REFUSED[name]
    answer = read(client, name, content)
    assert (answer.status_code, name in answer.text, cause in answer.text) == (status, True, True), (
        answer.text
    )
    assert "--" not in answer.text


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
