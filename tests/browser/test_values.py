"""Verdicts, the `empty` test and the forms of a reference, as the Studio shows them."""

from playwright.sync_api import expect

from tests.browser.panels import Panels
from tests.support.debugger import DebuggerPage

DOUBLES = """\
inputs: {n: 2}
steps:
  - id: double
    tool: calculator
    args: "#n * 2"
    save_as: n
    route: [{when: {of: "#n", lt: 8}, to: double, repeat: 5}, {to: END}]
"""
CONTACT = """\
steps:
  - id: person
    tool: text
    args: {value: {rows: [{first-name: Ada}]}}
    route: [{when: {of: "#person.email", equals: x}, to: ask}, {to: END}]
  - {id: ask, tool: text, args: "Ask #person.rows[0].first-name, or ＃ｐｅｒｓｏｎ.rows[-1]."}
"""


def test_why_shows_the_value_that_a_rule_tested(page, app):
    studio = DebuggerPage(page, app).open("doubles", DOUBLES)
    studio.run()
    studio.select("double")
    studio.tab("Why")
    expect(studio.rule(0)).to_contain_text("#n is less than 8")
    expect(studio.rule(0)).to_contain_text("The value was 8.")


def test_empty_is_built_in_the_inspector_and_parts_are_marked(page, app):
    studio = Panels(page, app).open("contact", CONTACT)
    studio.inspect("ask")
    expect(studio.field("value").locator(".pb-reference")).to_have_text(
        ["#person.rows[0].first-name", "＃ｐｅｒｓｏｎ.rows[-1]"]
    )
    studio.inspect("person")
    studio.field("Rule 1 test").select_option("empty")
    expect(studio.card("person")).to_contain_text("#person.email is empty")
    studio.saved()
    assert studio.step("person")["route"][0]["when"] == {"of": "#person.email", "empty": True}
    studio.run()
    assert studio.statuses()["ask"] == "done"
