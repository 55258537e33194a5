"""The canvas draws what a variable's reader waits for."""

import pytest
from playwright.sync_api import expect

from tests.support.studio import StudioPage

PLAN = """\
steps:
  - {id: pick, tool: text, args: tea, route: {tea: tea, "*": coffee}}
  - {id: tea, tool: text, args: green, save_as: colour}
  - {id: coffee, tool: text, args: black, save_as: colour}
  - {id: serve, tool: text, args: "A #colour drink", depends_on: tea}
"""


@pytest.mark.long
def test_the_fix_for_a_reader_tied_to_one_branch_leaves_an_edge_from_each_writer(page, app):
    studio = StudioPage(page, app).open("drinks", PLAN)
    page.get_by_role("tab", name="Problems").click()
    studio.button("Remove tea from depends_on").click()
    for writer in ("tea", "coffee"):
        expect(studio.edge(writer, "serve")).to_have_count(1)
    assert studio.run() == "A green drink"
