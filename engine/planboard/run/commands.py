"""What a person can tell a run. A command is JSON, and is stored until the run's owner carries it out.

| `do`          | other keys                         | effect                                                  |
|---------------|------------------------------------|---------------------------------------------------------|
| `stop`        |                                    | cancels the run                                         |
| `resume`      |                                    | goes on after a pause, a failure, a stop or a crash     |
| `pace`        | `seconds`                          | sets the least time that a step shows as running        |
| `breakpoints` | `breakpoints`, `pause_on_failure`  | replaces them                                           |
| `pause`       |                                    | starts no further step                                  |
| `step`        | `step` (optional)                  | lets one paused step go on                              |
| `continue`    |                                    | lets all go on                                          |
| `run_to`      | `step`                             | continues, and pauses before that step                  |
| `set_args`    | `step`, `args`                     | a paused step will be called with these                 |
| `set_output`  | `step`, `output`                   | gives a paused step its output, and pauses after it     |
| `force`       | `step`, `rule`                     | a paused step will take the rule with that index        |
| `retry`       | `step`                             | calls a paused step's tool again                        |
| `answer`      | `wait`, `by`, and `answer`, or `approve` with optional `args` | ends the wait with that id   |
| `wake`        | `run`                              | an inner run can go on                                  |
"""

from dataclasses import dataclass
from typing import TypeAlias

from ..plan import conditions
from ..plan.model import Plan
from ..plan.problems import did_you_mean
from ..plan.values import Json, quote, same
from .records import FINISHED, Run, Wait

Command: TypeAlias = dict[str, Json]

LONGEST_PACE = 10.0


@dataclass(frozen=True)
class OpenWait:
    run: str
    plan: str
    step: str
    lap: int
    item: str
    """The index of a `for_each` item, or empty."""
    wait: Wait
    within: str = ""
    """The `plan` steps that lead to it from the run that was asked, each followed by a slash."""

    @property
    def label(self) -> str:
        return f"{self.within}{self.step}.{self.item}" if self.item else f"{self.within}{self.step}"


def open_waits(run: Run) -> list[OpenWait]:
    """A step's items come in the list's order, whichever began to wait first."""
    found = []
    for key, record in run.records.items():
        waits = {item: wait for item, call in record["calls"].items() if (wait := call.get("wait"))}
        for item in sorted(waits, key=lambda item: int(item or 0)):
            found.append(OpenWait(run.id, run.setup["name"], *key, item, waits[item]))
    return found


def refusal(run: Run, plan: Plan, command: Command) -> str | None:
    """Why the run cannot do this as it stands; None if it can."""
    action = command.get("do")
    if run.status in FINISHED and (action != "resume" or run.status == "done"):
        return f"Run {run.id} has ended ({run.status}). Fork it to try something else."
    match action:
        case "stop" | "resume" | "pause" | "continue" | "wake" | "step":
            return None
        case "pace":
            return pace_fault(command.get("seconds"))
        case "breakpoints" if run.setup["origin"] == "serve":
            return "Breakpoints never apply to a served run. Fork it to debug it."
        case "breakpoints":
            return breakpoints_fault(plan, command.get("breakpoints"))
        case "run_to":
            return step_fault(plan, command.get("step"))
        case "answer":
            return _answer_fault(run, command)
        case "set_args" | "set_output" | "force" | "retry":
            return step_fault(plan, command.get("step")) or _change_fault(run, plan, command)
    return f"{quote(action)} is not a command."


def step_fault(plan: Plan, step_id: Json) -> str | None:
    if isinstance(step_id, str) and step_id in plan.by_id:
        return None
    return f"The plan has no step {quote(step_id)}.{did_you_mean(str(step_id), plan.by_id)}"


def pace_fault(seconds: Json) -> str | None:
    fits = isinstance(seconds, int | float) and 0 <= seconds <= LONGEST_PACE
    return None if fits else f"The pace must be from 0 to {LONGEST_PACE:g} seconds."


def breakpoints_fault(plan: Plan, breakpoints: Json) -> str | None:
    if not isinstance(breakpoints, list) or not all(isinstance(each, dict) for each in breakpoints):
        return "Breakpoints must be a list of {step, at, when}."
    for each in breakpoints:
        if fault := step_fault(plan, each.get("step")):
            return fault
        if each.get("at") not in ("before", "after"):
            return f'The breakpoint on {each["step"]} must be "before" or "after".'
        for key, _ in conditions.leaves(each.get("when")):
            if key not in conditions.KEYS:
                return f"{quote(key)} is not a condition.{did_you_mean(key, conditions.KEYS)}"
    return None


def _answer_fault(run: Run, command: Command) -> str | None:
    waiting = next((each for each in open_waits(run) if each.wait["id"] == command.get("wait")), None)
    if waiting is None or waiting.wait["kind"] == "plan":
        return "That step no longer waits for this answer."
    if waiting.wait["kind"] == "approve":
        if not isinstance(command.get("approve"), bool):
            return f"{waiting.label} waits to be approved or rejected, not for an answer."
        return None if isinstance(command.get("args") or {}, dict) else "Arguments must be a mapping by name."
    if "answer" not in command:
        return f"{waiting.label} waits for an answer, not for approval."
    choices = waiting.wait.get("choices")
    if choices and not any(same(choice, command["answer"]) for choice in choices):
        return f"The answer for {waiting.label} must be one of: {', '.join(map(quote, choices))}."
    return None


def _change_fault(run: Run, plan: Plan, command: Command) -> str | None:
    step, record = plan.by_id[command["step"]], run.latest[command["step"]]
    if record["status"] != "paused":
        return f"{step.id} is {record['status']}, not paused. To change a step that has ended, fork the run."
    if command["do"] == "set_args":
        calls = command.get("args") if step.for_each else [command.get("args")]
        if not isinstance(calls, list) or not all(isinstance(each, dict) for each in calls):
            return (
                f"The arguments of {step.id} must be {'a list of mappings' if step.for_each else 'a mapping'} by name."
            )
    if command["do"] == "set_output" and "output" not in command:
        return f"Give {step.id} an output."
    if command["do"] == "force":
        if type(command.get("rule")) is not int or command["rule"] not in range(len(step.rules)):
            return f"{step.id} has no such rule."
        if record["hold"] == "failure" and not record["produced"]:
            return f"{step.id} has no output to route. Give it one first."
    return None
