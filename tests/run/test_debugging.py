"""Breakpoints, changes while paused, pins, forks, and trying one step."""

import pytest

from planboard import InputError
from planboard.run.host.trial import try_step
from planboard.run.inspect.compare import compare
from planboard.tools import loop
from tests.run.support import document, statuses, until

TRIAGE = """
inputs: {ticket: Billing}
steps:
  - {id: kind, tool: note, args: "#ticket", route: {billing: refund, "*": other}}
  - {id: refund, tool: note, args: "refund", save_as: reply, route: send}
  - {id: other, tool: note, args: "other", save_as: reply, route: send}
  - {id: greeting, tool: note, args: "hello"}
  - {id: send, tool: note, args: "#greeting #reply"}
"""
AFTER_KIND = [{"step": "kind", "at": "after"}]


def test_an_edited_output_is_routed_anew_and_no_tool_is_called_twice(bench):
    run = bench.run(TRIAGE, breakpoints=AFTER_KIND)
    assert (run.status, run.latest["kind"]["rule"], statuses(run)["other"]) == ("paused", 1, "pending")
    run = bench.send(run, "set_output", step="kind", output="billing")
    assert (run.status, run.latest["kind"]["rule"]) == ("paused", 0)
    run = bench.send(run, "continue")
    assert (run.result, run.latest["kind"]["marks"]) == ("hello refund", ["edited"])
    assert sorted(bench.calls()) == ["Billing", "hello", "hello refund", "refund"]


def test_an_edit_and_continue_sent_together_are_carried_out_in_order(bench):
    run = bench.run(TRIAGE, breakpoints=AFTER_KIND)
    bench.runner.send(run.id, {"do": "set_output", "step": "kind", "output": "billing"})
    assert bench.send(run, "continue").result == "hello refund"


@pytest.mark.parametrize("at", ["before", "after"])
def test_a_forced_route_is_taken_and_marked(bench, at):
    run = bench.send(bench.run(TRIAGE, breakpoints=[{"step": "kind", "at": at}]), "force", step="kind", rule=0)
    run = bench.send(run, "continue")
    assert (run.result, run.latest["kind"]["marks"]) == ("hello refund", ["forced"])


def test_edited_arguments_are_used_as_they_are(bench):
    run = bench.run(TRIAGE, breakpoints=[{"step": "send", "at": "before"}])
    assert run.latest["send"]["args"] == {"value": "hello other"}
    run = bench.send(bench.send(run, "set_args", step="send", args={"value": "#reply"}), "continue")
    assert (run.result, run.latest["send"]["marks"]) == ("#reply", ["edited-args"])


def test_step_runs_just_the_chosen_step(bench):
    run = bench.send(bench.run(TRIAGE, pausing=True), "step", step="greeting")
    assert (bench.calls(), statuses(run)["kind"]) == (["hello"], "paused")
    run = bench.send(run, "run_to", step="send")
    assert (statuses(run)["other"], run.latest["send"]["hold"]) == ("done", "before")


def test_a_conditional_breakpoint_stops_in_the_lap_where_it_holds(bench):
    plan = "steps: [{id: a, tool: count, args: n, route: [{to: a, repeat: 4}, {to: END}]}]"
    run = bench.run(plan, breakpoints=[{"step": "a", "at": "after", "when": {"equals": 3}}])
    assert (run.status, run.latest["a"]["lap"]) == ("paused", 3)
    assert bench.send(run, "continue").result == 5


def test_a_step_paused_on_failure_can_be_tried_again(bench):
    run = bench.run("steps: [{id: a, tool: needs_file, args: x}]", pause_on_failure=True)
    assert (run.status, run.latest["a"]["hold"]) == ("paused", "failure")
    bench.open_gate("x")
    assert bench.send(run, "retry", step="a").result == "x"


def test_pause_lets_a_running_step_finish_and_starts_no_other(bench):
    run_id = bench.start('steps: [{id: a, tool: gate, args: [go, 1]}, {id: b, tool: text, args: "#a"}]')
    until(bench.calls)
    bench.runner.send(run_id, {"do": "pause"})
    until(lambda: bench.runner.load(run_id).state["pausing"])
    bench.open_gate("go")
    assert statuses(bench.runner.wait(run_id)) == {"a": "done", "b": "paused"}


