"""Showing a run to an audience, and sharing it, from the Studio."""

import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.run.host.runner import Runner
from tests.run.support import document
from tests.servers import OpenAIServer, Reply, TavilyServer, configure
from tests.support.samples import as_answer, markup_for, markup_plan, watch_for_fetches
from tests.support.studio import StudioPage

CHOICE = """
steps:
  - {id: given, name: Look it up, tool: text, args: a}
  - {id: pick, name: Choose, tool: text, args: "#given", route: {low: cheap, "*": dear}}
  - {id: cheap, name: Pay little, tool: text, args: cheap}
  - {id: dear, name: Pay much, tool: text, args: dear}
"""


@pytest.fixture
def studio(page, app):
    return StudioPage(page, app)


def caption(page):
    return page.get_by_role("region", name="Caption")


def test_a_live_run_shows_its_evidence_as_it_arrives_and_ends_with_sources(studio, page, app):
    gate = threading.Event()
    with OpenAIServer() as model, TavilyServer() as search:
        configure(app.workspace.root, model, search)
        model.script(Reply("He is from Sexten.", hold=gate, hold_after=3))
        search.script(["Jannik Sinner won."], ["Sinner grew up in Sexten."])
        studio.open(examples.install(app.workspace, "home-town")).button("Present").click()
        expect(page.get_by_test_id("stHeader")).to_be_hidden()
        expect(studio.button("Add step")).to_have_count(0)
        studio.button("Run").click()

        expect(page.get_by_role("region", name="Evidence")).to_contain_text("He is from")
        expect(caption(page)).to_contain_text("Writing the answer from the evidence")
        expect(page.locator('[data-finding="E2"]')).to_contain_text("Sinner grew up in Sexten.")
        expect(page.locator("[data-answer]")).to_have_count(0)
        assert caption(page).locator("p").evaluate("p => parseFloat(getComputedStyle(p).fontSize)") >= 24
        gate.set()
        expect(page.locator("[data-answer]")).to_have_text("He is from Sexten.")
    configure(app.workspace.root)
    expect(page.get_by_role("region", name="Sources").get_by_role("link").first).to_be_visible()

    for key in ("Home", "ArrowRight", "PageDown", "ArrowLeft"):
        page.keyboard.press(key)
    expect(caption(page)).to_contain_text('Searching the web for "2024 Australian Open')
    assert studio.statuses() == {"E1": "running", "E2": "pending", "E3": "pending"}
    page.keyboard.press("Space")  # it plays, and does not press Run again
    expect(studio.button("Pause")).to_be_visible()
    page.keyboard.press("End")
    page.locator('[data-finding="E3"]').click()
    expect(page.locator('[data-why="E3"]')).to_contain_text("Prompt and reply")
    page.keyboard.press("Escape")
    expect(page.locator("[data-answer]")).to_be_visible()
    page.keyboard.press("Escape")
    expect(studio.result).to_contain_text("He is from Sexten.")
    expect(page.get_by_test_id("stHeader")).to_be_visible()


def test_a_stored_run_keeps_the_labels_of_values_that_no_tool_gave(studio, page, app):
    runner = Runner.of(app.workspace)
    stops = [{"step": "pick", "at": "after"}]
    run = runner.start(
        document(CHOICE), pins={"given": "low", "dear": "9"}, pin_marks={"dear": "sample"}, breakpoints=stops
    )
    for command in ({"do": "set_output", "output": "low"}, {"do": "force", "rule": 1}, {"do": "continue"}):
        runner.wait(run)
        runner.send(run, {"step": "pick", **command} if command["do"] != "continue" else command)
    assert runner.wait(run).result == "9"
    page.goto(f"{app.url}/studio?run={run}")
    studio.button("Present").click()
    marks = page.get_by_role("region", name="Answer").locator("[data-mark]")
    expect(marks).to_have_text(["pinned", "edited", "forced", "sample"])
    page.keyboard.press("ArrowLeft")
    expect(caption(page)).to_contain_text("Sample data stands in for this step.")
    page.keyboard.press("ArrowLeft")
    expect(caption(page)).to_contain_text('A person chose the route, so the run goes on to "Pay much".')
    expect(page.locator('[data-finding="given"] [data-mark]')).to_have_text("pinned")


def test_the_presenter_changes_an_input_and_approves_a_step_without_leaving(studio, page, app):
    studio.open(examples.install(app.workspace, "refund-approval")).run(quantity="1")
    studio.button("Present").click()
    expect(page.locator("[data-answer]")).to_contain_text("refunded 60")
    studio.button("Change the inputs").click()
    page.get_by_role("dialog").get_by_label("quantity").fill("5")
    expect(page.locator("[data-answer]")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(caption(page)).to_contain_text("It waits for a person's approval.")
    studio.button("Approve").click()
    expect(page.locator("[data-answer]")).to_contain_text("refunded 300")


def test_share_names_what_else_is_hidden_and_downloads_the_files(studio, page, app):
    def download(name):
        with page.expect_download() as started:
            studio.button(name).click()
        return Path(started.value.path()).read_text(encoding="utf-8")

    studio.open(examples.install(app.workspace, "support-triage")).run()
    studio.button("Share").click()
    assert "check the payment" in download("Download the replay")
    page.locator('[data-omission="E3"]').get_by_role("checkbox").check()
    expect(page.locator('[data-omission="E6"]')).to_contain_text("also hidden: it reads #E3")
    expect(page.get_by_role("dialog")).to_contain_text("The answer is hidden too.")
    report = download("Download the replay")
    assert ("check the payment" in report, "charged twice" in report) == (False, True)
    assert download("SVG").startswith("<svg")
    assert "flowchart" in download("Mermaid")


def test_markup_stays_text_in_the_studio_and_in_present(studio, page, app):
    markup, fetched = markup_for(app.url), watch_for_fetches(page)
    assert studio.open("markup", markup_plan(markup)).run() == as_answer(markup)
    expect(studio.rows.first).to_contain_text(markup)
    for step in ("E1", "E2"):
        studio.select(step)
        expect(page.locator(f'[data-why="{step}"] [data-value]').first).to_be_visible()
    page.get_by_role("tab", name="Timeline").click()
    studio.button("Share").click()
    expect(page.locator('[data-omission="E1"]')).to_contain_text(markup)
    studio.button("Close").click()

    studio.button("Present").click()
    expect(page.locator("[data-answer]")).to_have_text(as_answer(markup))
    expect(page.get_by_role("heading", level=1)).to_have_text(markup)
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    expect(caption(page)).to_contain_text("It failed:")
    expect(caption(page)).to_contain_text(markup)
    assert (fetched, page.evaluate("[top.ran, document.querySelectorAll('.pb img').length]")) == ([], [None, 0])
