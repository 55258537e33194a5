"""Keep as plan: a run's calls as ordinary steps, which do the same for other inputs with no planning."""

import json

import pytest

from planboard.plan.errors import InputError
from planboard.plan.origins import Pointer, Sighting, Tracer
from planboard.run.inspect.keeping import kept_plan
from tests.run.support import Bench, document
from tests.servers.openai import OpenAIServer, Reply
from tests.support.command import in_process_json

SHOP = """
def find_order(email: str):
    who = email.partition("@")[0]
    return {"email": email, "orders": [{"id": f"A-{len(who)}042", "items": 3, "total": 100.25 + len(who)}]}


def refund(order: str, amount: float, tries: int = 1, note: str = ""):
    return f"{order} {amount} {tries} {note}"
"""
TASK = "inputs: {email: mo@example.com}\nsteps:\n  - {id: p, tool: %s, args: {task: 'Refund #email', %s}%s}\n"
TOOLS = "tools: [find_order, refund, note, needs_file], approve: [refund]"


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        workspace.settings_file.write_text(server.settings())
        workspace.env_file.write_text(server.variables)
        (workspace.tools / "shop.py").write_text(SHOP)
        yield server


@pytest.fixture
def bench(workspace, model):
    return Bench(workspace)


def keep(bench, run, name=None, **options):
    return kept_plan(run, name, bench.runner.toolbox.catalog(), **options)


def calling(tool, **args):
    call = {"index": 0, "id": f"call_{tool}", "type": "function"}
    return Reply(
        [{"tool_calls": [call | {"function": {"name": tool, "arguments": json.dumps(args)}}]}], finish="tool_calls"
    )


def test_an_agents_calls_run_again_for_another_input(bench, model):
    model.script(
        calling("find_order", email="mo@example.com"),
        calling("needs_file", name="gone"),
        calling("refund", order="A-2042", amount=1),
        calling("refund", order="A-2042", amount=102.25, tries=3, note="#email #E1: order #A-2042 of mo@example.com."),
        "Refunded.",
    )
    run = bench.run(TASK % ("agent", TOOLS + ", system: Be brief.", "") + "  - {id: after, tool: note, args: '#p!'}")
    for approve in (False, True):
        run = bench.answer(run, bench.runner.waiting(run.id)[0].label, approve=approve)
    kept = keep(bench, run)
    assert [step["tool"] for step in kept["steps"]] == ["text", "find_order", "refund", "llm", "note"]
    assert [step["name"] for step in kept["steps"][1:3]] == ["Find order", "Refund"]
    model.reset()
    again = bench.run(kept, {"email": "sasha@example.com"})
    (waiting,) = bench.runner.waiting(again.id)
    again = bench.answer(again, waiting.label, approve=True)
    refunded = "A-5042 105.25 3 #email #E1: order #A-5042 of sasha@example.com."
    assert (again.result, again.latest[waiting.label]["output"], len(model.requests)) == ("OK!", refunded, 1)
    assert all(each in model.requests[0].prompt for each in ("Be brief.", "Refund sasha@example.com", refunded))


def test_a_planners_rounds_keep_their_references_and_order(bench, model, workspace):
    model.script(
        "Plan: Find mo@example.com.\n#E1 = find_order[mo@example.com]\n#E2 = needs_file[gone]\n#E3 = note[#E2]",
        "#E1 = note[#E1.orders.0.id for #task, 102.25]",
        "#E4 = note[last]",
        "Answer: Done.",
    )
    run = bench.run(TASK % ("planner", TOOLS, ", save_as: reply"))
    code, said = in_process_json(workspace, "keep", run.id, "--save", "mine")
    assert (code, (workspace.plans / "mine.yaml").exists()) == (0, True)
    *calls, last = said["plan"]["steps"]
    assert calls == [
        {"id": "E1", "description": "Find #email.", "tool": "find_order", "args": {"email": "#email"}},
        {"id": "E1_2", "tool": "note", "args": {"value": "#E1.orders.0.id for Refund #email, #E1.orders.0.total"}},
        {"id": "E4", "tool": "note", "args": {"value": "last"}, "depends_on": ["E1_2"]},
    ]
    assert (last["id"], last["save_as"]) == ("p", "reply")


def test_the_answer_is_told_an_argument_that_is_one_reference(bench, model):
    model.script("#E1 = note[mo@example.com]\n#E2 = find_order[#E1]", "Answer: Done.")
    kept = keep(bench, bench.run(TASK % ("planner", TOOLS, "")))
    assert "#E1) gave:\n#E2" in kept["steps"][-1]["args"]["prompt"]


def test_a_step_for_each_item_becomes_a_group(bench, model):
    model.respond = lambda request: "Answer: Sent." if "<evidence>" in request.prompt else "#E1 = note[Dear Maria]"
    plan = """
    inputs: {names: [Maria]}
    steps: [{id: E1, tool: planner, for_each: '#names', args: {task: 'Greet #item', tools: [note]}}]
    """
    kept = keep(bench, bench.run(plan))
    bench.take_calls()
    assert bench.run(kept, {"names": ["Ann", "Bo"]}).status == "done"
    assert sorted(bench.calls()) == ["Dear Ann", "Dear Bo"]


def test_a_child_gives_a_plan_of_its_own(bench, model, workspace):
    (workspace.plans / "inner.yaml").write_text(TASK % ("planner", TOOLS, ""))
    model.script("#E1 = note[mo@example.com]", "Answer: Done.")
    run = bench.run("steps: [{id: outer, tool: plan, args: inner}]")
    assert bench.run(keep(bench, run, "outer/p"), {"email": "x@example.com"}).latest["E1"]["output"] == "x@example.com"


def test_an_input_that_is_not_traced_is_named(bench, model):
    model.script("#E1 = calculator[12 * 3]", "Answer: 36")
    run = bench.run("inputs: {n: 12}\nsteps: [{id: p, tool: planner, args: {task: 'Triple #n', tools: [calculator]}}]")
    notes = []
    assert keep(bench, run, tell=notes.append)["steps"][0]["args"] == {"expression": "12 * 3"}
    assert "No kept call reads #n" in notes[0]


def test_what_cannot_be_kept_says_why(bench, model):
    model.script("#E1 = needs_file[gone]", "Answer: No.")
    run = bench.run(TASK % ("planner", TOOLS, ""))
    with pytest.raises(InputError, match="nothing to keep"):
        keep(bench, run)
    with pytest.raises(InputError, match=r"no planner or agent that ran\. This run has p"):
        keep(bench, run, "q")
    with pytest.raises(InputError, match="has changed since this run"):
        keep(bench, run, into=document(TASK % ("planner", "tools: [note]", "")))


def test_a_coincidence_is_no_reference():
    found = {"id": 7, "n": 3, "year": 2024, "sum": 1000, "city": "Oslo", "zip": "0150-77", "城市": "北京", "q": "Peru"}
    found["rows"] = [{"state": "open"}, {"state": "open"}]
    tracer = Tracer([Sighting(Pointer("a"), found, given={"q": "Peru"})], "Look at Oslo's weather")
    for value in (3, 7, 2024, 1000, "open", "Oslo", "Peru", True, ""):
        assert tracer.whole(value, "x") is None
    assert tracer.whole(7, "id") == Pointer("a", ".id")
    assert tracer.within("3 open 10150-77 0150-778") == ["3 open 10150-77 0150-778"]
    assert tracer.within("北京的天气 0150-77.") == [Pointer("a", '["城市"]'), "的天气 ", Pointer("a", ".zip"), "."]
