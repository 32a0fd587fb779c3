"""A text, and a file's scores."""

import csv
import json
import re
from dataclasses import replace

import openpyxl
import pytest
from playwright.sync_api import expect

from deadpan import Detector, Prediction
from deadpan.model.detector import model_of
from tests import tiny
from tests.serving.http.page.actions import choose, download

SCRIPT = "<script>document.title = 'run'</script><img src=x> oh great"
TEXTS = [tiny.SARCASTIC, tiny.LITERAL, "@sam_k_1234567 يا سلام 😒 على الزحمة", SCRIPT, "=1+1", ""]


@pytest.fixture
def posts(tmp_path):
    return tiny.write_csv(tmp_path / "posts.csv", enumerate(TEXTS, 1), header=("id", "text"))


def test_the_page_the_command_the_library_and_http_agree(visit, client, detector, cli, sample_model):
    page = visit(client)
    for text, direction in zip(TEXTS[1:4], ["ltr", "rtl", "ltr"], strict=True):
        page.get_by_role("textbox", name="Text").fill("")
        page.keyboard.type(text)
        expect(page.locator("#words")).to_have_text(text)
        expect(page.locator("#words")).to_have_css("direction", direction)
        expect(page.locator("#text")).to_have_css("direction", direction)
        assert page.locator("mark").all_text_contents() == [
            each.word for each in detector.explain(text).words
        ]

        [prediction] = detector.predict(text)
        expect(page.locator("#label")).to_have_text(prediction.label)
        scores = [
            float(page.locator("#score").get_attribute("value")),
            json.loads(cli("predict", text, "--model", sample_model, "--format", "jsonl").out)["score"],
            client.post("/v1/predict", json={"texts": [text]}).json()["predictions"][0]["score"],
        ]
        assert scores == pytest.approx([prediction.score] * 3, abs=1e-5)
    expect(page.locator("#context")).to_be_hidden()
    assert (page.title(), page.locator("main script, main img").count()) == ("Deadpan", 0)


def test_a_file_is_marked_at_the_threshold_that_is_chosen(visit, client, cli, sample_model, posts, tmp_path):
    page = visit(client)
    page.locator("#file").set_input_files(posts)
    expect(page.locator("#summary")).to_contain_text("of 5 rows")
    expect(page.locator("#remarks")).to_contain_text("1 row could not be scored")
    expect(page.locator("#rows")).to_contain_text(SCRIPT)
    assert page.locator("main script, main img").count() == 0

    cli(
        "predict",
        "-i",
        posts,
        "-o",
        tmp_path / "a.csv",
        "--model",
        sample_model,
        "--output-encoding",
        "utf-8-sig",
    )
    assert download(page, "CSV for Excel", tmp_path).read_bytes() == (tmp_path / "a.csv").read_bytes()
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file) if row["score"]]
    shown = list(map(float, page.locator("#rows b").all_text_contents()))
    assert shown == pytest.approx(sorted(scores)[::-1], abs=0.005)

    slider = page.get_by_role("slider", name="Threshold")
    slider.press("End")
    expect(page.locator("#summary")).to_contain_text("0 of 5 rows")
    threshold = round((min(scores) + max(scores)) / 2, 2)
    slider.fill(str(threshold))
    labels = ["sarcastic" if score >= threshold else "literal" for score in scores]
    expect(page.locator("#summary")).to_contain_text(f"{labels.count('sarcastic')} of 5 rows")

    marked = download(page, "Excel workbook", tmp_path)
    sheet = openpyxl.load_workbook(marked).active
    assert marked.name == "posts-marked.xlsx"
    assert [cell.value for cell in sheet["B"]] == ["text", *TEXTS[:5], None]
    assert [cell.value for cell in sheet["C"]] == ["label", *labels, None]
    assert (sheet["B6"].value, sheet["B6"].data_type) == ("=1+1", "s")

    page.locator("#file").set_input_files(marked)
    expect(page.locator("#summary")).to_contain_text(re.compile("of 5 rows"))
    page.locator("#rows").get_by_role("button", name="=1+1").press("Enter")
    expect(page.locator("#words")).to_have_text("=1+1")


def test_progress_shows_and_can_be_stopped(held, visit, serve, posts):
    page = visit(serve(held))
    page.locator("#file").set_input_files(posts)
    expect(page.locator("#progress-text")).to_have_text("0 of 6 rows")
    page.get_by_role("button", name="Stop").press("Enter")
    held.release.set()
    expect(page.locator("#file-status")).to_contain_text("Stopped")
    page.keyboard.press("Enter")  # The focus is now on Continue.
    expect(page.locator("#summary")).to_contain_text("of 5 rows")


