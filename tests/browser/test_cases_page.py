"""The Cases page, and cases in the Studio."""

import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.cases.file import CaseFile
from tests.browser.panels import Panels
from tests.servers import OpenAIServer, Reply, configure
from tests.support.app import button

FIRST_RUN_MS = 120_000  # it imports LangGraph, or the model's client
TRIAGE = examples.EXAMPLES["support-triage"].text
TICKETS = [
    *[("Urgent: the shop is down", "On call")] * 3,
    *[("Please refund my order", "Billing")] * 3,
    *[("The app shows a crash report", "Tech support")] * 3,
    *[("Do you ship to Norway?", "Front desk")] * 10,
    ("![x](https://example.com/x.png) <img src=https://example.com/y.png></script>", "Front desk"),
]
HAND_WRITTEN = """\
# Kept by hand.
- name: First  # the oldest
  inputs: {ticket: hello}
  pins: {E5: pinned}
"""


def open_cases(page, app, name, plan=TRIAGE, cases=None):
    (app.workspace.plans / f"{name}.yaml").write_text(plan, encoding="utf-8")
    file = CaseFile(app.workspace, name)
    if cases is not None:
        file.path.write_text(cases, encoding="utf-8")
    page.goto(f"{app.url}/cases?plan={name}")
    return file


def figure(page, name):
    return page.locator(f'[data-figure="{name}"] b')


def tab(page, name):
    page.get_by_role("radio", name=name, exact=True).click()


def type_in_cell(page, row, text):
    """The grid is drawn on a canvas, so its cells are found by position. This is the column of names."""
    grid = page.get_by_test_id("stDataFrame").locator(".dvn-scroller")
    editor = page.locator(".gdg-input")
    expect(page.get_by_test_id(f"glide-cell-1-{row}")).to_be_attached()
    grid.dblclick(position={"x": 80, "y": 33 * row + 48})
    editor.fill(text)
    editor.press("Enter")


@pytest.mark.long
def test_twenty_tickets_show_an_untaken_route_and_then_which_of_them_changed_route(page, app):
    open_cases(page, app, "triage")
    rows = "".join(f"{number:03};{text};{desk}\r\n" for number, (text, desk) in enumerate(TICKETS, 1))
    sheet = f"Tickets of March;;\r\n;;\r\nTICKET ID;Customer message;Desk\r\n{rows};;\r\n".encode("utf-8-sig")
    button(page, "Import").click()
    page.locator("input[type=file]").set_input_files({"name": "march.csv", "mimeType": "text/csv", "buffer": sheet})
    button(page, "Import 20 cases").click()
    button(page, "Run 20 cases").click()
    missed = page.get_by_role("region", name="Never taken")
    expect(missed).to_contain_text("Read the ticket (E1) → Tech support (E4)", timeout=FIRST_RUN_MS)
    expect(figure(page, "Passed")).to_have_text("17 of 20")
    expect(figure(page, "Routes taken")).to_have_text("3 of 4")
    expect(page.locator('[data-step="E1"] [data-port] .pb-chip')).to_have_text(["3", "3", "never taken", "14"])
    expect(page.get_by_role("row", name="020")).to_contain_text(TICKETS[-1][0])

    button(page, "Open in Studio").click()
    studio = Panels(page, app)
    studio.file = app.workspace.plans / "triage.yaml"
    studio.saved()  # until the Studio is there, E1 is the card of the coverage graph
    studio.inspect("E1")
    studio.field("Rule 3 value").fill("crash")
    page.keyboard.press("Enter")
    expect(studio.card("E1")).to_contain_text("contains crash")
    studio.saved()
    page.get_by_role("link", name="Cases").click()
    expect(page.get_by_text("The plan has changed since this batch.")).to_be_visible()
    button(page, "Run 20 cases").click()
    expect(page.locator('[data-figure="Changed route"]')).to_contain_text("of 20 cases in both batches")

    changed = page.get_by_role("region", name="What changed")
    expect(changed).to_contain_text("3 cases changed route.")
    group = changed.locator(".page-group").first
    expect(group).to_contain_text("Read the ticket (E1) led to Front desk (E5), and now leads to Tech support (E4).")
    expect(group.get_by_role("link")).to_have_text(["007", "008", "009"])
    expect(figure(page, "Routes taken")).to_have_text("4 of 4")
    expect(page.locator(".pb-route-count")).to_have_text(["3", "3", "3", "11"])
    expect(button(page, "Stop")).to_be_hidden()
    tab(page, "Changed")
    expect(page.get_by_role("link", name="Debug")).to_have_count(3)
    page.get_by_role("row", name="007").get_by_role("link", name="Debug").click()
    expect(studio.card("E4")).to_have_attribute("data-status", "done")
    expect(studio.card("E5")).to_have_attribute("data-status", "skipped")


