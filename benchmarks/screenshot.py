"""The README's picture of the page, with the built-in detector and the invented examples.

python -m benchmarks.screenshot
"""

import shutil

from playwright.sync_api import sync_playwright

from benchmarks.serving import running_server


def main() -> None:
    with running_server() as (_, port), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 700})
        page.goto(f"http://127.0.0.1:{port}")
        page.locator("#text").fill("Lovely, my train is cancelled again. Just what I needed today")
        page.locator("#file").set_input_files("examples/support.csv")
        page.locator("#explanation").wait_for()
        page.locator("#rows tr").first.wait_for()
        page.locator("#text").blur()
        page.screenshot(path="docs/page.png", full_page=True, animations="disabled")


if __name__ == "__main__":
    main()
