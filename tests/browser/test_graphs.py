"""A user's own LangGraph graph, from `planboard open` to the debugger."""

import json
import shutil
import sys

from playwright.sync_api import expect

from planboard import examples
from tests.support.app import AppServer
from tests.support.debugger import DebuggerPage


def test_a_graph_is_opened_paused_at_its_router_and_sent_down_the_other_branch(page, workspace, tmp_path):
    file = tmp_path / "letters.py"
    shutil.copy(examples.SHIPPED.root / "graphs" / "letter_case_graph.py", file)
    with AppServer(workspace, command=(sys.executable, "-m", "planboard", "open", str(file), "--port")) as app:
        studio = DebuggerPage(page, app)
        page.add_init_script("localStorage.setItem('planboard.pace', 0)")
        page.goto(app.url)
        expect(studio.card("letters")).to_contain_text("Read-only")
        studio.select("letters/sort_letters")
        expect(studio.side).to_contain_text("This graph is read-only here")

        studio.break_at("after", "letters/sort_letters")
        page.get_by_role("region", name="Inputs").get_by_label("original", exact=True).fill("LangGraph")
        studio.debug()
        studio.pauses("after", "letters/sort_letters")
        expect(studio.side).to_contain_text("def mostly_capitals(state")
        expect(studio.side.locator("[data-returned]")).to_have_text('It returned "no".')
        expect(studio.side.locator('[data-change="capitals"]')).to_contain_text("LG")
        studio.type_over(
            "Edit output", "New output", json.dumps({"capitals": "ABCDEF", "small": ""}), "Use this output"
        )
        expect(studio.side.locator("[data-returned]")).to_have_text('It returned "yes".')
        studio.button("Continue").click()
        studio.ends("done")
        studio.is_("letters/pick_larger", "done")
        studio.is_("letters/lower_case", "skipped")
        expect(studio.result).to_contain_text("ABCDEF")

        source = file.read_text().replace(', {"yes": "pick_larger", "no": "lower_case"}', "")
        source = source.replace(' -> Literal["yes", "no"]', "").replace('"yes" if', '"pick_larger" if')
        file.write_text(source.replace('else "no"', 'else "lower_case"'))
        expect(studio.card("letters/sort_letters")).to_contain_text("targets unknown")
        edge = studio.edge("letters/sort_letters", "letters/lower_case")
        expect(edge).to_have_count(0)
        studio.run()
        expect(edge).to_have_count(1)
        studio.ends("done")

        studio.button("Save as a case").click()
        page.get_by_role("button", name="Save the case").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.get_by_role("link", name="Cases", exact=True).click()
        page.get_by_role("button", name="Run 1 case").click()
        expect(page.locator(".pb-viewer").get_by_role("group", name="Step letters/sort_letters")).to_be_visible()
