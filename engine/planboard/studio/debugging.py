"""Breakpoints and pins, and steering a paused run."""

from typing import Literal

from ..plan import conditions
from ..plan.edits import label_of, parse_label, rules_of
from ..plan.errors import InputError
from ..plan.model import Plan
from ..plan.patterns import pattern_refusal
from ..plan.read import read_plan
from ..plan.values import Json, as_text, quote
from ..run.model.events import Breakpoint
from ..run.model.records import Run
from ..run.model.refusals import breakpoints_refusal, step_refusal
from ..store.debug_setup import Pin, Stop
from . import running
from .state import Handler, Part, Studio
from .typed import Typed, corrected, value_of

_UNDER_WAY = ("queued", "running", "paused", "waiting")


def _debug(studio: Studio, inputs: dict[str, str], pace: float, run_to: str | None = None) -> None:
    """With nowhere else to stop, it stops before the first step."""
    controls = _controls(studio, studio.plan)
    running.start(studio, inputs, pace, **controls, run_to=run_to, pausing=not (controls["breakpoints"] or run_to))


def _controls(studio: Studio, plan: Plan) -> dict[str, Json]:
    return {"breakpoints": studio.debug.breakpoints(plan), "pause_on_failure": studio.debug.setup.pause_on_failure}


def _hand_over(studio: Studio, run: Run) -> None:
    """Give the run the breakpoints that the cards show, unless a caller of the API is waiting for it."""
    if run.setup["origin"] == "serve":
        return
    controls = _controls(studio, read_plan(run.setup["plan"])[0])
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
    if reason := breakpoints_refusal(studio.plan, [Breakpoint(step=step, at=at, when=stop.when)]):
        raise InputError(reason)
    for key, operand in conditions.leaves(stop.when):
        if key == "matches" and (reason := pattern_refusal(as_text(operand))):
            raise InputError(f"{quote(operand)} cannot be used as a regular expression: {reason}.")
    with studio.debug.changing() as setup:
        others = [each for each in setup.breakpoints if (each.step, each.at) != (step, at)]
        setup.breakpoints = others if condition is None else [*others, stop]
    _update_run(studio, is_addition=condition is not None)


def _clear_breakpoints(studio: Studio) -> None:
    with studio.debug.changing() as setup:
        setup.breakpoints = []
    _update_run(studio, is_addition=False)


def _pause_on_failure(studio: Studio, wanted: bool) -> None:
    with studio.debug.changing() as setup:
        setup.pause_on_failure = wanted
    _update_run(studio, is_addition=wanted)


def _go_on(studio: Studio, command: dict[str, Json]) -> None:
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
    args = run.latest[step]["args"]
    args = corrected({"items": args}, changes)["items"] if isinstance(args, list) else corrected(args, changes)
    studio.runner.send(run.id, {"do": "set_args", "step": step, "args": args})


def _pin(studio: Studio, step: str, lap: int | None, value: Typed) -> None:
    if studio.editor is None:
        raise InputError("Pins belong to a saved plan. Save this as a plan of your own first.")
    if reason := step_refusal(studio.plan, step):
        raise InputError(reason)
    pin = Pin(step, lap, studio.plan.by_id[step].tool, value_of(value, "The pinned output"))
    with studio.debug.changing() as setup:
        setup.pins = [*(each for each in setup.pins if each.key != pin.key), pin]


def _unpin(studio: Studio, keys: list[str]) -> None:
    with studio.debug.changing() as setup:
        setup.pins = [each for each in setup.pins if each.key not in keys]


def _fix_rule(studio: Studio, step: str, rule: int, was: Json, when: Json) -> None:
    """Give a rule another condition, if it still has the one that the run tested."""
    editor, known = studio.editing, studio.plan.by_id.get(step)
    if known is None or rule >= len(known.rules) or conditions.expand(known.rules[rule].when) != conditions.expand(was):
        raise InputError("That rule has changed since this run. Fork or run the plan to see what it does now.")
    rules = rules_of(editor.document["steps"][known.position])
    rules[rule] = {**rules[rule], "when": when}
    editor.apply({"op": "set_rules", "step": step, "rules": rules})


def _view(studio: Studio) -> Json:
    debug, plan = studio.debug, studio.plan
    stops = sorted(debug.breakpoints(plan), key=lambda each: (plan.by_id[each["step"]].position, each["at"] == "after"))
    return {
        "breakpoints": [
            {"step": each["step"], "at": each["at"], "condition": label_of(each["when"]) if each["when"] else ""}
            for each in stops
        ],
        "pause_on_failure": debug.setup.pause_on_failure,
        "pins": [{"key": pin.key, "step": pin.step, "lap": pin.lap, "value": pin.value} for pin in debug.pins(plan)],
        "looped": [step for step, loops in studio.structure.loops_around.items() if loops],
    }


INTENTIONS: dict[str, Handler] = {
    "debug": _debug,
    "set_breakpoint": _set_breakpoint,
    "clear_breakpoints": _clear_breakpoints,
    "pause_on_failure": _pause_on_failure,
    "go_on": _go_on,
    "set_output": _set_output,
    "set_args": _set_args,
    "pin": _pin,
    "unpin": _unpin,
    "fix_rule": _fix_rule,
}
PARTS = {"debug": Part(_view, key=lambda studio: (studio.structure, studio.debug, studio.debug.changes))}
