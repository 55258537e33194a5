"""Makes the README's screenshot and recording from the real app: `python -m docs.record`, in the repository's root.

Each frame is a screenshot, taken once the app shows what it should and held for a set time.
The pointer and the line of words below the window are drawn on afterwards.
"""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import Locator, Page, expect

from planboard import examples
from tests.support.app import button
from tests.support.chromium import browser_and_app
from tests.support.debugger import DebuggerPage
from tests.support.studio import middle

IMAGES = Path(__file__).parent / "images"
WIDTH, HEIGHT, STRIP = 1440, 900, 60
POINTER = [(0, 0), (0, 25), (6, 20), (11, 30), (15, 28), (11, 18), (18, 18)]
MOVES, MOVE_MS = 6, 40
SLOWEST_PACE = 2
URGENT = "Urgent: I was charged twice!"


class Recording:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.words = ""
        self._frames: list[tuple[Image.Image, int]] = []
        self._pointer = (WIDTH / 2, HEIGHT / 3)

    def hold(self, milliseconds: int) -> None:
        self._window = Image.open(io.BytesIO(self.page.screenshot(animations="disabled"))).convert("RGB")
        self._add(milliseconds)

    def click(self, target: Locator) -> None:
        (x, y), (to_x, to_y) = self._pointer, middle(target)
        for move in range(1, MOVES + 1):
            eased = 1 - (1 - move / MOVES) ** 2
            self._pointer = x + (to_x - x) * eased, y + (to_y - y) * eased
            self._add(MOVE_MS)
        self._add(160, is_pressed=True)
        target.click()

    def save(self, path: Path) -> None:
        frames = [frame for frame, _ in self._frames]
        # With one palette and no dithering, what stays the same between two frames costs nothing.
        samples = frames[::MOVES]
        sheet = Image.new("RGB", (WIDTH, (HEIGHT + STRIP) * len(samples)))
        for index, frame in enumerate(samples):
            sheet.paste(frame, (0, frame.height * index))
        palette = sheet.quantize(255, method=Image.Quantize.MEDIANCUT, kmeans=2)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
        first.save(path, save_all=True, append_images=rest, duration=[each for _, each in self._frames], loop=0)

    def _add(self, milliseconds: int, is_pressed: bool = False) -> None:
        frame = Image.new("RGB", (WIDTH, HEIGHT + STRIP), "#1c1d26")
        frame.paste(self._window)
        pen, (x, y) = ImageDraw.Draw(frame), self._pointer
        pen.text((WIDTH / 2, HEIGHT + STRIP / 2), self.words, "white", ImageFont.load_default(28), anchor="mm")
        if is_pressed:
            pen.circle((x, y), 20, outline="#5b5bd6", width=4)
        pen.polygon([(x + across, y + down) for across, down in POINTER], fill="#1c1d26", outline="white", width=2)
        self._frames.append((frame, milliseconds))


def settle(studio: DebuggerPage) -> None:
    """Wait for the view of the graph to stop gliding."""
    before = None
    while before != (before := studio.viewport()):
        studio.page.wait_for_timeout(400)


def watch_an_agent(studio: DebuggerPage, tour: Recording) -> None:
    studio.open(examples.install(studio.app.workspace, "order-desk"), pace=None)
    settle(studio)
    tour.words = "An agent's graph grows while it thinks"
    tour.hold(500)
    tour.click(studio.button("Watch with sample data"))
    for step in ("turn_1", "find_order_1", "turn_2", "track_parcel_1", "turn_3", "refund_order_1", "turn_4"):
        expect(studio.card(f"desk/{step}")).to_be_attached()
        settle(studio)
        tour.hold(650)
    studio.ends()
    settle(studio)
    tour.hold(600)
    tour.click(studio.card("desk/refund_order_1").locator(".pb-card-title"))
    expect(studio.side.get_by_role("region", name="Why it was called")).to_be_visible()
    tour.words = "Every new card can be explained, changed and forked"
    tour.hold(2000)


def run_an_example(studio: DebuggerPage, tour: Recording) -> None:
    tour.words = "Open an example"
    studio.page.goto(studio.app.url)
    example = button(studio.page, "Support triage")
    expect(button(studio.page, "Refund with approval")).to_be_visible()
    expect(studio.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    example.scroll_into_view_if_needed()
    tour.hold(800)
    tour.click(example)
    expect(studio.card("E6")).to_be_visible()
    settle(studio)

    tour.words = "Run it, and watch each step"
    tour.hold(500)
    tour.click(studio.button("Run"))
    for step in ("E1", "E3", "E6"):
        studio.is_(step, "running")
        tour.hold(550)
    studio.ends()
    tour.hold(400)


def ask_why_and_fork(studio: DebuggerPage, tour: Recording) -> None:
    tour.click(studio.card("E1").locator(".pb-card-title"))
    expect(studio.rule(1)).to_contain_text("taken")
    tour.words = "Ask why it took this route"
    tour.hold(1700)

    tour.click(studio.button("Edit output"))
    tour.words = "Change a value, and fork the run from there"
    studio.side.get_by_label("New output").fill(URGENT)
    tour.hold(900)
    with studio.new_run():
        tour.click(studio.button("Fork with this output"))
    studio.is_("E2", "running")
    tour.hold(600)
    studio.ends()
    tour.hold(900)


def present(studio: DebuggerPage, tour: Recording) -> None:
    tour.click(studio.button("Present"))
    tour.words = "Present it to anyone"
    expect(studio.page.locator("[data-answer]")).to_be_visible()
    for keys, milliseconds in [
        (["Home", "ArrowRight", "ArrowRight"], 1500),
        (["ArrowRight"] * 2, 900),
        (["End"], 2000),
    ]:
        for key in keys:
            studio.page.keyboard.press(key)
        settle(studio)
        tour.hold(milliseconds)


def take_screenshot(studio: DebuggerPage) -> None:
    studio.open("support-triage", pace=None).run()
    studio.select("E1")
    expect(studio.rule(1)).to_contain_text("taken")
    studio.page.mouse.move(0, HEIGHT / 2)
    studio.page.screenshot(path=IMAGES / "studio.png", animations="disabled")


def main() -> None:
    expect.set_options(timeout=90_000)
    with browser_and_app() as (browser, app):
        studio, other = (DebuggerPage(browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}), app) for _ in "12")
        studio.page.add_init_script(f"localStorage.setItem('planboard.pace', {SLOWEST_PACE})")
        tour = Recording(studio.page)
        for scene in (watch_an_agent, run_an_example, ask_why_and_fork, present):
            scene(studio, tour)
        tour.save(IMAGES / "tour.gif")
        take_screenshot(other)


if __name__ == "__main__":
    main()
