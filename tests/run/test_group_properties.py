"""Seeded random plans with groups, against the independent interpreter and against undisturbed runs."""

import random
from collections import Counter

import pytest

from tests.run.grouped_plans import GroupInterpreter, grouped_plan, names_in, with_leaves
from tests.run.support import Bench, outcome


@pytest.fixture
def bench(workspace):
    return Bench(workspace)


def plans(bench, first, count):
    return [(seed, grouped_plan(seed, bench.runner.toolbox.catalog())) for seed in range(first, first + count)]


def traced(plan):
    return with_leaves(plan, lambda step: step | {"tool": "note"})


def test_plans_end_as_the_interpreter_says(bench):
    seen = Counter()
    for seed, plan in plans(bench, 0, 30):
        run = bench.run(plan)
        assert outcome(run) == GroupInterpreter(plan).run(), seed
        groups = [(frame, each) for frame, each in run.walk() if each["tool"] == "(group)"]
        seen.update(each["status"] for _, each in groups)
        seen.update("nested" for frame, _ in groups if frame.prefix)
        seen.update("looped" for _, each in groups if each["lap"] > 1)
        seen.update("items" for _, each in groups if "1" in each["calls"])
    assert min(seen[kind] for kind in ("done", "failed", "skipped", "nested", "looped", "items")) >= 1, seen


def test_pausing_inside_groups_changes_nothing_and_a_fork_ends_as_a_fresh_run(bench):
    for seed, plan in plans(bench, 1000, 6):
        rng, plan = random.Random(seed), traced(plan)
        alone, calls, names = bench.run(plan), Counter(bench.take_calls()), list(names_in(plan))
        stops = [{"step": name, "at": rng.choice(["before", "after"])} for name in rng.sample(names, 2)]
        run = bench.run(plan, breakpoints=stops)
        while run.status == "paused":
            run = bench.send(run, rng.choice(["step", "step", "continue"]))
        assert outcome(run) == outcome(alone), seed
        if run.status != "done" or any(each["status"] == "failed" for _, each in run.walk()):
            bench.take_calls()
            continue
        assert Counter(bench.take_calls()) == calls, seed
        assert (bench.fork(run).result, bench.calls()) == (run.result, []), seed

        label = f"{rng.choice(names)[-1]}("
        edited = with_leaves(plan, lambda step, old=label: step | {"args": step["args"].replace(old, f"{old}new")})
        assert outcome(bench.fork(run, document=edited)) == outcome(bench.run(edited)), seed
        bench.take_calls()
