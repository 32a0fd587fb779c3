"""The README's picture of the page, with the built-in detector and the invented examples.

python -m benchmarks.screenshot
"""

import csv
import io
import re
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.serving import running_server
from deadpan.data.labels import polarity

LABELS = 100


def examples() -> tuple[bytes, dict[str, str]]:
    """Both files of examples as one, and the key that gives each text its label."""
    writer, keys = csv.writer(file := io.StringIO()), {}
    writer.writerow(["text", "channel"])
    for channel in ("support", "tweets"):
        for row in csv.DictReader(Path(f"examples/{channel}.csv").read_text(encoding="utf-8").splitlines()):
            text = re.sub(r" *#(sarcasm|irony)", "", row["text"])  # or tags would fill the top of the list
            writer.writerow([text, channel])
            keys[text] = "1" if polarity(row["label"]) else "0"
    return file.getvalue().encode(), keys


def main() -> None:
    content, keys = examples()
    with running_server() as (_, port), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        page.goto(f"http://127.0.0.1:{port}")
        page.locator("#text").fill("Lovely, my train is cancelled again. Just what I needed today")
        page.locator("#file").set_input_files(
            {"name": "posts.csv", "mimeType": "text/csv", "buffer": content}
        )
        page.locator("#explanation").wait_for()
        page.locator("#by").select_option("channel")
        page.locator("#size").fill(str(LABELS))
        page.locator("#start").click()
        page.locator("#post").wait_for()
        for _ in range(LABELS):
            page.keyboard.press(keys[page.locator("#post-text").inner_text()])
        page.keyboard.press("Escape")
        page.locator("#shares").wait_for()
        page.screenshot(path="docs/page.png", full_page=True, animations="disabled")


if __name__ == "__main__":
    main()
