"""A user's graph gives what it gives under `invoke`, and each node that runs is a child step."""

import asyncio
import base64
import json
import threading
import zlib

import pytest

from planboard.run.inspect.view import view_inner_plans
from tests.graphs.support import GraphBench, nodes, plain, routes
from tests.run.support import until
from tests.servers import OpenAIServer, Reply

SHAPES = {
    "cycle": (1, {"add": ["add"], "add@2": ["finish_up"], "finish_up": []}),
    "commands": (9, {"choose": ["big"], "big": ["small"], "small": []}),
    "mapped": (3, {"START": ["square"], **{f"square{at}": ["gather"] for at in ("", "@2", "@3")}, "gather": []}),
    "nested": (
        0,
        {
            "first": ["sub"],
            "sub": ["wrapper"],
            "sub/one": ["two"],
            "sub/two": [],
            "wrapper": ["last"],
            "wrapper/one": ["two"],
            "wrapper/two": [],
            "wrapper/one@2": ["two"],
            "wrapper/two@2": [],
            "last": [],
        },
    ),
    "recursive": (2, {"count_down": []}),
    "handing_over": (0, {"sub": ["far"], "sub/leave": ["END"], "far": []}),
    "joined": (0, {"a": ["b"], "c": ["both"], "b": ["both"], "both": []}),
    "retrying": (0, {"flaky": []}),
    "handling": (0, {"__error_handler__fragile": []}),
    "rich": (4, {"make": ["use"], "use": []}),
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_gives_the_output_of_invoke_and_shows_its_routes(bench, name):
    n, expected = SHAPES[name]
    wanted = json.loads(json.dumps(asyncio.run(plain(name).ainvoke({"n": n})), default=dict))
    plan = bench.graph(name)
    run = bench.run(plan, {"n": n})
    assert (run.error, run.result) == (None, wanted)
    assert routes(run) == expected
    calls = sorted(bench.take_calls())

    stepped = bench.run(plan, {"n": n}, pausing=True)
    while stepped.status == "paused":
        stepped = bench.send(stepped, "step")
    assert (stepped.error, stepped.result, routes(stepped)) == (None, wanted, expected)
    assert sorted(bench.take_calls()) == calls

    fork = bench.fork(run, rerun=[f"g/{list(expected)[-1]}"])
    assert (fork.error, fork.result, routes(fork)) == (None, wanted, expected)
    assert len(bench.calls()) <= 1


def test_only_known_edges_are_drawn_until_a_run_takes_others(bench):
    run = bench.run(bench.graph("cycle"), {"n": 1})
    (view,) = view_inner_plans(run, bench.runner.toolbox.catalog()).values()
    add = view["cards"][0]
    assert (view["edges"], add["ports"], add["traits"]) == ([], [], ["first", "targets unknown"])
    assert add["node"]["routers"][0]["source"].startswith("def until_three(state):")
    last = nodes(run)["add@2"]
    assert [(each["target"], each["kind"]) for each in last["added"]["edges"]] == [
        ("add", "repeat"),
        ("finish_up", "route"),
    ]
    assert (last["output"], last["node"]["returned"]) == ({"trail": ["add"], "n": 3}, ["finish up"])
    assert last["node"]["changes"] == [{"key": "n", "before": 2, "after": 3}, {"key": "trail", "added": ["add"]}]
    assert (last["why"], last["args"]) == ("add led to it.", {"n": 2, "trail": ["add"]})


def test_a_graph_is_one_step_of_a_larger_plan_for_each_item(bench):
    plan = bench.graph("commands", for_each="#all", args={"n": "#item"})
    plan = {"inputs": {"all": [1, "9"]}, "steps": [*plan["steps"], {"id": "t", "tool": "text", "args": "#g.1.trail.1"}]}
    run = bench.run(plan)
    assert run.result == "big"
    entries = run.as_json()["steps"][0]["steps"]
    assert [(each["item"], each["id"], each["status"]) for each in entries[:3]] == [
        (0, "choose", "done"),
        (0, "small", "done"),
        (0, "big", "skipped"),
    ]
    assert entries[2]["why"] == "It did not run: choose went to small."


def test_context_and_configurable_values_are_given_and_default(bench):
    assert bench.run(bench.graph("in_context")).result["trail"] == ["hello", "nobody"]
    given = bench.graph("in_context", args={"n": 1, "runtime_context": {"greeting": "hi", "user": "Ann"}})
    assert bench.run(given).result["trail"] == ["hi", "Ann"]


def test_an_entrypoint_is_one_node(bench):
    assert bench.run(bench.graph("functional", args={"input": 4})).result == 9


def test_failures_name_the_node_and_the_line(bench):
    run = bench.run(bench.graph("failing"))
    assert run.error.startswith("g failed: fragile failed: ValueError: not yet (")
    assert "shapes.py, line " in run.error
    bench.open_gate("mended")
    assert bench.send(run, "resume").result["trail"] == ["first", "fragile"]
    assert bench.calls() == ["first", "fragile", "fragile"]
    assert 'cannot take "many" as "n"' in bench.run(bench.graph("failing", args={"n": "many"})).error
    assert 'returned "elsewhere", which is none of its routes: "done"' in bench.run(bench.graph("astray")).error


def test_a_node_that_is_stopped_or_out_of_time_is_the_only_one_to_run_again(bench, monkeypatch):
    run_id = bench.start(bench.graph("slow"))
    until(lambda: "held" in bench.calls())
    run = bench.send(bench.runner.load(run_id), "stop")
    assert (run.status, nodes(run)["held"]["status"]) == ("cancelled", "cancelled")
    with monkeypatch.context() as patch:
        patch.setattr("planboard.run.core.graph.sessions.DEFAULT_TIMEOUT", 2)
        assert bench.run(bench.graph("slow")).error.endswith("held failed: It gave no answer within 2 s.")
    bench.take_calls()
    bench.open_gate("go")
    assert bench.send(run, "resume").result["trail"] == ["first", "held", "last"]
    assert bench.calls() == ["held", "last"]


def test_a_key_in_the_state_is_neither_shown_nor_stored(workspace):
    key = "sk-live-7Hq2LmX9pRt4Vw8Z"
    bench = GraphBench(workspace, f"SHOP_API_KEY={key}\n")
    run = bench.run(bench.graph("leaking"), run_to="g/b")
    run = bench.send(bench.send(run, "set_args", step="g/b", args={"n": 1, "trail": ["[secret]"]}), "continue")
    assert run.result == {"n": len(key), "trail": ["[secret]"]}
    database = bench.runner.journal.database
    saved = [zlib.decompress(base64.b64decode(row["body"])) for row in database.query("SELECT body FROM run_saves")]
    assert saved and not any(key.encode() in each for each in saved)
    assert key not in json.dumps(database.query("SELECT body FROM run_events"))


@pytest.fixture
def model(workspace, monkeypatch):
    with OpenAIServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", server.key)
        yield server


def test_rewoo_shows_prompts_tokens_as_they_stream_tools_and_cost(bench, model):
    written, hold = "#E1 = Google[2024 winner]\n#E2 = Google[hometown of #E1]", threading.Event()
    model.script(written, Reply("He is from San Candido.", hold=hold, hold_after=3, delay=0.06))
    prices = model.settings() + "input_price = 1000\noutput_price = 2000\n"
    plan = bench.graph("rewoo", "agents.py", prices, args={"task": "Whence the winner?"})
    run_id = bench.start(plan)
    until(lambda: "He is" in bench.runner.journal.streams(run_id).get("g/solve", {}).get("text", ""))
    hold.set()
    run = bench.runner.wait(run_id)
    assert run.result["result"] == "He is from San Candido."
    assert run.result["results"] == {"#E1": "Sinner", "#E2": "San Candido, for hometown of Sinner"}
    assert routes(run) == {"plan": ["tool"], "tool": ["tool"], "tool@2": ["solve"], "solve": ["END"]}
    (exchange,) = nodes(run)["plan"]["calls"][""]["attempts"][0]["exchanges"]
    assert (exchange["messages"], exchange["reply"]) == (
        [{"role": "user", "content": "Plan: Whence the winner?"}],
        written,
    )
    used = nodes(run)["tool"]["calls"][""]["attempts"][0]["tools"]
    assert used == [{"name": "google", "args": "2024 winner", "output": "Sinner"}]
    assert run.usage == {"input_tokens": 20, "output_tokens": 10, "cost": pytest.approx(0.04)}

    model.script(written, "Later.")
    stopped = bench.run(plan, budget={"tokens": 12})
    assert stopped.status == "cancelled" and "its budget is 12" in stopped.error
    assert bench.send(stopped, "resume", budget={"tokens": 99}).result["result"] == "Later."


def test_create_agent_waits_at_its_interrupt(bench, model):
    call = {
        "index": 0,
        "id": "c1",
        "type": "function",
        "function": {"name": "google", "arguments": '{"query": "2024 winner"}'},
    }
    model.script(Reply([{"tool_calls": [call]}], finish="tool_calls"), "It was Sinner.")
    run = bench.run(bench.graph("careful", "agents.py", args={"messages": "Who won?"}))
    (waiting,) = bench.runner.waiting(run.id)
    assert waiting.label == "g/HumanInTheLoopMiddleware_after_model"
    assert waiting.wait["question"].startswith('google({"query": "2024 winner"})')
    run = bench.answer(run, waiting.label, answer="Approve")
    assert [(each["role"], each["content"]) for each in run.result["messages"]] == [
        ("user", "Who won?"),
        ("assistant", ""),
        ("tool", "Sinner"),
        ("assistant", "It was Sinner."),
    ]
    assert (len(model.requests), run.usage["input_tokens"]) == (2, 20)
    assert routes(run)["HumanInTheLoopMiddleware_after_model"] == ["tools"]
