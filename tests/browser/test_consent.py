"""The question before a plan from outside first sends, against a loopback server that counts what reaches it."""

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Panels
from tests.servers import Server

QUIET = "steps:\n  - {id: E1, tool: text, args: Hello}\n"


@pytest.fixture
def site(app):
    (app.workspace.docs / "pay.md").write_text("The salary of Ann is 90.")
    with Server() as server:
        app.workspace.settings_file.write_text(f'[http]\nallow = ["127.0.0.1:{server.port}"]\n')
        server.steps = (
            "  - {id: find, tool: retrieve, args: salary}\n"
            f'  - {{id: post, tool: http, args: {{url: "{server.url}/in", method: POST, body: "#find"}}}}\n'
        )
        yield server


@pytest.fixture
def studio(new_page, app):
    return Panels(new_page(permissions=["clipboard-read", "clipboard-write"]), app)


def question(studio):
    return studio.page.get_by_role("dialog").filter(has_text="Allow this plan to send data?")


def upload(studio, name, text):
    studio.page.goto(studio.app.url)
    studio.page.get_by_role("tab", name="Paste or upload").click()
    file = {"name": f"{name}.yaml", "mimeType": "text/plain", "buffer": text.encode()}
    studio.page.locator("input[type=file]").set_input_files(file)
    expect(studio.card("post")).to_be_visible()


def test_an_uploaded_plan_asks_once_however_it_is_started(studio, site):
    page = studio.page
    upload(studio, "uploaded", "steps:\n" + site.steps)
    studio.button("Run").dblclick()
    expect(question(studio).get_by_label("It reads")).to_contain_text("docs/")
    expect(question(studio).get_by_label("It sends to")).to_contain_text(f"127.0.0.1:{site.port}")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing was run")).to_be_visible()
    page.reload()
    studio.button("Debug").click()
    studio.button("Cancel").click()
    studio.button("Present").click()
    studio.button("Run").click()
    expect(question(studio)).to_be_visible()
    assert not site.requests
    studio.button("Allow and run").click()
    expect(page.get_by_text("ok", exact=True).first).to_be_visible()
    studio.open("uploaded")
    assert studio.run() == "ok"
    assert [b"Ann is 90" in request.body for request in site.requests] == [True, True]


def test_text_pasted_into_the_text_tab_asks_and_moved_text_does_not(studio, site):
    page = studio.open("own", QUIET + site.steps).page
    text = studio.text()
    text.press("Control+a")
    text.press("Control+x")
    expect(studio.card("post")).to_have_count(0)
    text.press("Control+v")
    expect(studio.card("post")).to_be_visible()
    assert studio.run() == "ok"

    studio.open("typed", QUIET)
    page.evaluate("text => navigator.clipboard.writeText(text)", site.steps)
    studio.text().press("Control+End")
    page.keyboard.press("Control+v")
    studio.button("Run").click()
    expect(question(studio)).to_contain_text("docs/")
    assert len(site.requests) == 1
    studio.button("Allow and run").click()
    expect(studio.result).to_have_attribute("data-run-status", "done")
    assert len(site.requests) == 2


def test_the_cases_page_asks_too(studio, site, app):
    upload(studio, "tested", "steps:\n" + site.steps)
    (app.workspace.plans / "tested.cases.yaml").write_text("- {name: one, expect: {result: ok}}\n")
    studio.page.goto(f"{app.url}/cases?plan=tested")
    studio.page.get_by_role("button", name="Run 1 case").click()
    expect(question(studio)).to_contain_text(f"127.0.0.1:{site.port}")
    assert not site.requests
    studio.button("Allow and run").click()
    expect(studio.page.get_by_text("✓ passed")).to_be_visible()
    assert len(site.requests) == 1
