"""What large runs cost a browser tab. Run `python -m bench.large [value] [laps] [steps]`."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil
from playwright.sync_api import Browser, Page, expect

from planboard.export.report.document import Report
from planboard.formats import planfile
from planboard.run.host.runner import Runner
from tests.support.app import AppServer
from tests.support.chromium import browser_and_app
from tests.support.command import planboard_json
from tests.support.studio import StudioPage

from .figures import print_table, verdict

SIZES = (450_000, 4_500_000)
LAPS = (100, 1_000)
STEPS = 2_000
MB_OF_STEPS_IN_FIRST_RELEASE = 1_100
THROUGH = """
inputs: {text: ""}
steps:
  - {id: first, tool: text, args: "#text"}
  - {id: second, tool: text, args: "#first"}
  - {id: third, tool: text, args: "#second"}
"""
HELD = THROUGH.replace('"#second"', '"#second", approve: true')
LOOP = """
steps:
  - {id: grow, tool: text, args: "#{grow}PIECE", route: [{to: grow, repeat: REPEATS}, {to: END}]}
"""
CASES = "- {name: large, inputs: {text: TEXT}}\n"


def prose(size: int, seed: int = 0) -> str:
    chance = random.Random(seed)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5_000)]
    return " ".join(chance.choices(words, k=size // 4))[:size]


class Tab:
    """A tab with a process of its own. Its bytes are those of Streamlit's socket, without the app's scripts."""

    def __init__(self, browser: Browser) -> None:
        self._processes = browser.new_browser_cdp_session()
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.set_default_timeout(120_000)
        self._bytes = 0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._count))

    def _count(self, frame: bytes | str) -> None:
        self._bytes += len(frame)

    def figures(self) -> tuple[float, float]:
        """The megabytes received, and those that its process holds."""
        self.page.wait_for_timeout(500)
        listed = self._processes.send("SystemInfo.getProcessInfo")["processInfo"]
        held = (psutil.Process(each["id"]).memory_info().rss for each in listed if each["type"] == "renderer")
        return self._bytes / 1e6, max(held) / 1e6


@contextmanager
def opened(browser: Browser) -> Iterator[Tab]:
    tab = Tab(browser)
    with tab.page:
        yield tab


def value(browser: Browser, app: AppServer) -> None:
    runner, rows, reports = Runner.of(app.workspace), dict[str, list[tuple[float, float]]](), []
    (app.workspace.plans / "through.yaml").write_text(THROUGH)
    for size in SIZES:
        done, other, held = (
            runner.wait(runner.start(planfile.read(plan).document, {"text": prose(size, seed)}, name="through")).id
            for seed, plan in enumerate((THROUGH, THROUGH, HELD))
        )
        _run_case(app, size)
        for name, visit in _visits(app, size, done, other, held).items():
            with opened(browser) as tab:
                visit(tab.page)
                rows.setdefault(name, []).append(tab.figures())
        reports.append(len(Report(runner, done).html().encode()) / 1e6)
        runner.send(held, {"do": "stop"})
    columns = [f"{size / 1e6:g} MB" for size in SIZES]
    for at, title in enumerate(("MB to the browser", "MB in the tab")):
        figures = {name: [each[at] for each in both] for name, both in rows.items()}
        print_table(f"One value, three steps: {title}", columns, figures, "{:.2f}")
        verdict("the most that a page grows", max(large / small for small, large in figures.values()), 2)
    print_table("The report of that run", columns, {"MB": reports}, "{:.2f}")
    verdict("the report's growth / the value's", (reports[1] - reports[0]) * 1e6 / (SIZES[1] - SIZES[0]), 1.1)


def _run_case(app: AppServer, size: int) -> None:
    """A file of cases holds at most 2 MB, so the case gives a third of the value, which its first step trebles."""
    (app.workspace.plans / "tested.yaml").write_text(THROUGH.replace('"#text"', '"#text #text #text"'))
    (app.workspace.plans / "tested.cases.yaml").write_text(CASES.replace("TEXT", prose(size // 3)))
    planboard_json(app.workspace, "test", app.workspace.plans / "tested.yaml")


def _visits(app: AppServer, size: int, done: str, other: str, held: str) -> dict[str, Callable[[Page], None]]:
    def studio(page: Page) -> None:
        """It runs the plan again with the inputs of the run that it opens, and presents that."""
        shown = StudioPage(page, app)
        page.add_init_script("localStorage.setItem('planboard.pace', 0)")
        page.goto(f"{app.url}/studio?plan=through&run={done}")
        expect(shown.result).to_have_attribute("data-run-status", "done")
        shown.run()
        shown.rows.last.click()
        page.locator('[data-why="third"] [data-value]').first.wait_for()
        shown.button("Present").click()
        page.locator(".pb-findings").wait_for()

    def pasted(page: Page) -> None:
        StudioPage(page, app).open("through").run(text=prose(size))

    def runs(query: str, selector: str) -> Callable[[Page], None]:
        def visit(page: Page) -> None:
            page.goto(f"{app.url}/runs{query}")
            page.locator(selector).first.wait_for()

        return visit

    def cases(page: Page) -> None:
        page.goto(f"{app.url}/cases?plan=tested")
        page.locator('table[aria-label="Outcomes"]').wait_for()
        page.get_by_role("radio", name="Cases").click()
        page.locator('[data-testid="stDataFrame"] canvas').first.wait_for()

    return {
        "Studio, then Present": studio,
        "Studio, with the value pasted in": pasted,
        "Runs: the list, with a wait": runs("", '[class*="st-key-row-"]'),
        "Runs: one run": runs(f"?run={done}", "[data-why]"),
        "Runs: one that waits": runs(f"?run={held}", "[data-why]"),
        "Runs: two compared": runs(f"?run={done}&with={other}", 'table[aria-label="Comparison"]'),
        "Cases: results, then the table": cases,
    }


def laps(browser: Browser, app: AppServer) -> None:
    runner, figures, reports = Runner.of(app.workspace), [], []
    for count in LAPS:
        plan = LOOP.replace("PIECE", " " + prose(199)).replace("REPEATS", str(count - 1))
        with opened(browser) as tab:
            StudioPage(tab.page, app).open(f"loop-{count}", plan).run()
            figures.append(tab.figures())
        reports.append(len(Report(runner, runner.runs(limit=1)[0].run).html().encode()) / 1e6)
    sent, held = zip(*figures, strict=True)
    rows = {"MB to the Studio": sent, "MB in its tab": held, "MB of the report": reports}
    print_table("A loop that appends 200 bytes a lap", [f"{count:,} laps" for count in LAPS], rows, "{:.2f}")
    verdict("the growth of the bytes sent", sent[1] / sent[0], 12)
    verdict("the growth of the report", reports[1] / reports[0], 12)


def steps(browser: Browser, app: AppServer) -> None:
    chain = [{"id": f"s{n}", "tool": "text", "args": f"#s{n - 1}" if n else "x"} for n in range(STEPS)]
    with opened(browser) as tab:
        studio = StudioPage(tab.page, app).open("chain", {"steps": chain})
        studio.card("s0").wait_for()
        before = tab.figures()
        studio.run()
        rows = {"once it is open": before, "after a run": tab.figures()}
        studio.button("Fit the plan").click()
        expect(tab.page.locator("[data-step]")).to_have_count(STEPS)
        rows["with all of it in view"] = tab.figures()
    print_table(f"A chain of {STEPS:,} steps in the Studio", ["MB received", "MB in the tab"], rows, "{:.1f}")
    verdict(
        "the tab / that of release 0.1.0", max(held for _, held in rows.values()) / MB_OF_STEPS_IN_FIRST_RELEASE, 0.5
    )


if __name__ == "__main__":
    measures = {"value": value, "laps": laps, "steps": steps}
    expect.set_options(timeout=120_000)
    with browser_and_app() as (browser, app):
        for measure in sys.argv[1:] or measures:
            measures[measure](browser, app)
