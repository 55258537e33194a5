"""Gestures do what they seem to: switching off, labels, types, gaps, dashed edges and the palette's help."""

from playwright.sync_api import expect

from tests.browser.panels import Panels

PLAN = """\
inputs: {n: null}
steps:
  - {id: E1, tool: python, args: {code: n * 2, n: "#n"}, route: {x: E2, "*": E3}}
  - {id: E2, tool: text, args: big}
  - {id: E3, tool: text, args: small}
"""
CHAIN = """\
steps:
  - {id: step1, tool: text, args: one}
  - {id: step2, tool: text, args: "#step1 two"}
  - {id: step3, tool: text, args: "#step2 three"}
  - {id: step4, tool: text, args: done, depends_on: [step3]}
"""


def test_types_labels_and_a_branch_that_is_cut_loose(page, app):
    studio = Panels(page, app).open("gestures", PLAN)
    page.get_by_role("tab", name="Edit").click()
    for typed, value, kind in [('["Rome"]', ["Rome"], "array"), ("60", 60, "number")]:
        studio.field("Default of n").fill(typed)
        page.keyboard.press("Enter")
        expect(studio.field("Type of Default of n")).to_have_value(kind)
        assert studio.saved()["inputs"] == {"n": value}
    for kind, value in [("string", "60"), ("number", 60)]:
        studio.field("Type of Default of n").select_option(kind)
        assert studio.saved()["inputs"] == {"n": value}

    page.mouse.dblclick(*studio.point_on(studio.edge("E1", "E2")))
    page.get_by_label("Route label").fill("more than 100")
    expect(page.get_by_role("dialog")).to_contain_text("Taken when the output is more than 100.")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Route label")).to_be_hidden()

    page.mouse.click(*studio.point_on(studio.edge("E1", "E3")))
    page.keyboard.press("Delete")
    expect(studio.card("E3")).to_contain_text("off until connected")
    expect(page.get_by_text("Switched off until connected to a branch again: E3.")).to_be_visible()
    assert studio.run() == "big"
    studio.drag(studio.outlet("E1", "1"), studio.card("E3"))
    expect(studio.card("E3")).to_have_attribute("data-off", "false")

    page.get_by_role("tab", name="Edit").click()
    studio.inspect("E3")
    studio.button("Switch the step off").click()
    expect(studio.inspector).to_contain_text("This step is switched off.")
    assert studio.step("E3")["disabled"] is True


def test_dashed_edges_the_palettes_help_and_closing_a_gap(page, app):
    studio = Panels(page, app).open("chain", CHAIN)
    dashed = studio.edge("step3", "step4")
    points = [studio.point_on(dashed, along / 40) for along in range(14, 26)]
    hits = page.evaluate("ps => ps.map(p => Boolean(document.elementFromPoint(...p).closest('[data-edge]')))", points)
    assert all(hits)

    studio.select("step2")
    page.keyboard.press("a")
    for word, title in [("if", "If"), ("else", "If"), ("switch", "If"), ("分支", "If"), ("循环", "Loop")]:
        page.get_by_label("Search tools").fill(word)
        expect(page.get_by_role("dialog").get_by_role("option").first).to_contain_text(title)
    page.keyboard.press("Escape")

    studio.select("step2")
    page.keyboard.press("Delete")
    studio.button("Close the gap: read #step1").click()
    assert studio.step("step3")["args"] == "#step1 three"
