"""Why a run cannot carry out a command. Each function gives a sentence, or None if nothing is wrong."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from ...plan import conditions
from ...plan.groups import plan_in
from ...plan.model import Plan, Step
from ...plan.problems import did_you_mean
from ...plan.read import read_plan
from ...plan.values import quote
from ...runtime.calls import answer_refusal
from ...tools.built_ins import BUILT_INS
from .breakpoints import tool_named
from .commands import AnswerWait, Command, StepChange
from .events import Breakpoint
from .paths import segments, stands_for
from .records import FINISHED, Frame, Run, StepRecord
from .waits import find_wait

InnerPlanOf: TypeAlias = Callable[[Step], Plan | None]
"""The plan that a step runs, if that is known before it runs."""


def refusal(run: Run, command: Command) -> str | None:
    if run.setup["parent"]:
        return f"Run {run.id} is part of run {run.setup['parent']}, and goes on only with that."
    if run.status in FINISHED and (command["do"] != "resume" or run.status == "done"):
        return f"Run {run.id} has ended ({run.status}). Fork it to try something else."
    match command["do"]:
        case "breakpoints" if run.setup["origin"] == "serve":
            return "Breakpoints never apply to a served run. Fork it to debug it."
        case "breakpoints":
            return breakpoints_refusal(read_plan(run.setup["plan"])[0], command["breakpoints"])
        case "run_to":
            return step_refusal(read_plan(run.setup["plan"])[0], command["step"])
        case "answer":
            return _answer_refusal(run, command)
        case "set_args" | "set_output" | "force" | "retry":
            return step_refusal(read_plan(run.setup["plan"])[0], command["step"]) or _change_refusal(run, command)
    return None


def step_refusal(plan: Plan, name: str, inner: InnerPlanOf | None = None) -> str | None:
    """Why no step can have that name. Past the first slash it is checked as far as `inner` knows the plans."""
    first, slash, rest = name.partition("/")
    (segment,) = segments(first)
    if (step := plan.by_id.get(segment.id)) is None:
        if (step_id := first.partition("@")[0]) in plan.by_id:
            return f'{quote(first)} names no lap. Write "{step_id}@2" for the second.'
        return f"The plan has no step {quote(first)}.{did_you_mean(first, plan.by_id)}"
    if segment.item and not (slash and step.for_each):
        return f"{quote(name)} names an item. Only a child of a step with for_each can be named so."
    tool = step.tool.strip().casefold()
    may_be_graph = slash and tool not in BUILT_INS and (inner is None or inner(step))
    if slash and step.group is None and tool not in ("plan", "agent", "planner") and not may_be_graph:
        return f"{step.id} has no steps of its own, so there is no {quote(name)}."
    if slash and step.tool.strip().casefold() == "agent" and rest and not re.search(r"_\d+$", segments(rest)[0].id):
        return f'The steps of {step.id} are numbered, such as "{first}/turn_1" or "{first}/{segments(rest)[0].id}_1".'
    child_plan = (plan_in(step) or (inner and inner(step))) if slash else None
    reason = child_plan and step_refusal(child_plan, rest, inner)
    return f"In {step.id}: {reason}" if reason else None


def breakpoints_refusal(plan: Plan, breakpoints: Iterable[Breakpoint], inner: InnerPlanOf | None = None) -> str | None:
    for each in breakpoints:
        if tool_named(each["step"]) is None and (reason := step_refusal(plan, each["step"], inner)):
            return reason
        for key, _ in conditions.leaves(each.get("when")):
            if key not in conditions.KEYS:
                return f"{quote(key)} is not a condition.{did_you_mean(key, conditions.KEYS)}"
    return None


def find_paused(run: Run, name: str) -> list[tuple[Frame, StepRecord]]:
    paused = ((frame, record) for frame, record in run.walk() if record["status"] == "paused")
    return [(frame, record) for frame, record in paused if stands_for(name, frame.key(record))]


def _answer_refusal(run: Run, command: AnswerWait) -> str | None:
    if (waiting := find_wait(run, command["wait"])) is None:
        return "That step no longer waits for this answer."
    if waiting.wait["kind"] == "approve":
        return None if "approve" in command else f"{waiting.label} waits to be approved or rejected, not for an answer."
    if "answer" not in command:
        return f"{waiting.label} waits for an answer, not for approval."
    return answer_refusal(waiting.label, waiting.wait.get("choices"), command["answer"])


def _change_refusal(run: Run, command: StepChange) -> str | None:
    name, paused = command["step"], find_paused(run, command["step"])
    if not paused:
        named = [record for frame, record in run.walk() if stands_for(name, frame.key(record))]
        status = named[-1]["status"] if named else "pending"
        return f"{name} is {status}, not paused. To change a step that has ended, fork the run."
    if len(paused) > 1:
        keys = [frame.key(each) for frame, each in paused[:5]]
        names = [f"{path}@{lap}" if any(lap > 1 for _, lap in keys) else path for path, lap in keys]
        return f"{quote(name)} could mean {' or '.join(names)}. Name one."
    ((frame, record),) = paused
    step = read_plan(frame.plan)[0].by_id[record["id"]]
    if command["do"] == "set_args" and isinstance(command["args"], list) != bool(step.for_each):
        return f"The arguments of {step.id} must be {'a list of mappings' if step.for_each else 'a mapping'} by name."
    if command["do"] == "force":
        if command["rule"] not in range(len(step.rules)):
            return f"{step.id} has no such rule."
        if record["hold"] == "failure" and not record["produced"]:
            return f"{step.id} has no output to route. Give it one first."
    return None
