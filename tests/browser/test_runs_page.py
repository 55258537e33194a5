"""The Runs page."""

import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from tenacity import Retrying, stop_after_attempt

from planboard import examples
from planboard.formats import planfile
from planboard.run.host.runner import Runner
from tests.support.app import button
from tests.support.command import in_process_json
from tests.support.samples import markup_for, watch_for_fetches

TRIAGE = planfile.read(examples.EXAMPLES["support-triage"].text).document


@pytest.fixture(autouse=True)
def runner(app):
    shared = Runner.of(app.workspace)
    for old in shared.runs(limit=1000):
        shared.delete(old.run)
    return shared


def finished(runner, plan, inputs=None, **options):
    return runner.wait(runner.start(plan if "steps" in plan else {"steps": [plan]}, inputs, **options)).id


def rows(page):
    return page.locator('[class*="st-key-row-"]:not(.st-key-row-head)')


def click_the_middle_of_the_graph(page, shows):
    """vis-network draws on a canvas, and centres the graph a moment after it appears."""
    canvas = page.frame_locator(".st-key-graph iframe").locator("canvas")
    for attempt in Retrying(stop=stop_after_attempt(10), reraise=True):
        with attempt:
            canvas.click()
            expect(page.locator(".st-key-inspector")).to_contain_text(shows, timeout=3000)
    return canvas


@pytest.mark.long
def test_a_run_from_the_command_line_is_listed_inspected_downloaded_and_debugged(page, app):
    plan = app.workspace.plans / f"{examples.install(app.workspace, 'word-problem')}.yaml"
    page.goto(f"{app.url}/runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    _, run = in_process_json(app.workspace, "run", plan, "--pin", "E1=40")
    expect(rows(page)).to_contain_text("done")
    expect(rows(page)).to_contain_text("Command line")
    rows(page).click()

    evidence = page.get_by_role("grid", name="Evidence")
    expect(evidence.get_by_role("row", name="First shelf")).to_contain_text("pinned")
    expect(evidence.get_by_role("row", name="Third shelf")).to_contain_text("62")
    click_the_middle_of_the_graph(page, shows="#E2 Second shelf")
    expect(page.locator(".st-key-inspector")).to_contain_text("70")

    files = {}
    for kind in ("CSV", "JSON"):
        with page.expect_download() as download:
            button(page, kind).click()
        files[kind] = Path(download.value.path()).read_text(encoding="utf-8-sig")
    assert [row["output"] for row in csv.DictReader(files["CSV"].splitlines())] == ["40", "70", "62"]
    assert json.loads(files["JSON"])["steps"] == run["steps"]

    button(page, "Open in the debugger").click()
    expect(page.locator('[data-step="E3"]')).to_have_attribute("data-status", "done")
    assert f"run={run['run']}" in page.url


def test_runs_are_paged_searched_filtered_and_deleted(page, app, runner):
    for number in range(16):
        finished(runner, {"id": "E1", "tool": "text", "args": f"parcel-{number:02}"}, name="post")
    finished(runner, {"id": "E1", "tool": "calculator", "args": "1/0"}, name="sums")
    finished(runner, {"id": "E1", "tool": "text", "args": "a case"}, name="post", origin="case")
    page.goto(f"{app.url}/runs")
    expect(rows(page)).to_have_count(15)
    expect(rows(page).first).to_contain_text("sums")  # a case's run shows only when asked for
    button(page, "Older").click()
    expect(rows(page)).to_contain_text(["parcel-01", "parcel-00"])

    page.get_by_label("Search", exact=True).fill("parcel-07")
    expect(rows(page)).to_have_count(1)
    expect(rows(page)).to_contain_text("parcel-07")
    page.get_by_role("combobox", name="Status").click()
    page.get_by_role("option", name="failed").click()
    expect(page.get_by_text("No run matches")).to_be_visible()
    page.get_by_label("Search", exact=True).fill("")
    expect(rows(page)).to_contain_text(["sums"])

    rows(page).locator("label").click()
    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("No run matches")).to_be_visible()
    assert [run.name for run in runner.runs()] == ["post"] * 17


