"""An exported agent sends the requests and makes the calls that Planboard's does."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from planboard import InputError
from tests.export.support import THREAD, assert_clean, engine_outcome, exported, graph_outcome
from tests.run.support import Bench
from tests.servers import OpenAIServer, calling, configure
from tests.servers.agents import wandering


@pytest.fixture
def model(workspace):
    with OpenAIServer(wandering) as server:
        configure(workspace.root, server)
        yield server


def export(plan, workspace):
    folder, module = exported(plan, workspace)
    (folder / ".env").write_text(workspace.env_file.read_text())
    return folder, module


def logged(folder):
    return [json.loads(line)[0] for line in (folder / "calls.log").read_text().splitlines()]


def test_random_conversations_go_alike(workspace, model):
    plan = """
    inputs: {task: null}
    steps: [{id: a, tool: agent, args: {task: "#task", tools: [note, needs_file, is_even], max_turns: 4}}]
    """
    bench, (folder, module), statuses = Bench(workspace), export(plan, workspace), set()
    assert_clean(folder)
    for seed in range(8):
        model.reset()
        run = bench.run(plan, {"task": f"Task {seed}"})
        sent = [each.json for each in model.requests]
        assert graph_outcome(module, {"task": f"Task {seed}"}) == engine_outcome(run)
        assert [each.json for each in model.requests] == sent * 2
        statuses.add(run.status)
    assert statuses == {"done", "failed"} and sorted(logged(folder)) == sorted(bench.calls())


def test_approvals_and_questions_are_interrupts_and_nothing_repeats(workspace, model):
    Bench(workspace)
    (workspace.plans / "greet.yaml").write_text("{inputs: {who: null}, steps: [{id: s, tool: count, args: '#who'}]}")
    plan = (
        "steps: [{id: a, tool: agent, retries: 1, args: {task: Go, tools: [note, ask, 'plan:greet'], approve: note}}]"
    )
    folder, module = export(plan, workspace)
    notes = [("note", {"value": each}) for each in "abc"]
    model.script(
        calling(*notes, ("plan_greet", {"who": "Ann"})), model.error(400), calling(("ask", {"question": "Ok?"}))
    )
    model.script("Done.")
    graph, waited = module.builder.compile(checkpointer=InMemorySaver()), []
    state = graph.invoke({}, THREAD)
    for reply in (True, False, {"approve": True, "args": {"value": "C"}}, "Yes"):
        waited.append(state["__interrupt__"][0].value["step"])
        state = graph.invoke(Command(resume=reply), THREAD)
    assert (state["result"], logged(folder)) == ("Done.", ["Ann", "a", "C"])
    assert waited == ["a/note_1", "a/note_2", "a/note_3", "a/ask_1"] and len(model.requests) == 4
    told = [each["content"] for each in model.requests[-1].json["messages"] if each["role"] == "tool"]
    assert [told[0], told[1][:17], told[2][-2:], *told[3:]] == ["a", "A person rejected", "\nC", "1", "Yes"]


def test_an_offered_plan_that_waits_is_refused(workspace, model):
    (workspace.plans / "asks.yaml").write_text("steps: [{id: s, tool: ask, args: Sure}]")
    with pytest.raises(InputError, match="waits for a person"):
        exported("steps: [{id: a, tool: agent, args: {task: Go, tools: ['plan:asks']}}]", workspace)
