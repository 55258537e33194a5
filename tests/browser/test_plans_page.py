"""The Plans page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from planboard.store.plans import PlanStore
from tests.servers import OpenAIServer, configure
from tests.support.app import button
from tests.support.samples import LETTER_CASE_AS_ROUTED_JSON, markup_for, watch_for_fetches
from tests.support.studio import StudioPage

GREETING = "steps:\n  - {id: E1, tool: text, args: hello}  # mine\n"


@pytest.fixture(autouse=True)
def store(app):
    for folder in (app.workspace.plans, app.workspace.tools):
        shutil.rmtree(folder)
        folder.mkdir()
    configure(app.workspace.root)
    return PlanStore(app.workspace)


@pytest.fixture
def studio(page, app):
    return StudioPage(page, app)


def paste(page, app, text):
    page.goto(app.url)
    page.get_by_role("tab", name="Paste or upload").click()
    page.get_by_label("Plan text").fill(text)
    button(page, "Open the plan").click()


def from_menu(page, plan, item):
    card = page.locator('[class*="st-key-card-"]').filter(has=button(page, plan))
    card.get_by_role("button", name="More").click()
    button(page, item).click()


def test_the_first_result_takes_two_clicks(page, app, studio):
    page.goto(app.url)
    button(page, "Letter case").click()
    studio.button("Run").click()
    expect(studio.result).to_have_attribute("data-run-status", "done")
    expect(studio.result.locator("[data-value]")).to_have_text("LANGRAPH")


@pytest.mark.long
def test_routed_json_runs_in_a_workspace_that_never_saw_the_example(page, app, studio):
    paste(page, app, LETTER_CASE_AS_ROUTED_JSON)
    assert studio.run(original="AAaa") == "aa"


def test_a_broken_paste_opens_with_its_problems(page, app, studio):
    paste(page, app, "Plan: Ask. #E1 = Oracle[why]\nPlan: Halve it.\n#E2 = Calculator[#E1 /")
    expect(page.get_by_role("dialog")).to_contain_text("Line 3")
    button(page, "Open in the Studio").click()
    expect(studio.card("E1")).to_be_visible()
    expect(studio.card("E2")).to_be_visible()
    expect(page.get_by_text("2 problems")).to_be_visible()


def test_an_upload_is_refused_with_its_cause_or_opened_under_its_name(page, app, store, studio):
    def upload(name, data):
        page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})

    page.goto(app.url)
    page.get_by_role("tab", name="Paste or upload").click()
    upload("old.yaml", "name: café\n".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("Save the file as UTF-8")
    upload("问候.yaml", GREETING.replace("\n", "\r\n").encode("utf-16"))
    expect(studio.card("E1")).to_be_visible()
    assert store.names() == ["问候"]


def test_a_task_waits_for_a_model_and_is_then_planned_with_the_chosen_tools(page, app, studio):
    page.goto(app.url)
    page.get_by_label("Task", exact=True).fill("What is six times seven?")
    button(page, "Make a plan").click()
    expect(page.get_by_text("No model is set up")).to_be_visible()
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script("Plan: Multiply.\n#E1 = calculator[6 * 7]")
        page.get_by_role("link", name="Plans").click()
        expect(page.get_by_label("Task", exact=True)).to_have_value("What is six times seven?")
        page.get_by_role("combobox", name="Tools that the plan may use").click()
        page.get_by_role("option", name="calculator").click()
        page.keyboard.press("Escape")
        button(page, "Make a plan").click()
        expect(studio.card("solve")).to_be_visible()
    assert "six times seven" in model.requests[0].prompt
    assert "wikipedia" not in model.requests[0].prompt


@pytest.mark.long
def test_a_plan_is_renamed_duplicated_downloaded_deleted_and_brought_back(page, app, store):
    store.create("first", GREETING)
    page.goto(app.url)
    from_menu(page, "first", "Rename")
    page.get_by_label("New name").fill("second")
    page.keyboard.press("Enter")
    expect(page.get_by_label("New name")).to_be_hidden()
    from_menu(page, "second", "Duplicate")
    expect(page.get_by_role("button", name="More")).to_have_count(2)
    assert [store.read(name).text for name in store.names()] == [GREETING] * 2

    from_menu(page, "second", "Delete")
    expect(button(page, "second")).to_be_hidden()
    assert not store.exists("second")
    button(page, "Undo").click()
    from_menu(page, "second", "Delete")
    expect(button(page, "second")).to_be_hidden()
    page.reload()
    button(page, "Deleted").click()
    button(page, "Bring back").click()
    with page.expect_download() as download:
        from_menu(page, "second", "Download")
    assert download.value.suggested_filename == "second.yaml"
    assert Path(download.value.path()).read_text() == GREETING


def test_odd_files_and_markup_stay_text_and_a_new_plan_opens(page, app, store):
    markup, fetched = markup_for(app.url), watch_for_fetches(page)
    store.create("markup", f"description: '{markup}'\n{GREETING}")
    (app.workspace.plans / "__bold__ ![x](fetched.png).yaml").write_text("steps: [{id: a, route: a}, 7")
    (app.workspace.plans / "cycle.yaml").write_text("steps: [{id: a, route: b}, {id: b, route: [a, c]}, {id: a}]")
    (app.workspace.plans / "bytes.yaml").write_bytes(b"name: caf\xe9\n")
    page.goto(app.url)
    for text in (markup, "__bold__ ![x](fetched.png)", "Save the file as UTF-8"):
        expect(page.get_by_text(text)).to_be_visible()
    button(page, "New empty plan").click()
    expect(page.locator("[data-save]")).to_be_visible()
    assert len(store.names()) == 5
    assert (fetched, page.evaluate("window.ran")) == ([], None)


def test_broken_settings_are_named_and_the_plans_are_still_there(page, app, store):
    store.create("first", f"name: A greeting\n{GREETING}")
    app.workspace.settings_file.write_text("[models\n")
    page.goto(app.url)
    expect(button(page, "A greeting")).to_be_visible()
    expect(page.get_by_text("first.yaml")).to_be_visible()
    expect(button(page, "Triage by a model")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("planboard.toml")