def test_two_runs_are_compared(page, app, runner):
    first = finished(runner, TRIAGE, name="triage")
    runner.wait(runner.fork(first, outputs={"E1": "an error"}))
    page.goto(f"{app.url}/runs")
    expect(rows(page)).to_have_count(2)
    for row in rows(page).all():
        row.locator("label").click()
    button(page, "Compare").click()
    expect(page.get_by_text("First difference: E1 went to E3, then to E4.")).to_be_visible()
    table = page.get_by_role("table", name="Comparison")
    expect(table.get_by_role("row", name="Read the ticket")).to_contain_text("edited")
    page.get_by_text("Only differences").click()
    expect(table.locator("tbody tr")).to_contain_text(["#E1", "#E3", "#E4", "#E6"])
    expect(table.locator("tbody tr")).to_have_count(4)


def test_each_wait_gets_its_own_answer(page, app, runner):
    steps = [
        {"id": "pay", "tool": "text", "args": {"value": 240}, "approve": True},
        {"id": "ship", "tool": "text", "args": "parcel", "approve": True, "on_error": "END"},
        {"id": "colour", "tool": "ask", "args": {"question": "Which?", "choices": ["red", "*blue*"]}},
        {"id": "note", "tool": "ask", "args": "Anything else?"},
    ]
    run_id = finished(runner, {"steps": steps, "result": ["#pay", "#colour", "#note"]})
    page.goto(f"{app.url}/runs")
    pay, ship, colour, note = (page.get_by_test_id("stForm").filter(has_text=f"#{step['id']}") for step in steps)
    note.get_by_label("Your answer").fill("007")

    pay.get_by_label("value").fill("1oo")
    pay.get_by_role("button", name="Approve").click()
    expect(pay.get_by_role("alert")).to_contain_text("must be JSON")
    pay.get_by_label("value").fill("100")
    pay.get_by_role("button", name="Approve").click()
    expect(pay).to_have_count(0)
    ship.get_by_role("button", name="Reject").click()
    expect(ship).to_have_count(0)
    colour.get_by_text("*blue*").click()
    colour.get_by_role("button", name="Answer").click()
    expect(colour).to_have_count(0)
    note.get_by_role("button", name="Answer").click()  # what was typed first has outlasted the others

    expect(rows(page)).to_contain_text("done")
    run = runner.load(run_id)
    assert (run.result, run.latest["ship"]["status"]) == ([100, "*blue*", "007"], "failed")


def test_a_wait_that_follows_one_answered_elsewhere_takes_its_place(page, app, runner):
    steps = [{"id": "first", "tool": "ask", "args": "Who?"}, {"id": "second", "tool": "ask", "args": "Why #first?"}]
    run_id = finished(runner, {"steps": steps})
    page.goto(f"{app.url}/runs")
    expect(page.get_by_test_id("stForm")).to_contain_text("Who?")
    expect(rows(page)).to_contain_text("waiting")
    runner.send(run_id, {"do": "answer", "wait": runner.waiting(run_id)[0].wait["id"], "answer": "Ada"})
    expect(page.get_by_test_id("stForm")).to_contain_text("Why Ada?")


def test_a_failed_run_is_resumed(page, app, runner):
    flag = app.workspace.root / "mended"
    (app.workspace.tools / "flaky.py").write_text(f"def flaky():\n    return open({str(flag)!r}).read()\n")
    page.goto(f"{app.url}/runs?run={finished(runner, {'id': 'E1', 'tool': 'flaky'})}")
    expect(page.get_by_role("alert").first).to_contain_text("E1 failed")
    flag.write_text("all well")
    button(page, "Resume").click()
    expect(page.locator(".page-result")).to_have_text("all well")


