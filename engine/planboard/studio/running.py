"""Starting a run, steering it, and following it."""

from ..plan.errors import InputError
from ..plan.model import Document, written_steps
from ..plan.values import Json
from ..run.inspect.view import view_setup
from ..runtime.inputs import parse_inputs
from .planning_job import uncounted_planning
from .state import Handler, Part, Studio

_FOR_PEOPLE = ("name", "description", "output")


def start(studio: Studio, inputs: dict[str, str], pace: float, **options: Json) -> None:
    """Run what is shown, with the inputs as typed. `options` are those of `Runner.start`."""
    if not (studio.editor or studio.run):
        raise InputError("There is no plan to run yet.")
    document, name = studio.runnable(), studio.name
    planning = uncounted_planning(studio.store, name) if studio.editor else []
    run_id = studio.runner.start(
        document,
        parse_inputs(document, {key: text for key, text in inputs.items() if key in studio.plan.inputs}),
        name=name,
        origin="app",
        pace=pace,
        pins=studio.debug.pinned(studio.plan),
        planning=planning,
        **options,
    )
    if planning:
        studio.store.planning_path(name).unlink(missing_ok=True)
    studio.planning = None
    studio.show_run(run_id)


def _streams(studio: Studio) -> Json:
    return studio.runner.streams(studio.run.id) if studio.run and studio.run.status == "running" else {}


def feed(studio: Studio, seen: Json) -> Json:
    """The events that a browser lacks, which has `seen` some run up to some event."""
    if (run := studio.run) is None:
        return None
    known = seen is not None and seen["id"] == run.id
    after = seen["seq"] if known else 0
    events = studio.runner.events(run.id, after) if after < run.seq else []
    return {"id": run.id, "setup": None if known else view_setup(run), "after": after, "events": events}


def _command(studio: Studio, command: dict[str, Json]) -> None:
    if studio.run:
        studio.runner.send(studio.run.id, command | {"by": studio.person})


def _changes(studio: Studio) -> Json:
    """How the plan differs in meaning from the run's copy of it."""
    if studio.run is None:
        return {"any": False, "steps": []}
    ran = studio.run.setup["plan"]
    then, now = _meanings(ran), _meanings(studio.document)
    return {
        "any": then != now or ran.get("result") != studio.document.get("result"),
        "steps": [step_id for step_id in now if now[step_id] != then.get(step_id)],
    }


def _meanings(document: Document) -> dict[str, Json]:
    return {
        step_id: {key: value for key, value in step.items() if key not in _FOR_PEOPLE}
        for step_id, step in written_steps(document).items()
    }


INTENTIONS: dict[str, Handler] = {"run": start, "command": _command}
PARTS = {
    "setup": Part(lambda studio: studio.runner.toolbox.missing_setup(studio.plan) if studio.editor else []),
    "changes": Part(_changes, key=lambda studio: (studio.structure, studio.run and studio.run.id)),
    "streams": Part(_streams),
}
