"""What a user does on the page."""

from playwright.sync_api import expect


def choose(page, name, content):
    content = content.encode() if isinstance(content, str) else content
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def drop(page, files):
    dropped = page.evaluate_handle(
        """files => {
            const dropped = new DataTransfer();
            for (const [name, bytes] of files) dropped.items.add(new File([new Uint8Array(bytes)], name));
            return dropped;
        }""",
        [[name, list(content)] for name, content in files.items()],
    )
    expect(page.locator("#file-hint")).not_to_be_empty()
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})


def download(page, format, folder, button="Download marked file"):
    if format:
        page.get_by_label("Save labels as" if "labels" in button else "Save as").select_option(label=format)
    with page.expect_download() as started:
        page.get_by_role("button", name=button).press("Enter")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path
