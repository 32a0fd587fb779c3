import io
import logging
from pathlib import Path

import pytest

from deadpan.data.datasets import Example, ReadOptions, load_dataset, stream_texts
from deadpan.data.specs import parse_spec
from deadpan.errors import DeadpanError


@pytest.fixture(autouse=True)
def _in_a_folder_with_posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text("text,label,mood\n Oh good ,1,None\nnull,0,\n,1,joy\n")


def test_blank_rows_are_counted_and_left_out_but_none_is_a_label(caplog):
    with caplog.at_level(logging.INFO):
        assert load_dataset("posts.csv@mood").examples == [Example(" Oh good ", "None")]
    assert "left out 2 of 3 rows" in caplog.text


def test_a_column_in_the_spec_wins_over_the_option():
    dataset = load_dataset("posts.csv@label", ReadOptions(label_column="mood"))
    assert dataset.examples == [Example(" Oh good ", "1"), Example("null", "0")]


@pytest.mark.parametrize("name", ["posts.csv@mood.csv", "semeval18:test.csv", "me@work.csv"])
def test_an_existing_file_wins_whatever_its_name(name):
    Path(name).write_text("text,label,mood\nmine,1,joy\n")
    assert load_dataset(name).examples == [Example("mine", "1")]
    assert load_dataset(f"{name}@mood").examples == [Example("mine", "joy")]


def test_a_folder_does_not_hide_the_corpus_of_its_name():
    Path("qadi").mkdir()
    assert parse_spec("qadi").corpus.name == "qadi"


def test_split_and_task_come_in_either_order():
    spec = parse_spec("semeval18:test@kind")
    assert (spec.corpus.name, spec.split, spec.column) == ("semeval18", "test", "kind")
    assert parse_spec("semeval18@kind:test") == spec


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"text,label,mood\nsure,1,joy\n")))
    assert load_dataset("-@mood").examples == [Example("sure", "joy")]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("post.csv", "Did you mean posts.csv"),
        ("semeval2018:test", "Did you mean semeval18"),
        ("semeval18:dev", "no split 'dev'.*train, test"),
        ("arsarcasm-v2@mood", "no task 'mood'.*sarcasm, sentiment, dialect"),
        ("posts.csv@tone", "no column 'tone'"),
        ("posts.csv@text", "the same column"),
        (".", "is a folder"),
    ],
)
def test_a_mistyped_spec_says_what_there_is(spec, message):
    with pytest.raises(DeadpanError, match=message):
        load_dataset(spec)


def test_texts_need_no_labels():
    Path("lines.txt").write_text("first one\n\nsecond one\n")
    assert list(stream_texts("lines.txt")) == ["first one", "second one"]
    assert list(stream_texts("posts.csv", ReadOptions("mood"))) == ["None", "joy"]


def test_a_list_is_not_read_as_a_text():
    Path("words.jsonl").write_text('{"text": ["oh", "good"], "label": 1}')
    with pytest.raises(DeadpanError, match="line 1: 'text' holds a list"):
        load_dataset("words.jsonl")
