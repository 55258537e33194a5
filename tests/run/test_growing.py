"""A frame grows by what its source adds. The source here replays a list of rounds, and ends with the last output."""

import pytest

from planboard.run.core import sources
from planboard.run.core.scheduler import Scheduler
from planboard.run.core.sources.source import Ending, NewStep, Source

PLAN = "steps: [{id: a, tool: plan, args: {file: none}}]"


def note(step_id, value, **keys):
    return {"id": step_id, "tool": "note", "args": {"value": value}, **keys}


@pytest.fixture
def rounds(monkeypatch):
    class Listed(Source):
        def next(self, frame, result):
            records = list(frame.records.values())
            done = records[-1]["added"]["round"] if records else 0
            if done == len(listed):
                return Ending(records[-1]["output"])
            after = [(each["id"], each["lap"]) for each in records[-1:]]
            return [NewStep(step, after, f"Round {done + 1}.") for step in listed[done]]

    listed = []
    monkeypatch.setitem(sources._BY_TOOL, "plan", Listed)
    return listed


def children(run):
    return {frame.key(record): record for frame, record in run.walk() if frame.prefix}


def test_added_steps_read_earlier_ones_unless_they_are_literal(bench, rounds):
    rounds += [[note("x", "one")], [note("y", "#x #E9", literal=True), note("z", "#x, #y")], [note("x", "#z!")]]
    run = bench.run(PLAN)
    assert run.result == "one, #x #E9!"
    found = children(run)
    assert list(found) == [("a/x", 1), ("a/y", 1), ("a/z", 1), ("a/x", 2)]
    assert (found["a/y", 1]["why"], found["a/y", 1]["causes"]) == ("Round 2.", [["x", 1]])
    assert [(each["source"], each["kind"]) for each in found["a/z", 1]["added"]["edges"]] == [
        ("x", "data"),
        ("y", "data"),
    ]
    assert [step["id"] for step in run.frame("a/").plan["steps"]] == ["x", "y", "z"]


def test_no_ended_step_repeats_after_a_wait(bench, rounds):
    failing = {"id": "x", "tool": "needs_file", "args": "absent"}
    rounds += [[failing, note("no", "never", refused="Not this.")], [note("y", "two", approve=True)], [note("z", "#y")]]
    run = bench.answer(bench.run(PLAN), "a/y", approve=True)
    assert (run.result, bench.calls()) == ("two", ["absent", "two", "two"])
    assert children(run)["a/no", 1]["error"] == "Not this."


def test_a_fork_keeps_the_rounds_before_a_change_and_none_after_it(bench, rounds):
    rounds += [[note("x", 1)], [note("y", 2), note("beside", 3)], [note("z", 4)]]
    run = bench.run(PLAN)
    bench.take_calls()
    assert children(bench.fork(run))["a/z", 1]["added"]["round"] == 3 and not bench.calls()
    bench.fork(run, outputs={"a/y": "other"})
    assert bench.calls() == [4]


def test_a_round_schedules_only_the_earlier_steps_that_it_reads_and_a_breakpoint_can_name_any(
    bench, rounds, monkeypatch
):
    sizes, begin = [], Scheduler.__init__
    monkeypatch.setattr(Scheduler, "__init__", lambda self, plan: sizes.append(len(plan.steps)) or begin(self, plan))
    rounds += [[note("s0", "first")], *([note(f"s{n}", f"#s{n - 1}.")] for n in range(1, 12))]
    stops = [
        {"step": f"a/s{n}", "at": "before", "when": {"of": "#s0", "equals": word}}
        for n, word in [(5, "other"), (9, "first")]
    ]
    run = bench.run(PLAN, breakpoints=stops)
    assert [(key, each["untested"]) for key, each in children(run).items() if each["hold"]] == [(("a/s9", 1), None)]
    assert bench.send(run, "continue").result == "first" + "." * 11
    assert max(sizes) == 2
