"""Building and changing plans with the pointer and the keys."""

import pytest
from playwright.sync_api import expect

from tests.support.studio import TWO_DESKS, StudioPage, middle

CHOICE = TWO_DESKS + "  - {id: E4, name: 备用, tool: text, args: Spare}\n"


@pytest.fixture
def studio(new_page, app):
    return StudioPage(new_page(permissions=["clipboard-read", "clipboard-write"]), app)


def settled(card):
    """The card, once the canvas has glided to it."""
    expect(card).to_be_in_viewport(ratio=0.99)
    card.hover()
    return card


def beside(card, right, down=0):
    box = card.bounding_box()
    return box["x"] + box["width"] + right, box["y"] + 25 + down


@pytest.mark.long
def test_a_choice_with_a_join_is_built_in_at_most_14_actions(studio):
    page = studio.open("built", "steps: []\n").page

    def fill(field, text):
        field.fill(text)
        field.press("Enter")

    def value_of(step):
        expect(page.get_by_label("Step id", exact=True)).to_have_value(step)
        return page.get_by_role("region", name="Inspector").get_by_role("textbox", name="value", exact=True)

    actions = [
        lambda: fill(page.get_by_label("New input"), "ticket = refund"),
        lambda: studio.button("Add step").click(),
        lambda: studio.pick("text"),
        lambda: studio.drag(studio.outlet("E1", "route"), beside(studio.card("E1"), 50, -110)),
        lambda: studio.pick("text"),
        lambda: fill(value_of("E2"), "Billing"),
        lambda: studio.drag(studio.outlet("E1", "route"), beside(studio.card("E1"), 50, 110)),
        lambda: studio.pick("text"),
        lambda: fill(page.get_by_label("Route label"), "refund"),
        lambda: fill(value_of("E3"), "Tech"),
        lambda: studio.drag(studio.outlet("E2"), beside(studio.card("E2"), 25, 100)),
        lambda: studio.pick("text"),
        lambda: studio.drag(studio.outlet("E3"), settled(studio.card("E4"))),
    ]
    for action in actions:
        action()
    assert len(actions) <= 14
    expect(studio.edge("E3", "E4")).to_be_attached()

    assert studio.run() == "Billing"
    assert studio.statuses() == {"E1": "done", "E2": "done", "E3": "skipped", "E4": "done"}
    assert studio.run(ticket="crash") == "Tech"
    assert studio.statuses() == {"E1": "done", "E2": "skipped", "E3": "done", "E4": "done"}
    assert len(studio.file.read_text().splitlines()) <= 40


def test_edges_are_repointed_relabelled_split_and_deleted(studio):
    page = studio.open("edges", CHOICE).page
    page.mouse.click(*studio.point_on(studio.edge("E1", "E2")))
    studio.drag(page.locator(".react-flow__edgeupdater-target"), studio.card("E4"))
    expect(studio.edge("E1", "E4")).to_be_attached()
    assert studio.step("E1")["route"] == {"refund": "E4", "*": "E3"}

    studio.card("E1").get_by_text("refund", exact=True).dblclick()
    page.get_by_label("Route label").fill("> many")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("is not a number")
    page.get_by_label("Route label").fill("退款")
    page.keyboard.press("Enter")
    expect(studio.card("E1")).to_contain_text("退款")

    page.mouse.click(*studio.point_on(studio.edge("E1", "E3")))
    studio.button("Insert a step").click()
    studio.pick("wait")
    expect(studio.edge("E5", "E3")).to_be_attached()
    assert studio.step("E1")["route"] == {"退款": "E4", "*": "E5"}

    expect(page.get_by_role("textbox", name="seconds")).to_be_focused()
    studio.drag(studio.outlet("E3"), studio.card("E5"))
    expect(page.locator('[data-edge^="E3>E5:repeat"]')).to_be_attached()

    page.mouse.click(*studio.point_on(studio.edge("E1", "E4"), 0.8))
    page.keyboard.press("Delete")
    expect(studio.edge("E1", "E4")).to_have_count(0)

    for _ in range(5):
        page.keyboard.press("Control+z")
    expect(studio.button("Undo")).to_be_disabled()
    assert studio.file.read_text() == CHOICE
    page.keyboard.press("Control+Shift+z")
    expect(studio.edge("E1", "E4")).to_be_attached()


