"""Asking why, pausing, changing values, forking, pinning and replaying in the Studio."""

import re

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.run.host.runner import Runner
from tests.servers import OpenAIServer, configure
from tests.support.debugger import DebuggerPage

ROUTED = """
inputs: {label: Billing}
steps:
  - {id: pick, tool: text, args: "#label", route: {billing: refund, "*": other}}
  - {id: refund, tool: text, args: refund}
  - {id: send, tool: text, args: "sent #refund"}
  - {id: other, tool: text, args: other}
"""
LOOP = """
inputs: {n: 0}
steps:
  - id: add
    tool: calculator
    args: "#n + 1"
    save_as: n
    route: [{when: {lt: 3}, to: add, repeat: 9}, {to: say}]
  - {id: say, tool: text, args: "got #n"}
result: "#say"
"""
TWO_ASKED = """
inputs: {topic: tea}
steps:
  - {id: A, tool: llm, args: "First: #topic"}
  - {id: B, tool: llm, args: "Second: #A"}
  - {id: C, tool: text, args: "<#B>"}
"""
DIAMOND = """
steps:
  - {id: quick, tool: wait, args: [0.05, a]}
  - {id: slow, tool: wait, args: [1, b]}
  - {id: both, tool: text, args: "#quick#slow"}
"""


@pytest.fixture
def studio(page, app):
    return DebuggerPage(page, app)


@pytest.fixture
def model(app):
    with OpenAIServer(lambda request: request.prompt.upper()) as server:
        configure(app.workspace.root, server)
        yield server
    configure(app.workspace.root)


def test_a_misrouted_ticket_is_explained_and_sent_the_other_way(studio, app, model):
    model.script("billing", "Try the newest version.")
    studio.open(examples.install(app.workspace, "model-triage"))
    written = studio.file.read_bytes()
    studio.break_at("before", "E5")
    studio.break_at("after", "E1")
    studio.debug()
    studio.pauses("after", "E1")

    studio.select("E1")
    why = studio.why("E1")
    expect(why.get_by_role("region", name="Output")).to_contain_text("billing")
    expect(studio.rule(0)).to_contain_text(re.compile('equals "billing".*#E2.*will be taken'))
    expect(studio.rule(1)).to_contain_text("not tried")
    sent = why.get_by_role("region", name="Sent as user").locator("[data-value]")
    assert sent.text_content() == model.requests[0].json["messages"][-1]["content"]

    studio.type_over("Edit output", "New output", "technical", "Use this output")
    expect(studio.rule(0)).to_contain_text("does not hold")
    expect(studio.rule(1)).to_contain_text("will be taken")
    studio.button("Continue").click()
    studio.pauses("before", "E5")
    studio.button("Continue").click()
    studio.ends(result="Thank you for writing. Try the newest version.")

    assert studio.statuses() == {"E1": "done", "E2": "skipped", "E3": "done", "E4": "skipped", "E5": "done"}
    assert ["labels fits" in request.prompt for request in model.requests] == [True, False]
    for place in (studio.card("E1"), studio.rows.first, studio.result):
        expect(place.locator("[data-mark]")).to_have_text("edited")
    assert studio.file.read_bytes() == written

    model.script("other")
    assert studio.run() == "Thank you for writing. A colleague will answer within two days."
    expect(studio.page.get_by_role("grid", name="Evidence")).to_have_count(1)


def test_a_skipped_step_is_traced_to_a_near_miss_that_one_click_fixes(studio):
    studio.open("near", ROUTED).run()
    studio.select("send")
    origin = studio.why("send").locator('[data-origin="pick"]')
    expect(origin.locator("[data-near-miss]")).to_contain_text("only in letter case")
    studio.why("send").get_by_role("button", name="#refund").first.click()
    expect(studio.why("refund")).to_contain_text("pick went to other")

    studio.page.mouse.click(*studio.point_on(studio.edge("pick", "refund")))
    expect(studio.why("pick>refund")).to_contain_text("Not taken, as its rule does not hold.")
    studio.button("Ignore letter case").click()
    expect(studio.card("pick")).to_have_attribute("data-outdated", "true")
    with studio.new_run():
        studio.button("Fork with the fix").click()
    studio.ends(result="sent refund")
    expect(studio.marks("pick")).to_have_text("reused")


