import io
import json
import os
import sys
from pathlib import Path

import openpyxl
import pytest

from deadpan.data.datasets import ReadOptions
from deadpan.errors import DeadpanError
from deadpan.model import marking
from deadpan.model.detector import Detector
from deadpan.model.prediction import Prediction
from deadpan.tables import Row, Table


class FakeDetector:
    """Finds "great" sarcastic, and knows one auxiliary task."""

    reads_context = False

    def predict(self, texts, contexts=None, *, tasks=()):
        if set(tasks) - {"dialect"}:
            raise DeadpanError("No such task.")
        return [self.judge(text, tasks) for text in texts]

    def judge(self, text, tasks):
        if not (text and text.strip()):
            return Prediction(error="blank")
        label, score = ("sarcastic", 0.75) if "great" in text else ("literal", 0.25)
        return Prediction(
            label=label,
            score=score,
            probabilities={"literal": 1 - score, "sarcastic": score},
            truncated=len(text) > 50,
            warning="Not English." if text.startswith("يا") else None,
            auxiliary={task: Prediction(label="gulf", score=0.5) for task in tasks},
        )


@pytest.fixture(autouse=True)
def _fake_detector_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(Detector, "load", lambda path, **options: FakeDetector())
    monkeypatch.chdir(tmp_path)


def posts(content, name="posts.csv"):
    Path(name).write_text(content, encoding="utf-8")
    return name


def test_texts_print_as_an_aligned_table(cli):
    assert cli("predict", "oh great 🙄", "fine").out.splitlines() == [
        "text         label      score  error",
        "oh great 🙄  sarcastic  0.750",
        "fine         literal    0.250",
    ]


def test_a_table_shows_markup_and_escape_codes_as_text(cli):
    assert r"[red]hi[/b] \x1b[2J\n\u202e" in cli("predict", "[red]hi[/b] \x1b[2J\n\u202e").out


def test_texts_as_jsonl_carry_the_whole_prediction(cli):
    assert json.loads(cli("predict", "great", "--format", "jsonl").out) == {
        "text": "great",
        "label": "sarcastic",
        "score": 0.75,
        "probabilities": {"literal": 0.25, "sarcastic": 0.75},
        "truncated": False,
        "warning": None,
        "error": None,
        "tag": None,
    }


def test_a_file_keeps_its_columns_and_rows_and_is_summed_up(cli):
    long = "x" * 51
    outcome = cli("predict", "-i", posts(f"id, Tweet\n007,=great\n2,\n\n3,{long}\n4,يا\n"), "-o", "out.csv")
    assert Path("out.csv").read_bytes().decode() == (
        "id, Tweet,label,score,error\n007,=great,sarcastic,0.75,\n2,,,,blank\n"
        f"3,{long},literal,0.25,\n4,يا,literal,0.25,\n"
    )
    assert (outcome.status, outcome.out) == (0, "")
    assert outcome.err == "warning: Not English. (1 of 4 rows)\nRows: 4; unscored: 1; truncated: 1.\n"


@pytest.mark.parametrize(
    ("header", "prefix"),
    [("text,SCORE", "predicted_"), ("text,label,Predicted_Label", "predicted_predicted_")],
)
def test_new_columns_never_take_a_name_in_use(cli, header, prefix):
    assert cli("predict", "-i", posts(header)).out == f"{header},{prefix}label,{prefix}score,{prefix}error\n"


def test_a_task_adds_two_columns(cli):
    assert cli("predict", "hi", "", "--task", "dialect", "--format", "csv").out == (
        "text,label,score,error,dialect_label,dialect_score\nhi,literal,0.25,,gulf,0.5\n,,,blank,,\n"
    )