@pytest.mark.long
def test_cards_are_moved_together_tidied_and_copied_to_another_plan(studio):
    page = studio.open("moved", CHOICE).page
    top, bottom = studio.card("E2").bounding_box(), studio.card("E3").bounding_box()
    page.keyboard.down("Shift")
    studio.drag((top["x"] + top["width"] + 20, top["y"] - 20), (bottom["x"] + 60, bottom["y"] + 30))
    page.keyboard.up("Shift")
    expect(page.get_by_text("2 steps selected")).to_be_visible()
    page.keyboard.press("Escape")
    studio.select("E2")
    studio.select("E3", modifiers=["Shift"])
    before = {step: middle(studio.card(step)) for step in ("E1", "E2", "E3")}
    studio.drag(before["E2"], (before["E2"][0] + 120, before["E2"][1]))
    expect(studio.button("Undo")).to_be_enabled()
    assert studio.saved()["layout"].keys() == {"(inputs)", "E1", "E2", "E3", "E4"}
    shifts = {step: middle(studio.card(step))[0] - x for step, (x, _) in before.items()}
    assert shifts["E1"] == pytest.approx(0, abs=1)
    assert shifts["E3"] == pytest.approx(shifts["E2"], abs=1)
    assert shifts["E2"] > 60

    page.keyboard.press("t")
    assert "layout" not in studio.saved()

    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    expect(page.get_by_text("Copied 4 steps")).to_be_visible()
    studio.open("other", "steps: []\n")
    page.keyboard.press("Control+v")
    expect(page.locator("[data-step]")).to_have_count(4)
    assert studio.run() == "Spare"
    assert studio.statuses()["E3"] == "skipped"

    expect(page.locator(".react-flow__node.selected")).to_have_count(4)
    studio.select("E1")
    expect(page.locator(".react-flow__node.selected")).to_have_count(1)
    page.keyboard.press("Control+c")
    expect(page.get_by_text("Copied 1 step")).to_be_visible()
    studio.open("third", "steps: []\n")
    page.keyboard.press("Control+v")
    expect(page.get_by_text("no longer lead to or wait for #E2, #E3")).to_be_visible()


def test_the_context_menus_cut_paste_and_select_what_they_act_on(studio):
    page = studio.open("menus", CHOICE).page
    studio.select("E4", button="right")
    page.get_by_role("menuitem", name="Cut").click()
    expect(studio.card("E4")).to_have_count(0)
    page.mouse.click(500, 520, button="right")  # where the card fits, so the view stays still
    page.get_by_role("menuitem", name="Paste here").click()
    expect(studio.card("E4")).to_be_in_viewport(ratio=1)
    assert studio.saved()["layout"].keys() >= {"E1", "E4"}

    page.mouse.click(*studio.point_on(studio.edge("E1", "E2")), button="right")
    expect(page.locator(".react-flow__edge.selected")).to_have_count(1)
    expect(page.locator(".react-flow__node.selected")).to_have_count(0)


def test_the_keyboard_alone_finds_adds_connects_and_deletes(studio):
    page = studio.open("keys", CHOICE).page

    def choose(key, *words):
        page.keyboard.press(key)
        for word in words:
            expect(page.get_by_role("dialog").get_by_role("combobox")).to_be_focused()
            page.keyboard.type(word)
            page.keyboard.press("Enter")

    choose("/", "备用")
    focused = page.locator(".react-flow__node:focus > [data-step]")
    expect(focused).to_have_attribute("data-step", "E4")
    choose("c", "error", "E3")
    expect(studio.edge("E4", "E3")).to_have_attribute("data-kind", "error")
    choose("a", "math")
    expect(page.get_by_role("textbox", name="expression")).to_be_focused()
    assert studio.step("E5") == {"id": "E5", "tool": "calculator", "args": "#E4"}
    page.keyboard.press("Control+z")  # the field has nothing of its own to undo
    expect(studio.card("E5")).to_have_count(0)
    choose("/", "E4")
    choose("a", "math")
    expect(page.get_by_role("textbox", name="expression")).to_be_focused()

    page.keyboard.press("Escape")
    expect(focused).to_have_attribute("data-step", "E5")
    choose("/", "E4")
    expect(focused).to_have_attribute("data-step", "E4")
    page.keyboard.press("Delete")
    expect(page.get_by_role("dialog")).to_contain_text("E5")
    page.keyboard.press("Enter")
    expect(studio.card("E4")).to_have_count(0)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Find a step")


def test_a_plan_is_renamed_downloaded_duplicated_deleted_and_brought_back(studio, app):
    page = studio.open("menu", CHOICE).page

    def menu(item):
        page.get_by_role("button", name="Plan menu").click()
        page.get_by_role("menuitem", name=item).click()

    menu("Rename")
    page.get_by_role("dialog").get_by_label("File name").fill("triage")
    page.keyboard.press("Enter")
    page.wait_for_url("**/studio?plan=triage")
    with page.expect_download() as download:
        menu("Download")
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("triage.yaml", CHOICE)

    menu("Duplicate")
    page.wait_for_url(lambda url: not url.endswith("=triage"))
    [copy] = set(app.workspace.plans.glob("triage?*.yaml"))
    menu("Delete")
    expect(page.get_by_text("No plan is open")).to_be_visible()
    assert not copy.exists()
    studio.button("Bring back").click()
    expect(studio.card("E4")).to_be_visible()
    assert copy.exists()


def test_an_edit_made_while_the_server_is_down_arrives_once_it_is_back(studio, app):
    page = studio.open("outage", CHOICE).page
    studio.select("E4")
    expect(page.get_by_label("Step id", exact=True)).to_have_value("E4")
    app.kill()
    try:
        page.keyboard.press("Control+d")
    finally:
        app.start()
    expect(page.locator("[data-step]")).to_have_count(5, timeout=90_000)
    assert len(studio.saved()["steps"]) == 5
