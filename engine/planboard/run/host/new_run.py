"""A new run before it is stored: its plan, inputs and options, checked."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from ...plan.check.passed import examine_once
from ...plan.errors import InputError
from ...plan.files import File
from ...plan.model import Document, Plan
from ...plan.problems import refuse_errors
from ...plan.read import read_plan
from ...plan.secrets import secret_problems
from ...plan.structure import Structure
from ...plan.values import Json, identical
from ...runtime.given import plain_json
from ...runtime.input_files import take_files
from ...runtime.inputs import complete_inputs
from ...store.turns import NewTurn
from ...tools.context import Exchange
from ...tools.files import MemoryFiles
from ...tools.services.secrets import Secrets
from ...tools.toolbox import Toolbox
from ..model.breakpoints import tool_refusal
from ..model.budgets import Budget, checked_budget
from ..model.commands import read_command
from ..model.events import Breakpoint, Mark, RunEvent, RunState
from ..model.paths import covers, general_name
from ..model.pins import items_named, items_of, typed_pins
from ..model.records import Run, RunSetup
from ..model.refusals import InnerPlanOf, breakpoints_refusal, step_refusal
from .inner_plans import InnerPlans


class Options(TypedDict, total=False):
    """The options of a new run. RunSetup and RunState describe those that have no note here."""

    run_id: str
    """If there already is a run with this id, no other is made."""
    queue: bool
    """Whether workers run it, or this process. By default workers do, if one is alive."""
    name: str
    origin: str
    pins: Mapping[str, Json] | None
    failures: Mapping[str, str]
    pin_marks: Mapping[str, Mark]
    pinned_items: Mapping[str, list[Json]]
    answers: Mapping[str, Json] | None
    planning: Sequence[Exchange]
    files_of: Sequence[str]
    """The runs, or other holders, whose files it holds too. A fork holds those of its original in any case."""
    turn: NewTurn
    """Its place in a conversation, which `Conversations` works out. A fork has none."""
    fork_of: str | None
    rerun: Sequence[str]
    batch: str | None
    model: str | None
    pace: float
    breakpoints: Sequence[Breakpoint]
    pausing: bool
    pause_on_failure: bool
    run_to: str | None
    budget: Budget | None
    """A limit that it leaves out is that of the workspace's settings."""


@dataclass(frozen=True)
class NewRun:
    run: Run
    first: RunEvent
    structure: Structure
    """What the check worked out."""
    files: list[File]
    """Those that its inputs give it."""
    contents: dict[str, bytes]
    """By id, the bytes of those that were given as paths or bytes."""


def prepare_run(toolbox: Toolbox, document: Document, inputs: Mapping[str, Json], options: Options) -> NewRun:
    """Raises InputError."""
    document = plain_json(document, "The plan")
    _refuse_secrets(toolbox.secrets, document, inputs, options)  # first, or another refusal might quote one
    structure, problems = examine_once(document, toolbox.catalog())
    refuse_errors(problems)
    plan, answers = structure.plan, options.get("answers")
    new = MemoryFiles()
    inputs, files = take_files(plan.inputs, plan.form, inputs, toolbox.workspace.docs, new.add)
    setup = RunSetup(
        plan=document,
        inputs=complete_inputs(plan, inputs),
        name=options.get("name", ""),
        pins=_plain_pins(options.get("pins") or {}),
        failures=_plain_pins(options.get("failures", {})),
        pin_marks=dict(options.get("pin_marks", {})),
        pinned_items=dict(options.get("pinned_items", {})),
        origin=options.get("origin", "api"),
        parent=None,
        fork_of=options.get("fork_of"),
        rerun=list(options.get("rerun", ())),
        batch=options.get("batch"),
        answers=None if answers is None else plain_json(dict(answers), "An answer"),
        planning=toolbox.redact(list(options.get("planning", ()))),
    )
    if model := options.get("model"):
        setup["model"] = model
    run = Run(options.get("run_id") or secrets.token_hex(6), setup)
    inner = InnerPlans(toolbox).plan_of
    first: RunEvent = {
        "seq": 1,
        "at": time.time(),
        "type": "run",
        "status": "queued",
        **_controls(structure, options, inner),
    }
    default = toolbox.settings.tables.budget
    budget = Budget(tokens=default.tokens, cost=default.cost) | checked_budget(options.get("budget") or {})
    if any(limit is not None for limit in budget.values()):
        first["budget"] = budget
    return NewRun(run, first, structure, files, new.contents)