@pytest.mark.long
def test_each_kind_of_near_miss_has_a_fix_that_the_engine_agrees_with(studio):
    cases = {
        "marks": ({"equals": "sign in"}, "**Sign-in.**", "letter case and punctuation"),
        "joined": ({"equals": "email"}, "e-mail", "only in punctuation"),
        "words": ({"equals": "c++"}, "It is about C++ here", "among other words"),
        "han": ({"equals": "退款"}, "这是退款问题", "among other words"),
        "slip": ({"equals": "biling"}, "billing", "one slip in spelling"),
        "edge": ({"gt": 10}, 10, "exactly 10"),
        "field": ({"of": "#field.kind", "equals": "a.b"}, {"kind": "A.B"}, "letter case"),
        "far": ({"equals": "correct"}, "incorrect", None),
    }
    steps = [
        {"id": step, "tool": "text", "args": {"value": value}, "route": [{"when": when, "to": "END"}, {"to": "END"}]}
        for step, (when, value, _) in cases.items()
    ]
    studio.open("misses", {"steps": steps}).run()
    studio.tab("Why")
    misses = studio.side.locator("[data-near-miss]")
    expect(misses).to_contain_text([words for *_, words in cases.values() if words])
    expect(misses).to_have_count(len(cases) - 1)
    for at, (step, fix) in enumerate(zip(cases, misses.get_by_role("button").all(), strict=False)):
        fix.click(position={"x": 8 + 24 * (at % 2), "y": 8})  # two quick clicks on one spot would be a double click
        expect(studio.card(step)).to_have_attribute("data-outdated", "true")
    studio.saved()
    studio.run()
    taken = studio.page.locator('[data-step]:has([data-port="0"][data-taken="true"])')
    assert set(taken.evaluate_all("cards => cards.map(card => card.dataset.step)")) == cases.keys() - {"far"}


def test_stepping_chooses_among_ready_steps_and_takes_other_arguments(studio):
    studio.open("stepping", DIAMOND).debug()
    studio.pauses("before", "slow")
    studio.select("slow")
    studio.button("Edit arguments").click()
    studio.side.get_by_label("seconds", exact=True).fill("{oops")
    studio.button("Use these arguments").click()
    expect(studio.side.get_by_role("alert")).to_contain_text('"seconds" is not valid JSON at line 1')
    studio.side.get_by_label("seconds", exact=True).fill("0")
    studio.side.get_by_label("value", exact=True).fill("z")
    studio.page.keyboard.press("ControlOrMeta+Enter")
    expect(studio.marks("slow")).to_have_text("edited args")

    studio.button("Step").click()
    studio.page.get_by_role("menuitem", name="#slow").click()
    studio.is_("slow", "done")
    studio.pauses("before", "quick")
    studio.page.keyboard.press("F10")
    studio.pauses("before", "both")
    expect(studio.why("both")).to_be_visible()
    studio.page.keyboard.press("F8")
    studio.ends(result="az")


def test_run_to_here_and_a_forced_route(studio):
    studio.open("forcing", ROUTED)
    studio.select("pick", button="right")
    studio.page.get_by_role("menuitem", name="Run to here").click()
    studio.pauses("before", "pick")
    studio.button("Take rule 1").click()
    expect(studio.rule(0)).to_contain_text("chosen by a person")
    studio.select("send")
    studio.button("Run to here").click()
    studio.pauses("before", "send")
    expect(studio.marks("pick")).to_have_text("forced")
    studio.button("Stop").click()
    studio.ends("cancelled")
    studio.button("Resume").click()
    studio.ends(result="sent refund")


def test_a_conditional_breakpoint_and_time_travel_by_laps(studio):
    studio.open("laps", LOOP)
    studio.dot("after", "add").click(button="right")
    condition = studio.side.get_by_label("Condition after add")
    expect(condition).to_be_focused()
    condition.fill("> two")
    condition.press("Enter")
    expect(studio.side.get_by_role("alert")).to_contain_text("is not a number")
    condition.fill(">= 2")
    condition.press("Enter")
    expect(studio.dot("after", "add")).to_have_text("?")
    studio.debug()
    studio.pauses("after", "add")
    expect(studio.why("add")).to_contain_text("lap 2 of 2")
    studio.dot("after", "add").click()
    studio.button("Continue").click()
    studio.ends(result="got 3")

    slider, moment = studio.page.get_by_role("slider", name="Time travel"), studio.page.locator("[data-moment]")
    slider.press("Home")
    assert set(studio.statuses().values()) == {"pending"}
    for words in ("#add runs", "#add goes to add", "#add runs, lap 2"):
        slider.press("ArrowRight")
        expect(moment).to_have_text(words)
    assert studio.statuses() == {"add": "running", "say": "pending"}
    expect(studio.rows).to_have_count(2)
    studio.button("Leave the replay").click()
    studio.ends(result="got 3")

    studio.rows.first.click()
    with studio.new_run():
        studio.type_over("Edit output", "New output", "1.5", "Fork with this output")
    studio.ends(result="got 3.5")


