"""Options that read alike are still different choices."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_cases_page import FIRST_RUN_MS, figure, open_cases
from tests.support.app import button

PLAN = """
inputs: {word: null}
steps:
  - {id: read, tool: text, args: "#word", route: [{when: a, to: END}, {when: a, to: END}, {to: END}]}
"""
CASES = "[{name: Apple, inputs: {word: a}}, {name: Berry, inputs: {word: b}}]"


@pytest.mark.long
def test_the_filter_tells_two_routes_with_the_same_words_apart(page, app):
    open_cases(page, app, "twins", PLAN, CASES)
    button(page, "Run 2 cases").click()
    expect(figure(page, "Routes taken")).to_have_text("2 of 3", timeout=FIRST_RUN_MS)
    page.get_by_role("combobox", name="Route").click()
    expect(page.get_by_role("option")).to_have_count(3)
    page.get_by_role("option").first.click()
    expect(page.get_by_role("row", name="Berry")).to_be_hidden()
    expect(page.get_by_role("row", name="Apple")).to_be_visible()