def _refuse_secrets(known: Secrets, document: Document, inputs: Mapping[str, Json], options: Options) -> None:
    refuse_errors(secret_problems(document, known.find(document)))
    given = {
        "An input": inputs,
        "A pinned value": options.get("pins"),
        "A pinned failure": options.get("failures"),
        "An answer": options.get("answers"),
    }
    for subject, values in given.items():
        known.refuse(dict(values or {}), subject)
    known.refuse(list(options.get("breakpoints", ())), "A breakpoint")
    known.refuse(options.get("name"), "The plan's name")


def inherited(
    original: Run, document: Document, outputs: Mapping[str, Json], options: Options
) -> tuple[dict[str, Json], Options]:
    """The inputs and options of a fork that runs `document`, with `outputs` given.

    An output that was typed for the old run is not handed down. It is reused as any other, while its arguments stay.
    """
    old, plan = original.setup, read_plan(document)[0]
    old_defaults = read_plan(old["plan"])[0].inputs
    # An input that was left at its default follows a changed default.
    kept = {
        name: value
        for name, value in old["inputs"].items()
        if name in plan.inputs and (not identical(value, old_defaults[name]) or plan.inputs[name] is None)
    }
    replaced = {*outputs, *options.get("rerun", ())}
    pins, failures = (
        {key: value for key, value in each.items() if key not in typed_pins(old) and _stands(key, plan, replaced)}
        for each in (old["pins"], old["failures"])
    )
    if (given := options.get("pins")) is not None:
        pins, failures = dict(given), {}
    handed_down = [key for key in (*old["pins"], *old["failures"]) if key not in outputs and key in (*pins, *failures)]
    items = {key: items_of(original, key) or items_named(original, key) for key in handed_down}
    marks: dict[str, Mark] = {
        **{key: mark for key, mark in old["pin_marks"].items() if mark != "edited"},
        **options.get("pin_marks", {}),
        **dict.fromkeys(outputs, "edited"),
    }
    merged: Options = {"name": old["name"], "answers": old["answers"], "failures": failures, **options}
    pins = {key: value for key, value in pins.items() if not any(covers(each, key) for each in outputs)}
    merged.update({"pins": {**pins, **outputs}, "pin_marks": marks, "fork_of": original.id})
    merged["pinned_items"] = {**items, **options.get("pinned_items", {})}
    merged.setdefault("model", old.get("model"))  # the outputs that it reuses are that model's
    merged["budget"] = original.state.get("budget", {}) | checked_budget(options.get("budget") or {})
    return kept, merged


def _stands(pin: str, plan: Plan, replaced: set[str]) -> bool:
    """Whether a fork keeps a pin. Something given for a child takes off the pins on the steps that own it."""
    name = general_name(pin)
    is_replaced = name in replaced or any(general_name(each).startswith(f"{name}/") for each in replaced)
    return not is_replaced and step_refusal(plan, pin) is None


def _plain_pins(pins: Mapping[str, Json]) -> dict[str, Json]:
    return {name: plain_json(value, f"The value for {name}") for name, value in pins.items()}


def _controls(structure: Structure, options: Options, inner: InnerPlanOf) -> RunState:
    plan = structure.plan
    controls = RunState(
        pace=options.get("pace", 0.0),
        breakpoints=list(options.get("breakpoints", ())),
        pausing=options.get("pausing", False),
        pause_on_failure=options.get("pause_on_failure", False),
        run_to=options.get("run_to"),
    )
    read_command({"do": "pace", "seconds": controls["pace"]})
    read_command({"do": "breakpoints", "breakpoints": controls["breakpoints"]})
    named = [*(options.get("pins") or ()), *options.get("failures", ()), *options.get("rerun", ()), controls["run_to"]]
    reasons = [breakpoints_refusal(plan, controls["breakpoints"], inner)]
    reasons += [tool_refusal(each["step"], structure.catalog) for each in controls["breakpoints"]]
    reasons += [step_refusal(plan, str(each), inner) for each in named if each is not None]
    if reason := next(filter(None, reasons), None):
        raise InputError(reason)
    return controls