def test_commands_that_do_not_fit_are_refused_with_a_sentence(bench):
    run = bench.run(TRIAGE, breakpoints=[{"step": "send", "at": "before"}])
    with pytest.raises(InputError, match="kind is done, not paused"):
        bench.send(run, "set_output", step="kind", output=1)
    with pytest.raises(InputError, match='Did you mean "send"'):
        bench.send(run, "run_to", step="sned")
    with pytest.raises(InputError, match="has ended"):
        bench.send(bench.send(run, "continue"), "stop")


def test_a_pinned_router_takes_one_route_and_is_not_called(bench):
    run = bench.run(TRIAGE, pins={"kind": "billing"})
    assert (run.result, statuses(run)["other"], run.latest["kind"]["marks"]) == ("hello refund", "skipped", ["pinned"])
    assert "Billing" not in bench.calls()
    assert bench.run(TRIAGE).result == "hello other"


def test_a_pin_can_hold_for_one_lap(bench):
    plan = "steps: [{id: a, tool: text, args: bad, route: [{when: good, to: END}, {to: a, repeat: 5}]}]"
    assert [record["output"] for record in bench.run(plan, pins={"a@3": "good"}).steps] == ["bad", "bad", "good"]


@pytest.mark.parametrize(
    ("change", "called"),
    [
        ({}, []),
        ({"outputs": {"kind": "billing"}}, ["hello refund", "refund"]),
        ({"inputs": {"ticket": "tech"}}, ["tech"]),
        ({"document": document(TRIAGE.replace("{billing:", "{Billing:"))}, ["hello refund", "refund"]),
        ({"document": document(TRIAGE.replace('"hello"', '"hi"'))}, ["hi", "hi other"]),
        ({"rerun": ["greeting"]}, ["hello", "hello other"]),
    ],
)
def test_a_fork_calls_only_what_the_change_affects(bench, change, called):
    original = bench.run(TRIAGE)
    bench.take_calls()
    fork = bench.fork(original, **change)
    assert (fork.status, sorted(bench.calls())) == ("done", called)
    assert ("reused" in fork.latest["greeting"]["marks"]) == (called[:1] not in (["hi"], ["hello"]))


def test_a_fork_keeps_the_items_that_did_not_change(bench):
    original = bench.run('{inputs: {all: [a, b]}, steps: [{id: each, tool: note, for_each: "#all", args: "#item"}]}')
    bench.take_calls()
    assert bench.fork(original, inputs={"all": ["c", "b", "a"]}).result == ["c", "b", "a"]
    assert bench.calls() == ["c"]


def test_a_step_that_only_depends_on_a_changed_one_runs_again(bench):
    original = bench.run(
        "steps: [{id: write, tool: note, args: w}, {id: read, tool: note, args: r, depends_on: write}]"
    )
    bench.take_calls()
    bench.fork(original, outputs={"write": "other"})
    assert bench.calls() == ["r"]


def test_compare_names_the_first_difference(bench):
    original = bench.run(TRIAGE)
    both = compare(original, bench.fork(original, outputs={"kind": "billing"}))
    assert both.first_difference.sentence == "kind went to other, then to refund."
    assert {pair.step for pair in both.pairs if pair.differs} == {"kind", "refund", "other", "send"}
    assert compare(original, bench.run(TRIAGE)).first_difference is None


def test_one_step_can_be_tried_with_an_earlier_runs_evidence(bench):
    original = bench.run(TRIAGE)
    bench.take_calls()
    changed = document(TRIAGE.replace("#greeting #reply", "#reply, #ticket"))
    record = loop.submit(try_step(bench.runner.toolbox, original, changed, "send")).result()
    assert (record["status"], record["output"], bench.calls()) == ("done", "other, Billing", ["other, Billing"])
    assert len(bench.runner.runs()) == 1


def test_a_served_run_takes_no_breakpoints(bench):
    run = bench.run("steps: [{id: a, tool: ask, args: Why}]", origin="serve")
    with pytest.raises(InputError, match="never apply to a served run"):
        bench.send(run, "breakpoints", breakpoints=[{"step": "a", "at": "after"}])
