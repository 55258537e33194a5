"""A user's own LangGraph graph, from `planboard open` to the debugger."""

import json
import shutil
import sys

from playwright.sync_api import expect

from planboard import examples
from tests.graphs.support import SAMPLES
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


def test_each_task_of_a_send_is_stepped_pinned_and_run_again_by_itself(page, app):
    app.workspace.settings_file.write_text(f"[graphs]\nmapped = '{SAMPLES / 'shapes.py'}:mapped'\n")
    steps = [{"id": "g", "tool": "mapped", "args": {"n": 3}}, {"id": "said", "tool": "text", "args": "Got #g.trail"}]
    studio = DebuggerPage(page, app).open("mapped", {"steps": steps})
    laps = studio.side.locator(".pb-laps")
    studio.break_at("before", "g/square")
    studio.debug()
    expect(studio.result).to_contain_text("Paused at #g/square (3 laps)")
    expect(laps).to_have_text("lap 1 of 3")
    studio.button("Step").click()
    page.get_by_role("menuitem", name="lap 3 · 2").click()
    expect(studio.result).to_contain_text("Paused at #g/square (2 laps)")
    studio.pauses("before", "g/square")
    studio.button("Continue").click()
    studio.ends(result='Got ["0", "1", "4", "gather"]')

    studio.select("g/square")
    studio.button("Earlier lap").click()
    with studio.new_run():
        studio.button("Run again from here").click()
    studio.pauses("before", "g/square")
    expect(laps).to_have_text("lap 2 of 3")
    expect(page.locator('[data-row][aria-selected="true"]')).to_contain_text("#square lap 2")
    studio.button("Continue").click()
    studio.ends()

    studio.select("g/square")
    studio.button("Earlier lap").click()
    studio.type_over("Pin", "Pinned output", '{"trail": ["pinned"]}', "Pin")
    expect(studio.side.locator('[data-pinned="g/square@2"]')).to_be_visible()
    studio.start()
    studio.ends(result='Got ["0", "pinned", "4", "gather"]')
    studio.open("mapped", {"steps": [steps[0] | {"args": {"n": 1}}, steps[1]]}).run()
    studio.ends(result='Got ["0", "gather"]')
    expect(studio.result).to_contain_text("The pin of #g/square@2 was not used")
