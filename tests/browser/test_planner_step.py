"""A planner's rounds on the canvas: as they are written, in review, at a budget, and kept as a plan."""

import threading

import pytest
from playwright.sync_api import expect

import planboard
from tests.servers.openai import OpenAIServer, Reply
from tests.support.debugger import DebuggerPage

PLAN = """\
name: Sums
inputs: {price: 1875}
steps:
  - id: work
    name: Work it out
    tool: planner
    args: {task: "What do three cost at #price each, less a tenth?", tools: [calculator, text], review: true}
"""
ROUND = [
    "Plan: Price of three.\n#E1 = calculator[1875 * 3]\n",
    "Plan: Take a tenth off.\n#E2 = calculator[#E1 * 0.8]\n",
    "Plan: Say hello.\n#E3 = text[hello]\n",
]


def test_a_round_is_edited_on_the_canvas_and_then_kept(page, app):
    with OpenAIServer() as model:
        app.workspace.settings_file.write_text(model.settings())
        app.workspace.env_file.write_text(model.variables)
        model.script(Reply(ROUND, hold=(written := threading.Event())), "Answer: They cost 5062.5.", "They cost 27.")
        studio = DebuggerPage(page, app).open("sums", PLAN)
        studio.button("Budget").click()
        page.get_by_label("Tokens").fill("10")
        studio.button("Set").click()
        studio.start()
        expect(studio.card("work/E1")).to_contain_text("Price of three.")
        expect(studio.card("work/E2")).to_have_count(0)
        written.set()
        studio.ends("waiting")
        expect(studio.card("work/E3")).to_be_visible()

        studio.button("Edit on the canvas").click()
        studio.select("E3")
        page.keyboard.press("Delete")
        expect(studio.card("E3")).to_have_count(0)
        page.keyboard.press("a")
        expect(page.get_by_role("dialog").get_by_role("option")).to_have_count(2)
        page.keyboard.press("Escape")
        page.reload()
        studio.select("E2")
        expect(studio.card("E3")).to_have_count(0)
        studio.side.get_by_role("textbox", name="expression").fill("#E1 * 0.9")
        studio.button("Run this round").click()

        studio.ends("cancelled")
        expect(studio.result).to_contain_text("has used 15 tokens, and its budget is 10")
        studio.button("Resume with a budget").click()
        studio.button("Resume").click()
        expect(page.get_by_role("form", name="Budget")).to_contain_text("Resume it with a higher budget")
        page.get_by_label("Tokens").fill("1k")
        studio.button("Resume").click()
        studio.ends("done", "They cost 5062.5.")
        assert "<evidence>5062.5</evidence>" in model.requests[1].prompt
        assert studio.file.read_text() == PLAN

        studio.select("work/turn_2")
        expect(studio.side).to_contain_text("evidence of E1, E2 from round 1")
        studio.select("work")
        studio.button("Keep as plan").click()
        expect(studio.card("E2")).to_be_visible()
        assert studio.step("E1")["args"] == {"expression": "#price * 3"}
        assert (studio.run(price="10"), len(model.requests)) == ("They cost 27.", 3)
        assert "gave:\n27" in model.requests[2].prompt
        page.get_by_role("button", name="Undo").first.click()
        expect(studio.card("E2")).to_have_count(0)
        assert studio.file.read_text() == PLAN


@pytest.mark.long
def test_the_default_budget_and_a_review_on_the_runs_page(page, app):
    with OpenAIServer() as model:
        app.workspace.settings_file.write_text(model.settings())
        app.workspace.env_file.write_text(model.variables)
        model.script("#E1 = text[theirs]", "Answer: #E1")
        page.goto(f"{app.url}/settings")
        page.get_by_label("Tokens", exact=True).fill("10")
        page.get_by_role("button", name="Save budget").click()
        expect(page.get_by_text("Saved.")).to_be_visible()
        run = planboard.parse(PLAN, workspace=app.workspace.root).run()
        page.goto(f"{app.url}/runs?run={run.id}")
        page.get_by_role("textbox", name="steps").fill("#E1 = python[1]")
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_text("which is not on offer")).to_be_visible()
        page.get_by_role("textbox", name="steps").fill("#E1 = text[all mine]")
        page.get_by_role("button", name="Approve").click()
        page.get_by_label("Tokens", exact=True).fill("100")
        page.get_by_role("button", name="Resume with this budget").click()
        expect(page.get_by_role("button", name="Resume with this budget")).to_have_count(0)
        assert run.wait().result == "all mine"