def test_the_result_of_a_run_that_is_no_longer_shown_is_let_go(page, app, runner):
    for word in ("older", "newer"):
        finished(runner, {"id": "E1", "tool": "text", "args": word})
    page.goto(f"{app.url}/runs")
    rows(page).first.get_by_role("button").click()
    expect(page.locator(".page-result")).to_have_text("newer")
    first = page.locator(".page-result").element_handle()
    page.get_by_role("link", name="Runs").last.click()
    rows(page).filter(has_text="older").get_by_role("button").click()
    expect(page.locator(".page-result")).to_have_text("older")
    assert first.evaluate("(result) => result.parentElement") is None


def test_markup_in_evidence_stays_text(page, app, runner):
    markup, fetched = markup_for(app.url), watch_for_fetches(page)
    steps = [
        {"id": "E1", "name": markup, "tool": "text", "args": "#x", "route": {markup: "E2", "*": "END"}},
        {"id": "E2", "name": markup, "tool": "text", "args": {"value": {markup: "#E1"}}},
        {"id": "E3", "tool": "calculator", "args": "#x", "depends_on": ["E2"]},
    ]
    plan = {"inputs": {"x": markup}, "steps": steps}
    first, second = (finished(runner, plan, name=markup) for _ in range(2))
    finished(runner, {"id": "E1", "tool": "ask", "args": {"question": markup, "choices": [markup]}}, name=markup)
    finished(runner, {"id": "E1", "tool": "python", "args": {"code": "1", "x": markup}, "approve": True})

    for query, loaded in [("", "Approve"), (f"?run={first}&with={second}", "Differs in"), (f"?run={markup}", "no run")]:
        page.goto(f"{app.url}/runs{query}")
        expect(page.get_by_text(loaded).first).to_be_visible()
        expect(page.get_by_text("![x](http").first).to_be_visible()
        assert page.evaluate("window.ran") is None
    page.goto(f"{app.url}/runs?run={first}")
    expect(page.get_by_role("grid", name="Evidence")).to_contain_text(markup)
    click_the_middle_of_the_graph(page, shows=f"#E2 {markup}").dblclick()
    button(page, "Compare").click()
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("failed")
    assert (fetched, page.evaluate("window.ran"), page.context.pages) == ([], None, [page])


@pytest.mark.long
def test_children_and_a_correction_show_in_the_evidence_in_why_and_in_compare(page, app, runner):
    inner = "{inputs: {sum: null}, steps: [{id: pay, name: Pay it, tool: text, args: '#sum', approve: true}]}"
    (app.workspace.plans / "refund.yaml").write_text(inner)
    step = {"id": "outer", "tool": "plan", "args": {"file": "refund", "sum": 900}}
    plain, corrected = finished(runner, step, answers={"outer/pay": True}), finished(runner, step)
    page.goto(f"{app.url}/runs?run={corrected}")
    page.get_by_test_id("stForm").get_by_label("value").fill("90")
    button(page, "Approve").click()
    row, why = page.locator('[data-row="outer/pay"]'), page.locator(".st-key-inspector")
    expect(row.locator("td")).to_contain_text(["pay", "Pay it", "done", "edited args"])
    expect(row.locator("td").nth(4)).to_have_text("90")
    for _ in range(2):  # the graph's step can be chosen again, although the graph's own choice has not changed
        row.click()
        expect(why.get_by_role("region", name="Input: value").locator("[data-value]")).to_have_text("90")
        expect(why.get_by_role("region", name="Proposed before the correction")).to_contain_text("900")
        click_the_middle_of_the_graph(page, shows="Input: file")

    page.goto(f"{app.url}/runs?run={plain}&with={corrected}")
    expect(page.get_by_text("First difference: outer/pay was called with")).to_contain_text("corrected from")
    expect(page.get_by_role("row", name="#outer/pay").locator("td").last).to_contain_text("given 90corrected from 900")