def test_the_page_asks_for_the_key_and_shows_warnings(visit, serve, sample_model, posts):
    class Doubtful(Detector):
        def predict(self, texts, **options):
            return [replace(each, warning="not English") for each in super().predict(texts, **options)]

        def explain(self, text, context):
            return replace(super().explain(text, context), prediction=self.predict(text)[0])

    page = visit(serve(Doubtful.load(sample_model), key="sesame"))
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#key-problem")).to_contain_text("key is wrong")
    page.get_by_label("API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # the first example
    expect(page.locator("#text-warning")).to_have_text("not English")
    page.locator("#file").set_input_files(posts)
    expect(page.locator("#remarks")).to_contain_text("6 rows with a warning: not English")


def test_a_model_with_no_sarcastic_label_has_no_threshold(visit, serve, sample_model, posts, tmp_path):
    detector = Detector.load(sample_model)
    saved = model_of(detector)
    saved.manifest = saved.manifest.calibrated(
        saved.head().calibration.model_copy(update={"threshold": None})
    )
    page = visit(serve(detector))
    page.locator("#file").set_input_files(posts)
    expect(page.locator("#summary")).to_contain_text("literal")
    expect(page.get_by_role("slider")).to_be_hidden()
    expect(page.locator("#measure")).to_be_hidden()
    lines = download(page, "JSON Lines", tmp_path).read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["label"] for line in lines] == [each.label for each in detector.predict(TEXTS)]


def test_a_model_that_reads_context_is_given_one(visit, serve, context_model, tmp_path):
    reader, mishap = Detector.load(context_model), f"the bus is {tiny.MISHAPS[0]}"
    alone, replying = (f"{each.score:.2f}" for each in reader.predict(["oh great"] * 2, [None, mishap]))
    assert alone != replying
    page = visit(serve(reader))
    page.locator("#text").fill("oh great")
    expect(page.locator("#score")).to_have_text(alone)
    page.get_by_role("textbox", name="In reply to").fill(mishap)
    expect(page.locator("#score")).to_have_text(replying)
    page.locator("#context").fill("")

    rows = [(2, 1, "oh great"), (1, "", mishap)]
    page.locator("#file").set_input_files(tiny.write_csv(tmp_path / "a.csv", rows, ("id", "parent", "text")))
    reply = page.locator("#rows tr", has_text="oh great")
    expect(reply.locator("b")).to_have_text(alone)
    expect(page.locator("#left-out")).to_contain_text("'before', is not in this file")
    page.get_by_role("combobox", name="In reply to").select_option("1")
    expect(reply.locator("b")).to_have_text(replying)
    expect(page.locator("#left-out")).to_contain_text("1 of 1 replies")
    reply.get_by_role("button").click()
    expect(page.locator("#context")).to_have_value(mishap)

    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator("#post")).to_be_focused()
    if page.locator("#post-text").text_content() != "oh great":
        page.keyboard.press("0")
    expect(page.locator("#post-context")).to_have_text(mishap)


def test_an_authors_tag_is_named(visit, serve, tmp_path):
    page = visit(serve(Detector.load()))
    page.locator("#text").fill("what a day /s")
    expect(page.locator("#text-warning")).to_contain_text("decided the label")
    page.locator("#file").set_input_files(tiny.write_csv(tmp_path / "a.csv", [("what a day /s", 1)]))
    expect(page.locator("#remarks")).to_contain_text("1 row marked by the author's own tag")
    expect(page.locator("#rows i")).to_contain_text(re.compile("author's tag.*/s"))


@pytest.fixture
def scripted(serve, sample_model):
    """A server whose threshold is the one given, and which scores the text `says 0.4` as 0.4."""

    class Scripted(Detector):
        def predict(self, texts, **options):
            scores = [float(text.split()[1]) for text in texts]
            return [Prediction(score=each, label=self.labels[each >= self.threshold]) for each in scores]

        def explain(self, text, context):
            return replace(super().explain(text, context), prediction=self.predict([text])[0])

    return lambda threshold: serve(Scripted.load(sample_model, threshold=threshold))


def saying(scores):
    return "\n".join(f"says {score}" for score in scores)


