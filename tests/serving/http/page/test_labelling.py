"""From a file to its shares."""

import csv
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from deadpan import Detector
from tests import tiny
from tests.serving.http.page.actions import choose, download, drop

TRUTH = dict(tiny.posts(150))
SHOPS = ["<b>9</b>", "10", "متجر"]
FORMATS = Path(__file__).parents[3] / "formats"


@pytest.fixture
def posts(tmp_path):
    rows = [(text, SHOPS[index % 3], f"2024-0{1 + index % 2}-15 10:30") for index, text in enumerate(TRUTH)]
    return tiny.write_csv(tmp_path / "posts.csv", rows, ("text", "shop", "created"))


def start(page, posts, size, by=""):
    choose(page, posts.name, posts.read_bytes())
    page.get_by_label("Group by").select_option(by)
    page.get_by_label("Rows to label").fill(str(size))
    page.keyboard.press("Enter")
    expect(page.locator("#post")).to_be_focused()
    return page


def in_hand(page):
    return page.locator("#post-text").text_content()


def label_truly(page, count):
    given = {}
    for _ in range(count):
        text = in_hand(page)
        page.keyboard.press("1" if TRUTH[text] == "sarcastic" else "0")
        given[text] = TRUTH[text]
    return given


def saved_labels(page, folder):
    with download(page, "CSV", folder, "Download labels").open(encoding="utf-8") as file:
        return {row["text"]: row["label"] for row in csv.DictReader(file) if row["label"]}


def chart(page):
    expect(page.locator("#shares")).to_be_visible()
    return page.locator("#groups tr").evaluate_all(
        "rows => rows.map((row) => [...row.cells].slice(0, 5).map((cell) => cell.textContent))"
    )


def as_chart(shares):
    span = "{low:.1%} to {high:.1%}".format_map
    return [
        [name, str(each["n"]), str(each["labelled"]), f"{each['share']:.1%}", span(each)]
        for name, each in {"Overall": shares["overall"], **shares["groups"]}.items()
    ]


def test_from_a_file_to_shares_that_the_commands_agree_with(
    visit, client, cli, sample_model, posts, tmp_path, monkeypatch
):
    page = start(visit(client), posts, 31, "shop")
    expect(page.locator("#results")).not_to_have_attribute("hidden", "")  # Every row has its verdict by now,
    assert not re.search(r"\d\.\d\d|marked|Score", page.locator("body").inner_text())  # and none is in view.
    given = label_truly(page, 31)
    expect(page.get_by_role("button", name="See the share")).to_be_focused()
    page.keyboard.press("Enter")
    assert saved_labels(page, tmp_path) == given

    monkeypatch.chdir(tmp_path)
    saved = download(page, "Excel workbook", tmp_path, "Download labels")
    for by, groups in ("shop", sorted(SHOPS)), ("created:month", ["2024-01", "2024-02"]):
        page.get_by_label("Group by").select_option(by)
        shown, command = chart(page), shlex.split(page.locator("#command").text_content())
        assert command == ["deadpan", "share", saved.name, "--by", by]
        assert shown == as_chart(json.loads(cli(*command[1:], "--model", sample_model, "--json").out))
        assert [row[0] for row in shown] == ["Overall", *groups]
    expect(page.locator("#share")).to_have_text(shown[0][3])
    report = download(page, None, tmp_path, "Download report").read_text(encoding="utf-8")
    assert all(row[4] in report for row in shown)
    assert len(download(page, "CSV", tmp_path).read_bytes().splitlines()) == 151

    adapted = cli("adapt", saved, "--out", "ours", "--model", sample_model)
    assert (adapted.status, "of 31 rows" in adapted.err) == (0, True), adapted.err
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_undo_and_skip_and_what_skipping_could_cost(visit, client, posts, tmp_path):
    page = start(visit(client), posts, 5)
    first = in_hand(page)
    page.keyboard.down("1")
    page.keyboard.down("1")  # held, and so repeated
    page.keyboard.up("1")
    page.keyboard.press("Control+s")
    expect(page.locator("#labelling-count")).to_have_text("1 of 5 labelled")
    page.keyboard.press("z")
    page.keyboard.press("z")
    assert in_hand(page) == first
    page.keyboard.press("ArrowLeft")
    hard = in_hand(page)
    page.dispatch_event("#post", "keydown", {"key": "س", "code": "KeyS"})  # on an Arabic layout
    given = {first: "literal"} | label_truly(page, 3)
    expect(page.locator("#labelling-count")).to_have_text("4 of 5 labelled, 1 skipped")
    expect(page.get_by_role("progressbar")).to_have_js_property("position", 1)

    page.keyboard.press("Escape")
    expect(page.locator("#skipping")).to_contain_text(
        re.compile("skipped: 1.*all are literal.*all are sarcastic")
    )
    expect(page.locator("#share-notes")).to_contain_text("Rows of the sample with no label: 1")
    assert saved_labels(page, tmp_path) == given
    page.get_by_role("button", name="Go back to 1 row skipped").click()
    assert in_hand(page) == hard
    page.get_by_role("button", name="Sarcastic").click()
    page.go_back()
    expect(page.locator("#certainty")).to_contain_text("from 5 labels")
    expect(page.locator("#skipping")).to_be_hidden()

    page.get_by_role("button", name="Label 100 more").click()
    expect(page.locator("#labelling-count")).to_have_text("5 of 105 labelled")
    given |= {hard: "sarcastic"} | label_truly(page, 1)
    page.keyboard.press("Escape")
    assert (saved_labels(page, tmp_path), len(given)) == (given, 6)


