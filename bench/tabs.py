"""Twenty runs at once in the app's process, each watched from a browser tab. It is `python -m bench.chaos --tabs`."""

import json
import time

import psutil
from playwright.sync_api import expect, sync_playwright

from planboard.store.workspace import Workspace
from tests.run.support import Bench, until
from tests.support.app import AppServer
from tests.support.chromium import CHROMIUM
from tests.support.studio import StudioPage

from .figures import print_table

TABS = 20
INNER_PLANS = 30
PATIENCE_MS = 300_000
PLAN = """
inputs: {orders: [x]}
steps:
  - {id: each, tool: plan, for_each: "#orders", args: {file: inner, n: "#item"}, timeout: 3600}
  - {id: all, tool: text, args: "from #each.0"}
"""
INNER = """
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
    """Each tab starts a run with one or two inner plans. All are held until the last has begun, and then let go."""
    bench = Bench(workspace)
    (workspace.tools / "hold.py").write_text(HOLD)
    (workspace.plans / "crowd.yaml").write_text(PLAN)
    (workspace.plans / "inner.yaml").write_text(INNER)
    orders = [[str(number) for number in range(tab, INNER_PLANS, TABS)] for tab in range(TABS)]
    expect.set_options(timeout=PATIENCE_MS)
    with AppServer(workspace) as app, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=CHROMIUM).new_context()
        context.set_default_timeout(PATIENCE_MS)
        watched = {}
        for own in orders:
            tab = StudioPage(context.new_page(), app).open("crowd")
            tab.page.get_by_role("region", name="Inputs").get_by_label("orders", exact=True).fill(json.dumps(own))
            watched[tab] = f"from last after first {own[0]}"
        for tab in watched:
            tab.button("Run").dispatch_event("click")
        until(lambda: len(bench.calls()) == INNER_PLANS)
        at_once, began = len(bench.runner.runs(status="running", limit=TABS)), time.monotonic()
        bench.open_gate("go")
        for tab, result in watched.items():
            expect(tab.result.locator("[data-value]").first).to_have_text(result)
        seconds, memory = time.monotonic() - began, psutil.Process(app.process.pid).memory_info().rss
    assert sorted(each.result for each in bench.runner.runs(limit=2 * TABS)) == sorted(watched.values())
    assert len(bench.calls()) == 2 * INNER_PLANS and "Traceback" not in app.log.read_text(), app.log.read_text()
    rows = {
        "runs in flight at once": [at_once],
        "tabs that showed their own run's result": [len(watched)],
        "seconds until the last of them did": [seconds],
        "MiB in the app's process": [memory / 2**20],
    }
    print_table("A crowded app", [""], rows, "{:,.0f}")