def test_a_failure_pauses_and_is_retried_or_resumed(studio, model):
    model.script("one", model.error(400, "No such luck"))
    studio.open("failing", TWO_ASKED).debug()
    studio.pauses("before", "A")
    studio.button("Continue").click()
    studio.pauses("at failure", "B")
    studio.button("Retry").click()
    studio.is_("B", "done")
    studio.select("B")
    expect(studio.why("B").get_by_role("region", name="Attempts")).to_contain_text("No such luck")
    studio.button("Continue").click()
    studio.ends(result="<SECOND: ONE>")

    model.script("two", model.error(400, "Down again"))
    studio.run(ends="failed")
    studio.select("C")
    expect(studio.why("C").locator('[data-origin="B"]')).to_contain_text("Down again")
    studio.button("Resume").click()
    studio.ends(result="<SECOND: TWO>")
    assert [request.prompt for request in model.requests].count("First: tea") == 2


@pytest.mark.long
def test_forks_call_only_what_a_change_affects(studio, model):
    studio.open("forks", TWO_ASKED).run()
    studio.select("B")
    expect(studio.side.get_by_role("region", name="Evidence came from")).to_contain_text("#A")
    expect(studio.side.get_by_role("region", name="Evidence went to")).to_contain_text("#C")
    with studio.new_run():
        studio.type_over("Edit output", "New output", "mine", "Fork with this output")
    studio.ends(result="<mine>")
    expect(studio.marks("A")).to_have_text("reused")
    assert len(model.requests) == 2

    with studio.new_run():
        studio.button("Run again from here").click()
    studio.ends(result="<SECOND: FIRST: TEA>")
    assert len(model.requests) == 3

    studio.page.get_by_role("region", name="Inputs").get_by_label("topic").fill("milk")
    expect(studio.card("C")).to_have_attribute("data-outdated", "true")
    with studio.new_run() as original:
        studio.button("Fork").click()
    studio.ends(result="<SECOND: FIRST: MILK>")
    studio.page.get_by_role("link", name="Forked from").click()
    expect(studio.result).to_have_attribute("data-run-id", original)
    studio.ends(result="<SECOND: FIRST: TEA>")


def test_a_pin_lasts_and_a_step_is_tried_alone(studio, app, model):
    studio.open("pinned", TWO_ASKED).run()
    written = studio.file.read_bytes()
    studio.select("A")
    studio.button("Pin").click()
    studio.button("1 pin").click()
    studio.type_over("Change the pin of A", "Pinned output", "fixed", "Pin")
    expect(studio.side.locator('[data-pinned="A"]')).to_contain_text("fixed")

    studio.open("pinned")
    expect(studio.card("A").locator("[data-pin]")).to_be_visible()
    assert studio.run() == "<SECOND: FIXED>"
    expect(studio.marks("A")).to_have_text("pinned")
    assert (len(model.requests), studio.file.read_bytes()) == (3, written)

    studio.select("B")
    studio.tab("Edit")
    studio.side.get_by_role("textbox", name="prompt", exact=True).fill("Anew: #A")
    studio.page.keyboard.press("Alt+Enter")
    trial = studio.page.get_by_role("region", name="Try", exact=True)
    expect(trial.get_by_role("region", name="Output", exact=True)).to_contain_text("ANEW: FIXED")
    expect(trial.get_by_role("region", name="Output in the run")).to_contain_text("SECOND: FIXED")
    assert len(Runner.of(app.workspace).runs(name="pinned")) == 2


def test_the_timeline_shows_parallel_work_and_the_critical_path(studio):
    studio.open("timeline", DIAMOND).run()
    studio.tab("Timeline")
    expect(studio.page.get_by_role("region", name="Timeline")).to_contain_text("Up to 2 steps at once")
    expect(studio.page.locator('[data-critical="true"] b')).to_have_text(["#slow", "#both"])
    studio.page.locator('[data-bar="quick"]').click()
    expect(studio.why("quick")).to_be_visible()


def test_the_toolbar_fits_a_small_screen_at_its_fullest(new_page, app):
    studio = DebuggerPage(new_page(viewport={"width": 1280, "height": 720}), app)
    studio.open("full", f"name: {'A long name ' * 6}\n{ROUTED}").debug()
    studio.pauses("before", "pick")
    studio.button("Step").click()
    studio.pauses("before", "other")
    studio.select("pick")
    studio.button("Pin").click()
    expect(studio.button("1 pin")).to_be_visible()
    toolbar = studio.page.locator(".pb-toolbar")
    assert toolbar.evaluate("bar => bar.scrollWidth <= bar.clientWidth")
    studio.button("Stop").click()
    studio.page.get_by_role("region", name="Inputs").get_by_label("label").fill("other")
    for name in ("Resume", "Fork", "Debug", "Run"):
        expect(studio.button(name)).to_be_in_viewport(ratio=1)
    assert toolbar.evaluate("bar => bar.scrollWidth <= bar.clientWidth")