def test_a_low_score_is_explained_and_one_threshold_gives_every_verdict(visit, scripted):
    page = visit(scripted(0.34))
    page.locator("#text").fill("says 0.4")
    expect(page.locator("#label")).to_have_text("sarcastic")
    expect(page.locator("#meaning")).to_contain_text(re.compile("probability.*from 0.34.*under a half"))

    choose(page, "a.txt", saying([0.4]))
    page.get_by_role("slider", name="Threshold").fill("0.6")
    expect(page.locator("#rows small")).to_have_text("literal")
    expect(page.locator("#label")).to_have_text("literal")
    expect(page.locator("#meaning")).to_contain_text("from 0.60, the threshold that you set")

    choose(page, "b.txt", saying([0.4, 0.4]))
    expect(page.locator("#summary")).to_contain_text("2 of 2 rows")
    expect(page.locator("#label")).to_have_text("sarcastic")


def test_a_rounded_score_never_contradicts_its_label(visit, scripted):
    page = visit(scripted(0.34123))
    scores = [0.9, 0.5, 0.4999999, 0.496, 0.344, 0.34124, 0.34122, 0.3405, 0.336]
    choose(page, "a.txt", saying(scores))
    page.get_by_role("button", name="Show more").click()
    page.locator("#text").fill("says 0.34122")
    expect(page.locator("#label")).to_have_text("literal")
    assert float(page.locator("#score").text_content()) < float(
        page.locator("#threshold-value").text_content()
    )

    for threshold in (0.34123, 0.5):
        line = float(page.locator("#threshold-value").text_content())
        shown = list(map(float, page.locator("#rows b").all_text_contents()))
        sarcastic = [label == "sarcastic" for label in page.locator("#rows small").all_text_contents()]
        assert sarcastic == [score >= threshold for score in scores] == [each >= line for each in shown]
        assert shown == pytest.approx(scores, abs=0.005)
        page.get_by_role("slider", name="Threshold").fill("0.5")


def test_the_histograms_counts_need_no_mouse(visit, scripted):
    page = visit(scripted(0.5))
    page.set_viewport_size({"width": 320, "height": 640})
    choose(page, "a.txt", saying([0.01] * 120 + [0.06] * 110 + [0.97]))
    bars = page.get_by_role("list", name="Rows by score").get_by_role("listitem")
    expect(bars).to_have_text(["0.00 to 0.05: 120", "0.05 to 0.10: 110", "0.95 to 1.00: 1"])
    first, second = (bars.nth(index).locator("data").bounding_box() for index in (0, 1))
    assert first["x"] < first["x"] + first["width"] <= second["x"]


def test_rows_have_their_spreadsheets_numbers_and_show_their_text_if_unscored(visit, client):
    page = visit(client)
    choose(page, "a.csv", 'id,text\n1,"oh great\nthe bus"\n\n2,the lift\n3,#sarcasm\n')
    expect(page.locator("#summary")).to_contain_text("of 2 rows")
    assert sorted(page.locator("#rows td:first-child").all_text_contents()) == ["2", "4"]
    page.get_by_label("Rows to show").select_option("unscored")
    expect(page.locator("#rows td")).to_have_text(["5", re.compile("^#sarcasmNot scored: ."), ""])

    choose(page, "a.jsonl", json.dumps({"text": ["oh", "great"]}))
    expect(page.locator("#rows")).to_contain_text('["oh", "great"]Not scored: expected text, found list')


def test_arabic_that_opens_with_a_mention_stays_whole(visit, client):
    def check(place):
        at, name, arabic, scheme, slash = page.locator(place).evaluate(
            """(shown, pieces) => pieces.map((piece) => {
                const [nodes, range] = [document.createTreeWalker(shown, NodeFilter.SHOW_TEXT), new Range()];
                while (!nodes.nextNode().data.includes(piece));
                const start = nodes.currentNode.data.lastIndexOf(piece);
                range.setStart(nodes.currentNode, start);
                range.setEnd(nodes.currentNode, start + 1);
                return range.getBoundingClientRect().x;
            })""",
            ["@", "sam", "سلام", "http", "/"],
        )
        assert scheme < slash < arabic < at < name, place

    page = visit(client)
    choose(page, "a.txt", "@sam_k_and_kim يا سلام http://a.example/")
    page.locator("#rows button").click()
    expect(page.locator("#words")).to_be_visible()
    check("#rows button")
    check("#words")
    page.get_by_role("button", name="Start labelling").click()
    expect(page.locator("#post")).to_be_visible()
    check("#post-text")
