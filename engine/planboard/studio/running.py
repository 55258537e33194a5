"""Starting a run, steering it, and following it."""

from collections.abc import Iterable
from functools import partial

from typing_extensions import TypedDict

from ..plan.chat import Chat
from ..plan.errors import InputError
from ..plan.exposure import ExposureView
from ..plan.values import Json
from ..run.core.changes import affected, affected_inside, changed_steps, has_other_result, has_same_plans, structure_of
from ..run.model.commands import Command
from ..run.model.records import FINISHED
from ..runtime.inputs import parse_inputs
from ..tools.context import Stream
from .chat_state import Place
from .planning_job import uncounted_planning
from .state import Handler, Part, Studio


class OutOfDate(TypedDict):
    """What the plan's changes since the run can affect."""

    any: bool
    steps: list[str]
    by_input: dict[str, list[str]]
    """The steps that another value of each input can affect. Only the browser knows what is typed."""


def start(studio: Studio, inputs: dict[str, str], pace: float, place: Place | None = None, **options: Json) -> None:
    """Run what is shown, with the inputs as typed. `options` are those of `Runner.start`.

    With no `place`, a conversation's run stands in for the turn that is shown, in a branch of its own.
    """
    if not (studio.editor or studio.run):
        raise InputError("There is no plan to run yet.")
    document, name = studio.runnable(), studio.name
    planning = uncounted_planning(studio.store, name) if studio.editor else []
    given = parse_inputs(document, {key: text for key, text in inputs.items() if key in studio.plan.inputs})
    if studio.plan.chat and not place:
        given = _asked_again(studio, studio.plan.chat, given)
        place = studio.chat.place_of(name, studio.run) if studio.editor else None
    start_run = partial(studio.chat.start, name, place) if place else studio.runner.start
    run_id = start_run(
        document,
        given,
        name=name,
        origin="app",
        pace=pace,
        pins=studio.debug.pinned(studio.plan),
        pinned_items=studio.debug.pinned_items(studio.plan),
        files_of=[studio.debug.setup.holder],
        planning=planning,
        budget=studio.budget,
        **options,
    )
    if planning:
        studio.store.planning_path(name).unlink(missing_ok=True)
    studio.planning = None
    studio.show_run(run_id)


def _asked_again(studio: Studio, chat: Chat, given: dict[str, Json]) -> dict[str, Json]:
    """The form leaves out what stands at its default, and has what earlier turns supplied only as text."""
    before = studio.run.setup["inputs"] if studio.run else {}
    defaults = {name: value for name, value in studio.plan.inputs.items() if value is not None and name != chat.input}
    return defaults | given | {name: before[name] for name in chat.supplied if name in before}


def _run(studio: Studio, inputs: dict[str, str], pace: float) -> None:
    start(studio, inputs, pace)


def _command(studio: Studio, command: Command) -> None:
    if studio.run:
        studio.runner.send(studio.run.id, {**command, "by": studio.person})


def _allow(studio: Studio, shown: ExposureView) -> None:
    studio.consent.allow(studio.document, shown)


def _setup(studio: Studio) -> list[str]:
    return studio.runner.toolbox.missing_setup(studio.plan) if studio.editor else []


def _streams(studio: Studio) -> dict[str, Stream]:
    return studio.runner.streams(studio.run.id) if studio.run and studio.run.status == "running" else {}


def _changes(studio: Studio) -> OutOfDate:
    if (run := studio.run) is None:
        return OutOfDate(any=False, steps=[], by_input={})
    then, now, records = structure_of(run.root, studio.inner), studio.structure, run.records.values()
    downstream = affected(then, now)

    def following(steps: Iterable[str], *inputs: str) -> list[str]:
        return [*(steps := downstream(steps)), *affected_inside(then, now, inputs, steps)]

    by_input = {name: following(now.readers_of(name), name) for name in now.plan.inputs}
    if studio.editor is None:  # a stored run is drawn from its own copies, whatever has become of the files
        return OutOfDate(any=False, steps=[], by_input=by_input)
    changed = changed_steps(then, now, records if run.status in FINISHED else ())
    calls = ((record, item) for record in records for item in record["calls"])
    changed |= {each["id"] for each, item in calls if not has_same_plans(run, run.root, each, item, studio.inner)}
    changed |= studio.debug.repinned(studio.plan, run)
    return OutOfDate(any=bool(changed) or has_other_result(then, now), steps=following(changed), by_input=by_input)


def _changes_key(studio: Studio) -> object:
    run = studio.run
    shown = run and (run.id, run.status in FINISHED, len(run.plans))
    return studio.structure, studio.inner.changes, studio.debug, studio.debug.changes, shown


INTENTIONS: dict[str, Handler] = {"run": _run, "command": _command, "allow": _allow}
PARTS = {"setup": Part(_setup), "changes": Part(_changes, key=_changes_key), "streams": Part(_streams)}
