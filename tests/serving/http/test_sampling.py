"""The routes behind the page's labelling and its shares."""

import csv
import io
import json
import re
import shlex

import pytest

from deadpan import Detector
from tests import tiny
from tests.conversations import conversations, write_conversations

ROWS = [(text, label, "ab"[index % 3 == 0]) for index, (text, label) in enumerate(tiny.posts(60))]
TRUTH = [label for _, label, _ in ROWS]


def table(header=("text", "truth", "shop")):
    csv.writer(file := io.StringIO()).writerows([header, *ROWS] if header else ROWS)
    return file.getvalue().encode()


def post(client, route, content, labels=None, scores=None, **query):
    files = {"file": ("a.csv", content)}
    if labels is not None:
        files["labels"] = ("labels", json.dumps(labels))
    if scores is not None:
        files["marks"] = ("marks", "\n".join(json.dumps([None, score, None]) for score in scores))
    return client.post(f"/page/{route}", params=query, files=files)


def answered(client, content, truth=TRUTH, **query):
    drawn = post(client, "sample", content, **{"column": 0, "size": 30} | query).raise_for_status().json()
    return {"drawn_by": drawn["drawn_by"], "rows": [[row, truth[row]] for row, _ in drawn["rows"]]}


def figures(shares):
    groups = shares["groups"]
    groups = groups if isinstance(groups, list) else [each | {"name": name} for name, each in groups.items()]
    return [shares["overall"], *groups]


@pytest.fixture(scope="module")
def scores(detector):
    return [each.score for each in detector.predict([text for text, *_ in ROWS])]


@pytest.fixture
def agrees(cli, tmp_path):
    """Check the page's shares against the command that it shows, run on the labels that it downloads."""

    def check(client, model, content, labels, scores, **query):
        shares = post(client, "share", content, labels, scores, **query).raise_for_status().json()
        saved = tmp_path / "labels.xlsx"
        saved.write_bytes(post(client, "labels", content, labels, format="xlsx", **query).content)
        run = cli("share", saved, *shares["arguments"], "--model", model, "--json")
        assert run.status == 0, run.err
        assert figures(shares) == [pytest.approx(each, abs=1e-5) for each in figures(json.loads(run.out))]
        assert shares["reused"] == len(scores)
        return shares

    return check


def test_the_sample_and_its_file_are_the_commands(client, cli, sample_model, tmp_path):
    (tmp_path / "a.csv").write_bytes(table())
    run = cli(
        "sample",
        tmp_path / "a.csv",
        "-n",
        20,
        "--by",
        "shop",
        "-o",
        tmp_path / "b.csv",
        "--model",
        sample_model,
    )
    drawn = post(client, "sample", table(), column=0, size=20, by="shop").json()
    labels = {"drawn_by": "shop", "rows": drawn["rows"]}
    assert post(client, "labels", table(), labels, format="csv").content == (tmp_path / "b.csv").read_bytes()
    assert f"±{100 * drawn['overall']['margins']['0.2']:.1f}" in run.out


@pytest.mark.parametrize(
    ("header", "arguments"),
    [
        (("text", "truth", "shop"), "--by shop"),
        (("text", "Label", "score"), "--by score"),
        (("text", "class", "label"), "--by original_label"),
        (("", "truth", "-it's a $hop"), '--by "-it\'s a $hop" --text-column column_1'),
        (("note", "truth", "note"), "--by note_3 --text-column note_1"),
        (None, "--by column_3 --text-column column_1"),
    ],
)
def test_whatever_the_columns_names_the_command_agrees(
    client, agrees, sample_model, scores, header, arguments
):
    content, layout = table(header), {"no_header": header is None, "column": 0}
    by = json.loads(post(client, "read", content, **layout).content.splitlines()[0])["groupings"][2]
    labels = answered(client, content, by=by, **layout)
    shares = agrees(client, sample_model, content, labels, scores, by=by, **layout)
    assert shares["arguments"] == shlex.split(arguments)
    assert (shares["overall"]["labelled"], [group["n"] for group in shares["groups"]]) == (30, [40, 20])


def test_a_marked_files_verdicts_are_not_labels(client, agrees, sample_model, scores):
    content = post(client, "write", table(), scores=[0.5] * 60, format="csv").content
    shares = agrees(client, sample_model, content, answered(client, content), scores, column=0)
    assert shares["overall"]["labelled"] == 30


@pytest.mark.parametrize("context", [True, False])
def test_the_shares_are_of_the_texts_in_their_context(serve, agrees, context_model, tmp_path, context):
    content = write_conversations(tmp_path / "a.csv", conversations(60)).read_bytes()
    client = serve(Detector.load(context_model))
    lines = post(client, "read", content, numbered=True, **{} if context else {"context": -1}).content
    outline, *rows = map(json.loads, lines.splitlines())
    body = {"texts": [row["text"] for row in rows], "contexts": [row.get("context") for row in rows]}
    scores = [each["score"] for each in client.post("/v1/predict", json=body).json()["predictions"]]
    chosen = {"column": outline["column"], "context": outline["context"]}
    shares = agrees(client, context_model, content, answered(client, content, **chosen), scores, **chosen)
    assert shares["arguments"] == (["--context-column", "before"] if context else ["--no-context"])


