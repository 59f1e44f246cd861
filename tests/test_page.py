import json
import os
import shutil
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from assistant.cli import main
from assistant.keeping.accounts import Accounts
from assistant.page.server import serving
from knowledgebase.wording import percent

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(assistant, tmp_path_factory):
    with serving(assistant, conversations=tmp_path_factory.mktemp("kept")) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program and not os.environ.get("TELLWHY_REQUIRE_BROWSER"):
        pytest.skip("no Chromium on PATH or in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, address):
    """Opens the page in a browser of its own. No test may see a request leave the machine."""
    pages, requests = [], []

    def visit():
        pages.append(page := browser.new_page(viewport={"width": 1360, "height": 900}))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        expect(page.locator("#mode")).to_contain_text("no language model")
        return page

    yield visit
    for page in pages:
        page.close()
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []


def send(page, text="", file=None):
    replies = page.locator("#chat .tw-answer, #chat .tw-problem")
    before = replies.count()
    if file:
        with page.expect_file_chooser() as chooser:
            page.get_by_label("Upload a file").click()
        chooser.value.set_files(file)
        expect(page.locator("#message .thumbnail-item").first).to_be_visible()
        expect(page.locator("#message .loader")).to_have_count(0)
    page.fill("#message textarea", text)
    page.press("#message textarea", "Enter")
    expect(replies).to_have_count(before + 1)
    expect(page.locator("#chat .tw-waiting")).to_have_count(0)
    expect(page.locator("#message textarea")).to_have_value("")
    return replies.last


def test_upload_and_three_questions_agree_with_explain(visit, picture_of, folder, capsys, model):
    main(["explain", str(folder), str(picture_of("4")), "--json"])
    e, page = json.loads(capsys.readouterr().out), visit()
    expect(send(page, file=picture_of("4"))).to_contain_text("I read this as a 4.")
    for figure in ("confidence", "chance_right", "explainability", "correspondence"):
        expect(page.locator("#panel dl")).to_contain_text(percent(e[figure]))
    expect(page.locator(".tw-votes b")).to_have_text([vote["vote"] for vote in e["votes"]])
    expect(page.locator(".tw-cases img")).to_have_count(len(e["neighbours"]))
    fours = len(e["candidates"][0]["properties"])
    expect(send(page, "why?")).to_contain_text(f"{fours} of my")
    expect(send(page, "why not a 9?")).to_contain_text(percent(e["confidence"]))
    right, failing = model.voters.panel().accuracy, send(page, "when do you fail?")
    expect(failing).to_contain_text(f"I misread {right.total - right.count} of {right.total}")
    expect(failing.locator("img").first).to_be_visible()
    with page.expect_download() as download:
        page.get_by_text("Save as a report").click()
    assert "when do you fail" in download.value.path().read_text()


def test_a_drawing_is_read_and_another_browser_does_not_see_it(visit):
    page, other = visit(), visit()
    page.get_by_text("Read my drawing").click()
    expect(page.locator("#chat .tw-problem")).to_contain_text("blank")
    box = page.locator("#pad canvas").bounding_box()
    page.mouse.move(box["x"] + 40, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 110, box["y"] + 30, steps=5)
    page.mouse.move(box["x"] + 65, box["y"] + 125, steps=5)
    page.mouse.up()
    page.get_by_text("Read my drawing").click()
    expect(page.locator("#chat")).to_contain_text("I read this as a 7.")
    page.get_by_role("button", name="Why?", exact=True).click()
    expect(page.locator("#chat")).to_contain_text("I read it as a 7 because")
    other.goto(page.url)
    expect(other.locator("#mode")).to_contain_text("no language model")
    expect(send(other, "why?")).to_contain_text("no picture")


def test_a_conversation_is_reloaded_reopened_and_deleted(visit, picture_of):
    page = visit()
    send(page, "why not a 9?", picture_of("4"))
    page.reload()
    expect(page.locator("#panel")).to_contain_text("Read as 4")
    expect(send(page, "and a 7?")).to_contain_text("7")
    page.get_by_text("New conversation").click()
    expect(page.locator("#chat .tw-answer")).to_have_count(0)
    expect(send(page, "why?")).to_contain_text("no picture")
    page.get_by_role("tab", name="Conversations").click()
    page.get_by_text("4.png · why not a 9?").click()
    expect(page.locator("#chat .tw-answer")).to_have_count(2)
    page.get_by_role("tab", name="Conversations").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(".tw-listed", has_text="4.png").get_by_text("Delete").click()
    expect(page.locator(".tw-listed .tw-title")).to_have_text(["why?"])
    expect(page.locator("#chat .tw-answer")).to_have_count(0)


def test_bad_files_get_one_line_and_markup_stays_text(visit, picture_of, tmp_path):
    page, good = visit(), picture_of("4").read_bytes()
    for content, cause in ((b"", "empty"), (good[:300], "cut off"), (b"text", "not a readable")):
        (tmp_path / "bad.png").write_bytes(content)
        expect(send(page, "what is this?", tmp_path / "bad.png")).to_contain_text(cause)
    (tmp_path / "__a__ _b_ <i>c.png").write_bytes(good)
    expect(send(page, file=tmp_path / "__a__ _b_ <i>c.png")).to_contain_text("as a 4")
    expect(page.locator("#chat .tw-upload span")).to_contain_text("__a__ _b_")
    markup = "![x](/x.png) <img src=/y.png> **bold** $$x$$ a<b and c>d `code`"
    send(page, markup)
    expect(page.locator("#chat .user .tw-text").last).to_have_text(markup)
    expect(page.locator("#chat .user :is(strong, em, i, code)")).to_have_count(0)


def test_examples_and_mistakes_open_in_the_chat(visit):
    page = visit()
    page.locator("#examples img").first.click()
    expect(page.locator("#chat")).to_contain_text("labelled 0")
    for count in (2, 3):
        page.get_by_role("tab", name="Evaluation").click()
        expect(page.locator("#scores")).to_contain_text("Confusion matrix")
        page.locator("#mistakes img").first.click()
        expect(page.locator("#chat .tw-answer")).to_have_count(count)
        expect(page.locator("#chat .tw-answer").last).to_be_visible()


def test_a_user_logs_in_and_the_panel_follows_the_row(
    browser, loan_assistant, picture_of, tmp_path
):
    Accounts(users := tmp_path / "users").set("ada", "her password")
    with (
        serving(loan_assistant, users=users, conversations=tmp_path) as address,
        browser.new_page() as page,
    ):
        page.goto(address)
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill("her password")
        page.get_by_role("button", name="Log in").click()
        expect(page.locator("#account")).to_contain_text("ada")
        expect(page.locator("#pad")).to_be_hidden()
        for row in ("0012", "0345"):
            send(page, f"why the prediction for row {row}?")
            expect(page.locator("#panel")).to_contain_text(f"Row {row}")
        page.set_viewport_size({"width": 800, "height": 900})
        id_cell = send(page, "which rows are like it?").locator("td").first
        assert id_cell.bounding_box()["height"] < 30
        expect(send(page, file=picture_of("4"))).to_contain_text("no model that reads pictures")
        with page.expect_download() as download:
            page.get_by_text("Save predictions.csv").click()
        assert len(download.value.path().read_text().splitlines()) == 901
        page.get_by_text("Log out").click()
        expect(page.get_by_label("Password")).to_be_visible()


def test_the_server_keeps_the_model_and_the_page_to_itself(address, assistant):
    assert address.startswith("http://127.0.0.1:")
    with urlopen(address) as response:
        assert "img-src 'self'" in response.headers["Content-Security-Policy"]
    for request in (
        Request(f"{address}gradio_api/file={assistant.kb.path}"),
        Request(address, headers={"Host": "another.name"}),
    ):
        with pytest.raises(HTTPError, match="40"):
            urlopen(request)
