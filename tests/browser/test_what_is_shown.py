"""One undo history, other tabs, and a server that comes back."""

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Panels

PLAN = "steps:\n  - {id: E1, tool: text, args: one}\n  - {id: E2, tool: text, args: two}\n"
KEY = "crm-9f8e7d6c5b4a39281706"


@pytest.fixture
def studio(page, app, request):
    return Panels(page, app).open(request.node.name[:40], PLAN)


def test_undo_goes_through_the_same_texts_wherever_it_is_pressed(studio, page, app):
    app.workspace.env_file.write_text(f"CRM_TOKEN={KEY}\n")
    text = studio.text()

    def shows(expected):
        expect(text).to_have_text(expected.replace("\n", ""))
        studio.saved()
        assert studio.file.read_text() == expected

    text.press("Control+End")
    page.keyboard.insert_text("# typed")
    studio.inspect("E1")
    studio.field("value").fill("inspected")
    shows((PLAN + "# typed").replace("one", "inspected"))
    texts = [PLAN, PLAN + "# typed", studio.file.read_text()]
    studio.select("E2")
    page.keyboard.press("Delete")
    expect(studio.card("E2")).to_have_count(0)
    texts.append(studio.file.read_text())
    text.press("Control+End")
    page.keyboard.insert_text(" at once")
    for expected in reversed(texts):
        page.keyboard.press("Control+z")
        shows(expected)
    studio.inspect("E1")
    for label, expected in zip(("value", "Step name"), texts[1:], strict=False):
        studio.field(label).press("Control+Shift+Z")
        shows(expected)

    # Text that the plan refuses is undone first, and outlasts a look at another tab of the dock.
    text.press("Control+End")
    page.keyboard.insert_text(f" {KEY}")
    expect(page.get_by_role("alert")).to_contain_text("holds the secret of CRM_TOKEN")
    text.press("Control+z")
    shows(texts[2])
    expect(page.get_by_text("holds the secret")).to_have_count(0)
    page.keyboard.insert_text(f" {KEY}")
    page.get_by_role("tab", name="Problems").click()
    expect(studio.text()).to_contain_text(KEY)
    studio.button("Discard").click()
    shows(texts[2])


def test_a_tab_is_told_of_anothers_change_and_never_calls_anothers_text_its_own(studio, page, new_page, app):
    studio.file.write_text(PLAN.replace("two", "pulled"))
    studio.button("Run").click()
    expect(studio.result).to_contain_text("changed elsewhere")
    expect(page.get_by_text("Changed: #E2.")).to_be_visible()
    assert studio.run() == "pulled"

    text = studio.text()
    studio.saved()
    studio.file.write_text(PLAN)
    text.fill(PLAN.replace("one", "typed"))
    expect(studio.button("Compare and choose")).to_be_visible()
    other = Panels(new_page(), app).open(studio.file.stem)
    other.button("Compare and choose").click()
    expect(other.page.get_by_role("dialog")).to_contain_text("Left in another tab")
    other.button("Keep the file").click()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_text("Changed: #E1.")).to_be_visible()
    studio.button("See versions").click()
    expect(page.get_by_role("navigation", name="Versions")).to_contain_text("Set aside")


def test_an_idle_tab_comes_back_after_a_restart_with_what_was_done_meanwhile(studio, page, app):
    app.kill()
    try:
        studio.file.write_text(PLAN.replace("two", "pulled"))
    finally:
        app.start()
    expect(studio.card("E2")).to_contain_text("pulled")

    studio.inspect("E1")
    app.kill()
    try:
        studio.field("value").fill("while it was down")
        studio.field("value").blur()
        studio.file.write_text(PLAN.replace("two", "pulled again"))
    finally:
        app.start()
    expect(studio.card("E1")).to_contain_text("while it was down")
    assert [step["args"] for step in studio.saved()["steps"]] == ["while it was down", "pulled again"]
