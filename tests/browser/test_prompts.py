"""Prompts and models: the large editor, lists of models, schemas from fields, and cases side by side."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_cases_page import FIRST_RUN_MS, open_cases, tab
from tests.cases.test_side_by_side import CASES, TRIAGE
from tests.servers import OpenAIServer
from tests.servers.base import Raw
from tests.support.app import button
from tests.support.studio import StudioPage

PLAN = """\
inputs: {cities: [Oslo, Rome]}
steps:
  - id: each
    for_each: "#cities"
    steps:
      - {id: ask, tool: llm, args: {prompt: "Rate #item.", model: gone}}
      - {id: say, tool: text, args: "Rated"}
"""


def reply(request):
    if request.path == "/v1/models":
        return Raw({"data": [{"id": "small-1"}, {"id": "large-1"}, {"id": "text-embedding-9"}]})
    if "Rate" in request.prompt:
        return '{"score": 4}'
    return "billing" if request.json["model"] == "large-1" else "tech"


@pytest.fixture
def server(app):
    with OpenAIServer(reply) as server:
        app.workspace.settings_file.write_text(server.settings("small", "small-1") + server.settings("large", "typo"))
        app.workspace.env_file.write_text(server.variables)
        yield server


def test_a_model_step_is_written_with_a_list_fields_and_the_large_editor(app, page, server):
    studio = StudioPage(page, app).open("rate", PLAN)
    studio.select("each/ask")
    model = page.get_by_role("combobox", name="model")
    expect(model.locator("option:checked")).to_have_text("gone (unknown)")
    model.select_option("small")
    studio.button("Add schema").click()
    page.get_by_label("New field", exact=True).fill("score")
    page.keyboard.press("Enter")
    page.get_by_label("Type of score").select_option("whole number")
    studio.button("Open the large editor").click()
    preview = page.get_by_role("region", name="Preview")
    expect(preview).to_contain_text("There is no run")
    page.keyboard.press("Escape")
    studio.run()

    studio.select("each/ask")
    page.get_by_role("tab", name="Edit").click()
    studio.button("Open the large editor").click()
    expect(preview).to_contain_text("Rate Oslo.")
    page.keyboard.type(" It is one of #cit")
    page.get_by_role("option", name="#cities").click()
    studio.button("Next lap or item").click()
    expect(preview).to_contain_text('Rate Rome. It is one of ["Oslo", "Rome"]')
    page.get_by_role("dialog").get_by_label("prompt").press("End")
    page.keyboard.type("!")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert studio.step("each")["steps"][0]["args"]["prompt"] == "Rate #item. It is one of #cities!"
    page.keyboard.press("Control+z")
    expect(page.get_by_label("prompt", exact=True)).to_have_text("Rate #item.")

    page.get_by_role("tab", name="Text").click()
    page.get_by_label("Plan as YAML").press("Control+End")
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    page.keyboard.type(" #ask.")
    page.get_by_role("option", name="#ask.score").click()
    page.get_by_label("Field name").fill("stars")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Type of stars")).to_be_visible()
    ask, say = studio.step("each")["steps"]
    assert say["args"] == "Rated #ask.stars"
    assert ask["args"]["schema"] == {
        "type": "object",
        "properties": {"stars": {"type": "integer"}},
        "required": ["stars"],
    }


@pytest.mark.long
def test_a_model_is_chosen_from_its_server_and_compared_with_another(app, page, server):
    page.goto(f"{app.url}/settings")
    page.locator(".st-key-model-large").get_by_role("button", name="Edit").click()
    button(page, "List the server's models").click()
    page.get_by_role("combobox", name="Model").click()
    page.get_by_role("option", name="large-1").click()
    page.get_by_role("dialog").get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".st-key-model-large")).to_contain_text("large-1 at")
    assert [each.headers["Authorization"] for each in server.requests] == [f"Bearer {server.key}"]

    open_cases(page, app, "triage", TRIAGE, CASES)
    tab(page, "Side by side")
    button(page, "Run side by side").click()
    expect(page.get_by_role("table", name="Totals")).to_contain_text("2 of 2", timeout=FIRST_RUN_MS)
    refund, pinned = page.get_by_role("table", name="Side by side").locator("tbody tr").all()
    expect(refund.locator("td")).to_contain_text(["Differs in verdict, route, result", "sort → mend", "sort → pay"])
    expect(refund.get_by_role("link", name="Debug")).to_have_count(2)
    expect(pinned).to_contain_text("Model not asked at sort")
    page.reload()
    expect(page.get_by_role("table", name="Totals")).to_be_visible()