def test_skipped_rows_are_bounded_both_ways(client, scores):
    labels = answered(client, table())

    def shares(answer):
        rows = [[row, answer] for row, _ in labels["rows"][:6]] + labels["rows"][6:]
        return post(client, "share", table(), labels | {"rows": rows}, scores, column=0).json()

    skipped, unreached, least, most = map(shares, ["skipped", None, "literal", "sarcastic"])
    assert (skipped["overall"], unreached["skipping"]) == (unreached["overall"], None)
    assert least["overall"]["share"] < skipped["overall"]["share"] < most["overall"]["share"]
    assert f"literal, the overall share is {least['overall']['share']:.1%}" in skipped["skipping"]
    assert f"sarcastic, it is {most['overall']['share']:.1%}" in skipped["skipping"]
    assert skipped["skipping"] in skipped["report"]


def test_the_report_keeps_a_mention_whole_in_arabic(client):
    labels = {"drawn_by": None, "rows": [[0, "literal"]]}
    shares = post(client, "share", "text\n@sam يا سلام <b>\n".encode(), labels, [None], column=0).json()
    assert '<p dir="auto"><bdi>@sam</bdi> يا سلام &lt;b&gt;</p>' in shares["report"]


def test_a_file_of_labels_brings_its_sample_back(client, agrees, sample_model, detector):
    labels = answered(client, table(), by="shop")
    answers = [answer for _, answer in labels["rows"]]
    answers[3], answers[-2:] = "skipped", [None, None]
    labels["rows"] = [[row, answer] for (row, _), answer in zip(labels["rows"], answers, strict=True)]
    content = post(client, "labels", table(), labels, format="csv").content

    held = post(client, "sample", content.replace(b",sarcastic,yes", b",Y,yes"), column=0, size=5).json()[
        "held"
    ]
    assert held == {"drawn_by": "shop", "rows": [list(each) for each in enumerate(answers)]}
    assert post(client, "labels", content, held, format="csv").content == content
    texts = [row["text"] for row in csv.DictReader(io.StringIO(content.decode()))]
    agrees(client, sample_model, content, held, [each.score for each in detector.predict(texts)], column=0)

    stray = content.removesuffix(b",,\n") + b",1,\n"
    assert (
        "row 61, has a label but is not in the sample" in post(client, "sample", stray, column=0, size=5).text
    )


def test_other_scores_are_replaced_within_a_limit(client, scores, monkeypatch):
    labels = answered(client, table())
    right, wrong = (
        post(client, "share", table(), labels, each, column=0).json() for each in (scores, [0.5] * 60)
    )
    assert (wrong["overall"], wrong["reused"]) == (pytest.approx(right["overall"], abs=1e-5), 0)
    monkeypatch.setattr("deadpan.serving.http.files.shares.MOST_SCORED", 59)
    assert "not this model's" in post(client, "share", table(), labels, [0.5] * 60, column=0).text
    assert post(client, "share", table(), labels, scores, column=0).is_success


@pytest.mark.parametrize(
    "rows",
    [
        [[60, None]],
        [[1, None], [1, None]],
        [[-1, None]],
        [[1, "maybe"]],
        [[0, None]] * 10_001,
        "a" * 1_100_000,
    ],
    ids=["past the end", "twice", "negative", "odd", "many", "large"],
)
def test_labels_must_fit_the_rows(client, scores, rows):
    for route in ("labels", "share"):
        answer = post(
            client, route, table(), {"drawn_by": None, "rows": rows}, scores, column=0, format="csv"
        )
        assert (answer.status_code, "The labels" in answer.text) == (422, True)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"size": 10_001}, "10000"),
        ({"size": 1, "by": "shop"}, "needs a row from each of its groups"),
        ({"by": "shop:month"}, "is not a date"),
        ({"column": 3}, "no column 4"),
        ({"context": 3}, "no column 4"),
    ],
)
def test_a_sample_that_cannot_be_drawn_says_why(client, query, cause):
    answer = post(client, "sample", table(), **{"column": 0, "size": 30} | query)
    assert (answer.status_code, cause in answer.text) == (422, True), answer.text
    assert not re.search(r" --\w|-n is", answer.text)


@pytest.mark.parametrize("route", ["sample", "labels", "share"])
def test_the_limits_on_files_hold_here_too(client, scores, monkeypatch, route):
    def status():
        labels = {"drawn_by": None, "rows": [[0, "literal"]]}
        return post(client, route, table(), labels, scores, column=0, size=5, format="csv").status_code

    assert status() == 200
    for limit, value in ("upload.MAX_FILE_ROWS", 59), ("routes.MAX_FILE_BYTES", len(table()) - 1):
        with monkeypatch.context() as patch:
            patch.setattr(f"deadpan.serving.http.files.{limit}", value)
            assert status() == 413
