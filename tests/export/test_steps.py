"""Each thing that a step can do, in an exported graph."""

import asyncio

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from planboard.export.langgraph.project import graph_source
from tests.export.support import THREAD, assert_clean, calls_of, engine_outcome, exported, graph_outcome
from tests.run.support import Bench, document
from tests.servers import OpenAIServer, configure

PLANS = {
    "retries until accepted": """
steps: [{id: a, tool: count, args: first, retries: 3, accept: {ge: 3}}]""",
    "retries run out, and the handler reads the error": """
steps:
  - {id: a, tool: count, args: second, retries: 1, accept: {ge: 3}, on_error: b}
  - {id: b, tool: text, args: "Sorry: #error"}""",
    "two failures reach one handler": """
steps:
  - {id: a, tool: calculator, args: 1/0, on_error: c}
  - {id: b, tool: needs_file, args: nothing, retries: 1, on_error: c}
  - {id: c, tool: text, args: "#error"}""",
    "a time-out": """
steps:
  - {id: a, tool: wait, args: 60, timeout: 0.05, on_error: b}
  - {id: b, tool: text, args: "#error"}""",
    "an item fails": """
inputs: {numbers: [1, 0, 2]}
steps: [{id: a, tool: calculator, for_each: "#numbers", args: "6 / #item"}]""",
    "no list": """
inputs: {numbers: none}
steps: [{id: a, tool: text, for_each: "#numbers", args: "#item"}]""",
    "a tool, a lambda and a schema as conditions": """
inputs: {limit: 3}
steps:
  - id: a
    tool: python
    args: {code: "x * 2  # not a #reference", x: "#limit"}
    accept: is_even
    route: [{when: "lambda v: v > 100", to: END}, {when: {schema: {type: integer}, gt: "#limit"}, to: b}]
  - {id: b, tool: text, args: "#a"}""",
    "a rule that cannot be tested": """
steps:
  - {id: a, tool: text, args: many, route: [{when: {gt: 1}, to: END}], on_error: b}
  - {id: b, tool: text, args: "#error"}""",
    "a rule reads a skipped step": """
steps:
  - {id: a, tool: text, args: x, route: {y: b, "*": c}}
  - {id: b, tool: text, args: 1, route: c}
  - {id: c, tool: text, args: 1, route: [{when: {equals: 1}, to: END}, {when: {equals: "#b"}, to: END}]}""",
    "nested loops count anew": """
inputs: {trail: ""}
steps:
  - {id: outer, tool: text, args: "#trail[", save_as: trail}
  - {id: inner, tool: text, args: "#trail.", depends_on: outer, save_as: trail,
     route: [{to: inner, repeat: 2}, {to: close}]}
  - {id: close, tool: text, args: "#trail]", save_as: trail, route: [{to: outer, repeat: 1}, {to: END}]}
result: "#trail"
""",
    "a loop's join also needs a step outside": """
steps:
  - {id: outside, tool: wait, args: [0.02, o]}
  - {id: head, tool: text, args: h}
  - {id: left, tool: text, args: "#head"}
  - {id: right, tool: text, args: "#head #outside"}
  - {id: tail, tool: text, args: "#left #right", route: [{to: head, repeat: 2}, {to: END}]}""",
    "a later lap comes after what the loop needed from outside": """
steps:
  - {id: outside, tool: text, args: o, save_as: v}
  - {id: head, tool: text, args: h, save_as: v}
  - {id: tail, tool: text, args: t, depends_on: [head, outside], route: [{to: head, repeat: 1}, {to: END}]}
result: "#v"
""",
    "two latest values": """
steps:
  - {id: a, tool: text, args: 1, save_as: v}
  - {id: b, tool: text, args: 2, save_as: v}
  - {id: c, tool: text, args: "#v", depends_on: [a, b]}""",
    "sandboxed code reads no file": """
steps: [{id: a, tool: python, args: "open('graph.py').read()"}]""",
}
MIXED = """
inputs: {kind: a}
steps:
  - {id: pick, tool: text, args: "#kind", route: {a: left, b: right}}
  - {id: left, tool: text, args: L, save_as: side, route: both}
  - {id: right, tool: text, args: R, save_as: side, route: both}
  - {id: both, tool: text, args: "#side"}
  - {id: beside, tool: text, args: "#kind!"}
  - {id: last, tool: text, args: "#both #beside"}
"""


