import json
import tracemalloc
from pathlib import Path

import pytest

from deadpan.labelling.share import estimate_shares
from deadpan.model.saved import SavedModel
from deadpan.tables import Row, Table
from tests import tiny

FORMATS = Path(__file__).parents[1] / "formats"


def write(tmp_path, rows, header=("text", "label", "group")):
    return tiny.write_csv(tmp_path / "posts.csv", rows, header)


def test_a_good_detector_narrows_the_interval_and_a_backward_one_is_ignored(share, model, tmp_path):
    posts = tiny.posts(2000, seed=5)
    file = write(tmp_path, [(text, label * (row < 200), "") for row, (text, label) in enumerate(posts)])
    good, backward = (
        share(file, "--positive-label", each, model=model)["overall"] for each in ("sarcastic", "literal")
    )
    assert good["low"] < sum(label == "sarcastic" for _, label in posts) / 2000 < good["high"]
    assert good["high"] - good["low"] < (backward["high"] - backward["low"]) / 2
    assert backward["share"] == pytest.approx(backward["sarcastic"] / 200)


def test_without_labels_the_share_is_unchecked(cli, share, old_model, tmp_path):
    file = write(tmp_path, [(tiny.SARCASTIC, 1), (tiny.LITERAL, 2), (" ", 3)], ("text", "id"))
    found = share(file)
    assert (found["overall"]["low"], found["overall"]["high"], found["groups"]) == (None, None, {})
    assert (found["overall"]["n"], found["unscored"]) == (2, 1)
    assert "unchecked" in cli("share", file, "--model", old_model).out


def test_a_group_without_labels_could_hold_anything(share, tmp_path):
    rows = [(tiny.LITERAL, label, "a") for label in ("y", "Yes", "0", "no", "n", "n")]
    found = share(write(tmp_path, rows + [(tiny.LITERAL, "", "")] * 2), "--by", "group")
    assert (found["groups"]["a"]["share"], found["groups"]["(blank)"]["low"]) == (pytest.approx(1 / 3), None)
    assert (found["overall"]["low"], found["overall"]["high"]) == pytest.approx((0.25, 0.5))


@pytest.mark.parametrize(
    ("dates", "by", "sizes"),
    [
        (["2024-03-01T10:00Z", "2024-03-01 23:59:00", "2024-03-02"], "", {"2024-03-01": 2, "2024-03-02": 1}),
        (["2024-12-29", "2024-12-30", "2025/1/5"], ":week", {"2024-W52": 1, "2025-W01": 2}),
        (["3/4/2024", "25/4/2024 9:30", ""], ":month", {"2024-04": 2, "(blank)": 1}),
        (["3/4/24", "4/25/24"], ":month", {"2024-03": 1, "2024-04": 1}),
        (["Wed Oct 10 20:19:24 +0000 2018"], ":day", {"2018-10-10": 1}),
    ],
)
def test_dates_are_grouped(share, tmp_path, dates, by, sizes):
    found = share(write(tmp_path, [(tiny.LITERAL, "", date) for date in dates]), "--by", f"group{by}")
    assert {name: group["n"] for name, group in found["groups"].items()} == sizes


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ([("1", "3/4/2024")], ["--by", "group:month"], "the day or the month first"),
        ([("1", "2024-01-01"), ("1", "soon")], ["--by", "group:day"], "line 3: 'soon' is not a date"),
        ([("1", ""), ("0", ""), ("maybe", "")], [], "line 4, has the label 'maybe'"),
        ([("", row) for row in range(2001)], ["--by", "group"], "over 2,000 groups"),
        ([("1", "")], ["--html", "posts.csv"], "ends in .html"),
    ],
)
def test_mistakes_are_named(cli, old_model, tmp_path, rows, more, message):
    outcome = cli(
        "share", write(tmp_path, [(tiny.LITERAL, *row) for row in rows]), "--model", old_model, *more
    )
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_marked_file_lends_its_scores_to_its_own_model_and_its_labels_to_none(cli, share, model, tmp_path):
    file, marked = write(tmp_path, [[text] for text, _ in tiny.posts(300)], ["text"]), tmp_path / "marked.csv"
    assert "`deadpan share`" in cli("predict", "-i", file, "-o", marked, "--model", model).err
    own, other = share(marked, model=model), share(marked)
    assert (own["reused"], other["reused"], own["overall"]["labelled"]) == (300, 0, 0)
    assert own["overall"] == pytest.approx(share(file, model=model)["overall"])
    assert other["overall"] == share(file)["overall"]
    assert "a detector's labels" in cli("adapt", marked, "--out", tmp_path / "new", "--model", model).err


def test_memory_does_not_grow_with_the_rows(old_model):
    model = SavedModel(old_model)
    [found] = model.predict([tiny.LITERAL])

    def peak(count):
        rows = (Row(line, [tiny.LITERAL, "0", "", found.score, ""]) for line in range(count))
        columns = ("text", "label", "predicted_label", "predicted_score", "predicted_error")
        tracemalloc.start()
        estimate_shares(model, Table("posts", columns, rows))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(25_000) < 1.15 * peak(7000)


def test_the_page_shows_users_text_as_text(share, tmp_path):
    rows = [("<script>alert(1)</script> $share", "1", '<img src="x">')]
    share(write(tmp_path, rows, ("text", "label", "<u>")), "--by", "<u>", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $share" in page
    assert not any(tag in page for tag in ("<script", "<img", "<u>"))


def test_the_version_1_report_keeps_its_fields(share):
    sample = json.loads((FORMATS / "share-v1.json").read_bytes())
    found = share(FORMATS / "posts.csv", "--by", "label")
    assert found.keys() >= sample.keys()
    for name, group in sample["groups"].items():
        assert {key: found["groups"][name][key] for key in group} == pytest.approx(group, abs=0.02)