def test_the_table_saves_each_change_and_loses_nothing(page, app):
    file = open_cases(page, app, "edited", cases=HAND_WRITTEN)
    type_in_cell(page, 0, "=1+1")
    expect(button(page, "Undo")).to_be_enabled()
    assert file.read().text == HAND_WRITTEN.replace("First", '"=1+1"')

    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()
    page.get_by_role("button", name="Add row").click()
    type_in_cell(page, 1, "Second")
    expect(button(page, "Run 2 cases")).to_be_visible()
    page.get_by_test_id("stDataFrame").hover()
    page.get_by_role("button", name="Add row").click()
    type_in_cell(page, 2, "Third")
    expect(button(page, "Run 3 cases")).to_be_visible()
    assert [case["name"] for case in file.read().cases] == ["=1+1", "Second", "Third"]
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert '"\'=1+1","hello"' in Path(download.value.path()).read_text(encoding="utf-8-sig")
    button(page, "Undo").click()
    expect(button(page, "Run 2 cases")).to_be_visible()

    tab(page, "YAML")
    text = page.get_by_label("The file of cases")
    expect(text).to_have_value(file.read().text)
    text.fill("- name: [Mine\n")
    tab(page, "Batches")
    expect(page.get_by_text("Your text is kept under YAML.")).to_be_visible()
    tab(page, "YAML")
    expect(text).to_have_value("- name: [Mine\n")
    page.reload()
    tab(page, "YAML")
    expect(text).to_have_value("- name: [Mine\n")
    text.fill("- name: Saved on leaving\n")
    tab(page, "Cases")
    expect(button(page, "Run 1 case")).to_be_visible()
    tab(page, "YAML")
    expect(text).to_have_value("- name: Saved on leaving\n")
    text.fill("- name: Mine\n")
    file.path.write_text("- name: Theirs\n")
    expect(page.get_by_text("The file has changed since this text was loaded.")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("was changed elsewhere")
    expect(text).to_have_value("- name: Mine\n")
    assert file.read().text == "- name: Theirs\n"


@pytest.mark.long
def test_a_batch_outlasts_a_reload_and_stops(page, app):
    gate = threading.Event()
    with OpenAIServer() as model:
        configure(app.workspace.root, model)
        model.script("quick", "quick")
        model.respond = lambda request: Reply("a b", hold=gate, hold_after=1)
        open_cases(page, app, "slow", "steps: [{id: E1, tool: llm, args: Hello}]", "- {}\n" * 30)
        button(page, "Run 30 cases").click()
        expect(page.get_by_text("2 of 30 cases")).to_be_visible(timeout=FIRST_RUN_MS)
        page.reload()
        expect(page.get_by_text("2 of 30 cases · 0 failed · 30 tokens so far")).to_be_visible()
        button(page, "Stop").click()
        expect(page.get_by_text("The batch was stopped, and 28 cases did not run.")).to_be_visible()
        gate.set()
    configure(app.workspace.root)


def test_with_no_key_the_studio_offers_sample_data_and_keeps_the_run_as_a_case(page, app):
    studio = Panels(page, app).open(examples.install(app.workspace, "corrective-rag"))
    studio.button("Watch with sample data").click()
    expect(studio.result).to_have_attribute("data-run-status", "done")
    expect(page.get_by_text("This run uses sample data.")).to_be_visible()
    assert studio.card("rewrite").bounding_box()["x"] > studio.card("grade").bounding_box()["x"]  # in one row
    studio.button("Save as a case").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Kept")
    studio.button("Save the case").click()
    studio.button("Open cases").click()

    button(page, "Add from a run").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Kept too")
    button(page, "Add the case").click()
    button(page, "Run 5 cases").click()
    expect(figure(page, "Passed")).to_have_text("5 of 5")
    expect(page.get_by_role("row", name="Kept too")).to_contain_text("sample data")
    button(page, "Watch the sample").click()
    expect(page).to_have_url(re.compile("studio"))
    expect(page.get_by_text("This run uses sample data.")).to_be_visible()
