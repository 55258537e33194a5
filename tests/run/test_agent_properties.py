"""Seeded random conversations: however an agent is paused, stopped or forked, nothing that has ended repeats."""

import json
import random
from collections import Counter

import pytest

from tests.run.support import Bench
from tests.servers import OpenAIServer, configure
from tests.servers.agents import wandering

TOOLS = ["note", "needs_file", "is_even"]


@pytest.fixture
def model(workspace):
    with OpenAIServer(wandering) as server:
        configure(workspace.root, server)
        yield server


def plan_for(seed):
    return {"steps": [{"id": "a", "tool": "agent", "args": {"task": f"Task {seed}", "tools": TOOLS}}]}


def told(run):
    return [(each["id"], each["status"], each["output"], each["error"]) for _, each in run.walk()]


def take_requests(model):
    asked, model.requests = [json.dumps(each.json["messages"]) for each in model.requests], []
    return asked


def test_any_mix_of_pausing_stepping_and_stopping_ends_as_an_undisturbed_run(workspace, model):
    bench = Bench(workspace)
    for seed in range(6):
        rng, expected = random.Random(seed), told(bench.run(plan_for(seed)))
        calls, asked = Counter(bench.take_calls()), take_requests(model)
        names = [*(f"tool:{each}" for each in TOOLS), *(f"a/{each[0]}" for each in expected[1:])]
        stops = [{"step": name, "at": rng.choice(["before", "after"])} for name in rng.sample(names, 3)]
        run = bench.run(plan_for(seed), breakpoints=stops, pausing=seed % 2 == 0)
        while run.status != "done":
            may_stop = not any(each["hold"] == "failure" for _, each in run.walk())
            choices = ["resume"] if run.status == "cancelled" else ["step", "step", "continue", *["stop"] * may_stop]
            run = bench.send(run, rng.choice(choices))
        assert (told(run), Counter(bench.take_calls()), take_requests(model)) == (expected, calls, asked), seed


def test_a_fork_ends_as_a_fresh_run_with_that_pin_and_asks_no_earlier_turn(workspace, model):
    bench = Bench(workspace)
    for seed in range(10, 16):
        original = bench.run(plan_for(seed))
        changed = random.Random(seed).choice([each for frame, each in original.walk() if frame.prefix])
        given, before = {f"a/{changed['id']}": "changed"}, take_requests(model)
        fork, asked = bench.fork(original, outputs=given), take_requests(model)
        assert told(fork) == told(bench.run(plan_for(seed), pins=given)), seed
        assert asked == [each for each in take_requests(model) if each not in before], seed
