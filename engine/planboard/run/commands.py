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

A `step` is a step's name, which may be that of a child (see `paths`).
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ..plan import conditions
from ..plan.model import Plan, Step
from ..plan.problems import did_you_mean
from ..plan.read import read_plan
from ..plan.values import Json, quote, same
from .paths import segments, stands_for
from .records import FINISHED, Frame, Run, StepRecord, Wait, item_number

Command: TypeAlias = dict[str, Json]
InnerPlanOf: TypeAlias = Callable[[Step], Plan | None]
"""The plan that a step runs, if that is known before it runs."""

LONGEST_PACE = 10.0


@dataclass(frozen=True)
class OpenWait:
    run: str
    plan: str
    """The name of the plan that the step is in."""
    step: str
    lap: int
    item: str
    """The index of a `for_each` item, or empty."""
    wait: Wait
    prefix: str = ""
    """What stands before `step` in its path."""

    @property
    def within(self) -> str:
        """The prefix without laps, since only one lap of a step can wait."""
        return re.sub(r"@\d+", "", self.prefix)

    @property
    def label(self) -> str:
        return f"{self.within}{self.step}.{self.item}" if self.item else f"{self.within}{self.step}"


def open_waits(run: Run) -> list[OpenWait]:
    """A step's items come in the list's order, whichever began to wait first."""
    found = []
    for frame, record in run.walk():
        waits = {item: wait for item, call in record["calls"].items() if (wait := call.get("wait"))}
        for item in sorted(waits, key=item_number):
            found.append(OpenWait(run.id, frame.name, record["id"], record["lap"], item, waits[item], frame.prefix))
    return found


def find_wait(run: Run, wait_id: Json) -> OpenWait | None:
    return next((each for each in open_waits(run) if each.wait["id"] == wait_id), None)


def find_paused(run: Run, name: str) -> list[tuple[Frame, StepRecord]]:
    paused = ((frame, record) for frame, record in run.walk() if record["status"] == "paused")
    return [(frame, record) for frame, record in paused if stands_for(name, frame.key(record))]


def refusal(run: Run, command: Command) -> str | None:
    """Why the run cannot do this as it stands; None if it can."""
    action, plan = command.get("do"), run.setup["plan"]
    if run.setup["parent"]:
        return f"Run {run.id} is part of run {run.setup['parent']}, and goes on only with that."
    if run.status in FINISHED and (action != "resume" or run.status == "done"):
        return f"Run {run.id} has ended ({run.status}). Fork it to try something else."
    match action:
        case "stop" | "resume" | "pause" | "continue" | "step":
            return None
        case "pace":
            return pace_fault(command.get("seconds"))
        case "breakpoints" if run.setup["origin"] == "serve":
            return "Breakpoints never apply to a served run. Fork it to debug it."
        case "breakpoints":
            return breakpoints_fault(read_plan(plan)[0], command.get("breakpoints"))
        case "run_to":
            return step_fault(read_plan(plan)[0], command.get("step"))
        case "answer":
            return _answer_fault(run, command)
        case "set_args" | "set_output" | "force" | "retry":
            return step_fault(read_plan(plan)[0], command.get("step")) or _change_fault(run, command)
    return f"{quote(action)} is not a command."


def step_fault(plan: Plan, name: Json, inner: InnerPlanOf | None = None) -> str | None:
    """Why no step can have that name. Past the first slash it is checked as far as `inner` knows the plans."""
    first, slash, rest = name.partition("/") if isinstance(name, str) else (name, "", "")
    step_id = segments(first)[0].id if isinstance(first, str) else None
    if step_id not in plan.by_id:
        if isinstance(first, str) and first.partition("@")[0] in plan.by_id:
            return f'{quote(first)} names no lap. Write "{first.partition("@")[0]}@2" for the second.'
        return f"The plan has no step {quote(first)}.{did_you_mean(str(first), plan.by_id)}"
    step = plan.by_id[step_id]
    if segments(first)[0].item and not (slash and step.for_each):
        return f"{quote(name)} names an item. Only a child of a step with for_each can be named so."
    if slash and step.tool.strip().casefold() != "plan":
        return f"{step.id} has no steps of its own, so there is no {quote(name)}."
    child_plan = inner(step) if slash and inner else None
    fault = child_plan and step_fault(child_plan, rest, inner)
    return f"In {step.id}: {fault}" if fault else None


def pace_fault(seconds: Json) -> str | None:
    fits = isinstance(seconds, int | float) and 0 <= seconds <= LONGEST_PACE
    return None if fits else f"The pace must be from 0 to {LONGEST_PACE:g} seconds."


def breakpoints_fault(plan: Plan, breakpoints: Json, inner: InnerPlanOf | None = None) -> str | None:
    if not isinstance(breakpoints, list) or not all(isinstance(each, dict) for each in breakpoints):
        return "Breakpoints must be a list of {step, at, when}."
    for each in breakpoints:
        if fault := step_fault(plan, each.get("step"), inner):
            return fault
        if each.get("at") not in ("before", "after"):
            return f'The breakpoint on {each["step"]} must be "before" or "after".'
        for key, _ in conditions.leaves(each.get("when")):
            if key not in conditions.KEYS:
                return f"{quote(key)} is not a condition.{did_you_mean(key, conditions.KEYS)}"
    return None


def _answer_fault(run: Run, command: Command) -> str | None:
    if (waiting := find_wait(run, command.get("wait"))) is None:
        return "That step no longer waits for this answer."
    if waiting.wait["kind"] == "approve":
        if not isinstance(command.get("approve"), bool):
            return f"{waiting.label} waits to be approved or rejected, not for an answer."
        return None if isinstance(command.get("args") or {}, dict) else "Arguments must be a mapping by name."
    if "answer" not in command:
        return f"{waiting.label} waits for an answer, not for approval."
    choices, answer = waiting.wait.get("choices"), command["answer"]
    if not choices and (answer is None or (isinstance(answer, str) and not answer.strip())):
        return f"The answer for {waiting.label} is empty."
    if choices and not any(same(choice, answer) for choice in choices):
        return f"The answer for {waiting.label} must be one of: {', '.join(map(quote, choices))}."
    return None


def _change_fault(run: Run, command: Command) -> str | None:
    name, paused = command["step"], find_paused(run, command["step"])
    if not paused:
        named = [record for frame, record in run.walk() if stands_for(name, frame.key(record))]
        status = named[-1]["status"] if named else "pending"
        return f"{name} is {status}, not paused. To change a step that has ended, fork the run."
    if len(paused) > 1:
        return f"{quote(name)} could mean {' or '.join(frame.key(each)[0] for frame, each in paused[:5])}. Name one."
    ((frame, record),) = paused
    step = read_plan(frame.plan)[0].by_id[record["id"]]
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
