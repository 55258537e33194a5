"""Approvals and questions in the Studio, and runs that outlive their server."""

import pytest
from playwright.sync_api import expect
from tenacity import Retrying, stop_after_delay, wait_fixed

from tests.support.debugger import DebuggerPage

TWO_APPROVALS = """
steps:
  - {id: pay, tool: text, args: pay 500, approve: true}
  - {id: mail, tool: text, args: mail Ann, approve: true}
  - {id: free, tool: text, args: logged}
  - {id: all, tool: text, args: "#pay, #mail, #free"}
"""
INNER = """
inputs: {who: null}
steps: [{id: size, tool: ask, args: {question: "Size for #who?", choices: [small, large]}}]
"""
OUTER = """
inputs: {people: [Ann, Bo]}
steps:
  - {id: each, tool: plan, for_each: "#people", args: {file: sizes, who: "#item"}}
  - {id: note, tool: ask, args: "Any <b>note</b>?"}
  - {id: extra, tool: text, args: wrap it, approve: true, on_error: END}
  - {id: order, tool: text, join: any, args: "#each #note#extra"}
"""
CHARGE = '''
import pathlib, time

def charge(folder: str, idempotency_key: str) -> str:
    """Notes its key, and ends once the folder has a file `go`."""
    with pathlib.Path(folder, "keys").open("a") as keys:
        keys.write(idempotency_key + "\\n")
    while not pathlib.Path(folder, "go").exists():
        time.sleep(0.02)
    return "charged"
'''


@pytest.fixture
def studio(page, app):
    return DebuggerPage(page, app)


def restart(studio):
    address = studio.page.url
    studio.page.goto("about:blank")
    studio.app.kill()
    studio.app.start()
    studio.page.goto(address)


@pytest.mark.long
def test_two_approvals_are_answered_one_at_a_time_across_a_restart(studio):
    studio.open("approvals", TWO_APPROVALS).start()
    studio.ends("waiting")
    assert studio.statuses() == {"pay": "waiting", "mail": "waiting", "free": "done", "all": "pending"}
    expect(studio.card("pay")).to_contain_text("pay 500")
    studio.wait("mail").get_by_label("value").fill("mail Bo")
    studio.wait("mail").get_by_role("button", name="Approve").click()
    studio.is_("mail", "done")
    studio.ends("waiting")

    restart(studio)
    expect(studio.side.locator("[data-wait]")).to_have_count(1)
    assert studio.statuses() == {"pay": "waiting", "mail": "done", "free": "done", "all": "pending"}
    studio.card("pay").get_by_role("button", name="Review").click()
    studio.why("pay").get_by_role("button", name="Approve").click()
    studio.ends(result="pay 500, mail Bo, logged")
    expect(studio.marks("mail")).to_have_text("edited args")
    expect(studio.marks("pay")).to_have_count(0)


@pytest.mark.long
def test_the_list_has_inner_plans_questions_and_runs_left_waiting(studio, app):
    (app.workspace.plans / "sizes.yaml").write_text(INNER)
    studio.open("order", OUTER).start()
    studio.ends("waiting")
    studio.open("order").tab("Waiting")
    studio.side.get_by_role("link", name="Ann").click()

    expect(studio.wait("each.1/size")).to_contain_text("Size for Bo?")
    studio.wait("each.1/size").get_by_role("button", name="large").click()
    studio.wait("extra").get_by_role("button", name="Reject").click()
    expect(studio.wait("note")).to_contain_text("Any <b>note</b>?")
    (answer := studio.wait("note").get_by_label("Your answer")).fill("no")
    answer.dispatch_event("keydown", {"key": "Enter", "keyCode": 229, "bubbles": True})  # Safari chooses a word
    answer.fill("no ice")
    studio.page.keyboard.press("Enter")
    studio.is_("note", "done")
    studio.button("Pause").click()
    studio.wait("each.0/size").get_by_role("button", name="small").click()
    studio.pauses("before", "order")
    studio.button("Continue").click()
    studio.ends(result='["small", "large"] no ice')


def test_an_approved_step_asks_again_after_a_crash(studio, app, tmp_path):
    (app.workspace.tools / "charge.py").write_text(CHARGE)
    keys = tmp_path / "keys"
    studio.open("crash", {"steps": [{"id": "E1", "tool": "charge", "args": str(tmp_path), "approve": True}]}).start()
    studio.button("Approve").click()
    for attempt in Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True):
        with attempt:
            assert keys.read_text()

    restart(studio)
    studio.ends("interrupted")
    (tmp_path / "go").touch()
    studio.break_at("after", "E1")
    studio.ends("interrupted")
    studio.button("Resume").click()
    expect(studio.wait("E1")).to_contain_text("may already have had its effect")
    studio.button("Approve again").click()
    studio.ends(result="charged")
    first, second = keys.read_text().split()
    assert first == second
