"""How a batch scales from 100 cases to 1,000, and how the page answers meanwhile. Run `python -m bench.cases`."""

import random
import re
import statistics
import string
import sys
import tempfile
import time

from playwright.sync_api import Locator, Page, expect, sync_playwright

from planboard import examples
from planboard.cases.batches import Batches
from planboard.cases.file import CaseFile
from planboard.cases.model import Written, read_cases
from planboard.formats.yaml.tree import load
from planboard.run.host.runner import Runner
from planboard.store.workspace import Workspace
from tests.support.app import AppServer, button
from tests.support.chromium import CHROMIUM

FEW, MANY = 100, 1_000
TARGET_RATIO = 12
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


def time_batch(workspace: Workspace, count: int) -> tuple[float, float]:
    """Seconds on the clock and of the processor, from the cases as written to the batch's end."""
    runner, document = Runner.of(workspace), load(examples.EXAMPLES["letter-case"].text)
    clock, processor = time.perf_counter(), time.process_time()
    cases = read_cases(letter_cases(count), document, runner.toolbox.catalog())
    batch = Batches(runner, "letter-case").start(document, cases)
    batch.settles(within=PATIENCE_MS / 1000)
    assert batch.tally.passed == count
    return time.perf_counter() - clock, time.process_time() - processor


def scaling(workspace: Workspace) -> bool:
    time_batch(workspace, 10)  # loads LangGraph
    before, many, after = (time_batch(workspace, count) for count in (FEW, MANY, FEW))
    few = [statistics.mean(pair) for pair in zip(before, after, strict=True)]
    for at, measure in enumerate(("clock", "processor")):
        print(f"{measure}: {FEW} cases {few[at]:.1f} s, {MANY:,} {many[at]:.1f} s, ratio {many[at] / few[at]:.1f}")
    return many[0] / few[0] <= TARGET_RATIO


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


def page_meanwhile(workspace: Workspace) -> None:
    file = CaseFile(workspace, "letter-case")
    file.save(letter_cases(MANY), file.read())
    with AppServer(workspace) as app, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{app.url}/cases?plan=letter-case")
        page.get_by_role("link", name="Debug").first.wait_for()
        idle = median_click(page)
        button(page, f"Run {MANY:,} cases").click()
        page.get_by_text(re.compile(rf"^[1-9]\d* of {MANY:,} cases")).wait_for()
        busy = median_click(page)
        expect(button(page, "Stop")).to_be_visible()  # the clicks were made while it ran
        stop = timed(button(page, "Stop"), page.get_by_text("was stopped"))
    print(f"a click: {idle:.2f} s idle, {busy:.2f} s during {MANY:,} cases, ratio {busy / idle:.1f}; Stop {stop:.1f} s")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(f"{folder}/workspace")
        examples.install(workspace, "letter-case")
        is_within_target = scaling(workspace)
        page_meanwhile(workspace)
    return 0 if is_within_target else 1


if __name__ == "__main__":
    sys.exit(main())
