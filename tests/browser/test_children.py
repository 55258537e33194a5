"""A parent opens on the canvas, and the debugger, Present and the report reach its children."""

import itertools

import pytest
from playwright.sync_api import expect

from planboard.export.report.document import Report
from planboard.run.host.runner import Runner
from tests.support.debugger import DebuggerPage

INNER = {
    "sign": 'inputs: {text: null}\nsteps: [{id: add, name: Sign it, tool: text, args: "#text!"}]\n',
    "desk": """
inputs: {ticket: null}
steps:
  - {id: sort, tool: text, args: "#ticket", route: {refund: pay, "*": reply}}
  - {id: pay, tool: text, args: "paid #sort"}
  - {id: reply, tool: plan, args: {file: sign, text: "#sort"}}
""",
    "divide": 'inputs: {n: null}\nsteps: [{id: by, tool: calculator, args: "12 / #n"}]\n',
    "confirm": 'inputs: {n: null}\nsteps: [{id: ok, tool: ask, args: {question: "Is #n fine?", choices: [fine]}}]\n',
}
INBOX = """
inputs: {tickets: [slow, refund, lost]}
steps:
  - {id: each, name: Handle, tool: plan, for_each: "#tickets", args: {file: desk, ticket: "#item"}}
  - {id: beside, tool: text, args: "#tickets"}
  - {id: all, tool: text, args: "Sent: #each"}
result: "#all"
"""
PLACED = INBOX + "layout: {(inputs): [0, 0], each: [240, 0], beside: [240, 220], all: [520, 0]}\n"


@pytest.fixture
def studio(page, app):
    for name, text in INNER.items():
        (app.workspace.plans / f"{name}.yaml").write_text(text)
    return DebuggerPage(page, app)


def unfold(studio, parent):
    studio.button(f"Open the steps of {parent}").click()
    expect(studio.card(parent)).to_have_attribute("data-open", "true")


def picker(studio, parent):
    return studio.page.get_by_label(f"Whose steps {parent} shows")


def show(studio, parent, index):
    picker(studio, parent).focus()
    picker(studio, parent).select_option(index=index)
    picker(studio, parent).blur()


def boxes(studio):
    return studio.page.locator("[data-step]").evaluate_all(
        "cards => Object.fromEntries(cards.map(card => [card.dataset.step, card.getBoundingClientRect().toJSON()]))"
    )


def for_each(file, items):
    step = {"id": "each", "tool": "plan", "for_each": "#items", "args": {"file": file, "n": "#item"}}
    return {"inputs": {"items": items}, "steps": [step]}