def test_piped_lines_are_read_unasked(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\ngreat\n")))
    assert cli("predict").out == "text,label,score,error\n,,,blank\ngreat,sarcastic,0.75,\n"


def test_null_and_nan_are_not_scored_as_words(cli):
    name = posts('{"text": null}\n{"text": NaN}\n{"text": "nan"}\n{"text": "fun \\ud83d"}', "posts.jsonl")
    lines = cli("predict", "-i", name, "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["label"] for line in lines] == [None, None, "literal", "literal"]


def test_a_csv_for_excel_starts_with_one_byte_order_mark(cli):
    cli("predict", "رائع", "-o", "out.csv", "--output-encoding", "utf-8-sig")
    assert Path("out.csv").read_bytes().decode() == "\ufefftext,label,score,error\nرائع,literal,0.25,\n"


def test_the_output_may_be_the_input(cli):
    cli("predict", "-i", posts("id,text\n" + "1,great\n" * 5000), "-o", "posts.csv")
    assert Path("posts.csv").read_text() == "id,text,label,score,error\n" + "1,great,sarcastic,0.75,\n" * 5000


def test_an_input_that_holds_more_than_its_table_is_not_written_over(cli):
    cli("predict", "great", "-o", "posts.xlsx")
    for name in ("posts.xlsx", posts("My title\nid,text\n1,hi\n")):
        before = Path(name).read_bytes()
        assert "would lose" in cli("predict", "-i", name, "-o", f"./{name}").err
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hi", "-i", "posts.csv"], "Give one or the other"),
        (["-i", "missing.csv"], "missing.csv does not exist"),
        (["-i", "posts.csv", "--text-column", "words"], "no column 'words'"),
        (["-i", "posts.csv", "--task", "mood"], "No such task"),
        (["hi", "-o", "out.pdf"], "Use one of .csv"),
        (["hi", "-o", "out.csv", "--format", "jsonl"], "disagrees with --format"),
        (["hi", "-o", "missing/out.csv"], "missing/out.csv was not written"),
        (["hi", "-o", "missing/out.xlsx"], "missing/out.xlsx was not written"),
        (["🙄", "-o", "out.csv", "--output-encoding", "cp1256"], "cp1256 cannot store"),
        (["hi", "--output-encoding", "nope"], "Unknown encoding"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(cli, arguments, message):
    posts("text\nhi\n")
    outcome = cli("predict", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert [path.name for path in Path().iterdir()] == ["posts.csv"]


def test_a_closed_pipe_ends_quietly(cli, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        outcome = cli("predict", "-i", posts("text\nhi\n"))
    assert (outcome.status, outcome.err) == (0, "")


@pytest.mark.parametrize(
    ("text", "rows_read"), [("short", marking.CHUNK_ROWS), ("a" * 1_000_000, 4)], ids=["n", "size"]
)
def test_rows_are_read_one_bounded_chunk_at_a_time(text, rows_read):
    rows = (Row(line, [text]) for line in range(10_000))
    marked, _ = marking.mark_table(FakeDetector(), Table("posts", ("text",), rows))
    assert len(next(iter(marked.chunks))) == next(rows).line == rows_read


def test_mark_file_converts_and_reports_progress():
    seen = []
    marking.mark_file(
        FakeDetector(),
        posts("Export\nid,blurb\n1,great\n"),
        "out.xlsx",
        ReadOptions("blurb"),
        on_progress=lambda tally: seen.append((tally.rows, tally.total)),
    )
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1] == (
        "1",
        "great",
        "sarcastic",
        0.75,
        None,
    )
    assert seen == [(0, 1), (1, 1)]


def test_awkward_cells_keep_their_rows_under_a_real_model():
    detector = Detector(Path(__file__).parents[1] / "formats" / "model-v1", "cpu", 1, None)
    errors = [
        ("oh great " * 2000, None),
        ("null", None),
        (7, None),
        (None, "the text is missing"),
        ("  ", "the text is empty"),
        ("\u0670\u0640 #not", "the text is empty after cleaning"),
        (["oh", "great"], "expected text, found list"),
        ({"body": "oh great"}, "expected text, found dict"),
    ]
    name = posts("\n".join(json.dumps({"text": text}) for text, _ in errors), "posts.jsonl")

    tally = marking.mark_file(detector, name, "marked.jsonl")

    rows = list(map(json.loads, Path("marked.jsonl").read_text(encoding="utf-8").splitlines()))
    assert [(row["text"], row["error"]) for row in rows] == errors
    assert [row["score"] is None for row in rows] == [error is not None for _, error in errors]
    assert (tally.unscored, tally.truncated) == (5, 1)
