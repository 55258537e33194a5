"""The app with a damaged database, and stopped with Ctrl-C."""

import signal

import pytest
from playwright.sync_api import expect

from tests.run.support import Bench, statuses, until
from tests.support.app import AppServer
from tests.support.studio import StudioPage

PLAN = "steps: [{id: a, tool: note, args: A}, {id: b, tool: gate, args: [open, '#a']}]\n"


@pytest.mark.long
def test_plans_outlive_a_damaged_database_and_a_run_outlives_ctrl_c(page, workspace):
    bench, stored = Bench(workspace), workspace.state / "runs.db"
    stored.write_bytes(b"This is no database. " * 500)
    (workspace.plans / "mine.yaml").write_text(PLAN)
    with AppServer(workspace) as app:
        page.goto(f"{app.url}/runs")
        expect(page.get_by_role("alert")).to_contain_text("runs.db is damaged")
        page.goto(app.url)
        expect(page.get_by_text("Your plans")).to_be_visible()

        studio = StudioPage(page, app).open("mine")
        page.goto(f"{app.url}/studio?plan=mine&run=abc")
        expect(page.get_by_test_id("stToast")).to_contain_text("runs.db is damaged")
        studio.drag(studio.card("a").locator(".pb-card-title"), (500, 300))
        until(lambda: studio.file.read_text() != PLAN)

        stored.unlink()
        studio.open("mine").start()
        until(lambda: "open" in bench.calls())
        app.process.send_signal(signal.SIGINT)
        app.process.wait(60)
    assert "Traceback" not in app.log.read_text()
    run = bench.runner.load(bench.runner.runs()[0].run)
    assert (run.status, statuses(run)) == ("interrupted", {"a": "done", "b": "interrupted"})
    bench.open_gate("open")
    assert (bench.send(run, "resume").result, bench.calls().count("A")) == ("A", 1)
