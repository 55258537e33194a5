"""The inspector's forms and the problems' fixes, judged by the file that they leave."""

import pytest
from playwright.sync_api import expect

from tests.browser.panels import Panels

TOOLS = '''
from typing import Literal


def ship(parcel: str, speed: Literal["slow", "fast"] = "slow", weight: float = 1, insured: bool = False,
         tags: list[str] | None = None, extra: dict | None = None):
    """Send a parcel.

    Args:
        parcel: What is inside.
    """
    return parcel
'''
PLAN = """\
inputs:
  ticket: Refund me please
steps:
  - {id: E1, tool: text, args: "#ticket"}
  - {id: E2, tool: text, args: "Billing: #E1"}
  - {id: E3, tool: text, args: Tech}
result: "#E2"
"""


@pytest.fixture
def studio(page, app, request):
    return Panels(page, app).open(request.node.name[:40], PLAN)


def test_the_form_follows_the_tools_signature(page, app):
    (app.workspace.tools / "post.py").write_text(TOOLS)
    studio = Panels(page, app).open("form", PLAN)
    studio.inspect("E3")
    studio.field("Tool").select_option("ship")
    expect(studio.inspector).to_contain_text("Send a parcel.")
    expect(studio.inspector).to_contain_text("What is inside.")
    for name, typed in [("weight", "2.5"), ("tags", "fragile，red"), ("extra", '{"floor": 3}')]:
        studio.button(f"Add {name}").click()
        expect(studio.field(name)).to_be_focused()
        page.keyboard.insert_text(typed)
    for name, chosen in [("speed", "fast"), ("insured", "true")]:
        studio.button(f"Add {name}").click()
        studio.field(name).select_option(label=chosen)
    assert studio.step("E3")["args"] == {
        "parcel": "Tech",
        "speed": "fast",
        "weight": 2.5,
        "insured": True,
        "tags": ["fragile", "red"],
        "extra": {"floor": 3},
    }


def test_a_hash_offers_what_makes_no_cycle_and_choosing_draws_the_edge(studio, page):
    studio.inspect("E1")
    studio.field("value").click()
    page.keyboard.press("End")
    page.keyboard.type(" #")
    expect(page.locator(".cm-completionLabel")).to_have_text(["#ticket", "#E3"])
    page.get_by_role("option", name="#E3").click()
    expect(studio.edge("E3", "E1")).to_be_attached()
    assert studio.step("E1")["args"] == "#ticket #E3"


def test_typing_outlasts_echoes_and_reaches_the_run(studio, page):
    studio.inspect("E2")
    studio.field("value").fill("")
    words = [f"word{number} " for number in range(5)]
    for word in words:
        page.keyboard.type(word)
        page.keyboard.press("Control+s")
    page.keyboard.type("last")
    page.keyboard.press("Control+Enter")
    expect(studio.result).to_contain_text("".join(words) + "last")
    page.get_by_role("tab", name="Edit").click()
    studio.field("value").fill("typed just now")
    assert studio.run() == "typed just now"


def test_a_field_is_saved_when_another_card_is_pressed(studio):
    studio.inspect("E1")
    studio.field("Step id").fill("first")
    studio.inspect("E3")
    assert studio.step("E2")["args"] == "Billing: #first"
    expect(studio.field("Step id")).to_have_value("E3")


def test_renaming_keeps_the_form_and_a_bad_name_stays_to_be_mended(studio, page):
    studio.inspect("E2")
    studio.field("Step id").fill("two words")
    page.keyboard.press("Enter")
    expect(studio.inspector.get_by_role("alert")).to_contain_text("cannot be a name")
    expect(studio.field("Step id")).to_have_value("two words")
    studio.field("Step id").fill("回复")
    studio.field("value").click()
    expect(studio.card("回复")).to_be_visible()
    expect(studio.field("value")).to_be_focused()
    assert studio.saved()["result"] == "#回复"


@pytest.mark.long
def test_rules_are_built_reordered_and_followed(studio, page):
    studio.inspect("E1")
    studio.button("Add a rule").click()
    studio.field("Rule 1 value").fill("crash")
    page.keyboard.press("Enter")
    studio.field("Rule 1 target").select_option("E3")
    assert studio.step("E1")["route"] == {"crash": "E3"}
    studio.button("Add a rule").click()
    studio.field("Rule 2 test").select_option("any")
    studio.field("Rule 2 option 1 test").select_option("contains")
    studio.field("Rule 2 option 1 value").fill("refund")
    studio.button("or").click()
    studio.field("Rule 2 option 2 test").select_option("not")
    studio.field("Rule 2 option 2 not test").select_option("matches")
    studio.field("Rule 2 option 2 not value").fill("^R")
    page.keyboard.press("Enter")
    studio.field("Rule 2 target").select_option("E2")
    studio.button("Otherwise").click()
    studio.button("Try Rule 2 earlier").click()
    assert studio.step("E1")["route"] == [
        {"when": {"any": [{"contains": "refund"}, {"not": {"matches": "^R"}}]}, "to": "E2"},
        {"when": {"equals": "crash"}, "to": "E3"},
        {"to": "END"},
    ]
    page.mouse.click(*studio.point_on(studio.edge("E1", "E3")))
    studio.field("Taken when the output is").fill("contains crash")
    assert studio.run() == "Billing: Refund me please"
    assert studio.step("E1")["route"][1] == {"when": {"contains": "crash"}, "to": "E3"}


