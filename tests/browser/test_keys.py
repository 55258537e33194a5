"""Keys and buttons that must not lose typing, or act on something else."""

import pytest
from playwright.sync_api import expect

from tests.support.debugger import DebuggerPage

LONG = 2**53 + 1


@pytest.fixture
def studio(page, app):
    return DebuggerPage(page, app)


def test_going_on_applies_an_open_form_and_undo_stays_in_its_field(studio, page):
    steps = [
        {"id": "first", "tool": "text", "args": {"value": [LONG, "#word"]}},
        {"id": "last", "tool": "text", "args": "got #first"},
    ]
    studio.open("typed", {"inputs": {"word": "a"}, "steps": steps})
    word = page.get_by_role("region", name="Inputs").get_by_role("textbox")
    word.press("End")
    word.press_sequentially("bad")
    studio.debug()
    studio.pauses("before", "first")
    studio.button("Edit arguments").click()
    value = studio.side.get_by_label("value", exact=True)
    given = value.input_value()
    assert str(LONG) in given
    value.press_sequentially("x")
    for _ in range(4):
        page.keyboard.press("ControlOrMeta+z")
    expect(word).to_have_value("abad")
    expect(value).to_have_value(given)
    expect(value).to_be_focused()

    value.fill("[oops")
    studio.button("Continue").click()
    expect(studio.side.get_by_role("alert")).to_contain_text("not valid JSON")
    studio.pauses("before", "first")
    value.fill(f"[{LONG}]")
    studio.button("Step").click()
    studio.pauses("before", "last")
    expect(studio.rows.first).to_contain_text(f"[{LONG}]")
    studio.button("Give an output").click()
    studio.side.get_by_label("New output").fill("typed")
    page.keyboard.press("F8")
    studio.ends(result="typed")


def test_escape_leaves_a_field_and_back_leaves_present(studio, page):
    plan = {
        "name": "Sums",
        "inputs": {"amounts": [10, -20, 30, 10]},
        "steps": [{"id": "say", "tool": "text", "args": "hello"}],
    }
    studio.open("leaving", plan).select("say")
    field = studio.side.get_by_role("textbox", name="value", exact=True)
    for text in ("#amounts.0", "#amounts"):
        field.press("ControlOrMeta+a")
        field.press_sequentially(text)
        page.keyboard.press("Enter")
        page.keyboard.press("Escape")
        expect(field).not_to_be_focused()
    studio.saved()
    studio.run()
    studio.run()
    shown, address = studio.result.get_attribute("data-run-id"), page.url

    studio.button("Present").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sums")
    page.evaluate("history.back()")
    expect(studio.button("Present")).to_be_visible()
    expect(studio.result).to_have_attribute("data-run-id", shown)
    assert page.url == address
