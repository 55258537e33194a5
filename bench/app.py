"""The app beside bare Streamlit. Run `python -m bench.app [highlight] [start] [runs]`."""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from planboard import examples
from planboard.run.host.runner import Runner
from planboard.run.inspect.history import progress_of, summary_of
from planboard.store.journal import encode
from planboard.store.workspace import Workspace
from tests.servers import OpenAIServer, configure
from tests.support.app import AppServer, button
from tests.support.chromium import CHROMIUM
from tests.support.studio import StudioPage

from .figures import print_table, verdict

CHANGES = 60
BARE_PAGE = 'import streamlit as st\nst.button("Ready")\n'
BARE_POLLING = """
import random, threading, time
import streamlit as st

@st.cache_resource
def status():
    changed = [0.0]
    def change():
        while True:
            time.sleep(random.uniform(0.25, 0.35))
            changed[0] = time.time()
    threading.Thread(target=change, daemon=True).start()
    return changed

@st.fragment(run_every=0.1)
def show():
    st.text(status()[0])

show()
"""
# Notes when each key is first drawn: a step that is running, or the time that the bare page shows.
WATCH = """(selector) => {
  window.seen = {};
  new MutationObserver(() => {
    for (const each of document.querySelectorAll(selector))
      window.seen[each.dataset.step ?? each.textContent] ??= Date.now();
  }).observe(document, {subtree: true, childList: true, characterData: true, attributeFilter: ["data-status"]});
}"""


def bare(workspace: Workspace, script: str) -> AppServer:
    (file := workspace.root.parent / "bare.py").write_text(script)
    options = [
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--runner.postScriptGC=false",
        "--server.fileWatcherType=none",
    ]
    return AppServer(
        workspace, command=(sys.executable, "-m", "streamlit", "run", str(file), *options, "--server.port")
    )


def spread(delays: list[float]) -> list[float]:
    return [statistics.median(delays), statistics.quantiles(delays, n=20)[-1]]


def highlight(page: Page, workspace: Workspace) -> None:
    with bare(workspace, BARE_POLLING) as app:
        page.goto(app.url)
        page.evaluate(WATCH, '[data-testid="stText"]')
        page.wait_for_function(f"Object.keys(window.seen).length > {CHANGES + 3}", polling=500)
        seen = sorted(page.evaluate("Object.entries(window.seen)"), key=lambda each: each[1])[3:]
        figures = {"bare polling fragment": spread([drawn - float(changed) * 1000 for changed, drawn in seen])}
    frames = []
    page.on("websocket", lambda socket: socket.on("framesent", frames.append))
    with AppServer(workspace) as app:
        for size in (20, 300):
            figures[f"Planboard, {size} steps"] = spread(_highlight_delays(page, app, size))
        page.wait_for_timeout(2000)
        frames.clear()
        page.wait_for_timeout(10_000)
    print_table("Status change to highlighted card, ms", ["median", "p95"], figures, "{:.0f}")
    for size in (20, 300):
        verdict(
            f"p95 at {size} steps / bare",
            figures[f"Planboard, {size} steps"][1] / figures["bare polling fragment"][1],
            1.3,
        )
    verdict("messages in 10 idle seconds", len(frames), 1)  # the tab asks whether its file has changed


def _highlight_delays(page: Page, app: AppServer, size: int) -> list[float]:
    chance, delays = random.Random(size), []
    steps = [
        {
            "id": f"s{number}",
            "tool": "wait",
            "args": [round(chance.uniform(0.25, 0.35), 3), f"#s{number - 1}" if number else "x"],
        }
        for number in range(size)
    ]
    studio = StudioPage(page, app).open(f"chain-{size}", {"steps": steps})
    page.evaluate(WATCH, '[data-step][data-status="running"]')
    while len(delays) < CHANGES:
        page.evaluate("window.seen = {}")
        studio.start()
        page.wait_for_selector(f'[data-step="s{min(size, CHANGES + 3) - 1}"][data-status="done"]', state="attached")
        if size > CHANGES:
            studio.button("Stop").click()
        runner, seen = Runner.of(app.workspace), page.evaluate("window.seen")
        events = runner.events(runner.wait(runner.runs(limit=1)[0].run).id)
        began = {
            event["id"]: event["at"] for event in events if event["type"] == "step" and event.get("status") == "running"
        }
        # The first steps share the processor with the run's start.
        delays += [seen[step] - at * 1000 for step, at in list(began.items())[2:] if step in seen]
        if unseen := [step for step in list(began)[2:CHANGES] if step not in seen]:
            print(f"  With {size} steps, {len(unseen)} ended before they were drawn as running.")
        expect(studio.button("Run")).to_be_enabled()
    return delays


