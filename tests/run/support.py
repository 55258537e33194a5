"""A workspace whose tools leave a trace, and short ways to state what a run did."""

import json
import time

from planboard.formats.planfile import read
from planboard.run.host.runner import Runner

TOOLS = '''
import json
import os
import pathlib
import time

HERE = pathlib.Path(__file__).parents[1]


def note(value, idempotency_key=None):
    """Give the value back, and log the call."""
    with open(HERE / "calls.log", "a") as log:
        log.write(json.dumps([value, idempotency_key]) + "\\n")
    return value


def gate(name, value=None):
    """Log the call, and give the value once the file `name` exists."""
    note(name)
    for _ in range(6000):
        if (HERE / name).exists():
            return value
        time.sleep(0.01)
    raise TimeoutError(name)


def needs_file(name):
    """Log the call, and fail unless the file `name` exists."""
    note(name)
    if not (HERE / name).exists():
        raise RuntimeError(f"{name} is missing")
    return name


def count(name, idempotency_key=None):
    """How often this has been called with that name."""
    note(name, idempotency_key)
    return sum(json.loads(line)[0] == name for line in (HERE / "calls.log").read_text().splitlines())


def is_even(value):
    return value % 2 == 0
'''


class Bench:
    def __init__(self, workspace):
        (workspace.tools / "traced.py").write_text(TOOLS)
        self.workspace = workspace
        self.runner = Runner.of(workspace)

    def start(self, plan, inputs=None, **options):
        return self.runner.start(document(plan), inputs, **options)

    def run(self, plan, inputs=None, **options):
        return self.runner.wait(self.start(plan, inputs, **options))

    def send(self, run, do, **details):
        self.runner.send(run.id, {"do": do, **details})
        return self.runner.wait(run.id)

    def answer(self, run, label, **reply):
        waiting = next(each for each in self.runner.waiting(run.id) if each.label == label)
        self.runner.send(waiting.run, {"do": "answer", "wait": waiting.wait["id"], **reply})
        return self.runner.wait(run.id)

    def fork(self, run, **changes):
        return self.runner.wait(self.runner.fork(run.id, **changes))

    def open_gate(self, name):
        (self.workspace.root / name).touch()

    def logged(self):
        log = self.workspace.root / "calls.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def calls(self):
        return [value for value, _ in self.logged()]

    def take_calls(self):
        calls = self.calls()
        (self.workspace.root / "calls.log").unlink(missing_ok=True)
        return calls


def document(plan):
    if isinstance(plan, dict):
        return plan
    opened = read(plan)
    assert not opened.problems
    return opened.document


def statuses(run):
    return {step_id: record["status"] for step_id, record in run.latest.items()}


def outcome(run):
    """What `Interpreter.run` gives."""
    laps = {step["id"]: [] for step in run.setup["plan"]["steps"]}
    for record in sorted(run.steps, key=lambda record: record["lap"]):
        laps[record["id"]].append((record["status"], record["output"] if record["status"] == "done" else None))
    return run.status, run.result, laps


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.01)
    return found
