"""The Text tab, in step with the canvas both ways, and the plan's versions."""

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Panels

PLAN = """\
# Greets people.
steps:
  - tool: text  # tool first, on purpose
    id: E1
    args: Hello

  # The last word.
  - {id: E2, tool: text, args: "#E1!"}
"""


@pytest.fixture
def studio(page, app, request):
    return Panels(page, app).open(request.node.name[:40], PLAN)


def test_text_and_canvas_follow_each_other_and_comments_stay(studio, page):
    text = studio.text()
    studio.inspect("E1")
    studio.field("value").fill("Welcome")
    expect(text).to_contain_text("args: Welcome")
    assert studio.file.read_text() == PLAN.replace("Hello", "Welcome")
    added = '  - {id: E3, tool: text, args: "#E2"}  # new'
    text.press("Control+End")
    page.keyboard.insert_text(added)
    expect(studio.edge("E2", "E3")).to_be_attached()
    assert studio.file.read_text() == PLAN.replace("Hello", "Welcome") + added
    studio.button("Undo").click()
    expect(text).not_to_contain_text("E3")
    expect(studio.card("E3")).to_have_count(0)


def test_a_files_line_endings_stay(page, app):
    (app.workspace.plans / "windows.yaml").write_bytes(PLAN.replace("\n", "\r\n").encode())
    studio = Panels(page, app).open("windows")
    studio.text().fill(PLAN.replace("Hello", "Hi there"))
    expect(studio.card("E1")).to_contain_text("Hi there")
    assert studio.file.read_bytes() == PLAN.replace("Hello", "Hi there").replace("\n", "\r\n").encode()


def test_text_with_an_error_stays_as_typed_and_is_marked_at_its_line(studio, page):
    broken = PLAN.replace("args: Hello", "args: a: b")
    studio.text().fill(broken)
    expect(page.locator(".cm-lintRange-error")).to_have_text("args: a: b")
    expect(studio.card("E1")).to_contain_text("Hello")
    assert studio.file.read_text() == PLAN
    page.reload()
    studio.button("Go to line 5").click()
    expect(page.locator(".cm-activeLine")).to_have_text("args: a: b")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.keyboard.type("gain")
    expect(studio.card("E1")).to_contain_text("again")
    assert studio.file.read_text() == PLAN.replace("Hello", "again")


def test_the_rewoo_view_edits_a_plan_that_fits_it(page, app):
    plan = "# Sums.\nsteps:\n  - {id: E1, description: Add., tool: calculator, args: 1 + 2}\n"
    studio = Panels(page, app).open("rewoo", plan)
    studio.text()
    studio.button("ReWOO").click()
    rewoo = page.get_by_label("Plan as ReWOO text")
    expect(rewoo).to_contain_text("#E1 = calculator[1 + 2]")
    rewoo.press("Control+End")
    page.keyboard.insert_text("\nPlan: Double it. #E2 = calculator[2 * #E1")
    expect(page.get_by_role("alert")).to_contain_text("The plan is unchanged")
    page.reload()
    page.get_by_role("tab", name="Text").click()
    rewoo.press("Control+End")
    page.keyboard.type("]")
    expect(studio.edge("E1", "E2")).to_be_attached()
    assert studio.file.read_text().startswith(plan)
    studio.inspect("E1")
    studio.button("Always go on to a step").click()
    expect(studio.button("ReWOO")).to_be_disabled()
    expect(studio.text()).to_contain_text("route: END")


def test_a_version_is_compared_and_restored(studio, page):
    studio.inspect("E1")
    studio.field("value").fill("Goodbye")
    page.get_by_role("tab", name="Versions").click()
    expect(page.get_by_role("deletion")).to_have_text("args: Hello")
    expect(page.get_by_role("insertion")).to_have_text("args: Goodbye")
    studio.button("Restore version 1").click()
    expect(studio.field("value")).to_have_text("Hello")
    assert studio.file.read_text() == PLAN
    expect(page.get_by_role("insertion")).to_have_text("args: Hello")
