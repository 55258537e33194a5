"""An agent is built by mouse, grows on the canvas, and is debugged like steps drawn by hand."""

import threading

import pytest
from playwright.sync_api import expect

from planboard import examples
from planboard.formats import planfile
from tests.servers import OpenAIServer, Reply, calling, configure
from tests.support.debugger import DebuggerPage

DESK = examples.EXAMPLES["order-desk"].text


@pytest.fixture
def model(app):
    examples.supply_tools(app.workspace, DESK)
    with OpenAIServer() as server:
        configure(app.workspace.root, server)
        yield server


@pytest.fixture
def studio(page, app, model):
    return DebuggerPage(page, app)


def test_the_order_desk_is_built_by_mouse_and_waits_for_its_approval(studio, page, model):
    wanted = planfile.read(DESK).document["steps"][0]["args"]
    studio.open("built", "inputs: {message: Refund A-1042.}\nsteps: []\n")
    studio.drag(page.locator('[data-input="message"] [data-handleid]'), (640, 330))
    studio.pick("agent")
    for tool in wanted["tools"]:
        studio.side.get_by_role("checkbox", name=tool, exact=True).check()
    studio.side.get_by_label("Approve each call of refund_order").check()
    studio.button("Add system").click()
    studio.side.get_by_label("system", exact=True).fill(wanted["system"])
    model.script(calling(("refund_order", {"order": "A-1042", "amount": 48})), "It is refunded.")
    studio.start()
    studio.wait("E1/refund_order_1").get_by_role("button", name="Approve").click()
    studio.ends("done", "It is refunded.")
    assert studio.step("E1")["args"] == wanted


def test_a_wrong_call_is_explained_and_a_fork_asks_no_earlier_turn(studio, page, model):
    thinking = threading.Event()
    wrong = calling(("track_parcel", {"parcel": "A-1042"}), text="The order number should do for tracking.")
    model.script(calling(("refund_rules", "")), wrong, Reply("The carrier has no such parcel.", hold=thinking))
    studio.open("desk", DESK).start()
    expect(studio.card("desk/turn_3").locator('[data-shows="stream"]')).to_contain_text("The")
    studio.is_("desk/track_parcel_1", "done")
    thinking.set()
    studio.ends("done", "The carrier has no such parcel.")

    studio.select("desk/turn_3")
    seen = studio.why("desk/turn_3").get_by_role("region", name="What it saw")
    expect(seen).to_contain_text("never came")
    expect(seen).to_contain_text("The carrier does not know A-1042.")
    studio.select("desk/track_parcel_1")
    expect(studio.side.get_by_role("region", name="Why it was called")).to_contain_text("#turn_2 saidThe order number")

    studio.tab("Breakpoints")
    studio.side.get_by_label("Pause at any call of a tool").select_option("find_order")
    expect(studio.side).to_contain_text("any call of find_order")
    studio.tab("Why")
    model.script(calling(("find_order", {"order": "A-1042"})), "It was lost.")
    with studio.new_run():
        studio.type_over("Edit output", "New output", "Lost in transit.", "Fork with this output")
    studio.pauses("before", "desk/find_order_1")
    studio.button("Continue").click()
    studio.ends("done", "It was lost.")
    expect(studio.marks("desk/turn_2")).to_have_text("reused")
    assert len(model.requests) == 5 and model.requests[3].json["messages"][-1]["content"] == "Lost in transit."

    studio.button("Present").click()
    expect(page.get_by_text("It was lost.").last).to_be_visible()
