import csv
import io
import json
import shutil
import sys

import pytest

from deadpan import Detector
from tests import tiny
from tests.conversations import conversations, write_conversations

REPLY, MISHAP, BLESSING = "oh great", f"the bus is {tiny.MISHAPS[0]}", f"the bus is {tiny.BLESSINGS[0]}"


@pytest.fixture
def reader(context_model):
    return Detector.load(context_model)


@pytest.fixture
def replies(tmp_path):
    def write(column):
        return tiny.write_csv(tmp_path / "a.csv", [(REPLY, MISHAP), (REPLY, "")], header=("text", column))

    return write


def scores(output):
    return pytest.approx([float(row["score"]) for row in csv.DictReader(io.StringIO(output))], abs=1e-6)


def expected(detector, *contexts):
    return [each.score for each in detector.predict([REPLY] * len(contexts), contexts)]


def test_predict_finds_the_column_of_training_or_says_that_it_is_missing(cli, context_model, reader, replies):
    def predict(column, *options):
        return cli("predict", "-i", replies(column), "--model", context_model, *options)

    assert scores(predict("Before").out) == expected(reader, MISHAP, None)
    assert scores(predict("other", "--context-column", "other").out) == expected(reader, MISHAP, None)
    assert scores(predict("before", "--no-context").out) == expected(reader, None, None)
    assert scores(predict("before", "--context", BLESSING).out) == expected(reader, BLESSING, BLESSING)
    missing = predict("other")
    assert scores(missing.out) == expected(reader, None, None)
    assert "trained with the context column 'before'" in missing.err
    assert predict("other", "--context-column", "typo").status == 2
    assert predict("before", "--context-column", "before", "--context", MISHAP).status == 2


def test_a_model_trained_on_a_corpus_finds_a_usual_name_and_survives_a_wrong_guess(
    cli, context_model, reader, replies, tmp_path, monkeypatch
):
    folder = shutil.copytree(context_model, tmp_path / "model")
    manifest = json.loads((folder / "deadpan.json").read_bytes())
    (folder / "deadpan.json").write_text(json.dumps(manifest | {"context_column": None}))
    assert scores(cli("predict", "-i", replies("context"), "--model", folder).out) == expected(
        reader, MISHAP, None
    )

    def piped(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("predict", "--model", folder)

    thread = piped(f"id,parent_id,text\n2,1,{REPLY}\n1,,{MISHAP}\n")
    assert scores(thread.out) == [*expected(reader, MISHAP), reader.predict(MISHAP)[0].score]
    no_ids = piped(f"parent_id,text\n1,{REPLY}\n")
    assert (scores(no_ids.out), "holds ids" in no_ids.err) == (expected(reader, None), True)


def test_a_model_without_context_says_once_that_it_ignored_it(cli, model, replies):
    plain = cli("predict", "-i", replies("context"), "--model", model)
    for option in ("--context-column", "context"), ("--context", MISHAP):
        given = cli("predict", "-i", replies("context"), "--model", model, *option)
        assert (given.out, given.err.count("ignored"), plain.err.count("context")) == (plain.out, 1, 0)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_texts_on_the_command_line_take_turns(cli, context_model, reader, format):
    turns = ["--context", BLESSING, "--context", MISHAP]
    out = cli("predict", REPLY, *turns, "--model", context_model, "--format", format).out
    found = scores(out) if format == "csv" else [json.loads(out)["score"]]
    assert found == expected(reader, [BLESSING, MISHAP])


def test_words_are_explained_in_their_context(cli, context_model, reader, replies):
    explanation = reader.explain(REPLY, iter([MISHAP]))
    whole, without_oh = (each.score for each in reader.predict([REPLY, "great"], [MISHAP] * 2))
    assert explanation.prediction.score == pytest.approx(whole)
    assert explanation.words[0].effect == pytest.approx(whole - without_oh, abs=1e-6)
    for given in [REPLY, "--context", MISHAP], ["-i", replies("before")]:
        first = json.loads(cli("explain", *given, "--model", context_model, "--json").out.splitlines()[0])
        assert first["prediction"]["score"] == pytest.approx(whole)


def test_unread_turns_never_take_the_place_of_a_word(cli, context_model, reader):
    room = json.loads((context_model / "deadpan.json").read_bytes())["max_length"] - 3 - len(REPLY.split())
    read = "bus " * room
    assert reader.explain(REPLY, f"{MISHAP} {read}").words == reader.explain(REPLY, read).words
    told = cli("explain", REPLY, "--context", f"{MISHAP} {read}", "--model", context_model).out
    assert "read the whole text, but not the start of its context" in told


def test_the_audit_counts_turns_and_tells_conversations_apart(cli, tmp_path):
    def findings(rows, *options):
        path = tiny.write_csv(tmp_path / "a.csv", rows, header=("text", "before", "label"))
        return {
            each["kind"]: each for each in json.loads(cli("audit", path, "--json", *options).out)["findings"]
        }

    rows = [(REPLY, row.context[0], row.label) for row in conversations(120)]
    assert "conflicting_labels" in findings(rows)
    assert findings(rows, "--context-column", "before") == {}
    longer = [
        (text, json.dumps([turn] * (3 if label == "literal" else 2)), label) for text, turn, label in rows
    ]
    leak = findings(longer, "--context-column", "before")["leak"]
    assert ("3 or more turns" in leak["message"], leak["handled"]) == (True, False)


def test_a_text_without_context_overlaps_itself_in_any(cli, tmp_path):
    rows = conversations(40)
    first = write_conversations(tmp_path / "a.csv", rows)
    alone = tiny.write_csv(tmp_path / "b.csv", [(row.text, row.label) for row in rows[:10]])
    report = json.loads(cli("audit", first, alone, "--context-column", "before", "--json").out)
    assert [each["count"] for each in report["findings"] if each["kind"] == "overlap"] == [10]


@pytest.mark.parametrize("command", ["calibrate", "adapt"])
def test_a_few_labels_are_fitted_in_their_contexts(cli, context_model, tmp_path, command):
    path = write_conversations(tmp_path / "a.csv", conversations(700)[500:], column="other")
    cli(command, path, "--model", context_model, "--context-column", "other", "--out", tmp_path / "fitted")
    report = cli("evaluate", path, "--model", tmp_path / "fitted", "--context-column", "other", "--json")
    # Fitted to the texts alone, which say nothing, the threshold would be anywhere and the scores flat.
    assert json.loads(report.out)["f1"] > 0.95
    fitted = Detector.load(tmp_path / "fitted")
    assert fitted.predict(REPLY, MISHAP)[0].score - fitted.predict(REPLY, BLESSING)[0].score > 0.8


def test_context_narrows_a_share(cli, context_model, tmp_path):
    rows = [(row.text, row.context[0], row.label * (n < 60)) for n, row in enumerate(conversations(400))]
    path = tiny.write_csv(tmp_path / "a.csv", rows, header=("text", "before", "label"))

    def width(*options):
        overall = json.loads(cli("share", path, "--model", context_model, "--json", *options).out)["overall"]
        return overall["high"] - overall["low"]

    assert width() < 0.8 * width("--no-context")
    drawn = cli(
        "sample", path, "-n", 20, "-o", tmp_path / "b.csv", "--model", context_model, "--label-column", "new"
    )
    assert (drawn.status, "the context column is 'before'" in drawn.err) == (0, True)


def test_an_authors_tag_is_counted_and_explained(cli):
    assert "such as /s: 1 of 2 rows" in cli("predict", "what a day /s", "what a day").err
    assert "the author's own /s decided" in cli("explain", "what a day /s").out
