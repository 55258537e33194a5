"""Keys go where the person is, however late a frame or the server's reply comes."""

import signal
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Panels
from tests.support.studio import TWO_DESKS

HOLD_FRAMES = """() => {
  const [request, held] = [window.requestAnimationFrame, []];
  window.requestAnimationFrame = (callback) => void held.push(callback);
  window.releaseFrames = () => {
    window.requestAnimationFrame = request;
    for (const callback of held) requestAnimationFrame(callback);
    return new Promise(requestAnimationFrame);
  };
}"""


@pytest.fixture
def studio(page, app, request):
    return Panels(page, app).open(request.node.name[:40], TWO_DESKS)


@contextmanager
def no_frames(page):
    page.evaluate(HOLD_FRAMES)
    yield
    page.evaluate("releaseFrames()")


@contextmanager
def no_replies(app):
    app.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        app.process.send_signal(signal.SIGCONT)


def next_frame(page):
    page.evaluate("new Promise(requestAnimationFrame)")


def test_the_palette_keeps_the_keys_when_opened_in_the_frame_of_a_find(studio, page):
    with no_frames(page):
        page.keyboard.type("/E2\na")
    expect(page.get_by_role("combobox", name="Search tools")).to_be_focused()
    page.keyboard.type("math\n")
    assert studio.step("E4") == {"id": "E4", "tool": "calculator", "args": "#E2"}


def test_a_shortcut_in_the_frame_of_escape_is_not_typed_into_the_field(studio, page):
    studio.inspect("E2")
    studio.field("value").click()
    with no_frames(page):
        page.keyboard.press("Escape")
        page.keyboard.press("j")
    expect(page.get_by_label("Step id", exact=True)).to_have_value("E3")
    assert studio.step("E2")["args"] == "Billing"


@pytest.mark.parametrize("keys", [["Control+d"], ["a", *"math", "Enter"]], ids=["duplicate", "add"])
def test_a_late_step_leaves_the_field_that_is_being_typed_in(page, app, keys):
    studio = Panels(page, app).open(f"late {len(keys)}", TWO_DESKS)
    studio.inspect("E2")
    with no_replies(app):
        for key in keys:
            page.keyboard.press(key)
        studio.field("value").click()
        page.keyboard.press("End")
        page.keyboard.type(" deskk")
    expect(studio.card("E4")).to_be_attached()
    next_frame(page)
    page.keyboard.press("Backspace")
    page.keyboard.press("Escape")
    expect(studio.card("E2")).to_contain_text("Billing desk")
    assert len(studio.saved()["steps"]) == 4
    assert studio.step("E2")["args"] == "Billing desk"


def test_a_late_step_leaves_a_search_that_was_begun(studio, page, app):
    studio.inspect("E2")
    with no_replies(app):
        page.keyboard.press("Control+d")
        page.keyboard.type("/E")
    expect(studio.card("E4")).to_be_attached()
    next_frame(page)
    page.keyboard.type("3\n")
    expect(page.get_by_label("Step id", exact=True)).to_have_value("E3")
