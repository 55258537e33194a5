"""One click or key press decides one thing, and that is the thing that the person saw."""

import pytest
from playwright.sync_api import expect

from planboard.run.host.answers import AGAIN
from planboard.run.host.runner import Runner
from tests.support.command import planboard_process
from tests.support.debugger import DebuggerPage

PAUSE_MS = 700
"""Longer than a double-click."""


def three(**step):
    return {"steps": [{"id": name, "on_error": "END", **step} for name in ("a", "b", "c")]}


APPROVALS = three(tool="text", args={"value": 900}, approve=True)
CHOICES = three(tool="ask", args={"question": "Which?", "choices": ["red", "blue"]})


@pytest.fixture
def studio(page, app):
    return DebuggerPage(page, app)


@pytest.fixture
def runner(app):
    return Runner.of(app.workspace)


def double_click(control, apart_ms, replaced):
    """The second click comes once the control is replaced. Both carry their times, whatever the machine's load."""
    page = control.page
    control.hover()
    box = control.bounding_box()
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    session, now = page.context.new_cdp_session(page), page.evaluate("Date.now()")

    def click(after_ms):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": (now + after_ms) / 1000}
            session.send("Input.dispatchMouseEvent", event | point)

    click(0)
    replaced()
    assert page.evaluate("({x, y}) => Boolean(document.elementFromPoint(x, y).closest('button'))", point)
    click(apart_ms)
    page.wait_for_timeout(apart_ms + PAUSE_MS)
    return lambda: page.mouse.click(**point)


def only_a_later_click_counts(runner, waits, name, apart_ms):
    run = runner.runs()[0].run
    control = waits.first.get_by_role("button", name=name)
    click_later = double_click(control, apart_ms, lambda: expect(waits).to_have_count(2))
    assert [each.step for each in runner.waiting(run)] == ["b", "c"]
    click_later()
    expect(waits).to_have_count(1)


@pytest.mark.parametrize(
    ("plan", "name", "apart_ms", "presents"),
    [(APPROVALS, "Approve", 450, False), (CHOICES, "red", 200, False), (APPROVALS, "Reject", 300, True)],
    ids=["approve", "choice", "present"],
)
def test_a_double_click_answers_one_wait(studio, runner, plan, name, apart_ms, presents):
    studio.open(name, plan).start()
    studio.ends("waiting")
    if presents:
        studio.button("Present").click()
    waits = studio.page.locator("[data-wait]")
    expect(waits).to_have_count(3)
    only_a_later_click_counts(runner, waits, name, apart_ms)


def test_a_double_click_answers_one_wait_on_the_runs_page(page, app, runner):
    run = runner.wait(runner.start(APPROVALS)).id
    page.goto(f"{app.url}/runs?run={run}")
    waits = page.get_by_test_id("stForm")
    expect(waits.get_by_role("button", name="Approve")).to_have_count(3)
    waits.last.get_by_label("value").fill("90")
    only_a_later_click_counts(runner, waits, "Approve", 450)
    expect(waits.get_by_label("value")).to_have_value("90")
    page.wait_for_timeout(PAUSE_MS)
    waits.get_by_role("button", name="Approve").click()
    expect(waits).to_have_count(0)
    assert [each["output"] for each in runner.wait(run).steps] == [900, 900, 90]


def test_a_correction_on_the_runs_page_outlasts_paging_and_opening_the_run(page, app, runner):
    steps = [APPROVALS["steps"][0] | {"id": f"pay{number}"} for number in range(5)]
    run = runner.wait(runner.start({"steps": steps}, name="five")).id
    page.goto(f"{app.url}/runs")
    first = page.get_by_test_id("stForm").filter(has_text="#pay0")
    first.get_by_label("value").fill("90")
    pager = page.get_by_test_id("stPagination").first
    pager.get_by_text("2", exact=True).click()
    expect(first).to_be_hidden()
    pager.get_by_text("1", exact=True).click()
    first.get_by_role("link", name="See the run").click()
    expect(page.get_by_role("link", name="All runs")).to_be_visible()
    expect(first).to_have_count(1)
    expect(first.get_by_label("value")).to_have_value("90")
    first.get_by_role("button", name="Approve").click()
    expect(first).to_have_count(0)
    assert runner.wait(run).latest["pay0"]["output"] == 90


def test_a_retry_in_an_inner_plan_asks_again_and_says_why_in_each_interface(studio, app, runner):
    (app.workspace.tools / "pay.py").write_text("def pay(amount: int):\n    raise TimeoutError('no reply')\n")
    (app.workspace.plans / "pays.yaml").write_text("steps: [{id: a, tool: pay, args: 9, approve: true, retries: 2}]")
    studio.open("retried", {"steps": [{"id": "all", "tool": "plan", "args": {"file": "pays"}}]}).start()
    studio.button("Approve").click()
    expect(studio.wait("all/a")).to_contain_text(AGAIN)
    run = runner.runs(name="retried")[0].run
    studio.page.goto(f"{app.url}/runs?run={run}")
    expect(studio.page.get_by_test_id("stForm")).to_contain_text(AGAIN)
    with planboard_process(app.workspace, "show", run) as shown:
        assert AGAIN in shown.communicate()[0]


def test_a_double_click_on_stop_starts_nothing(studio, runner):
    studio.open("slow", {"steps": [{"id": "a", "tool": "wait", "args": 60}]}).start()
    studio.is_("a", "running")
    double_click(studio.button("Stop"), 300, lambda: studio.ends("cancelled"))
    assert [each.status for each in runner.runs(name="slow")] == ["cancelled"]


def test_a_double_click_on_run_starts_one_run(studio, runner):
    studio.open("quick", {"steps": [{"id": "a", "tool": "text", "args": "x"}]})
    studio.button("Run").dblclick(delay=150)
    studio.ends("done")
    assert len(runner.runs(name="quick")) == 1


def test_a_held_key_acts_once(studio, runner):
    studio.open("held", {"steps": [{"id": "a", "tool": "text", "args": "b"}]})
    studio.button("Run").focus()
    for keys in (["Enter"], ["Control", "Enter"]):
        before = len(runner.runs(name="held"))
        for key in keys:
            studio.page.keyboard.down(key)
        for _ in range(3):
            studio.page.wait_for_timeout(PAUSE_MS / 2)
            studio.ends("done")
            studio.button("Run").focus()
            studio.page.keyboard.down("Enter")
        for key in keys:
            studio.page.keyboard.up(key)
        assert len(runner.runs(name="held")) == before + 1


def test_what_was_typed_for_a_wait_outlasts_every_redraw_and_an_empty_answer_is_not_sent(studio):
    steps = [APPROVALS["steps"][0], {"id": "note", "tool": "ask", "args": "Why?"}]
    studio.open("typed", {"steps": steps, "result": "#a #note"}).start()
    studio.ends("waiting")
    answer, send = studio.wait("note").get_by_label("Your answer"), studio.button("Send")
    answer.fill("  ")
    answer.press("Enter")
    expect(send).to_be_disabled()
    answer.fill("too much")
    studio.wait("a").get_by_label("value").fill("90")

    studio.card("a").click()
    expect(studio.why("a").get_by_role("textbox", name="value")).to_have_value("90")
    studio.button("Present").click()
    send.click()
    expect(studio.page.locator("[data-wait]")).to_have_count(1)
    studio.button("Approve").click()
    studio.button("Stop presenting").click()
    studio.ends(result="90 too much")
