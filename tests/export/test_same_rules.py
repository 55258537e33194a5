"""An export repeats calls by the engine's rules, and takes its inputs as the engine does."""

import asyncio
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from tests.export.support import THREAD, calls_of, exported

GREETING = "{inputs: {city: Graz}, steps: [{id: a, tool: text, args: 'Hi #city'}]}"


def saving(exports, plan):
    return exports.load(plan).builder.compile(checkpointer=InMemorySaver())


def resumed(graph, reply):
    return graph.invoke(Command(resume=reply), THREAD)


@pytest.mark.parametrize("step", ["tool: needs_file, args: X", "tool: note, args: Y, accept: {equals: y}"])
def test_each_attempt_is_approved_by_itself_and_no_call_repeats(exports, step):
    graph = saving(exports, f"steps: [{{id: pay, {step}, approve: true, retries: 2}}]")
    paid = step.partition("args: ")[2][0]
    assert "again" not in graph.invoke({}, THREAD)["__interrupt__"][0].value
    for made in (1, 2):
        assert resumed(graph, True)["__interrupt__"][0].value["again"] is True
        assert len(calls_of(exports, paid)) == made
    with pytest.raises(Exception, match=r"pay failed: It was rejected\."):
        resumed(graph, False)
    assert len(calls_of(exports, paid)) == 2


def test_an_approved_item_is_called_at_once_and_stays_done(exports):
    step = "{id: a, tool: note, for_each: '#all', args: '#item', approve: true}"
    graph = saving(exports, f"{{inputs: {{all: [one, two, three]}}, steps: [{step}]}}")
    graph.invoke({}, THREAD)
    resumed(graph, True)
    assert resumed(graph, {"approve": True, "args": {"value": "2"}})["__interrupt__"][0].value["item"] == 2
    with pytest.raises(Exception, match="Item 2: It was rejected by Ana"):
        resumed(graph, {"approve": False, "by": "Ana"})
    assert [len(calls_of(exports, each)) for each in ("one", "two", "2", "three")] == [1, 0, 1, 0]


def test_many_approvals_go_on_at_once_under_ainvoke(exports):
    steps = [{"id": f"s{n}", "tool": "note", "args": "many", "approve": True} for n in range(40)]
    graph = saving(exports, {"steps": steps})

    async def run():
        waiting = (await graph.ainvoke({}, THREAD))["__interrupt__"]
        return await graph.ainvoke(Command(resume={each.id: True for each in waiting}), THREAD)

    assert (asyncio.run(run()), len(calls_of(exports, "many"))) == ({"result": "many"}, 40)


def test_an_approval_in_a_loop_is_asked_for_in_each_lap(exports):
    step = "{id: a, tool: count, args: lap, approve: true, route: [{to: a, repeat: 2}, {to: END}]}"
    assert exports.same(f"steps: [{step}]", replies=[True] * 3, answers={"a": True}).result == 3


@pytest.mark.parametrize(
    ("name", "accept", "calls"), [("some", "{not: {contains: 1}}", [2, 2]), ("none", "{schema: {maxItems: 1}}", [2, 1])]
)
def test_a_retry_for_accept_calls_only_the_items_that_miss_it(exports, name, accept, calls):
    items = [f"{name} a", f"{name} b"]
    exports.same(f"steps: [{{id: early, tool: count, args: {items[0]}}}]")
    step = f"{{id: each, tool: count, for_each: '#all', args: '#item', retries: 2, accept: {accept}}}"
    exports.same(f"{{inputs: {{all: {items}}}, steps: [{step}]}}")
    assert [len(calls_of(exports, each)) for each in items] == calls


def test_an_empty_answer_is_refused(exports):
    graph = saving(exports, "steps: [{id: q, tool: ask, args: Why}]")
    graph.invoke({}, THREAD)
    assert resumed(graph, " \n")["__interrupt__"][0].value["error"] == "The answer for q is empty."
    assert resumed(graph, "So") == {"result": "So"}


def test_an_unknown_input_is_refused(exports):
    graph = exports.load(GREETING).graph
    for run in (graph.invoke, lambda given: asyncio.run(graph.ainvoke(given)), lambda given: graph.batch([given])):
        with pytest.raises(Exception, match=r'The plan has no input "citty"\. Its inputs: city\.'):
            run({"citty": "Linz"})


def test_a_used_thread_keeps_no_input_and_no_result(exports):
    graph = saving(exports, GREETING.replace("city'", "city', approve: true").replace("Graz", "Graz, to: null"))
    graph.invoke({"city": "Linz", "to": "Ana"}, THREAD)
    assert resumed(graph, True) == {"result": "Hi Linz"}
    with pytest.raises(Exception, match='needs a value for "to"'):
        graph.invoke({}, THREAD)
    assert graph.invoke({"to": "Bo"}, THREAD)["result"] is None
    assert resumed(graph, True) == {"result": "Hi Graz"}


def test_as_a_node_of_another_graph_it_takes_its_own_inputs_from_that_state(exports):
    outer = StateGraph(TypedDict("Outer", {"city": str, "other": int, "result": str}))
    outer.add_node("plan", exports.load(GREETING).graph).add_edge(START, "plan")
    assert outer.compile().invoke({"city": "Linz", "other": 1})["result"] == "Hi Linz"


@pytest.mark.parametrize("is_async", [False, True])
def test_one_approval_is_one_call_however_the_run_is_taken_up_again(exports, is_async):
    paid = f"once {is_async}"
    graph = saving(exports, f"steps: [{{id: pay, tool: needs_file, args: {paid}, approve: true, retries: 5}}]")

    def waiting(given):
        state = asyncio.run(graph.ainvoke(given, THREAD)) if is_async else graph.invoke(given, THREAD)
        return state["__interrupt__"][0].id, len(calls_of(exports, paid))

    first, _ = waiting({})
    second, calls = waiting(Command(resume=True))
    assert (calls, waiting(None), waiting(Command(resume={first: True}))) == (1, (second, 1), (second, 1))
    assert waiting(Command(resume={second: True}))[1] == 2


def test_an_inner_plan_has_no_time_out_but_its_steps_own(workspace, monkeypatch):
    (workspace.plans / "slow.yaml").write_text("steps: [{id: a, tool: wait, args: [0.5, late], timeout: 60}]")
    _, module = exported("steps: [{id: a, tool: plan, args: slow}]", workspace)
    package = module.Tools.__module__.partition(".")[0]
    monkeypatch.setattr(f"{package}.tools.timeouts.DEFAULT_TIMEOUT", 0.2)
    assert module.graph.invoke({}) == {"result": "late"}
