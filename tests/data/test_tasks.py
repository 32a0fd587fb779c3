import csv
import itertools
import logging
from pathlib import Path

import pytest

from deadpan.errors import DeadpanError
from tests.preparing import prepare

TEXTS = [
    " ".join(words)
    for words in itertools.product(
        ["Lovely", "Dull", "Another", "Some", "That"],
        ["cold", "late", "long", "loud", "wet"],
        ["bus", "train", "lunch", "queue", "meeting", "morning"],
    )
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)


def rows(start, stop, labels="01"):
    return list(zip(TEXTS[start:stop], itertools.cycle(labels)))


def table(name, rows, header=("text", "label")):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def test_twenty_rows_are_enough():
    data = prepare(table("t.csv", rows(0, 20, ["Sarcastic", "plain"])))
    (target,) = data.tasks
    assert (target.name, target.role, target.labels.names) == ("target", "target", ("plain", "Sarcastic"))
    assert sorted(data.tasks[0].dev.classes) == [0, 1]
    classes = dict(
        zip(
            target.train.texts + data.tasks[0].dev.texts,
            target.train.classes + data.tasks[0].dev.classes,
            strict=True,
        )
    )
    assert classes == dict(rows(0, 20, [1, 0]))
    assert (data.test, data.arabic_share, data.normaliser.fold) == (None, 0, False)


def test_a_text_stays_in_the_first_of_test_dev_target_and_sources():
    data = prepare(
        table("t.csv", rows(0, 40)),
        test=table("test.csv", [(f"{text.upper()}!", label) for text, label in rows(0, 10)]),
        dev=table("dev.csv", rows(6, 20)),
        sources=[table("a.csv", rows(0, 50)), table("b.csv", rows(0, 60))],
        auxiliaries=[table("c.csv", rows(0, 60, "xyz")), table("d.csv", rows(0, 60, "pq"))],
        aux_dev_rows=0,
    )
    assert data.tasks[0].dev.texts == TEXTS[10:20]
    assert [(task.name, task.role, task.train.texts) for task in data.tasks] == [
        ("target", "target", TEXTS[20:40]),
        ("a", "source", TEXTS[40:50]),
        ("b", "source", TEXTS[50:60]),
        ("c", "auxiliary", TEXTS[20:60]),
        ("d", "auxiliary", TEXTS[20:60]),
    ]
    assert data.test.texts[0] == "LOVELY COLD BUS!"


def test_texts_are_normalised_and_what_was_dropped_is_said(caplog):
    extra = [("#sarcasm", "1"), (f"{TEXTS[0]} #not", "1"), ("Fine &amp; dandy #irony", "1")]
    data = prepare(table("t.csv", rows(0, 20) + extra), dev=table("dev.csv", rows(20, 24)))
    assert data.tasks[0].train.texts == [*TEXTS[1:20], "Fine & dandy"]
    assert "t.csv: 20 rows; dropped 1 empty after cleaning, 2 duplicated (1 with conflicting" in caplog.text


def test_dev_depends_on_the_seed_but_not_on_row_order_or_sources():
    def dev(target, **options):
        return sorted(text.lower() for text in prepare(target, **options).tasks[0].dev.texts)

    target = table("t.csv", rows(0, 100))
    prepared = table("s.csv", [(f"{text.lower()} <repeated>", label) for text, label in rows(50, 150)])
    assert len(dev(target)) == 10
    assert dev(target) == dev(table("r.csv", rows(0, 100)[::-1])) == dev(target, sources=[prepared])
    assert dev(target) != dev(target, seed=1)


def test_test_labels_change_nothing():
    target = table("t.csv", rows(0, 40))
    first = prepare(target, test=table("test.csv", rows(30, 50) + rows(30, 34, "10")))
    second = prepare(target, test=table("test.csv", rows(30, 50, "10") + rows(30, 34, "10")))
    assert (first.tasks, first.fingerprints["(dev)"]) == (second.tasks, second.fingerprints["(dev)"])


def test_the_fingerprint_follows_the_labels():
    dev = table("dev.csv", rows(20, 24))
    first, second = (prepare(table("t.csv", rows(0, 20, labels)), dev=dev) for labels in ("01", "10"))
    assert first.fingerprints["target"] != second.fingerprints["target"]


