"""Groups on the canvas: made, edited in place, run item by item, and taken apart."""

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.formats import planfile
from tests.browser.panels import Panels
from tests.servers import OpenAIServer, configure
from tests.support.studio import middle

LETTERS = """\
inputs: {who: Ana}
steps:
  - {id: sign, tool: text, args: Yours}
  - {id: hello, tool: text, args: "Dear #who"}
  - {id: body, tool: text, args: "#hello, thank you."}
  - {id: send, tool: text, args: "#body #sign"}
"""


@pytest.fixture
def studio(new_page, app):
    return Panels(new_page(permissions=["clipboard-read", "clipboard-write"]), app)


def fill(studio, label, text):
    studio.field(label).fill(text)
    studio.field(label).blur()


def fit(studio):
    studio.saved()
    studio.button("Fit the plan").click()
    studio.page.wait_for_function("!document.querySelector('.pb-canvas').getAnimations({subtree: true}).length")
    studio.page.wait_for_timeout(400)  # the view glides by script


def inspect(studio, name):
    studio.select(name)
    expect(studio.field("Step id")).to_have_value(name.rpartition("/")[2])


def test_the_long_text_example_is_built_by_mouse(studio, app):
    shipped = planfile.read(examples.EXAMPLES["long-text"].text).document
    page = studio.open("built", {"inputs": shipped["inputs"], "steps": []}).page

    def add(tool, step_id, **fields):
        studio.pick(tool)
        expect(studio.field("Tool")).to_have_value(tool)
        fill(studio, "Step id", step_id)
        for label, text in fields.items():
            fill(studio, label, text)
        fit(studio)

    studio.button("Add step").click()
    add("python", "parts", code=shipped["steps"][0]["args"]["code"])
    page.keyboard.press("a")
    add("llm", "point", prompt="Give the point of this in one sentence: #parts")
    studio.select("point", button="right")
    page.get_by_role("menuitem", name="Group").click()
    expect(studio.field("Step id")).to_have_value("group")
    fill(studio, "Step id", "each")
    studio.inspector.locator("summary", has_text="Flow").click()
    fill(studio, "For each", "#parts")
    expect(studio.card("each/point")).to_contain_text("one sentence: #item")
    fit(studio)

    studio.button("Add a step in each").click()
    add("classify", "kind", text="#item", labels="task, news")
    studio.outlet("each/kind", "route").click()
    add("llm", "task", prompt="Say who must do what, and by when: #item")
    studio.card("each/kind").locator('[data-port="0"]').dblclick()
    page.get_by_label("Route label").fill("task")
    page.keyboard.press("Enter")
    inspect(studio, "each/kind")
    studio.button("Otherwise end here").click()
    fit(studio)
    studio.button("Add a step in each").click()
    add("text", "note")
    for source in ("point", "task"):
        studio.drag(studio.outlet(f"each/{source}"), studio.card("each/note"))
        expect(studio.edge(f"each/{source}", "each/note")).to_be_attached()
        fit(studio)
    inspect(studio, "each/note")
    studio.inspector.locator("summary", has_text="Flow").click()
    studio.field("Run when").select_option("any")
    inspect(studio, "each")
    page.keyboard.press("a")
    add("llm", "summary", prompt="Write a short summary: #each")
    expect(page.locator("[data-problems]")).to_have_attribute("data-problems", "0")

    def reply(request):
        if "Which of these labels" in request.prompt:
            return "news" if "safety" in request.prompt else "task"
        return "A point." if "the point" in request.prompt else "A task." if "by when" in request.prompt else "Done."

    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.respond = reply
        assert studio.run() == "Done."
        assert model.requests[-1].prompt.count("A point. A task.") == 2
    expect(studio.card("each/task")).to_have_attribute("data-status", "skipped")
    studio.button("Later call").click()
    expect(studio.card("each/task")).to_have_attribute("data-status", "done")


@pytest.mark.long
def test_steps_are_grouped_edited_in_place_explained_and_ungrouped(studio):
    page = studio.open("letters", LETTERS).page
    studio.select("hello")
    studio.select("send", modifiers=["Shift"])
    page.keyboard.press("Control+g")
    expect(page.get_by_text("body lies between them")).to_be_visible()
    studio.select("hello")
    studio.select("body", modifiers=["Shift"])
    page.keyboard.press("Control+g")
    expect(studio.card("group/body")).to_be_visible()
    assert studio.step("send")["args"] == "#group #sign"
    fit(studio)

    studio.drag(studio.outlet("sign"), studio.card("group/body"))
    expect(studio.card("group/body")).to_contain_text("thank you. #sign")
    fit(studio)
    x, y = middle(studio.card("group/body").locator(".pb-card-title"))
    studio.drag((x, y), (x + 30, y + 60))
    expect(studio.button("Undo")).to_be_enabled()
    assert studio.step("group")["layout"].keys() == {"(inputs)", "hello", "body"}
    assert "layout" not in studio.saved()

    inspect(studio, "group/hello")
    studio.field("value").press("End")
    studio.field("value").press_sequentially(" #si")
    expect(page.get_by_role("option", name="sign")).to_be_visible()
    fill(studio, "value", "Hi #who")
    studio.select("group/body")
    page.keyboard.press("Control+c")
    expect(page.get_by_text("Copied 1 step")).to_be_visible()
    page.keyboard.press("Control+v")
    expect(studio.card("group/body_2")).to_be_attached()
    page.keyboard.press("Control+z")
    expect(studio.card("group/body_2")).to_have_count(0)

    assert studio.run() == "Hi Ana, thank you. Yours Yours"
    studio.select("group/body")
    page.get_by_role("tab", name="Why").click()
    page.get_by_role("region", name="Evidence came from").get_by_role("button", name="#sign").click()
    expect(page.locator('[data-why="sign"]')).to_be_visible()

    studio.select("group")
    page.keyboard.press("Control+Shift+g")
    expect(studio.card("body")).to_be_attached()
    assert studio.step("send")["args"] == "#body #sign"