def test_nothing_is_lost_to_a_reload_another_file_or_another_tab(visit, client, posts, tmp_path):
    page, scored = start(visit(client), posts, 20, "shop"), []
    given = label_truly(page, 3)
    text = in_hand(page)
    page.keyboard.press("s")
    expect(page.locator("#results")).not_to_have_attribute("hidden", "")
    assert page.evaluate("import('./page/assets/storage.js').then((kept) => kept.keptSource())")
    page.on("request", lambda sent: "predict" in sent.url and scored.extend(sent.post_data_json["texts"]))
    page.reload()
    expect(page.locator("#labelling-count")).to_have_text("3 of 20 labelled, 1 skipped")
    page.keyboard.press("z")
    assert in_hand(page) == text
    expect(page.locator("#results")).not_to_have_attribute("hidden", "")
    assert len(scored) == 16  # only to check the scores that were kept

    drop(page, {"other.txt": b"the lift"})
    expect(page.get_by_role("button", name="Start labelling")).to_be_visible()
    choose(page, "renamed.csv", posts.read_bytes())
    page.get_by_role("button", name="Continue labelling").click()

    other = visit(client)
    other.get_by_role("button", name="Continue labelling").click()
    given |= label_truly(other, 2)
    expect(page.locator("#labelling-count")).to_have_text("5 of 20 labelled")
    other.close()
    given |= label_truly(page, 1)
    page.keyboard.press("Escape")
    assert (saved_labels(page, tmp_path), len(given)) == (given, 6)

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_role("button", name="Start labelling")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0
    assert not page.evaluate("import('./page/assets/storage.js').then((kept) => kept.keptSource())")


def test_scores_that_were_kept_give_way_to_another_models(visit, serve, sample_model, posts):
    class Changing(Detector):
        factor = 1

        def predict(self, texts, **options):
            found = super().predict(texts, **options)
            return [replace(each, score=each.score * self.factor) for each in found]

    page = start(visit(serve(Changing.load(sample_model))), posts, 5)
    page.keyboard.press("Escape")
    expect(page.locator("#rows b").first).not_to_have_text("0.00")
    Changing.factor = 0
    page.reload()
    expect(page.locator("#rows b").first).to_have_text("0.00")


def test_a_file_from_the_command_is_labelled_where_it_left_off(
    visit, client, cli, sample_model, posts, tmp_path
):
    drawn = tmp_path / "drawn.csv"
    cli("sample", posts, "-n", 9, "--by", "created:month", "-o", drawn, "--model", sample_model)
    header, first, second, *rest = drawn.read_text(encoding="utf-8").splitlines()
    page = visit(client)
    choose(page, drawn.name, "\n".join([header, first.replace(",,yes", ",1,yes"), second, *rest]))
    expect(page.locator("#tally")).to_have_text("1 of 9 labelled")
    expect(page.get_by_label("Group by")).to_have_value("created:month")
    assert [row[4] for row in chart(page)].count("unchecked") == 1
    page.get_by_role("button", name="Continue labelling").click()
    assert in_hand(page) == second.split(",")[0]


def test_a_browser_that_keeps_nothing_says_so(context, visit, client, posts, tmp_path):
    context.add_init_script(
        "Storage.prototype.setItem = IDBFactory.prototype.open = () => { throw Error(); }"
    )
    page = start(visit(client), posts, 5)
    given = label_truly(page, 2)
    expect(page.locator("#labelling-problem")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#not-kept")).to_be_visible()
    assert saved_labels(page, tmp_path) == given


def test_labels_that_version_1_stored_still_open(visit, client, tmp_path):
    stored = json.loads((FORMATS / "page-labels-v1.json").read_bytes())
    page = visit(client)
    page.evaluate("({ key, value }) => localStorage.setItem(key, JSON.stringify(value))", stored)
    choose(page, "a.csv", stored["file"])
    expect(page.locator("#tally")).to_have_text("2 of 4 labelled, 1 skipped")
    assert saved_labels(page, tmp_path) == {"oh great": "sarcastic", "the lift": "literal"}
