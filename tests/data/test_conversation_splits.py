"""A file's conversations, through the splits of a training run."""

import random

import pytest

from deadpan.data.preparation import prepare
from deadpan.data.settings import DataSettings
from tests import tiny

HEADER = ("id", "parent_id", "text", "label")


def replies(thread, count, parent):
    """A text's first word is its thread's. Some reply to the top of it, and some to the reply before."""
    draw, ids = random.Random(thread), [f"{thread}{n}" for n in range(count)]
    return [
        (id, draw.choice([parent, ids[n - 1]]) if n else parent, f"{thread} says {tiny.WORDS[n]}", n % 2)
        for n, id in enumerate(ids)
    ]


def split(tmp_path, rows, header=HEADER, **settings):
    path = tiny.write_csv(tmp_path / "posts.csv", rows, header=header)
    data = prepare(DataSettings(data=[str(path)], context_column=header[1], test_share=0.2, **settings))
    return data.tasks[0].train.texts, data.tasks[0].dev.texts, data.test.texts


def assert_apart(sides):
    threads = [{text.split()[0] for text in side} for side in sides]
    assert [*map(len, threads)] == [22, 2, 6]
    assert len(set.union(*threads)) == 30


@pytest.mark.parametrize("root", ["has text", "is blank", "is absent"])
@pytest.mark.parametrize("no_parent", ["", "0", "-1"])
def test_a_thread_is_in_one_of_train_dev_and_test(tmp_path, root, no_parent):
    rows = []
    for thread in tiny.WORDS[:30]:
        if root != "is absent":
            rows.append((f"{thread}top", no_parent, f"{thread} begins" * (root == "has text"), ""))
        rows += replies(thread, 6, f"t3_{thread}top")
    assert_apart(split(tmp_path, rows))


def test_replies_to_one_text_are_in_one_of_train_dev_and_test(tmp_path):
    rows = [(id, f"{text.split()[0]} begins", text, label) for id, _, text, label in many_threads()]
    assert_apart(split(tmp_path, rows, ("id", "before", "text", "label")))


def many_threads():
    return [row for thread in tiny.WORDS[:30] for row in replies(thread, 6, f"t3_{thread}")]


@pytest.mark.parametrize("others", [0, 4])
@pytest.mark.parametrize("seed", range(4))
def test_a_conversation_of_most_of_the_rows_is_divided_with_a_warning(tmp_path, caplog, others, seed):
    rows = replies("big", 40, "t3_big") + many_threads()[: 6 * others]
    train, dev, test = split(tmp_path, rows, seed=seed)
    assert len(train) > 0.6 * len(rows)
    assert min(len(dev), len(test)) >= 4
    assert f"40 of {len(rows)} rows are in conversations too large" in caplog.text


@pytest.mark.parametrize("role", ["dev", "test"])
def test_a_dev_or_test_file_without_the_column_is_read_alone(tmp_path, caplog, role):
    path = tiny.write_csv(tmp_path / "posts.csv", many_threads(), header=HEADER)
    lone = tiny.write_csv(tmp_path / "lone.csv", [("so good", 1), ("quite bad", 0)], header=HEADER[2:])
    given = {role: [str(lone)] if role == "dev" else str(lone)}
    data = prepare(DataSettings(data=[str(path)], context_column="parent_id", **given))
    assert sorted((data.test or data.tasks[0].dev).texts) == ["quite bad", "so good"]
    assert "lone.csv has none of that name" in caplog.text
