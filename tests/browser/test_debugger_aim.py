"""The debugger shows what it acts on: items, laps, corrections and differences, on small screens too."""

import pytest
from playwright.sync_api import expect

from planboard.run.host.runner import Runner
from tests.support.debugger import DebuggerPage

SHARES = """
name: Shares of the quarterly budget by department
inputs: {note: Shares, parts: [4, 2, 0, 5]}
steps:
  - {id: intro, tool: text, args: "The budget is split among the departments as follows"}
  - {id: each, tool: calculator, for_each: "#parts", args: "100 / #item", depends_on: intro}
"""
LAPS = """
inputs: {n: 0, sum: 250}
steps:
  - {id: add, tool: calculator, args: "#n + 1", save_as: n, route: [{when: {lt: 2}, to: add, repeat: 9}, {to: pay}]}
  - {id: pay, tool: text, args: "#sum", approve: true}
  - {id: memo, tool: text, args: "paid #sum", depends_on: pay}
"""


@pytest.fixture
def studio(page, app):
    return DebuggerPage(page, app)


def test_a_paused_list_shows_its_items_and_is_not_left_by_enter(studio, page):
    studio.open("shares", SHARES).break_at("after", "each")
    studio.debug()
    studio.pauses("at failure", "each")
    studio.select("each")
    rows = studio.why("each").locator("[data-item]")
    expect(rows.locator("summary b")).to_have_text(["2", "0", "1", "3"])
    expect(rows.first).to_contain_text("100 / 0")
    expect(rows.first).to_contain_text("failed")
    expect(rows.nth(1)).to_contain_text("25")

    paused = studio.result.get_attribute("data-run-id")
    page.get_by_role("region", name="Inputs").get_by_label("note").press("Enter")
    expect(page.get_by_text("This run has not ended")).to_be_visible()
    assert studio.result.get_attribute("data-run-id") == paused

    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.locator('[data-row="intro"] [data-column="output"]').bounding_box()["width"] > 170
    page.set_viewport_size({"width": 1024, "height": 768})
    expect(studio.button("Share")).to_be_in_viewport(ratio=1)


def test_laps_are_pinned_one_by_one_and_a_correction_names_who_misses_it(studio, page):
    studio.open("laps", LAPS).button("Run").click()
    studio.ends("waiting")
    for lap, value in enumerate(("1", "7")):
        page.locator('[data-row="add"]').nth(lap).click()
        studio.type_over("Pin", "Pinned output", value, "Pin")
        expect(studio.side.locator(f'[data-pinned="add@{lap + 1}"]')).to_contain_text(value)
    expect(studio.result).to_contain_text("out of date")
    page.locator('[data-row="pay"]').click()
    studio.wait("pay").locator("textarea").fill("25")
    expect(studio.wait("pay")).to_contain_text("The old value of #sum is still read by #memo.")
    page.reload()
    page.locator('[data-row="pay"]').click()
    expect(studio.wait("pay").locator("textarea")).to_have_value("25")


def test_runs_of_any_two_plans_are_compared_by_their_words_the_older_first(page, app):
    runner, filler = Runner.of(app.workspace), "Much the same is said here. " * 40
    for name, word in (("first-draft", "tea"), ("second-draft", "<b>coffee</b>")):
        plan = {"steps": [{"id": "a", "tool": "text", "args": f"{filler}Bring {word} today. {filler}"}]}
        runner.wait(runner.start(plan, name=name))
    page.goto(f"{app.url}/runs")
    for name in ("second-draft", "first-draft"):
        page.get_by_placeholder("Search names").fill(name)
        expect(page.locator(".page-run .page-strong")).to_have_text([name])
        page.get_by_test_id("stCheckbox").click()
        expect(page.get_by_role("button", name="Delete").first).to_be_enabled()
    page.get_by_role("button", name="Compare").click()
    table = page.get_by_role("table", name="Comparison")
    expect(table.locator("del").last).to_have_text("tea")
    expect(table.locator("ins").last).to_have_text("<b>coffee</b>")