@pytest.mark.parametrize("name", PLANS)
def test_it_ends_as_in_the_engine(name, exports):
    exports.same(PLANS[name])


def edges_of(module):
    return {(edge.source, edge.target, edge.conditional) for edge in module.graph.get_graph().edges}


def test_an_if_else_is_plain_edges_and_only_its_path_is_visited(exports):
    module = exports.load(MIXED.rsplit("  - {id: beside", 1)[0])
    assert edges_of(module) == {
        *[("__start__", "start", False), ("start", "pick", False), ("pick", "left", True), ("pick", "right", True)],
        *[("left", "both", False), ("right", "both", False), ("both", "finish", False), ("finish", "__end__", False)],
    }
    assert [node for each in module.graph.stream({}) for node in each] == ["start", "pick", "left", "both", "finish"]


@pytest.mark.parametrize("kind", ["a", "b", "neither"])
def test_a_choice_beside_another_path_is_still_a_conditional_edge(kind, exports):
    assert {("pick", "left", True), ("pick", "right", True), ("beside", "last", False)} < edges_of(exports.load(MIXED))
    exports.same(MIXED, {"kind": kind})


def test_paths_run_side_by_side_under_invoke_and_ainvoke(workspace):
    (workspace.tools / "meet.py").write_text(
        "import threading\n_all = threading.Barrier(3, timeout=60)\ndef meet(): return _all.wait() >= 0"
    )
    steps = [{"id": name, "tool": "meet"} for name in "abc"]
    _, module = exported({"steps": steps, "result": ["#a", "#b", "#c"]}, workspace)
    assert module.graph.invoke({}) == asyncio.run(module.graph.ainvoke({})) == {"result": [True] * 3}


def test_a_required_input_is_asked_for_by_name(exports):
    graph = exports.load("{inputs: {city: null}, steps: [{id: a, tool: text, args: '#city'}]}").graph
    assert graph.invoke({"city": "Graz"}) == {"result": "Graz"}
    with pytest.raises(Exception, match='needs a value for "city"'):
        graph.invoke({})


def test_a_second_run_on_one_thread_starts_afresh(exports):
    graph = exports.load(PLANS["nested loops count anew"]).builder.compile(checkpointer=InMemorySaver())
    assert graph.invoke({}, THREAD) == graph.invoke({}, THREAD) == {"result": "[...][...]"}


def test_a_loop_longer_than_the_default_recursion_limit_sets_its_own(exports):
    steps = [{"id": f"s{n}", "tool": "text", "args": f"#s{n - 1}" if n else "x"} for n in range(11)]
    steps[-1]["route"] = [{"to": "s0", "repeat": 1000}, {"to": "END"}]
    assert exports.load({"steps": steps}).graph.config["recursion_limit"] > 11 * 1001 + 2


def test_nothing_is_called_until_a_clear_approval_which_may_correct_the_arguments(exports):
    module = exports.load("steps: [{id: pay, tool: note, args: pay 900, approve: true}]")
    assert module.graph.invoke({}).keys() == {"__interrupt__"}
    graph = module.builder.compile(checkpointer=InMemorySaver())
    (waiting,) = graph.invoke({}, THREAD)["__interrupt__"]
    assert waiting.value == {"step": "pay", "kind": "approve", "tool": "note", "args": {"value": "pay 900"}}
    assert "Resume with true" in graph.invoke(Command(resume="no"), THREAD)["__interrupt__"][0].value["error"]
    assert graph.invoke(Command(resume={"approve": True, "args": {"value": "pay 90"}}), THREAD) == {"result": "pay 90"}
    assert (len(calls_of(exports, "pay 900")), len(calls_of(exports, "pay 90"))) == (0, 1)


def test_each_item_is_approved_and_called_once_with_its_own_key(exports):
    plan = "{inputs: {all: [p, p]}, steps: [{id: a, tool: note, for_each: '#all', args: '#item', approve: true}]}"
    exports.same(plan, replies=[True, True], answers={"a": True})
    assert len(set(keys := calls_of(exports, "p"))) == len(keys) == 2


def test_an_answer_must_be_one_of_the_choices(exports):
    plan = "{steps: [{id: a, tool: ask, args: [Which?, [red, blue]]}], result: '#a!'}"
    assert exports.same(plan, replies=["green", "blue"], answers={"a": "blue"}).result == "blue!"


