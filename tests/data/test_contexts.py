"""A file's contexts, as training, evaluation and marking all read them."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deadpan import DeadpanError
from deadpan.data.datasets import ReadOptions, load_dataset
from tests import tiny
from tests.tables.books import workbook

TURNS = ["it's late, \\ again", 'a "bus"\nيا سلام 🙄']
FIRST, SECOND = 1234567890123456789, 1234567890987654321


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def contexts(path, column, **options):
    dataset = load_dataset(str(path), ReadOptions(context_column=column, **options))
    return [list(row.context) for row in dataset.examples]


def export(rows, header=("id", "parent_id", "text")):
    return tiny.write_csv(Path("posts.csv"), [(*row, 1) for row in rows], header=(*header, "label"))


@pytest.mark.parametrize("cell", [json.dumps(TURNS), str([*TURNS, None]), str(np.array(TURNS, dtype=object))])
def test_a_list_written_into_a_cell_is_turns(cell):
    assert contexts(export([("great", cell), ("fine", "[]")], ("text", "before")), "before") == [TURNS, []]


@pytest.mark.parametrize("cell", ["[deleted]", "[1]", "[sic] he said [twice]", "['a' or 'b']", "['a', 'b'"])
def test_a_text_that_only_looks_like_a_list_stays_a_text(cell):
    assert contexts(export([("a", cell), ("b", "so late")], ("text", "before")), "before")[0] == [cell]


def test_json_and_parquet_hold_real_lists():
    records = [{"text": "great", "label": 1, "before": turns} for turns in (TURNS, None)]
    Path("a.json").write_text(json.dumps(records))
    pq.write_table(pa.Table.from_pylist(records), "a.parquet")
    assert contexts("a.json", "before") == contexts("a.parquet", "before") == [TURNS, []]
    Path("a.json").write_text(json.dumps([*records, records[0] | {"before": [{"text": "x"}]}]))
    with pytest.raises(DeadpanError, match="line 3: the context is neither"):
        contexts("a.json", "before")


def test_a_context_is_read_only_when_asked_for_and_only_the_first_file_must_have_it():
    path = export([("great", "so late")], ("text", "context"))
    assert contexts(path, None) == contexts(path, "context", context=False) == [[]]
    assert contexts(path, "before", columns_required=False) == [[]]
    for column, message in ("before", "no column 'before'"), ("text", "both come"), ("label", "same column"):
        with pytest.raises(DeadpanError, match=message):
            contexts(path, column)


@pytest.mark.parametrize(
    ("ids", "parents"),
    [
        ((1, 2), (1, 2)),
        ((1, 2), (1.0, 2.0)),
        (("abc", "xyz"), ("t3_abc", "t1_xyz")),
        (("t3_abc", "t1_abc"), ("t3_abc", "t1_abc")),
        (("12e45", "12e46"), ("12e45", "12e46")),
        (("top", "next"), ("top", "next")),
        ((FIRST, FIRST + 1), (FIRST, FIRST + 1)),
        ((FIRST, SECOND), (float(FIRST), float(SECOND))),
        ((float(FIRST), float(SECOND)), (FIRST, SECOND)),
    ],
)
def test_parents_are_looked_up_wherever_they_are_in_the_file(ids, parents):
    rows = [
        (7, parents[1], "third"),
        (ids[0], "NA", "first"),
        (ids[1], parents[0], "second"),
        (8, "x", "lost"),
    ]
    path = export(rows, ("id", "reply_to", "text"))
    assert contexts(path, "reply_to") == [["first", "second"], [], ["first"], []]


def test_a_workbook_keeps_fifteen_digits_of_an_id_and_a_parent_needs_no_label():
    header = ["id", "tweet_id", "in_reply_to_status_id", "text", "label"]
    rows = [[1, str(FIRST), None, "first", None], [2, str(SECOND), 1.23456789012345e18, "second", 1]]
    Path("a.xlsx").write_bytes(workbook(posts=[header, *rows]))
    assert contexts("a.xlsx", "in_reply_to_status_id") == [["first"]]


def test_an_id_that_could_be_several_posts_is_none_of_them(caplog):
    rows = [
        (FIRST, "", "a"),
        (FIRST + 1, "", "b"),
        (5, "", "c"),
        (5, "", "d"),
        (6, float(FIRST), "e"),
        (7, 5, "f"),
    ]
    assert contexts(export(rows), "parent_id") == [[]] * 6
    assert "0 of 2 replies" in caplog.text


def test_a_cycle_ends_and_a_deep_thread_keeps_its_latest_turns():
    assert contexts(export([(1, 2, "a"), (2, 1, "b"), (3, 3, "c")]), "parent_id") == [["b"], ["a"], []]
    deep = contexts(export([(n, n - 1, f"turn {n}") for n in range(100)]), "parent_id")
    assert deep[-1] == [f"turn {n}" for n in range(83, 99)]


@pytest.mark.parametrize(
    ("header", "parent", "message"),
    [
        (("key", "before", "text"), "t1_abc", "holds ids"),
        (("key", "parentId", "text"), "abc", "holds ids"),
        (("id", "before", "text"), "['11', '12']", "holds ids"),
        (("id", "parent_id", "text"), "1.23457E+18", "line 2.*lost digits"),
    ],
)
def test_ids_that_cannot_be_looked_up_are_never_read_as_texts(header, parent, message):
    with pytest.raises(DeadpanError, match=message):
        contexts(export([(1, parent, "great")], header), header[1])


def test_one_word_contexts_are_texts():
    assert contexts(export([(1, "Monday", "great")], ("id", "before", "text")), "before") == [["Monday"]]
