"""Breakpoints, and steering a paused run."""

from typing import Literal

from typing_extensions import TypedDict

from ..plan import conditions
from ..plan.edits import label_of, parse_label, rules_of
from ..plan.errors import InputError
from ..plan.groups import step_at
from ..plan.model import named_steps
from ..plan.patterns import pattern_refusal
from ..plan.read import read_plan
from ..plan.structure import Structure
from ..plan.values import Json, as_text, quote
from ..run.inspect.previews import VALUE
from ..run.inspect.view import view_inner_plans
from ..run.model.breakpoints import tool_named
from ..run.model.commands import Command
from ..run.model.events import Breakpoint
from ..run.model.paths import general_name, segments
from ..run.model.records import Run
from ..run.model.refusals import breakpoints_refusal, find_paused
from ..store.debug_setup import Stop
from . import pinning, running
from .inner_files import InnerView
from .state import Handler, Part, Studio
from .typed import Typed, corrected, value_of

_UNDER_WAY = ("queued", "running", "paused", "waiting")


class StopView(TypedDict):
    step: str
    at: Literal["before", "after"]
    condition: str
    """As a person would type it. It is empty for a breakpoint that always stops."""


class DebugView(TypedDict):
    breakpoints: list[StopView]
    pause_on_failure: bool
    pins: list[pinning.PinView]
    looped: list[str]
    """The names of the steps and children that are in a loop of their own plan."""


def _debug(studio: Studio, inputs: dict[str, str], pace: float, run_to: str | None = None) -> None:
    """With nowhere else to stop, it stops before the first step."""
    controls = studio.debug.controls(studio.plan)
    running.start(studio, inputs, pace, **controls, run_to=run_to, pausing=not (controls["breakpoints"] or run_to))


def _hand_over(studio: Studio, run: Run) -> None:
    """Give the run the breakpoints that the cards show, unless a caller of the API is waiting for it."""
    if run.setup["origin"] == "serve":
        return
    controls = studio.debug.controls(read_plan(run.setup["plan"])[0])
    if any(run.state.get(name) != value for name, value in controls.items()):
        studio.runner.send(run.id, {"do": "breakpoints", **controls})


def _update_run(studio: Studio, *, is_addition: bool) -> None:
    """A plain run ignores breakpoints, unless one is set while it runs. A command would revive an interrupted one."""
    studio.follow_run()
    if (run := studio.run) and run.status in _UNDER_WAY:
        state = run.state
        if is_addition or state["breakpoints"] or state["pause_on_failure"] or state["pausing"]:
            _hand_over(studio, run)


def _set_breakpoint(studio: Studio, step: str, at: Literal["before", "after"], condition: str | None) -> None:
    """A `condition` of None takes it away, and an empty one always stops."""
    stop = Stop(step, at, parse_label(condition or ""))
    wanted = [Breakpoint(step=step, at=at, when=stop.when)]
    if reason := studio.inner.stop_refusal(studio.plan, step) or breakpoints_refusal(studio.plan, wanted):
        raise InputError(reason)
    if not tool_named(step) and (structure := studio.structure.holding(general_name(step))):
        _refuse_unknown_names(structure, stop.when)
    for key, operand in conditions.leaves(stop.when):
        if key == "matches" and (reason := pattern_refusal(as_text(operand))):
            raise InputError(f"{quote(operand)} cannot be used as a regular expression: {reason}.")
    with studio.debug.changing() as setup:
        others = [each for each in setup.breakpoints if (each.step, each.at) != (step, at)]
        setup.breakpoints = others if condition is None else [*others, stop]
    _update_run(studio, is_addition=condition is not None)


def _refuse_unknown_names(structure: Structure, when: Json) -> None:
    """Such a name would be tested as text, and the breakpoint would never stop."""
    subject = conditions.expand(when).get("of") if when is not None else None
    for each in structure.names.references(subject):
        if not each.known:
            raise InputError(f"The condition cannot be tested, as the plan has no #{each.name}.")