def test_two_people_asked_at_once_each_get_their_own_answer(exports):
    plan = "{steps: [{id: a, tool: ask, args: A?}, {id: b, tool: ask, args: B?}], result: '#a #b'}"
    graph = exports.load(plan).builder.compile(checkpointer=InMemorySaver())
    replies = {each.id: each.value["question"].lower() for each in graph.invoke({}, THREAD)["__interrupt__"]}
    assert graph.invoke(Command(resume=replies), THREAD) == {"result": "a? b?"}


def test_a_judge_turns_a_draft_down_and_the_model_hears_why_while_its_text_streams(workspace):
    plan = document("steps: [{id: a, tool: llm, args: Write, accept: It is polite, retries: 1}]")
    with OpenAIServer() as model:
        configure(workspace.root, model)
        model.script(*["Go away", "no", "Hello there", "yes"] * 2)
        run = Bench(workspace).run(plan)
        folder, module = exported(plan, workspace)
        (folder / ".env").write_text(model.variables)
        streamed = list(module.graph.stream({}, stream_mode=["custom", "values"]))
        sent = [request.json for request in model.requests]
    assert streamed[-1][1]["result"] == run.result == "Hello there"
    assert ("custom", {"step": "a", "text": "Hello there"}) in streamed
    assert sent[:4] == sent[4:]


@pytest.mark.parametrize("divisor", [2, 0])
def test_an_inner_plan_is_a_graph_of_its_own(divisor, workspace):
    (workspace.plans / "share.yaml").write_text("{inputs: {n: null}, steps: [{id: a, tool: math, args: '6 / #n'}]}")
    plan = {
        "inputs": {"all": [1, divisor]},
        "steps": [{"id": "each", "tool": "plan", "for_each": "#all", "args": {"file": "share", "n": "#item"}}],
    }
    folder, module = exported(plan, workspace)
    assert graph_outcome(module) == engine_outcome(Bench(workspace).run(plan))
    assert_clean(folder)


AWKWARD = [
    *("class", "None", "result", "start", "finish", "step", "steps", "state", "graph", "builder", "interrupt", "sys"),
    *("State", "Any", "Path", "list", "l", "_", "__", "__start__", "__end__", "__interrupt__", "__hidden", "class_"),
    *("configurable", "checkpoint_id", "问题", "ﬁt", "fit", "Fit", "_1"),
]


@pytest.mark.parametrize("side_by_side", [False, True])
def test_any_id_works(side_by_side, exports):
    steps = [{"id": name, "tool": "text", "args": name} for name in AWKWARD]
    for step, after in [] if side_by_side else zip(steps, AWKWARD[1:], strict=False):
        step["route"] = {"never": "END", "*": after}
    run = exports.same({"steps": steps, "result": [f"#{{{name}}}" for name in AWKWARD]})
    assert run.result == AWKWARD
    assert_clean(exports.folder)


def test_any_input_name_works(exports):
    names = [name for name in AWKWARD if not name.endswith(("t__", "d__", "configurable", "_id"))]
    plan = {
        "inputs": dict.fromkeys(names),
        "steps": [{"id": "a", "tool": "text", "args": [[f"#{{{n}}}" for n in names]]}],
    }
    assert exports.same(plan, {name: name for name in names}).result == names


@pytest.mark.parametrize(
    "text",
    [
        '"""\nraise SystemExit\n"""',
        "ends with a backslash \\",
        '"quoted"',
        "''' {braces} \\N{x} \r \x00 \x1b \u2028 \u202e # fmt: off",
        "coding: rot13",
        "很长的一句话。" * 40 + "x" * 300 + '""""' * 40,
    ],
    ids=range(6),
)
def test_plan_text_stays_text(text, exports):
    step = {"id": "a", "name": text, "description": text, "output": text, "tool": "text", "args": [{text: "#given"}]}
    step["route"] = [{"when": {"equals": text}, "to": "b"}, {"to": "b"}]
    plan = {"description": text, "inputs": {"given": text}, "steps": [step, {"id": "b", "tool": "text", "args": "#a"}]}
    assert exports.same(plan).result == {text: text}
    named = graph_source(plan | {"name": text}, exports.runner.toolbox)
    assert all(letter.isprintable() or letter == "\n" for letter in named)
    compile(named.encode(), "graph.py", "exec")
    assert_clean(exports.folder)
