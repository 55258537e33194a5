"""Secrets as the app's pages meet them."""

import pytest
from playwright.sync_api import expect

from planboard.export.report.document import Report
from tests.run.support import Bench
from tests.support.studio import StudioPage

KEY = "crm_9fQ2xLw7Zk41Tb8e"


@pytest.fixture
def studio(page, app):
    with app.workspace.env_file.open("a") as file:
        file.write(f"\nCRM_TOKEN={KEY}\n")
    (app.workspace.tools / "crm.py").write_text(
        "import os\ndef me(name):\n    return f'{name}: ' + os.getenv('CRM_TOKEN')\n"
    )
    return StudioPage(page, app)


def test_a_key_in_an_input_is_refused_and_one_in_an_output_is_marked(studio, page, app):
    studio.open("whoami", "inputs: {name: Ana}\nsteps: [{id: E1, tool: me, args: '#name'}]\n")
    page.get_by_role("region", name="Inputs").get_by_label("name", exact=True).fill(KEY)
    studio.button("Run").click()
    expect(page.get_by_text("An input holds the secret of CRM_TOKEN, in name.")).to_be_visible()

    assert studio.run(name="Ana") == "Ana: [secret]"
    expect(studio.card("E1").locator("[data-mark]")).to_have_text("redacted")
    page.goto(f"{app.url}/runs?run={studio.result.get_attribute('data-run-id')}")
    expect(page.locator(".page-mark").first).to_have_text("redacted")
    assert KEY not in page.content() + app.log.read_text()


def test_a_key_in_a_plan_is_a_problem_before_any_run(studio, page):
    studio.open("pasted", f"steps: [{{id: E1, tool: text, args: {{value: {KEY}}}}}]\n").select("E1")
    expect(page.get_by_text("E1 holds the secret of CRM_TOKEN, in args.value.").first).to_be_visible()
    studio.button("Share").click()
    studio.button("SVG").click()
    expect(page.get_by_text("The plan holds the secret of CRM_TOKEN")).to_be_visible()


def test_a_report_whose_ids_would_tell_the_task_still_plays(new_page, workspace, tmp_path):
    plan = """
    inputs: {task: Is the tumour growing}
    steps:
      - {id: tumour, tool: text, args: "5", save_as: growing}
      - {id: sort, tool: text, args: "#growing", route: [{when: {of: "#tumour", gt: 1}, to: large}, {to: END}]}
      - {id: large, tool: text, args: "It is #tumour"}
    """
    bench, file, faults = Bench(workspace), tmp_path / "report.html", []
    file.write_text(html := Report(bench.runner, bench.run(plan).id, ["task"]).html(), encoding="utf-8")
    assert ("tumour" in html, "#growing" in html, '"growing"' in html) == (False, False, False)
    page = new_page(offline=True)
    page.on("pageerror", faults.append)
    page.goto(file.as_uri())
    expect(page.locator("[data-answer]")).to_have_text("It is 5")
    page.locator('[data-step="step1"]').click()
    assert faults == []