def test_an_ekphrasis_source_folds_every_text_unless_the_settings_decide(caplog):
    target = table("t.csv", rows(0, 20))
    prepared = table(
        "s.csv", [(f"<hashtag> {text.lower()} </hashtag>", label) for text, label in rows(20, 40)]
    )
    assert all(map(str.islower, prepare(target, sources=[prepared]).tasks[0].train.texts))
    assert "s.csv was prepared by ekphrasis" in caplog.text
    assert not prepare(target, sources=[prepared], normaliser={"fold": False}).normaliser.fold
    assert not prepare(target, auxiliaries=[prepared]).normaliser.fold


def test_only_the_target_needs_a_clear_positive_class():
    target = table("t.csv", rows(0, 20, "12"))
    sources = [
        table("a.csv", rows(20, 30, "12")),
        table("b.csv", rows(30, 40)),
        table("c.csv", rows(40, 50, "xy")),
    ]
    with pytest.raises(DeadpanError, match=r"'1' and '2'.*--positive-label"):
        prepare(target)
    labels = [task.labels for task in prepare(target, sources=sources, positive_label="1").tasks]
    assert [label.names for label in labels] == [("2", "1"), ("2", "1"), ("0", "1"), ("x", "y")]
    assert [label.has_positive for label in labels] == [True, True, True, False]


def test_column_options_bind_target_and_dev_but_other_files_only_where_present():
    options = {"text_column": "said", "label_column": "verdict"}
    target = table("t.csv", rows(0, 20), header=("said", "verdict"))
    usual = table("usual.csv", rows(20, 30))
    named = table("named.csv", rows(30, 40), header=("Said", "Verdict"))
    data = prepare(target, sources=[usual, named], **options)
    assert [task.train.texts for task in data.tasks[1:]] == [TEXTS[20:30], TEXTS[30:40]]
    with pytest.raises(DeadpanError, match=r"usual\.csv has no column 'said'"):
        prepare(target, dev=usual, **options)


def test_dev_follows_the_targets_column():
    header = ("text", "label", "tone")
    table("t.csv", [(text, "x", label) for text, label in rows(0, 20)], header)
    dev = table("dev.csv", [(text, "x", label) for text, label in rows(20, 24)], header)
    assert prepare("t.csv@tone", dev=dev).tasks[0].dev.classes == [0, 1, 0, 1]


def test_task_names_are_short_and_unique():
    for name in ("target.csv", "a.csv", "b.csv"):
        table(name, [(*row, row[1]) for row in rows(0, 20)], header=("text", "label", "mood"))
    data = prepare("target.csv", auxiliaries=["a.csv@mood", "b.csv@mood", "a.csv", "target.csv"])
    assert [task.name for task in data.tasks] == ["target", "mood", "b-mood", "a", "target-2"]


@pytest.mark.parametrize(
    ("target", "others", "message"),
    [
        (rows(0, 5), {}, "has 5 rows.*at least 10"),
        (rows(0, 5) * 10, {}, "has 5 rows"),
        (rows(0, 20, "1"), {}, "one class only, '1'"),
        (rows(0, 20, TEXTS), {}, "ids or free text"),
        (rows(0, 20, "0") + rows(20, 21, "1"), {}, "dev split of t.csv has no row labelled '1'"),
        (rows(0, 20), {"dev": rows(20, 30, "1")}, "dev.csv has no row labelled '0'"),
        (rows(0, 20), {"dev": rows(20, 30, "012")}, "dev.csv has the label '2'"),
        (rows(0, 20), {"test": rows(20, 30, "01?")}, r"test.csv has the label '\?'"),
        (rows(0, 20), {"sources": rows(0, 20)}, "sources.csv has no rows left: 20 also in another"),
    ],
)
def test_data_that_cannot_train_is_refused(target, others, message):
    specs = {role: table(f"{role}.csv", rows) for role, rows in others.items()}
    sources = [specs.pop("sources")] if "sources" in specs else []
    with pytest.raises(DeadpanError, match=message):
        prepare(table("t.csv", target), sources=sources, **specs)


def test_a_stray_third_label_is_pointed_out(tmp_path, caplog):
    rows = [f"post {number},{number % 2}" for number in range(20)]
    (tmp_path / "joined.csv").write_text("\n".join(["text,label", *rows, "text,label"]))
    prepare(str(tmp_path / "joined.csv"))
    assert "has 3 classes" in caplog.text
    assert "'0' (10), '1' (10), 'label' (1)" in caplog.text
