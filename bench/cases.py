"""How a batch scales from 100 cases to 1,000, and how the page answers meanwhile. Run `python -m bench.cases`."""

import random
import re
import statistics
import string
import tempfile
import time
from collections.abc import Callable
from functools import partial

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from planboard import examples
from planboard.cases.batches import Batches
from planboard.cases.file import CaseFile, write_cases
from planboard.cases.model import Written, read_cases
from planboard.formats.yaml.tree import load
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.support.app import AppServer, button
from tests.support.chromium import CHROMIUM

from .commands import seconds_of
from .figures import print_table, verdict

PLAN = "letter-case"
FEW, MANY = 100, 1_000
MOST_GROWTH = 12
MOST_CPU_SECONDS = 4.8
"""On the machine that docs/performance.md names."""
CLICKS = 10
PATIENCE_MS = 600_000


def letter_cases(count: int) -> list[Written]:
    """Words of which a half are mostly in capitals, each with the result that it should give."""
    chance, cases = random.Random(count), []
    for number in range(count):
        capitals, small = ("".join(chance.choices(string.ascii_lowercase, k=size)) for size in (3 + number % 2 * 4, 5))
        result = capitals.upper() if number % 2 else capitals + small
        cases.append({"inputs": {"original": capitals.upper() + small}, "expect": {"result": result}})
    return cases


def cpu_seconds(process: psutil.Process) -> float:
    """With the processes that it has started, in which workspace tools run."""
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def save_cases(workspace: Workspace, count: int) -> None:
    file = CaseFile(workspace, PLAN)
    file.save_text(write_cases(letter_cases(count)), file.read())


def from_python(workspace: Workspace, count: int) -> tuple[float, float]:
    """Seconds on the clock and of the processor, from the cases as written to the batch's end."""
    runner, document = Runner.of(workspace), load(examples.EXAMPLES[PLAN].text)
    clock, processor = time.perf_counter(), cpu_seconds(psutil.Process())
    cases = read_cases(letter_cases(count), document, runner.toolbox.catalog())
    batch = Batches(runner, PLAN).start(document, cases)
    batch.settles(within=PATIENCE_MS / 1000)
    assert batch.tally.passed == count
    return time.perf_counter() - clock, cpu_seconds(psutil.Process()) - processor


def by_the_command(workspace: Workspace, count: int) -> tuple[float, float]:
    save_cases(workspace, count)
    return seconds_of(["-m", "planboard", "test", workspace.plans / f"{PLAN}.yaml", "-w", workspace.root])


def on_the_page(page: Page, app: AppServer, count: int) -> tuple[float, float]:
    """From the click on Run until the page shows that all have passed."""
    open_cases(page, app, count)
    clock, processor = time.perf_counter(), cpu_seconds(server := psutil.Process(app.process.pid))
    button(page, f"Run {count:,} cases").click()
    page.locator('[data-figure="Passed"]').get_by_text(f"{count:,} of {count:,}").wait_for()
    return time.perf_counter() - clock, cpu_seconds(server) - processor


def open_cases(page: Page, app: AppServer, count: int) -> None:
    save_cases(app.workspace, count)
    page.goto(f"{app.url}/cases?plan={PLAN}")
    page.get_by_role("link", name="Debug").first.wait_for()


def scaling(name: str, time_batch: Callable[[int], tuple[float, float]]) -> None:
    _, few, many = map(time_batch, (10, FEW, MANY))  # the first loads LangGraph and starts the tools' processes
    print_table(f"Cases {name}, seconds", ["clock", "CPU"], {f"{FEW} cases": few, f"{MANY:,} cases": many}, "{:.2f}")
    verdict(f"the CPU of {MANY:,} / {FEW}", many[1] / few[1], MOST_GROWTH)
    verdict(f"the CPU of {MANY:,}, in seconds,", many[1], MOST_CPU_SECONDS)


def median_click(page: Page) -> float:
    """From a click on a filter until the table shows it."""
    shown = {"Failed": page.get_by_text("No case fits"), "All": page.get_by_role("link", name="Debug").first}
    clicks = [(page.get_by_role("radio", name=name, exact=True), effect) for name, effect in shown.items()]
    return statistics.median(timed(*click) for click in clicks * (CLICKS // 2))


def timed(control: Locator, effect: Locator) -> float:
    start = time.perf_counter()
    control.click()
    effect.wait_for()
    return time.perf_counter() - start


def clicks_meanwhile(page: Page, app: AppServer) -> None:
    open_cases(page, app, MANY)
    idle = median_click(page)
    open_cases(page, app, 5 * MANY)  # so that they outlast the clicks
    button(page, f"Run {5 * MANY:,} cases").click()
    page.get_by_text(re.compile(rf"^[1-9][\d,]* of {5 * MANY:,} cases")).wait_for()
    busy = median_click(page)
    expect(button(page, "Stop")).to_be_visible()  # the clicks were made while it ran
    stop = timed(button(page, "Stop"), page.get_by_text("was stopped"))
    rows = {"a filter, with no batch": [idle], f"a filter, during {5 * MANY:,} cases": [busy], "Stop": [stop]}
    print_table("A click on the Cases page", ["seconds"], rows, "{:.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(f"{folder}/workspace")
        examples.install(workspace, PLAN)
        scaling("from Python", partial(from_python, workspace))
        scaling("by the command", partial(by_the_command, workspace))
        with AppServer(workspace) as app, sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            page.set_default_timeout(PATIENCE_MS)
            scaling("on the page", partial(on_the_page, page, app))
            clicks_meanwhile(page, app)


if __name__ == "__main__":
    main()