def start(page: Page, workspace: Workspace) -> None:
    def seconds_until(app: AppServer, label: str) -> tuple[float, float]:
        page.goto("about:blank")
        began = time.perf_counter()
        with app:
            page.goto(app.url)
            button(page, label).wait_for()
            return time.perf_counter() - began, _mebibytes(app)

    trials = [
        [seconds_until(bare(workspace, BARE_PAGE), "Ready"), seconds_until(AppServer(workspace), "Letter case")]
        for _ in range(5)
    ]
    figures = {
        name: [statistics.median(trial[side][part] for trial in trials) for part in (0, 1)]
        for side, name in enumerate(["bare Streamlit page", "Planboard"])
    }
    print_table("Start to usable page", ["seconds", "MiB"], figures, "{:.2f}")
    verdict("start / bare", figures["Planboard"][0] / figures["bare Streamlit page"][0], 2)
    with OpenAIServer() as model, AppServer(workspace) as app:
        configure(workspace.root, model)
        StudioPage(page, app).open(examples.install(workspace, "letter-case")).run()
        verdict("MiB after running an example", _mebibytes(app), 300)
        StudioPage(page, app).open("model", {"steps": [{"id": "a", "tool": "llm", "args": "Hello"}]}).run()
        verdict("MiB after calling a model too", _mebibytes(app), 300)


def _mebibytes(app: AppServer) -> float:
    server = psutil.Process(app.process.pid)
    return sum(each.memory_info().rss for each in [server, *server.children(recursive=True)]) / 2**20


def runs(page: Page, workspace: Workspace) -> None:
    def open_page() -> None:
        page.goto(f"{app.url}/runs")
        page.locator('[class*="st-key-row-"]').nth(5).wait_for()

    runner, figures = Runner.of(workspace), {}
    run = runner.wait(runner.start({"steps": [{"id": "a", "tool": "text", "args": "done"}]}, name="tiny"))
    first, *later = runner.events(run.id)
    with AppServer(workspace) as app:
        for stored, wanted in ((1, 100), (100, 10_000)):
            for number in range(stored, wanted):  # copies of a real run, as making each would take minutes
                runner.journal.create(f"{number:012x}", dict(run.setup), summary_of(run), [first])
                lease = runner.journal.leases.take(f"{number:012x}")
                runner.journal.release(lease, encode(later), progress_of(run), summary_of(run))
                runner.journal.leases.drop(lease)
            figures[f"{wanted:,} runs"] = [_median_seconds(open_page)]
    print_table("Opening the Runs page", ["seconds"], figures, "{:.2f}")
    verdict("10,000 / 100", figures["10,000 runs"][0] / figures["100 runs"][0], 1.5)


def _median_seconds(work: Callable[[], object]) -> float:
    """Of seven tries, after one that fills the caches."""
    seconds = []
    for _ in range(8):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds[1:])


if __name__ == "__main__":
    measures = {"highlight": highlight, "start": start, "runs": runs}
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        for measure in sys.argv[1:] or measures:
            with (
                tempfile.TemporaryDirectory() as scratch,
                browser.new_page(viewport={"width": 1440, "height": 900}) as tab,
            ):
                tab.set_default_timeout(120_000)
                measures[measure](tab, Workspace.open(Path(scratch) / "workspace"))
