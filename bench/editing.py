"""How editing in the browser scales from 10 steps to 300. Run it with `python -m bench.editing`."""

import itertools
import statistics

from playwright.sync_api import Page, expect

from planboard.plan.model import Document
from tests.support.chromium import browser_and_app
from tests.support.studio import StudioPage, middle

SIZES = (10, 300)
ROUNDS = 2
EDITS = 10
DRAG_MOVES = 40
TARGET_RATIO = 3

WATCH_EDIT = """() => {
  window.confirmed = new Promise((resolve) => addEventListener("keydown", async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const text = () => document.querySelector('[data-step="E5"]').textContent;
    const [before, start] = [text(), performance.now()];
    while (text() === before || !document.querySelector('[data-save="saved"]')) await frame();
    resolve(performance.now() - start);
  }, { once: true, capture: true }));
}"""
NOTE_FRAMES = """() => {
  const frames = (window.frameTimes = []);
  const note = (time) => frames === window.frameTimes && frames.push(time) && requestAnimationFrame(note);
  requestAnimationFrame(note);
}"""


def plan_of(size: int) -> Document:
    """Three lines of steps side by side, each step reading the one before it."""
    steps = [
        {"id": f"E{n}", "name": f"Step {n}", "tool": "text", "args": f"#E{n - 3} more" if n > 3 else "#start"}
        for n in range(1, size + 1)
    ]
    return {"inputs": {"start": "go"}, "steps": steps}


def come_close(studio: StudioPage) -> None:
    """A large plan opens from afar, where cards leave out their arguments and are quicker to draw."""
    studio.select("E5")
    while not studio.card("E5").locator(".pb-card-body").is_visible():
        studio.page.mouse.wheel(0, -100)
        studio.page.wait_for_timeout(300)


def edit_times(page: Page) -> list[float]:
    """Milliseconds from Enter in a step's argument to the frame that shows its card changed and the plan saved."""
    field = page.get_by_role("region", name="Inspector").get_by_role("textbox", name="value", exact=True)
    times = []
    for number in range(EDITS):
        page.evaluate(WATCH_EDIT)
        field.fill(f"#E2 edit {number}")
        page.keyboard.press("Enter")
        times.append(page.evaluate("confirmed"))
    return times


def frame_times(studio: StudioPage) -> list[float]:
    """Milliseconds between frames while a card is dragged."""
    page = studio.page
    x, y = middle(studio.card("E5"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(NOTE_FRAMES)
    page.mouse.move(x + 60, y + 40, steps=DRAG_MOVES)
    frames = page.evaluate("frameTimes")
    page.mouse.up()
    studio.saved()
    return [later - earlier for earlier, later in itertools.pairwise(frames)]


def main() -> None:
    edits: dict[int, list[float]] = {size: [] for size in SIZES}
    frames: dict[int, list[float]] = {size: [] for size in SIZES}
    expect.set_options(timeout=60_000)
    with browser_and_app() as (browser, app):
        studio = StudioPage(browser.new_page(viewport={"width": 1440, "height": 900}), app)
        # The sizes take turns, so that a change in the machine's load falls on both.
        for turn, size in enumerate(SIZES * ROUNDS):
            come_close(studio.open(f"plan-{turn}", plan_of(size)))
            edits[size] += edit_times(studio.page)
            frames[size] += frame_times(studio)
    print("steps  edit confirmed, median  frame while dragging, median and p95")
    for size in SIZES:
        edit, frame = statistics.median(edits[size]), statistics.median(frames[size])
        print(f"{size:5}  {edit:19.0f} ms  {frame:17.1f} ms  {statistics.quantiles(frames[size], n=20)[-1]:8.1f} ms")
    small, large = (statistics.median(edits[size]) for size in SIZES)
    print(f"An edit takes {large / small:.1f} times as long with {SIZES[1]} steps; the target is {TARGET_RATIO}.")


if __name__ == "__main__":
    main()
