"""What is typed or chosen on the Plans, Settings and Cases pages is neither lost nor applied to something else."""

import shlex
import shutil
import sys

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.cases.file import CaseFile
from planboard.store import settings_edits as edits
from planboard.store.plans import PlanStore
from planboard.store.tasks import TaskStore
from tests.browser.test_settings_page import submit
from tests.servers import OpenAIServer, configure, mcp_server
from tests.support.app import button
from tests.support.studio import StudioPage
from tests.tools.test_settings import HERE, THERE, key_of


@pytest.fixture(autouse=True)
def no_settings(app):
    app.workspace.settings_file.write_text("")


def test_a_task_outlasts_a_reload_and_a_visit_to_settings(app, page):
    task = page.get_by_role("textbox", name="Task", exact=True)
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script(model.error(401), "#E1 = calculator[6 * 7]")
        page.goto(app.url)
        task.press_sequentially("Six times 7")
        for _ in range(300):
            if TaskStore(app.workspace, None).read().text == "Six times 7":
                break
            page.wait_for_timeout(100)
        page.reload()
        expect(task).to_have_value("Six times 7")
        button(page, "Make a plan").click()
        expect(button(page, "Plan again")).to_be_visible()
        task.fill("Six times seven")
        button(page, "Open Settings").click()
        expect(page.get_by_role("heading", name="Settings")).to_be_visible()
        page.go_back()
        expect(task).to_have_value("Six times seven")
        page.reload()
        expect(task).to_have_value("Six times seven")
        button(page, "Plan again").click()
        expect(page.get_by_text("The planner wrote 2 steps")).to_be_visible()
    page.goto(app.url)
    expect(task).to_have_value("")


def test_a_new_port_asks_about_the_key_and_a_dead_server_is_shown_and_edited(app, page):
    script = app.workspace.root / "server.py"
    shutil.copy(mcp_server.__file__, script)
    edits.save_model(app.workspace, "local", HERE, "key-for-here")
    edits.add_mcp_server(app.workspace, "sample", shlex.join([sys.executable, str(script)]))
    page.goto(f"{app.url}/settings")
    server = page.locator(".st-key-server-sample")
    expect(server).to_contain_text("4 tools")

    page.locator(".st-key-model-local").get_by_role("button", name="Edit").click()
    submit(page, Base_URL=THERE["base_url"])
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("whether the saved key goes")
    page.get_by_text("Send the saved key to the new address").click()
    submit(page)
    expect(page.locator(".st-key-model-local")).to_contain_text(THERE["base_url"])
    assert key_of(app.workspace, "local") == "key-for-here"

    moved = script.rename(script.with_name("moved.py"))
    page.reload()
    expect(server).to_contain_text("not connected")
    server.get_by_role("button", name="Edit").click()
    submit(page, "Connect", Command_or_URL=shlex.join([sys.executable, str(moved)]))
    expect(server).to_contain_text("4 tools")


def test_cases_opens_the_open_plan_and_imports_a_gbk_sheet_twice(app, page):
    name = examples.install(app.workspace, "support-triage")
    file = CaseFile(app.workspace, name)
    file.path.unlink()
    StudioPage(page, app).open(name)
    PlanStore(app.workspace).create("changed last")
    page.get_by_role("link", name="Cases").click()
    for text, news in (("我要退钱", "Imported 2 cases."), ("我要退款", "Updated 1 case.")):
        sheet = f"Ticket #,Description\r\n101,{text}\r\n102,The app crashes\r\n".encode("gbk")
        button(page, "Import").click()
        page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
        expect(page.get_by_role("dialog")).to_contain_text(text)
        page.get_by_text("Simplified Chinese").click()
        button(page, "Import 2 cases").click()
        expect(page.get_by_text(news)).to_be_visible()
    assert file.read().cases == [
        {"name": "101", "inputs": {"ticket": "我要退款"}},
        {"name": "102", "inputs": {"ticket": "The app crashes"}},
    ]


def test_a_called_plan_is_renamed_with_its_caller_and_deleted_only_after_a_word(app, page):
    store = PlanStore(app.workspace)
    store.create("outer", "steps:\n  - {id: a, tool: plan, args: inner}  # ours\n")
    studio = StudioPage(page, app).open("inner", "steps:\n  - {id: a, tool: text, args: hi}\n")

    def choose(item):
        page.locator("[data-plan-menu]").click()
        page.get_by_role("menuitem", name=item).click()

    choose("Rename")
    page.get_by_label("File name").fill("greeting")
    studio.button("Rename").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert store.read("outer").text == "steps:\n  - {id: a, tool: plan, args: greeting}  # ours\n"
    choose("Delete")
    expect(page.get_by_role("dialog")).to_contain_text('is called by "outer"')
    studio.button("Cancel").click()

    page.get_by_role("link", name="Plans").click()
    page.locator(f".st-key-card-{b'greeting'.hex()}").get_by_role("button", name="More").click()
    button(page, "Delete").filter(visible=True).click()
    expect(page.get_by_role("dialog")).to_contain_text('is called by "outer"')
    assert store.exists("greeting")
    button(page, "Delete anyway").click()
    expect(page.get_by_text('"greeting" was deleted.')).to_be_visible()
