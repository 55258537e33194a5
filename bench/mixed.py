"""Random plans whose every call is logged, and an audit of their runs. The chaos and team benchmarks share them."""

import itertools
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from planboard.plan.errors import InputError, PlanboardError
from planboard.plan.model import GROUP, written_steps
from planboard.run.host.runner import Runner
from planboard.run.model.paths import segments
from planboard.run.model.records import Run
from planboard.runtime.calls import idempotency_key
from planboard.store.workspace import Workspace
from tests.run.grouped_plans import GroupInterpreter, grouped_plan, with_leaves
from tests.run.random_plans import random_plan
from tests.run.support import outcome

TOOL = """
import pathlib
import random
import time


def logged(value, idempotency_key=None):
    with open(pathlib.Path(__file__).parents[1] / "calls.log", "a") as log:
        log.write(idempotency_key + "\\n")
    time.sleep(random.uniform(0, {seconds}))
    return value
"""
_FEATURES = ("for_each", "led back", "route", "@all", "item_errors")
"""The plans take turns to have each of these."""
ECHO = """
inputs: {value: ""}
steps:
  - {id: first, tool: logged, args: "#value"}
  - {id: second, tool: logged, args: "#first", approve: true}
"""


@dataclass
class Findings:
    kinds: Counter[str] = field(default_factory=Counter)
    """How many runs had each feature."""
    calls: int = 0
    cut_short: int = 0
    """Calls made again because a fault came before their result was stored."""
    wrong: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    unapproved: list[str] = field(default_factory=list)
    unopened: list[str] = field(default_factory=list)

    @property
    def faults(self) -> dict[str, list[str]]:
        return {
            "wrong results": self.wrong,
            "committed steps or items repeated": self.repeated,
            "calls with no approval of their own": self.unapproved,
            "runs that would not open": self.unopened,
        }

    def rows(self) -> dict[str, list[int]]:
        counts = {**self.kinds, "calls": self.calls, "calls cut short and made again": self.cut_short}
        counts |= {name: len(found) for name, found in self.faults.items()}
        return {name: [count] for name, count in counts.items()}


class Audit:
    """Makes plans, and holds their runs against the tests' independent interpreter and against the log of calls."""

    def __init__(self, workspace: Workspace, longest_call: float) -> None:
        (workspace.tools / "logged.py").write_text(TOOL.format(seconds=longest_call))
        (workspace.plans / "echo.yaml").write_text(ECHO)
        self._log = workspace.root / "calls.log"
        self._log.touch()
        self.runner = Runner.of(workspace)
        self._expected: dict[str, Any] = {}
        self._committed_at: dict[str, int] = {}
        self._findings = Findings()

    def calls(self) -> list[str]:
        return self._log.read_text().split()

    def new_plan(self, seed: int) -> tuple[str, dict[str, Any]]:
        """An id for its run, and the plan."""
        rng, run_id = random.Random(seed), f"seed{seed}"
        make = grouped_plan if seed % 3 == 2 else random_plan
        plans = (make(rng.random(), self.runner.toolbox.catalog()) for _ in itertools.count())
        plan = next(each for each in plans if _FEATURES[seed % len(_FEATURES)] in _features_of(each))
        self._expected[run_id] = GroupInterpreter(plan).run()

        def traced(step: dict[str, Any]) -> dict[str, Any]:
            if rng.random() < 0.12:
                return step | {"tool": "plan", "args": {"file": "echo", "value": step["args"]}}
            return step | {"tool": "logged", "approve": rng.random() < 0.15}

        return run_id, with_leaves(plan, traced)

    def note_committed(self, run_id: str) -> None:
        """What the journal holds now must never be called again."""
        keys = _committed(self.runner.read(run_id))
        made = len(self.calls())
        for key in keys:
            self._committed_at.setdefault(key, made)

    def try_to_open(self, run_id: str) -> None:
        try:
            self.runner.load(run_id).as_json()
            self.runner.waiting(run_id)
        except (PlanboardError, LookupError, ValueError) as error:
            self._findings.unopened.append(f"{run_id}: {error!r}")

    def conclude(self) -> Findings:
        found, calls = self._findings, self.calls()
        made = Counter(calls)
        for run_id, expected in self._expected.items():
            self.try_to_open(run_id)
            self.note_committed(run_id)
            run = self.runner.read(run_id)
            if outcome(run) != expected:
                found.wrong.append(f"{run_id}: {run.status} {run.error or run.result!r}, not {expected[:2]}")
            approvals = self._approvals(run)
            guarded = _committed(run, needing_approval=True)
            found.unapproved += [f"{run_id}: {key}" for key in guarded if made[key] > approvals[key]]
            features = {
                "runs": True,
                "with a route taken": any(record["to"] for record in run.steps),
                "with a group": any(record["tool"] == GROUP and record["calls"] for record in run.steps),
                "with a loop": any(record["lap"] > 1 for record in run.steps),
                "with for_each": any("0" in record["calls"] for record in run.steps),
                "with an earlier lap read": any(
                    name.endswith("@all") or step >= record["id"]
                    for record in run.steps
                    for name, (step, _) in record["sources"].items()
                ),
                "with a failure that led back": any("failed, and led back" in record["why"] for record in run.steps),
                "with an item left out": any(
                    call.get("error") for record in run.steps for call in record["calls"].values()
                ),
                "with an approval": bool(approvals),
                "with an inner plan": bool(run.plans),
            }
            found.kinds.update({name: int(has) for name, has in features.items()})
        assert self._committed_at.keys() <= made.keys(), "The log does not hold the calls that the journal does."
        found.repeated = [key for number, key in enumerate(calls) if number >= self._committed_at.get(key, len(calls))]
        found.calls, found.cut_short = len(calls), len(calls) - len(made) - len(found.repeated)
        return found

    def _approvals(self, run: Run) -> Counter[str]:
        given = [event for event in self.runner.journal.events(run.id) if event.get("approved")]
        return Counter(_key_of(run, event["id"], event["lap"], event["item"]) for event in given)


def _features_of(plan: dict[str, Any]) -> str:
    interpreter = GroupInterpreter(plan)
    is_done = interpreter.run()[0] == "done"
    leads_back = is_done and any(lap.status == "failed" and lap.repeats for lap in interpreter.history)
    return str(plan) + " led back" * leads_back


def approve_what_waits(runner: Runner, run_id: str) -> None:
    for each in runner.waiting(run_id):
        with suppress(InputError):  # it has been approved already
            runner.send(each.run, {"do": "answer", "wait": each.wait["id"], "approve": True})


def _key_of(run: Run, path: str, lap: int, item: str) -> str:
    key = run.id
    for each in segments(f"{path}@{lap}{'.' * bool(item)}{item}"):
        key = idempotency_key(key, (each.id, each.lap or 1), each.item)
    return key


def _committed(run: Run, *, needing_approval: bool = False) -> list[str]:
    return [
        _key_of(run, *frame.key(record), item)
        for frame, record in run.walk()
        if record["tool"] == "logged"
        and (written_steps(frame.plan)[record["id"]].get("approve") or not needing_approval)
        for item, call in record["calls"].items()
        if call.get("attempts") and (call.get("done") or record["produced"] or record["status"] == "failed")
    ]
