"""A server that hangs, goes away or changes its key."""

from playwright.sync_api import expect

from deadpan.serving.http.guard import Access
from tests import tiny
from tests.serving.http.page.actions import choose, download


def test_a_hung_server_leaves_no_old_verdict_and_can_be_retried(context, visit, client):
    context.clock.install()
    page = visit(client)
    page.locator("#text").fill(tiny.SARCASTIC)
    expect(page.locator("#words")).to_have_text(tiny.SARCASTIC)

    page.route("**/v1/explain", lambda route: None, times=1)
    with page.expect_request("**/v1/explain"):
        page.locator("#text").fill(tiny.LITERAL)
    expect(page.locator("#label")).to_be_hidden()
    expect(page.locator("#text-hint")).to_contain_text("Waiting")
    context.clock.fast_forward(10_000)
    expect(page.locator("#trouble")).to_contain_text("slow to answer")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#words")).to_have_text(tiny.LITERAL)
    expect(page.locator("#label")).to_be_visible()
    expect(page.get_by_role("button", name="Retry")).to_be_hidden()


def test_retry_goes_on_from_where_the_server_went_away(context, visit, client):
    context.route("**/v1/model", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    page, sent = visit(client), []
    expect(page.locator("#trouble")).to_contain_text("answered 502")
    page.get_by_role("button", name="Retry").click()

    def lose_the_second(route):
        sent.append(len(route.request.post_data_json["texts"]))
        route.abort() if len(sent) == 2 else route.continue_()

    page.route("**/v1/predict", lose_the_second)
    choose(page, "a.txt", "oh great\n" * 20)
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#summary")).to_contain_text("of 20 rows")
    assert sent == [16, 4, 4]

    page.route("**/v1/explain", lambda route: route.abort(), times=1)
    page.locator("#text").fill("the lift")
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    page.locator("#text").fill("the bus")  # Typing tries again too.
    expect(page.locator("#words")).to_have_text("the bus")
    expect(page.get_by_role("button", name="Retry")).to_be_hidden()


def test_a_changed_key_is_asked_for_and_the_work_goes_on(visit, serve, monkeypatch, tmp_path):
    def enter(key):
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type(f"{key}\n")

    page = visit(serve(key="old"))
    enter("old")
    expect(page.locator("#text")).to_be_focused()
    check = Access.refusal_for
    monkeypatch.setattr(Access, "refusal_for", lambda _, scope: check(Access(key="new"), scope))

    choose(page, "a.txt", "oh great")
    expect(page.locator("#key-problem")).to_contain_text("has been changed")
    enter("new")
    expect(page.locator("#summary")).to_contain_text("of 1 row")
    expect(page.locator("#forecast")).to_contain_text("every row")
    assert (
        download(page, "CSV", tmp_path)
        .read_text(encoding="utf-8")
        .startswith("text,label,score,error\noh great,")
    )