def _clear_breakpoints(studio: Studio) -> None:
    with studio.debug.changing() as setup:
        setup.breakpoints = []
    _update_run(studio, is_addition=False)


def _pause_on_failure(studio: Studio, wanted: bool) -> None:
    with studio.debug.changing() as setup:
        setup.pause_on_failure = wanted
    _update_run(studio, is_addition=wanted)


def _go_on(studio: Studio, command: Command) -> None:
    """Step, continue or run to a step. Whoever does that is debugging, however the run began."""
    run = studio.shown_run
    if run.status in _UNDER_WAY:
        _hand_over(studio, run)
    studio.runner.send(run.id, command)


def _set_output(studio: Studio, step: str, output: Typed) -> None:
    studio.runner.send(
        studio.shown_run.id, {"do": "set_output", "step": step, "output": value_of(output, "The output")}
    )


def _set_args(studio: Studio, step: str, changes: dict[str, Typed]) -> None:
    """The arguments of a `for_each` step are the one list `items`."""
    run = studio.shown_run
    if not (paused := find_paused(run, step)):
        raise InputError(f"{step} is no longer paused.")
    args = paused[0][1]["args"]
    args = corrected({"items": args}, changes)["items"] if isinstance(args, list) else corrected(args, changes)
    studio.runner.send(run.id, {"do": "set_args", "step": step, "args": args})


def _fix_rule(studio: Studio, step: str, rule: int, was: Json, when: Json) -> None:
    """Give a rule another condition, if it still has the one that the run tested."""
    editor, known = studio.editing, step_at(studio.plan, step)
    if known is None or rule >= len(known.rules) or conditions.expand(known.rules[rule].when) != conditions.expand(was):
        raise InputError("That rule has changed since this run. Fork or run the plan to see what it does now.")
    rules = rules_of(named_steps(editor.document)[step])
    rules[rule] = {**rules[rule], "when": when}
    editor.apply({"op": "set_rules", "step": step, "rules": rules})


def _view(studio: Studio) -> DebugView:
    debug, plan = studio.debug, studio.plan

    def place(each: Breakpoint) -> tuple[int, bool, str]:
        step = plan.by_id.get(segments(each["step"])[0].id)
        return step.position if step else len(plan.steps), each["at"] == "after", each["step"]

    inner = {f"{name}/": each for name, (_, each) in studio.inner.parents(studio.structure).items() if each}
    return DebugView(
        breakpoints=[
            StopView(step=each["step"], at=each["at"], condition=label_of(each["when"]) if each["when"] else "")
            for each in sorted(debug.breakpoints(plan), key=place)
        ],
        pause_on_failure=debug.setup.pause_on_failure,
        pins=[pinning.view(studio, pin) for pin in debug.pins(plan)],
        looped=[
            prefix + step
            for prefix, structure in ({"": studio.structure} | inner).items()
            for step, loops in structure.loops_around.items()
            if loops
        ],
    )


def _inner(studio: Studio) -> InnerView:
    ran = view_inner_plans(studio.run, studio.catalog) if studio.run else {}
    return InnerView(
        plans=ran | studio.inner.views(studio.structure),
        planned={name: planned for name, (planned, _) in studio.inner.parents(studio.structure).items()},
    )


INTENTIONS: dict[str, Handler] = {
    "debug": _debug,
    "set_breakpoint": _set_breakpoint,
    "clear_breakpoints": _clear_breakpoints,
    "pause_on_failure": _pause_on_failure,
    "go_on": _go_on,
    "set_output": _set_output,
    "set_args": _set_args,
    "pin": pinning.set_pin,
    "unpin": pinning.unpin,
    "fix_rule": _fix_rule,
}
PARTS = {
    "debug": Part(
        _view,
        key=lambda studio: (studio.structure, studio.inner.changes, studio.debug, pinning.stage(studio)),
        places={"pins": {"value": VALUE}},
    ),
    "inner": Part(
        _inner,
        key=lambda studio: (studio.structure, studio.inner.changes, studio.run and tuple(studio.run.plans)),
    ),
}
