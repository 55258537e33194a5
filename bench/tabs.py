"""Fifty runs at once in the app's process, watched from twenty browser tabs. It is `python -m bench.chaos --tabs`."""

import shutil
import time

import psutil
from playwright.sync_api import expect, sync_playwright

from planboard.store.workspace import Workspace
from tests.run.support import Bench, until
from tests.support.app import AppServer
from tests.support.studio import StudioPage

from .figures import print_table

TABS = 20
RUNS = 50
PATIENCE_MS = 300_000
PLAN = """
inputs: {n: ""}
steps:
  - {id: first, tool: note, args: "first #n"}
  - {id: held, tool: hold, args: "#first", timeout: 3600}
  - {id: last, tool: note, args: "last after #held"}
"""
HOLD = """
import asyncio
import pathlib


async def hold(value):
    while not (pathlib.Path(__file__).parents[1] / "go").exists():
        await asyncio.sleep(0.2)
    return value
"""


def crowd(workspace: Workspace) -> None:
    """Each tab starts two or three runs, which are all held until the fiftieth has begun, and then let go at once."""
    bench = Bench(workspace)
    (workspace.tools / "hold.py").write_text(HOLD)
    (workspace.plans / "crowd.yaml").write_text(PLAN)
    expect.set_options(timeout=PATIENCE_MS)
    with AppServer(workspace) as app, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        context.set_default_timeout(PATIENCE_MS)
        tabs = [StudioPage(context.new_page(), app) for _ in range(TABS)]
        watched = {}
        for number in range(RUNS):
            tab = tabs[number * TABS // RUNS]
            tab.open("crowd").start(n=str(number))
            watched[tab] = f"last after first {number}"
        until(lambda: len(bench.calls()) == RUNS)
        at_once, began = len(bench.runner.runs(status="running", limit=RUNS)), time.monotonic()
        bench.open_gate("go")
        for tab, result in watched.items():
            expect(tab.result.locator("[data-value]").first).to_have_text(result)
        seconds, memory = time.monotonic() - began, psutil.Process(app.process.pid).memory_info().rss
    expected = [f"last after first {number}" for number in range(RUNS)]
    assert sorted(each.result for each in bench.runner.runs(limit=2 * RUNS)) == sorted(expected)
    assert len(bench.calls()) == 2 * RUNS and "Traceback" not in app.log.read_text(), app.log.read_text()
    rows = {
        "runs in flight at once": [at_once],
        "tabs that showed their own run's result": [len(watched)],
        "seconds until the last of them did": [seconds],
        "MiB in the app's process": [memory / 2**20],
    }
    print_table("A crowded app", [""], rows, "{:,.0f}")
