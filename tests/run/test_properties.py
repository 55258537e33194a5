"""Seeded random plans, against an independent interpreter and against undisturbed runs."""

import json
import random
from collections import Counter

import pytest

from tests.run.interpreter import Interpreter
from tests.run.random_plans import random_plan, with_delays
from tests.run.support import outcome


def traced(plan):
    return plan | {"steps": [step | {"tool": "note"} for step in plan["steps"]]}


def plans(bench, first, count):
    if bench.runner.queue:  # other plans on the other database, and fewer, since it is slower
        first, count = first + 500, count // 2
    return [(seed, random_plan(seed, bench.runner.toolbox.catalog())) for seed in range(first, first + count)]


def test_plans_end_as_the_interpreter_says_in_any_finishing_order(bench):
    seen = Counter()
    for seed, plan in plans(bench, 0, 100):
        expected = Interpreter(plan).run()
        for run_id in [bench.start(with_delays(plan, order)) for order in range(2)]:
            assert outcome(bench.runner.wait(run_id)) == expected, seed
        seen[expected[0]] += 1
        seen.update({status for laps in expected[2].values() for status, _ in laps})
        seen["looped"] += any(len(laps) > 1 for laps in expected[2].values())
    assert min(seen[kind] for kind in ("done", "failed", "skipped", "blocked", "looped")) >= 2, seen


def test_any_mix_of_pausing_stepping_and_resuming_ends_as_an_undisturbed_run(bench):
    for seed, plan in plans(bench, 2000, 30):
        rng, plan = random.Random(seed), traced(plan)
        expected, calls = outcome(bench.run(plan)), Counter(bench.take_calls())
        ids = [step["id"] for step in plan["steps"]]

        def some_breakpoints(rng=rng, ids=ids):
            when = rng.choice([{}, {"when": {"contains": rng.choice(ids)}}])
            return [{"step": each, "at": rng.choice(["before", "after"]), **when} for each in rng.sample(ids, 2)]

        run = bench.run(
            plan, pausing=rng.random() < 0.5, breakpoints=some_breakpoints(), pause_on_failure=seed % 2 == 0
        )
        while run.status == "paused":
            held = [record["id"] for record in run.steps if record["status"] == "paused"]
            do, details = rng.choice(
                [
                    ("step", {}),
                    ("step", {"step": rng.choice(held)}),
                    ("continue", {}),
                    ("resume", {}),
                    ("pause", {}),
                    ("run_to", {"step": rng.choice(ids)}),
                    ("breakpoints", {"breakpoints": some_breakpoints()}),
                    ("stop", {}),
                ]
            )
            if do == "stop" and any(record["hold"] == "failure" for record in run.steps):
                continue  # resuming would rightly try the failed step again
            run = bench.send(run, do, **details)
            if run.status == "cancelled" and not any(record["status"] == "failed" for record in run.steps):
                run = bench.send(run, "resume")
        if run.status != "cancelled":
            assert outcome(run) == expected, seed
            assert Counter(bench.calls()) == calls, seed
        bench.take_calls()


@pytest.mark.long
def test_a_plan_ends_alike_as_children_however_they_are_paused_and_stepped(bench):
    for seed, plan in plans(bench, 4000, 24):
        rng, plan = random.Random(seed), traced(plan)
        alone, calls = bench.run(plan), Counter(bench.take_calls())
        (bench.workspace.plans / "inner.json").write_text(json.dumps(plan))
        outer = {
            "inputs": {"twice": [1, 2]},
            "steps": [{"id": "each", "tool": "plan", "for_each": "#twice", "args": "inner"}],
        }
        names = [f"each{rng.choice(['', '.0', '.1'])}/{step['id']}" for step in rng.sample(plan["steps"], 2)]
        run = bench.run(outer, breakpoints=[{"step": name, "at": rng.choice(["before", "after"])} for name in names])
        while run.status == "paused":
            run = bench.send(run, rng.choice(["step", "step", "continue"]))
        made = Counter(bench.take_calls())
        assert (run.status, run.result) == (alone.status, [alone.result] * 2 if alone.status == "done" else None), seed
        if run.status == "done":
            assert made == calls + calls, seed
            assert (bench.fork(run).result, bench.calls()) == (run.result, []), seed


def test_a_fork_ends_as_a_fresh_run_with_that_pin_and_calls_no_unaffected_tool(bench):
    for seed, plan in plans(bench, 3000, 40):
        rng, interpreter = random.Random(seed), Interpreter(plan)
        original = bench.run(traced(plan))
        changed, value = rng.choice(plan["steps"])["id"], rng.choice(["nothing", "s1(s0(v0,),)", ",),),)"])
        bench.take_calls()
        fork = bench.fork(original, outputs={changed: value})
        called = {call.partition("(")[0] for call in bench.take_calls()}
        assert outcome(fork) == outcome(bench.run(traced(plan), pins={changed: value})), seed
        # A change reaches what is downstream of it, and through later laps the whole of any loop on the way.
        # A step that failed the old run left nothing to keep.
        affected = {changed} | {step for step in interpreter.steps if failed_the_run(original, step)}
        for _ in interpreter.steps:
            affected |= {step for step in interpreter.steps if interpreter.above(step) & affected}
            affected = affected.union(*(body for body in interpreter.bodies.values() if body & affected))
        assert called <= affected - {changed}, seed
        assert outcome(bench.runner.load(original.id)) == outcome(original)


def failed_the_run(run, step_id):
    return run.latest[step_id]["status"] == "failed" and not run.latest[step_id]["to"]
