"""A run stops before the first model call past its budget, and goes on from there with a higher one."""

import socket

import pytest

import planboard
from planboard.plan.errors import InputError
from planboard.run.model.budgets import typed_budget
from tests.run.support import Bench, statuses, until
from tests.servers.openai import OpenAIServer, Reply
from tests.support.command import in_process_json
from tests.support.serving import Served

CHAIN = """
steps:
  - {id: a, tool: llm, args: one}
  - {id: b, tool: llm, args: "two #a", on_error: rescue, retries: 2}
  - {id: c, tool: llm, args: "three #b"}
  - {id: rescue, tool: note, args: rescued}
"""
PRICES = "input_price = 1000\noutput_price = 2000\n"
"""A reply of 10 and 5 tokens costs two cents."""


@pytest.fixture
def model(workspace):
    with OpenAIServer() as server:
        workspace.settings_file.write_text(server.settings())
        workspace.env_file.write_text(server.variables)
        yield server


@pytest.fixture
def bench(workspace, model):
    return Bench(workspace)


def test_a_run_stops_at_its_tokens_and_repeats_nothing_when_it_is_given_more(bench, model):
    run = bench.run(CHAIN, budget={"tokens": 15})
    assert (run.status, len(model.requests)) == ("cancelled", 1)
    assert "has used 15 tokens, and its budget is 15" in run.error
    assert statuses(run) == {"a": "done", "b": "cancelled", "c": "cancelled", "rescue": "cancelled"}
    assert (bench.send(run, "resume").status, len(model.requests)) == ("cancelled", 1)
    assert "used 30 tokens" in bench.send(run, "resume", budget={"tokens": 20}).error
    run = bench.send(run, "resume", budget={"tokens": None})
    assert (run.status, run.error, len(model.requests), bench.calls()) == ("done", None, 3, [])
    assert (run.usage["input_tokens"], run.usage["output_tokens"]) == (30, 15)


def test_the_last_call_may_pass_the_budget_and_steps_with_no_model_go_on(bench):
    run = bench.run("steps: [{id: a, tool: llm, args: hi}, {id: b, tool: note, args: '#a'}]", budget={"tokens": 1})
    assert (run.status, run.result) == ("done", "OK")


def test_calls_under_way_end_and_are_kept(bench, model):
    plan = CHAIN + "  - {id: slow, tool: gate, args: [open, 7]}\n"
    run_id = bench.start(plan, budget={"tokens": 1})
    until(lambda: bench.runner.load(run_id).latest["b"]["status"] == "running" and bench.calls())
    bench.open_gate("open")
    run = bench.runner.wait(run_id)
    assert (run.status, run.latest["slow"]["status"], run.latest["slow"]["output"]) == ("cancelled", "done", 7)


def test_children_items_and_judges_count_and_are_held(bench, workspace, model):
    workspace.settings_file.write_text(model.settings() + "concurrency = 1\n")
    model.respond = lambda request: "yes"
    inner = "inputs: {x: null}\nsteps: [{id: say, tool: llm, args: 'Say #x', accept: {judge: It is polite}}]"
    (workspace.plans / "inner.yaml").write_text(inner)
    plan = "inputs: {xs: [1, 2, 3]}\nsteps: [{id: all, tool: plan, for_each: '#xs', args: {file: inner, x: '#item'}}]"
    run = bench.run(plan, budget={"tokens": 50})
    assert (run.status, len(model.requests)) == ("cancelled", 4)
    run = bench.send(run, "resume", budget={"tokens": 500})
    assert (run.result, len(model.requests)) == (["yes"] * 3, 6)


def test_a_budget_of_cost_needs_prices(bench, workspace, model):
    run = bench.run(CHAIN, budget={"cost": 0.03})
    assert (run.status, model.requests) == ("cancelled", [])
    assert "$0.03 cannot be kept, because the price of test-model is unknown" in run.error
    workspace.settings_file.write_text(model.settings() + PRICES)
    assert "has cost $0.04, and its budget is $0.03" in bench.send(run, "resume").error


def test_a_reply_with_no_usage_is_not_free(bench, model):
    model.respond = lambda request: Reply("OK", usage=None if "one" in str(request.json) else (10, 5))
    run = bench.run(CHAIN, budget={"tokens": 1000})
    assert (run.status, len(model.requests)) == ("cancelled", 1)
    assert "cannot be kept, because a model did not say what a request used" in run.error
    assert bench.send(run, "resume").status == "done"


def test_a_server_that_is_down_is_reported_as_that(bench, workspace):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        workspace.settings_file.write_text(f'[models.default]\nmodel = "m"\nbase_url = "{url}"\nretries = 1\n')
        run = bench.run(CHAIN, budget={"tokens": 1000})
    assert run.status == "failed"
    assert "cannot be reached" in run.error


def test_the_settings_give_the_default_and_a_fork_counts_afresh(bench, workspace, model):
    workspace.settings_file.write_text(model.settings() + "[budget]\ntokens = 20\n")
    plan = planboard.parse(CHAIN, workspace=workspace.root)
    run = plan.run()
    assert (run.status, run.fork().status, len(model.requests)) == ("cancelled", "done", 3)
    assert run.resume(budget={"tokens": 100}).status == "done"
    assert plan.run(budget={"tokens": None}).status == "done"
    with pytest.raises(InputError, match="A budget is a mapping"):
        plan.run(budget={"dollars": 1})


def test_the_command_line(bench, workspace, tmp_path):
    (file := tmp_path / "chain.yaml").write_text(CHAIN)
    code, run = in_process_json(workspace, "run", file, "--token-budget", "20")
    assert (code, run["status"]) == (1, "cancelled")
    assert in_process_json(workspace, "resume", run["run"], "--token-budget", "1k")[0] == 0


def test_a_served_run(workspace, model):
    with Served(workspace) as served:
        served.write("chain", CHAIN)
        assert served.http.post("/plans/chain/runs", json={"budget": {"tokens": -1}}).status_code == 422
        run = served.http.post("/plans/chain/runs?wait=60", json={"budget": {"tokens": 20}}).json()
        assert (run["status"], "its budget is 20" in run["error"]) == ("cancelled", True)
        run = served.http.post(f"/runs/{run['run']}/resume?wait=60", json={"budget": {"tokens": None}}).json()
        assert (run["status"], len(model.requests)) == ("done", 3)


def test_amounts_as_people_type_them():
    assert typed_budget("20,000", "$0.50") == {"tokens": 20000, "cost": 0.5}
    assert typed_budget("1.5k", "None") == {"tokens": 1500, "cost": None}
    for tokens, cost in [("-1", None), ("1.5", None), ("20.000", None), (None, "0,50"), (None, "0,500"), (None, "nan")]:
        with pytest.raises(InputError, match="A budget of"):
            typed_budget(tokens, cost)