@pytest.mark.long
def test_every_other_key_of_a_step_has_a_field(studio, page):
    studio.inspect("E3")
    for section in ("Flow", "Safeguards", "Notes"):
        studio.inspector.locator("summary", has_text=section).click()
    typed = {
        "Step name": "Answer",
        "For each": "#E1",
        "Save as": "reply",
        "Retries": "2",
        "Time-out, seconds": "1.5",
        "Description": "Why",
        "What it should yield": "A reply",
    }
    for label, text in typed.items():
        studio.field(label).fill(text)
    for label, value in {"Also wait for": "E2", "Run when": "any", "If it fails": "END"}.items():
        studio.field(label).select_option(value)
    studio.field("Ask a person before it runs").check()
    studio.button("Check the output").click()
    studio.field("Accept test").select_option("ge")
    studio.field("Accept value").fill("3")
    studio.button("test another value").click()
    studio.field("Accept subject").fill("#E3.0")
    studio.field("Accept subject").blur()
    assert studio.step("E3") == {
        "id": "E3",
        "tool": "text",
        "args": "Tech",
        "name": "Answer",
        "description": "Why",
        "output": "A reply",
        "for_each": "#E1",
        "depends_on": ["E2"],
        "join": "any",
        "save_as": "reply",
        "accept": {"of": "#E3.0", "ge": 3},
        "retries": 2,
        "timeout": 1.5,
        "approve": True,
        "on_error": "END",
    }


def test_with_nothing_selected_the_plans_own_keys_are_edited(studio, page):
    studio.field("Plan title").fill("Triage")
    studio.field("New input").fill("limit = 3")
    page.keyboard.press("Enter")
    expect(studio.field("New input")).to_have_value("")
    studio.field("Default of ticket").fill("")
    studio.field("Name of input ticket").fill("message")
    studio.saved()  # filling selects and then types, and a reply in between would drop the selection
    studio.field("Plan result").fill("At most #limit")
    studio.field("Plan result").blur()
    saved = studio.saved()
    assert (saved["name"], saved["result"]) == ("Triage", "At most #limit")
    assert saved["inputs"] == {"message": None, "limit": 3}
    assert saved["steps"][0]["args"] == "#message"


def test_a_long_whole_number_is_shown_and_saved_with_all_its_digits(page, app):
    long = 12345678901234567891
    rules = [{"when": {"equals": long}, "to": "END"}]
    studio = Panels(page, app).open("long", {"steps": [{"id": "E1", "tool": "text", "args": long, "route": rules}]})
    studio.inspect("E1")
    studio.button("Otherwise").click()  # the form sends all the rules back
    assert studio.step("E1")["route"] == [*rules, {"to": "END"}]
    assert studio.run() == str(long)


def test_deleting_says_what_it_breaks(studio, page):
    studio.inspect("E1")
    studio.button("Delete step").click()
    expect(page.get_by_role("dialog")).to_contain_text("E2 refers to #E1")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(studio.card("E2").get_by_role("img", name="1 problem")).to_be_visible()


BROKEN = """\
inputs: {ticket: hello}
steps:
  - {id: E1, tool: text, args: "#tickte", route: {hello: E2, bye: E3}}
  - {id: E2, tool: txet, args: Hi}
  - {id: E3, tool: text, args: Bye}
  - {id: E4, tool: text, args: "#E2#E3"}
"""


def test_one_click_for_each_problem_makes_a_plan_run(page, app):
    studio = Panels(page, app).open("broken", BROKEN)
    studio.inspect("E1")
    studio.inspector.get_by_role("button", name="Change to #ticket").click()
    studio.button("3 problems").click()
    rows = page.get_by_role("list", name="Problems", exact=True).get_by_role("listitem")
    for left in (3, 2, 1):
        expect(rows).to_have_count(left)
        rows.first.get_by_role("button").first.click()
    expect(studio.button("No problems")).to_be_visible()
    assert studio.run() == "Hi"