def test_a_parent_opens_around_its_children_and_no_gesture_on_them_edits(studio, page, app):
    studio.open("placed", PLACED)
    unfold(studio, "each")
    unfold(studio, "each/reply")
    for (one, a), (other, b) in itertools.combinations(boxes(studio).items(), 2):
        inside = a["left"] < b["left"] and a["top"] < b["top"] and b["right"] < a["right"] and b["bottom"] < a["bottom"]
        apart = a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]
        assert inside if other.startswith(f"{one}/") else apart, (one, other)

    studio.select("each/sort")
    expect(studio.side.get_by_role("link", name="Edit desk")).to_have_attribute("href", "studio?plan=desk")
    for key in ("Delete", "Control+d", "a", "c", "ArrowRight", "Control+x"):
        page.keyboard.press(key)
    studio.card("each/sort").locator("[data-port]").first.dblclick()
    studio.button("Fit the plan").click()
    studio.select("each/sort")
    studio.drag(studio.outlet("beside"), studio.card("each/pay"))
    well, before = page.locator(".pb-well").first.bounding_box(), studio.viewport()
    page.mouse.dblclick(x := well["x"] + 8, y := well["y"] + 8)
    studio.drag((x, y), (x + 20, y + 20))
    assert studio.viewport() != before
    page.mouse.click(*studio.point_on(studio.edge("each/sort", "each/pay")))
    for key in ("F2", "Delete"):
        page.keyboard.press(key)
    expect(page.get_by_text("That is part of an inner plan")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    studio.saved()
    assert (studio.file.read_text(), (app.workspace.plans / "desk.yaml").read_text()) == (PLACED, INNER["desk"])

    studio.select("all")
    page.keyboard.press("ArrowDown")
    expect(studio.button("Undo")).to_be_enabled()
    assert studio.saved()["layout"] == {"(inputs)": [0, 0], "each": [240, 0], "beside": [240, 220], "all": [520, 5]}

    (app.workspace.plans / "sign.yaml").write_text(INNER["sign"].replace("add", "mark"))
    studio.select("beside")
    expect(studio.card("each/reply/mark")).to_be_visible()
    studio.button("Fold the steps of each").click()
    expect(page.locator("[data-step]")).to_have_count(3)


def test_a_child_pauses_opens_its_parent_and_is_changed(studio, page):
    studio.open("paused", INBOX)
    unfold(studio, "each")
    studio.break_at("before", "each/pay")
    studio.button("Fold the steps of each").click()
    studio.select("each")
    studio.side.get_by_label("Step id").fill("every")
    page.keyboard.press("Enter")
    expect(studio.card("every")).to_be_visible()

    studio.debug()
    studio.pauses("before", "every/pay")
    expect(studio.why("every.1/pay")).to_contain_text("item 1")
    expect(studio.edge("every/sort", "every/pay")).to_have_attribute("data-state", "taken")
    studio.type_over("Edit arguments", "value", "paid twice", "Use these arguments")
    expect(studio.marks("every/pay")).to_have_text("edited args")
    studio.break_at("after", "every/pay")
    page.keyboard.press("F10")
    studio.pauses("after", "every/pay")
    expect(studio.card("every/pay")).to_contain_text("paid twice")
    studio.type_over("Edit output", "New output", "paid once", "Use this output")
    expect(studio.card("every/pay")).to_contain_text("paid once")
    studio.button("Retry").click()
    expect(studio.card("every/pay")).to_contain_text("paid twice")
    studio.button("Continue").click()
    studio.ends(result='Sent: ["slow!", "paid twice", "lost!"]')


def test_run_to_a_child_and_force_its_route(studio, page):
    studio.open("forced", "steps: [{id: one, tool: plan, args: {file: desk, ticket: slow}}]")
    unfold(studio, "one")
    studio.select("one/sort", button="right")
    page.get_by_role("menuitem", name="Run to here").click()
    studio.pauses("before", "one/sort")
    studio.button("Take rule 1").click()
    expect(studio.side.locator("[data-mark=forced]")).to_be_visible()
    studio.button("Continue").click()
    studio.ends(result="paid slow")


@pytest.mark.long
def test_why_forks_and_pins_take_the_item_that_is_shown(studio, page):
    studio.open("forked", INBOX).start()
    studio.ends(result='Sent: ["slow!", "paid refund", "lost!"]')
    page.locator('[data-row="each.0/pay"]').click()
    expect(studio.why("each.0/pay").locator("[data-origin=sort]")).to_contain_text("slow")
    show(studio, "each", 1)
    studio.why("each.1/pay").get_by_role("region", name="Evidence came from").get_by_role("button").click()
    expect(studio.why("each.1/sort")).to_be_visible()
    expect(studio.button("Try alone")).to_have_count(0)

    with studio.new_run():
        studio.type_over("Edit output", "New output", "late", "Fork with this output")
    studio.ends(result='Sent: ["slow!", "late!", "lost!"]')
    show(studio, "each", 2)
    expect(studio.marks("each/sort")).to_have_text("reused")
    with studio.new_run():
        studio.button("Run again from here").click()
    studio.ends(result='Sent: ["slow!", "late!", "lost!"]')
    expect(studio.marks("each/sort")).to_have_count(0)

    studio.type_over("Pin", "Pinned output", "found", "Pin")
    expect(studio.side.locator('[data-pinned="each.2/sort"]')).to_be_visible()
    studio.start()
    studio.ends(result='Sent: ["slow!", "paid refund", "found!"]')

    studio.tab("Timeline")
    page.locator('[data-bar="each.0/reply/add"]').click()
    studio.is_("each/reply/add", "done")
    studio.why("each.0/reply/add").get_by_role("navigation", name="Part of").get_by_role("button").last.click()
    expect(studio.why("each.0/reply").get_by_role("region", name="Its steps")).to_contain_text("slow!")
    page.get_by_label("Time travel").fill("0")
    studio.is_("each/sort", "pending")


def test_each_lap_of_a_parent_has_its_own_children(studio):
    again = [{"when": {"contains": "!!!"}, "to": "END"}, {"to": "loop", "repeat": 5}, {"to": "END"}]
    step = {"id": "loop", "tool": "plan", "args": {"file": "sign", "text": "#t"}, "save_as": "t", "route": again}
    assert studio.open("laps", {"inputs": {"t": "go"}, "steps": [step], "result": "#t"}).run() == "go!!!"
    unfold(studio, "loop")
    expect(picker(studio, "loop")).to_contain_text("lap 3")
    show(studio, "loop", 0)
    studio.select("loop/add")
    with studio.new_run():
        studio.type_over("Edit output", "New output", "stop!", "Fork with this output")
    studio.ends(result="stop!!!")


def test_one_failure_among_a_thousand_items_is_a_click_away(studio, page, app):
    runner = Runner.of(app.workspace)
    run = runner.wait(runner.start(for_each("divide", [*[1] * 999, 0]), {}))
    page.goto(f"{app.url}/studio?run={run.id}")
    expect(studio.card("each")).to_contain_text("999 of 1,000 items")
    studio.button("1 failed").click()
    studio.is_("each/by", "failed")
    expect(picker(studio, "each")).to_contain_text("item 999")
    assert page.locator("[data-step], [data-row], option").count() < 50


def test_any_waiting_child_is_answered_on_its_card(studio):
    studio.open("asked", for_each("confirm", list(range(60)))).start()
    expect(studio.button("60 waiting")).to_be_visible()
    show(studio, "each", 57)
    studio.card("each/ok").get_by_role("button", name="Answer").click()
    studio.wait("each.57/ok").get_by_role("button", name="fine").click()
    studio.is_("each/ok", "done")
    studio.button("59 waiting").click()
    expect(studio.wait("each.0/ok")).to_contain_text("Is 0 fine?")


def test_present_and_the_report_go_into_a_parent(studio, page, app, tmp_path):
    studio.open("told", "steps: [{id: one, name: Thank, tool: plan, args: {file: sign, text: thanks}}]").run()
    file = tmp_path / "report.html"
    file.write_text(Report(Runner.of(app.workspace), studio.result.get_attribute("data-run-id")).html(), "utf-8")
    for enter in (studio.button("Present").click, lambda: page.goto(file.as_uri())):
        enter()
        expect(studio.card("one")).to_have_attribute("data-open", "false")
        page.get_by_role("slider").fill("2")
        expect(page.get_by_role("region", name="Caption")).to_contain_text("Thank › Sign it")
        studio.is_("one/add", "done")
        page.locator('[data-finding="one/add"]').click()
        expect(page.locator('[data-why="one/add"]')).to_contain_text("thanks!")
