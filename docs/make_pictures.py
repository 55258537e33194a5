"""Takes the pictures of debugging.md from the real app: `python -m docs.make_pictures`, in the repository's root.

The model is the tests' loopback server, which is told what to reply.
"""

from pathlib import Path

from playwright.sync_api import expect

from planboard import examples
from tests.servers import OpenAIServer, Reply, configure
from tests.support.chromium import browser_and_app
from tests.support.debugger import DebuggerPage

IMAGES = Path(__file__).parent / "images"
LOOSE_LABEL = """
name: Sort a review
inputs: {review: The kettle leaked on the first day.}
steps:
  - id: E1
    name: Judge the mood
    tool: llm
    args: "Is this review positive or negative? #review"
    route: {negative: E2, "*": E3}
  - {id: E2, name: Apologise, tool: text, args: We are sorry. A new one is on its way.}
  - {id: E3, name: Thank, tool: text, args: Thank you for your kind words!}
"""


def take(studio: DebuggerPage, name: str) -> None:
    studio.page.mouse.move(0, 0)
    studio.page.locator(".pb-studio").screenshot(path=IMAGES / f"debugging-{name}.png", animations="disabled")


def misrouted_ticket(studio: DebuggerPage, model: OpenAIServer) -> None:
    model.script("billing", "We will look at your invoice.", Reply("billing", delay=0.3))
    model.script(Reply("Please update the app, and open the invoice again.", delay=0.05))
    studio.open(examples.install(studio.app.workspace, "model-triage")).run()
    studio.select("E3")
    expect(studio.rule(1)).to_be_visible()
    take(studio, "why")

    studio.break_at("after", "E1")
    studio.debug()
    studio.pauses("after", "E1")
    studio.button("Edit output").click()
    studio.side.get_by_label("New output").fill("technical")
    take(studio, "paused")

    studio.button("Use this output").click()
    expect(studio.rule(1)).to_contain_text("will be taken")
    studio.button("Continue").click()
    studio.ends()
    studio.tab("Timeline")
    take(studio, "mended")


def near_miss(studio: DebuggerPage, model: OpenAIServer) -> None:
    model.script("Mostly negative.")
    studio.open("sort-a-review", LOOSE_LABEL).run()
    studio.select("E1")
    expect(studio.side.locator("[data-near-miss]")).to_be_visible()
    take(studio, "near-miss")


def main() -> None:
    expect.set_options(timeout=60_000)
    with OpenAIServer() as model, browser_and_app() as (browser, app):
        configure(app.workspace.root, model)
        studio = DebuggerPage(browser.new_page(viewport={"width": 1440, "height": 900}), app)
        studio.open("warm-up", LOOSE_LABEL).run()  # or the first call's time would be that of loading the client
        misrouted_ticket(studio, model)
        near_miss(studio, model)


if __name__ == "__main__":
    main()
