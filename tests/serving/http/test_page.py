"""The page, in headless Chromium."""

import csv
import json
import os
import re
import shutil
from dataclasses import replace

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from deadpan import Detector
from deadpan.model.detector import model_of
from tests import tiny
from tests.tables.books import workbook

SCRIPT = "<script>document.title = 'run'</script><img src=x> oh great"
TEXTS = [tiny.SARCASTIC, tiny.LITERAL, "@sam_k_1234567 يا سلام 😒 على الزحمة", SCRIPT, "=1+1", ""]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a server's page. It must raise no error, break no policy and call no other server."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))

    def go(client):
        page.on("request", lambda request: str(client.base_url) in request.url or faults.append(request.url))
        page.goto(str(client.base_url))
        return page

    yield go
    page.close()
    assert faults == []


@pytest.fixture
def posts(tmp_path):
    return tiny.write_csv(tmp_path / "posts.csv", enumerate(TEXTS, 1), header=("id", "text"))


def download(page, format, folder):
    page.get_by_label("Save as").select_option(label=format)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").press("Enter")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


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
    assert page.locator("#rows b").all_text_contents() == [f"{score:.2f}" for score in sorted(scores)[::-1]]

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


def test_a_dropped_file_asks_for_its_encoding_and_column_on_a_phone(visit, client, tmp_path):
    page = visit(client)
    page.set_viewport_size({"width": 320, "height": 640})
    content = list(("who,said\n" + f"sam,يا سلام {'ه' * 200}\n" * 100).encode("cp1256"))
    dropped = page.evaluate_handle(
        """bytes => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], "منشورات.csv"));
            return dropped;
        }""",
        content,
    )
    expect(page.locator("#drop")).to_be_visible()
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#file-problem")).to_contain_text("منشورات.csv is not utf-8 text")
    page.get_by_label("Encoding").select_option("cp1256")
    expect(page.locator("#file-status")).to_contain_text("Choose the column")
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#summary")).to_contain_text("of 100 rows")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert download(page, "CSV", tmp_path).read_text(encoding="utf-8").count("sam,يا سلام") == 100


def test_the_page_offers_the_sheets_and_names_what_it_leaves_out(visit, client, tmp_path):
    may = [["Survey"], ["ref", "remark"], [1, "Good soup"]]
    (tmp_path / "a.xlsx").write_bytes(workbook(may=may, june=[["Cold tea"], ["Loved the wait"]]))
    page = visit(client)
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator("#file").set_input_files(tmp_path / "a.xlsx")
    expect(page.locator("#file-status")).to_contain_text("Choose the sheet")

    page.locator("#sheet").select_option("may")
    expect(page.locator("#left-out")).to_contain_text(re.compile(r"Left out: .*june.*on line 2", re.DOTALL))
    page.get_by_label("Text column").select_option("1")
    expect(page.locator("#summary")).to_contain_text("of 1 row")

    page.locator("#sheet").select_option("june")
    expect(page.locator("#file-status")).to_contain_text("set the header row to None")
    page.get_by_label("Header row").select_option("none")
    expect(page.locator("#summary")).to_contain_text("of 2 rows")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    sheet = openpyxl.load_workbook(download(page, "Excel workbook", tmp_path))["june"]
    assert [cell.value for cell in sheet["A"]] == ["text", "Cold tea", "Loved the wait"]


def test_progress_shows_and_can_be_stopped(held, visit, serve, posts):
    page = visit(serve(held))
    page.locator("#file").set_input_files(posts)
    expect(page.locator("#progress-text")).to_have_text("0 of 6 rows")
    page.get_by_role("button", name="Stop").press("Enter")
    held.release.set()
    expect(page.locator("#file-status")).to_contain_text("Stopped")
    page.keyboard.type("t")  # The focus is now on the list of columns.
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
    expect(page.locator("#start-problem")).to_contain_text("key is wrong")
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


def test_an_authors_tag_is_named(visit, serve, tmp_path):
    page = visit(serve(Detector.load()))
    page.locator("#text").fill("what a day /s")
    expect(page.locator("#text-warning")).to_contain_text("decided the label")
    page.locator("#file").set_input_files(tiny.write_csv(tmp_path / "a.csv", [("what a day /s", 1)]))
    expect(page.locator("#remarks")).to_contain_text("1 row marked by the author's own tag")
