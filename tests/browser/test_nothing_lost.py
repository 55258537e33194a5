"""A reload, a killed server, a second tab and another program lose no saved edit."""

import pytest
from playwright.sync_api import expect

from planboard.store.plans import PlanStore
from planboard.store.tasks import PasteStore
from tests.browser.panels import Panels
from tests.support.debugger import DebuggerPage

PLAN = "steps:\n  - {id: E1, tool: text, args: one}\n  - {id: E2, tool: text, args: two}\n"


@pytest.fixture
def studio(page, app, request):
    return Panels(page, app).open(request.node.name[:40], PLAN)


def set_value(studio, step, text):
    studio.inspect(step)
    studio.field("value").fill(text)
    studio.field("value").blur()


def values(studio):
    return [step["args"] for step in studio.saved()["steps"]]


def test_a_reload_and_a_killed_server(studio, page, app):
    set_value(studio, "E1", "before the reload")
    studio.saved()
    page.reload()
    expect(studio.card("E1")).to_contain_text("before the reload")
    set_value(studio, "E2", "before the kill")
    studio.saved()
    studio.inspect("E1")
    app.kill()
    try:
        assert "before the kill" in studio.file.read_text()
        studio.field("value").fill("while it was down")
    finally:
        app.start()
    expect(studio.card("E1")).to_contain_text("while it was down")
    assert values(studio) == ["while it was down", "before the kill"]

    app.kill()
    try:
        studio.field("value").fill("typed")
        studio.file.write_text(PLAN.replace("one", "pulled"))
    finally:
        app.start()
    # Once the page is back, the typing has either been sent again by itself, or is sent when the field is left.
    expect(studio.card("E1")).not_to_contain_text("while it was down")
    studio.field("value").blur()
    expect(studio.button("Compare and choose")).to_be_visible()
    assert "pulled" in studio.file.read_text()


def test_two_tabs_merge_what_does_not_collide_and_ask_about_the_rest(studio, new_page, app):
    other = Panels(new_page(), app).open(studio.file.stem)
    other.inspect("E2")
    set_value(studio, "E1", "first tab")
    studio.saved()
    set_value(other, "E2", "second tab")
    assert values(other) == ["first tab", "second tab"]

    other.inspect("E1")
    set_value(studio, "E1", "newer")
    assert values(studio) == ["newer", "second tab"]
    set_value(other, "E1", "stale")
    other.button("Compare and choose").click()
    expect(other.page.get_by_role("deletion")).to_contain_text("newer")
    expect(other.page.get_by_role("insertion")).to_contain_text("stale")
    assert values(studio) == ["newer", "second tab"]
    other.button("Keep both").click()
    assert values(other) == ["newer", "second tab"]
    assert "stale" in (app.workspace.plans / f"{studio.file.stem} (mine).yaml").read_text()


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "typed"), ("Take the other", "pulled")])
def test_text_typed_over_a_file_that_changed_on_disk(page, app, choice, kept):
    studio = Panels(page, app).open(kept, PLAN)
    text = studio.text()
    studio.saved()
    studio.file.write_text(PLAN.replace("one", "pulled"))
    text.fill(PLAN.replace("one", "typed"))
    expect(studio.button("Compare and choose")).to_be_visible()
    assert "pulled" in studio.file.read_text()
    page.reload()
    studio.button("Compare and choose").click()
    studio.button(choice).click()
    assert values(studio) == [kept, "two"]
    texts = {version.text for version in PlanStore(app.workspace).versions(kept)}
    assert {PLAN.replace("one", "pulled"), PLAN.replace("one", "typed")} <= texts


def test_a_stale_undo_or_delete_leaves_newer_work_alone(studio, page):
    set_value(studio, "E1", "mine")
    studio.inspect("E2")
    assert values(studio) == ["mine", "two"]
    studio.file.write_text(studio.file.read_text().replace("two", "pulled"))
    studio.button("Undo").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    assert values(studio) == ["mine", "pulled"]

    studio.file.write_text(studio.file.read_text().replace("pulled", "pulled again"))
    page.keyboard.press("Delete")
    expect(studio.card("E2")).to_contain_text("pulled again")
    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    assert "pulled again" in studio.file.read_text()


def test_a_file_deleted_elsewhere_can_be_saved_again(studio):
    studio.file.unlink()
    set_value(studio, "E1", "still here")
    studio.button("Save it again").click()
    assert values(studio) == ["still here", "two"]


@pytest.mark.parametrize("label", ["Step name", "value"])
def test_typing_is_saved_before_the_browser_goes_back(page, app, label):
    studio = Panels(page, app).open(f"back {label}", PLAN)
    page.goto(f"{app.url}/tools")
    tools = page.evaluate("navigation.currentEntry.index")
    expect(page.get_by_role("heading", name="Tools")).to_be_visible()
    page.get_by_role("link", name="Studio").click()
    studio.inspect("E1")
    studio.field(label).fill("just typed")
    page.evaluate("to => history.go(to - navigation.currentEntry.index)", tools)
    expect(page.get_by_role("heading", name="Tools")).to_be_visible()
    assert "just typed" in studio.file.read_text()


def test_typing_outlasts_a_reload_a_slow_server_and_another_selection(page, app):
    page.goto(app.url)
    page.get_by_role("tab", name="Paste or upload").click()
    page.get_by_label("Plan text").fill(PLAN)
    for _ in range(300):
        if PasteStore(app.workspace, None).read().text == PLAN:
            break
        page.wait_for_timeout(100)
    page.reload()
    expect(page.get_by_role("textbox", name="Plan text")).to_have_value(PLAN)

    studio = DebuggerPage(page, app).open("typing", PLAN)
    page.get_by_label("New input").click()
    page.keyboard.type("a = 1\nb = 2\nc = 3\n")
    assert studio.saved()["inputs"] == {"a": 1, "b": 2, "c": 3}

    studio.break_at("before", "E2")
    studio.debug()
    studio.pauses("before", "E2")
    studio.button("Edit arguments").click()
    studio.side.get_by_label("value", exact=True).fill("typed")
    studio.select("E1")
    studio.select("E2")
    expect(studio.side.get_by_label("value", exact=True)).to_have_value("typed")
    studio.select("E1")
    studio.button("Continue").click()
    expect(studio.card("E2")).to_contain_text("edited")
    expect(studio.card("E2")).to_contain_text("typed")
