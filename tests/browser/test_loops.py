"""Loops built and read with the pointer."""

from playwright.sync_api import expect

from tests.browser.panels import Panels
from tests.browser.test_canvas_editing import beside, settled
from tests.servers import OpenAIServer, configure

ITEMS = """
inputs: {rows: [4, 0, 2]}
steps:
  - {id: rows_in, tool: text, args: "#rows"}
  - {id: each, tool: calculator, for_each: "#rows_in", args: "8 / #item"}
"""


def test_a_writer_and_a_critic_are_built_by_mouse(page, app):
    studio = Panels(page, app)
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script("Closed.", "Say why.", "Closed for stocktaking.", "Good.")
        studio.open("built", "inputs: {brief: Say that we are closed.}\nsteps: []\n")
        studio.button("Add step").click()
        studio.pick("llm")
        studio.drag(studio.outlet("E1"), beside(settled(studio.card("E1")), 80))
        studio.pick("llm")
        settled(studio.card("E2"))
        studio.drag(studio.outlet("E2"), settled(studio.card("E1")))
        page.locator('[data-step="E2"] [data-port="0"]').dblclick()
        page.get_by_label("Route label").fill("not contains good")
        page.get_by_label("Route label").press("Enter")

        studio.inspect("E2")
        prompt = studio.inspector.get_by_role("textbox", name="prompt", exact=True)
        prompt.click()
        prompt.press("End")
        prompt.press_sequentially(" after #")
        expect(page.get_by_role("option", name="previous lap of this step")).to_be_visible()
        page.get_by_role("option", name="#{E2@all}").click()
        prompt.blur()
        expect(page.locator('[data-edge^="E2>E1:data"]')).to_have_attribute("data-laps", "previous lap")
        expect(page.locator('[data-edge^="E2>E2:data"]')).to_have_attribute("data-laps", "all laps")

        page.get_by_role("tab", name="Problems").click()
        studio.button("Make #E1 the result").first.click()
        assert studio.run() == "Closed for stocktaking."
        assert [request.prompt for request in model.requests[2:]] == [
            "Say that we are closed. Say why.",
            'Closed for stocktaking. after ["Say why."]',
        ]
    studio.select("E1")
    came_from = page.get_by_role("region", name="Evidence came from")
    expect(came_from).to_contain_text("#E2 lap 1previous lapSay why.")
    studio.button("Earlier lap").click()
    expect(came_from).to_contain_text("empty, as no earlier lap gave it")


def test_failures_are_handled_in_the_inspector_and_why_names_the_item_left_out(new_page, app):
    page = new_page(color_scheme="dark")
    studio = Panels(page, app).open("items", ITEMS)
    studio.inspect("each")
    studio.field("If an item fails").select_option("skip")
    studio.drag(studio.outlet("each", "error"), studio.card("rows_in"))
    studio.inspect("each")
    if not studio.field("Times to go back").is_visible():
        studio.inspector.get_by_text("Safeguards").click()
    studio.field("Times to go back").fill("5")
    studio.field("Times to go back").press("Enter")
    expect(studio.card("each")).to_contain_text("up to 5×")
    assert studio.step("each")["on_error"] == {"to": "rows_in", "repeat": 5}
    studio.run()
    studio.select("each")
    items = page.get_by_role("region", name="Items", exact=True)
    expect(items).to_contain_text("without 1 item, which its output leaves out")
    expect(items.locator('[data-item="1"]')).to_contain_text("zero")


def test_the_result_says_that_a_loop_used_up_its_repeats(page, app):
    route = [{"when": {"equals": "good"}, "to": "END"}, {"to": "draft", "repeat": 2}, {"to": "END"}]
    studio = Panels(page, app).open(
        "spent", {"steps": [{"id": "draft", "tool": "text", "args": "bad", "route": route}]}
    )
    studio.run()
    expect(studio.result).to_contain_text("#draft used up its repeats.")
