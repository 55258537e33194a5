"""The line between the Studio and the browser, where mail may be repeated, skipped or late."""

import pytest

from planboard.studio.exchange import Mailbox
from planboard.studio.state import Studio

DUPLICATE = {"do": "edit", "with": {"edit": {"op": "duplicate", "ids": ["E1"]}}}


@pytest.fixture
def exchange(workspace):
    (workspace.plans / "one.yaml").write_text("steps: [{id: E1, tool: text, args: hello}]\n")
    exchange = Mailbox(Studio(workspace))
    exchange.studio.open_plan("one")
    return exchange


def mail(update, *intentions, run=None):
    numbered = [{"seq": seq, **intention} for seq, intention in enumerate(intentions, 1)]
    fixed = {"client": "tab", "tick": 1, "selected": [], "is_poll": False}
    return {"studio": update["studio"], "have": update["versions"], "intentions": numbered, "run": run, **fixed}


def test_an_intention_is_carried_out_once_however_often_it_comes(exchange):
    first = exchange.answer(None)
    for intentions in ([DUPLICATE], [DUPLICATE], [DUPLICATE, DUPLICATE], [DUPLICATE, DUPLICATE]):
        update = exchange.answer(mail(first, *intentions))
    assert [reply["value"]["added"] for reply in update["replies"]] == [["E2"], ["E3"]]
    assert len(update["parts"]["graph"]["cards"]) == 3


def test_an_intention_for_one_plan_never_reaches_another(exchange):
    update = exchange.answer(mail(exchange.answer(None), {"do": "duplicate_plan", "with": {}}, DUPLICATE))
    assert [reply["seq"] for reply in update["replies"]] == [1]
    assert len(update["parts"]["graph"]["cards"]) == 1


def test_a_poll_of_a_live_run_brings_its_next_event(exchange, workspace):
    (workspace.plans / "slow.yaml").write_text("steps: [{id: E1, tool: wait, args: [0.3, late]}]\n")
    exchange.studio.open_plan("slow")
    first = exchange.answer(None)
    update = exchange.answer(mail(first, {"do": "run", "with": {"inputs": {}, "pace": 0}}))
    events = update["run"]["events"]
    while update["poll"] is not None:
        seen = {"id": update["run"]["id"], "seq": events[-1]["seq"]}
        update = exchange.answer(mail(first, run=seen) | {"is_poll": True})
        events += update["run"]["events"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert events[-1]["result"] == "late"


def test_only_news_is_sent_and_nothing_is_polled_when_idle(exchange):
    first = exchange.answer(None)
    quiet = exchange.answer(mail(first))
    assert (quiet["parts"], quiet["poll"]) == ({}, None)

    started = exchange.answer(mail(first, {"do": "run", "with": {"inputs": {}, "pace": 0}}))["run"]
    run = exchange.studio.runner.wait(started["id"])
    update = exchange.answer(mail(first, run={"id": run.id, "seq": 2}))
    assert [event["seq"] for event in update["run"]["events"]] == list(range(3, run.seq + 1))
    assert update["run"]["setup"] is None
    assert "graph" not in update["parts"]


def test_a_missing_tool_names_the_file_that_is_broken_now(exchange, workspace):
    (workspace.plans / "mine.yaml").write_text("steps: [{id: E1, tool: price}, {id: E2, tool: cost}]\n")
    exchange.studio.open_plan("mine")
    for source, cause in (("import absent", "ModuleNotFoundError"), ("def price(:", "SyntaxError")):
        (workspace.tools / "shop.py").write_text(source)
        first, second = exchange.answer(None)["parts"]["problems"]
        assert f"tools/shop.py cannot be loaded: {cause}" in first["message"]
        assert "shop.py" not in second["message"]
