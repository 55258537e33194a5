"""Keep as plan: what a planner or an agent did in a run, as ordinary steps."""

from collections.abc import Callable

from ...plan.edits.draft import WorkingCopy
from ...plan.edits.naming import rewrite_plan
from ...plan.errors import InputError
from ...plan.model import ITEM, Document, written_steps
from ...plan.read import read_plan
from ...plan.signature import Catalog
from ...plan.structure import Structure
from ...plan.values import Json, quote
from ..model.paths import segments, stands_for
from ..model.records import Frame, Run, StepRecord
from .kept_steps import KeptSteps

KEEPABLE = ("planner", "agent")
_FOR_ALL_STEPS = ("for_each", "on_error", "join", "approve", "retries", "timeout", "disabled")
"""Keys that must go on holding for all the steps together, which then become a group."""


def kept_plan(
    run: Run,
    name: str | None,
    catalog: Catalog,
    into: Document | None = None,
    tell: Callable[[str], None] = lambda note: None,
) -> Document:
    """`into`, or the run's plan, with the step's calls in its place. A child step gives a plan of its calls alone.

    `name` may be left out if the run has one such step. `tell` takes what a person should check. Raises InputError.
    """
    frame, record, item = _find(run, name)
    ran = Structure.of(frame.plan, catalog)
    step = ran.steps[record["id"]]
    if frame.prefix:
        kept = KeptSteps(run, frame, record, item, ran, taken=ran.names_at(step).all)
        inputs = {"item_" if each == ITEM else each: value for each, value in kept.values.items()}
        return _renamed_item({"inputs": inputs, "steps": kept.steps((), tell)}, kept, catalog)
    draft = WorkingCopy(frame.plan if into is None else into, catalog)
    now, was = written_steps(draft.document).get(step.id), written_steps(frame.plan)[step.id]
    if now is None or any(now.get(key) != was.get(key) for key in ("tool", "args", "for_each")):
        raise InputError(f"{step.id} has changed since this run. Run it again, or keep its steps as a new plan.")
    structure = draft.structure
    kept = KeptSteps(run, frame, record, item, ran, taken=structure.names_at(structure.steps[step.id]).all)
    rewrite_plan(draft, structure.names.all | kept.ids, {})
    now, at = draft.step(step.id), draft.index(step.id)
    own = {key: value for key, value in now.items() if key not in ("tool", "args")}
    is_led_to = structure.routed_from[step.id] or structure.loops_around[step.id] or step.id in structure.waits
    if is_led_to or any(now.get(key) for key in _FOR_ALL_STEPS):
        *calls, last = kept.steps((), tell)
        steps = [own | {"steps": [*calls, last | {"id": kept.free_id("answer")}]}]
    else:
        *calls, last = kept.steps(structure.needs[step.id], tell)
        named = {key: own.pop(key) for key in ("id", "name", "description", "output") if key in own}
        steps = [*calls, last | named | {key: value for key, value in own.items() if key != "depends_on"}]
        draft.set("layout", None)  # the new cards have no place in it
    draft.set("steps", [*draft.steps[:at], *steps, *draft.steps[at + 1 :]])
    return draft.document


def _renamed_item(document: Document, kept: KeptSteps, catalog: Catalog) -> Document:
    """`item` cannot be the input of a plan that has a `for_each`."""
    if ITEM not in kept.values:
        return document
    draft = WorkingCopy(document | {"inputs": kept.values}, catalog)
    rewrite_plan(draft, {*document["inputs"], *read_plan(document)[0].by_id}, {ITEM: "item_"})
    return draft.document | {"inputs": document["inputs"]}


def _find(run: Run, name: str | None) -> tuple[Frame, StepRecord, str]:
    """Of several laps the last, and of several items the first, unless the name says which."""
    parents = [(frame, each) for frame, each in run.walk() if each["tool"] in KEEPABLE and run.children(frame, each)]
    paths = list(dict.fromkeys(frame.key(each)[0] for frame, each in parents))
    if not parents:
        raise InputError(f"No planner or agent has made a call in run {run.id}.")
    item = segments(name)[-1].item if name else ""
    if name:
        step = name.removesuffix(f".{item}") if item else name
        parents = [(frame, each) for frame, each in parents if stands_for(step, frame.key(each))]
    if not parents or (name is None and len(paths) > 1):
        lack = f"{quote(name)} is no planner or agent that ran." if name else "Name the step to keep."
        raise InputError(f"{lack} This run has {', '.join(paths[:8])}.")
    frame, record = parents[-1]
    if record["status"] in ("running", "waiting", "paused"):
        raise InputError(f"{record['id']} has not ended yet.")
    items: list[Json] = [each.item for each in run.children(frame, record)]
    if item and item not in items:
        raise InputError(f"{record['id']} made no call for item {item}.")
    return frame, record, item or items[0]
