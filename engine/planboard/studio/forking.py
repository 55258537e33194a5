"""Going on from a run's evidence: a fork of it, or one step tried alone."""

from collections.abc import Mapping

from typing_extensions import TypedDict

from ..plan.chat import HISTORY
from ..plan.errors import PlanboardError
from ..plan.model import Document
from ..plan.values import Json, as_text
from ..run.host.trial import try_step
from ..run.inspect.previews import RECORD
from ..run.model.paths import exact_name
from ..run.model.pins import items_named, typed_pins
from ..run.model.records import Run, StepRecord
from ..runtime.inputs import parse_inputs
from ..tools.loop import submit
from .debug_state import own_pins
from .state import Handler, Part, Studio, Trial
from .typed import Typed, value_of


class TrialView(TypedDict):
    """A try of one step as the page shows it. With neither a record nor a refusal, the try is under way."""

    step: str
    lap: int | None
    record: StepRecord | None
    refusal: str | None


def _fork(
    studio: Studio,
    inputs: dict[str, str],
    pace: float,
    step: str | None = None,
    lap: int = 1,
    output: Typed | None = None,
) -> None:
    """With the plan, inputs, pins and breakpoints as they are shown.

    `step`, which may be a child's path, gets `output`, or without one is called again from that lap on.
    """
    old, document = studio.shown_run, studio.runnable()
    named = [exact_name((step, lap))] if step else []
    pinned = studio.debug.pinned(studio.plan)
    controls = studio.debug.controls(studio.plan)
    is_debugging = controls["breakpoints"] or old.state["pause_on_failure"]

    def standing(given: dict[str, Json]) -> dict[str, Json]:
        return {
            key: each for key, each in given.items() if not (key in pinned or studio.inner.refusal(studio.plan, key))
        }

    run_id = studio.runner.fork(
        old.id,
        document=document,
        inputs=_inputs(studio, document, inputs),
        outputs={name: value_of(output, "The output") for name in named if output},
        rerun=[] if output else named,
        pins=standing(_given(studio, old)) | pinned,
        failures=standing(old.setup["failures"]),
        pin_marks=dict.fromkeys(pinned, "pinned"),
        pinned_items=studio.debug.pinned_items(studio.plan) | {name: items_named(old, name) for name in named},
        files_of=[studio.debug.setup.holder],
        name=studio.name,
        origin="app",
        pace=pace,
        budget=studio.budget,
        **(controls if is_debugging else {}),
    )
    studio.show_run(run_id)


def _inputs(studio: Studio, document: Document, typed: Mapping[str, str]) -> dict[str, Json]:
    """Those of the form. One that reads as it did in the old run keeps its value, which need not have been text."""
    before, defaults = studio.shown_run.setup["inputs"], studio.plan.inputs
    same = {name: before[name] for name in defaults if name in before and typed.get(name) == as_text(before[name])}
    changed = {name: text for name, text in typed.items() if name in defaults and name not in same}
    if chat := studio.plan.chat:  # the form has no field for these
        same |= {name: before[name] for name in (chat.input, HISTORY, *chat.supplied) if name in before}
    return defaults | same | parse_inputs(document, changed)


def _given(studio: Studio, old: Run) -> dict[str, Json]:
    """The old run's pins, less typed outputs and the Studio's own pins, which may have been taken off since."""
    left_out = {*typed_pins(old.setup), *(own_pins(old) if studio.editor else ())}
    return {key: value for key, value in old.setup["pins"].items() if key not in left_out}


def _try_step(studio: Studio, step: str, lap: int | None) -> None:
    studio.require_consent()
    run = studio.runner.load(studio.shown_run.id)  # a copy, as the shown one may change meanwhile
    studio.end_trial()
    files = studio.runner.files.of_run(run.id)
    studio.trial = Trial(
        step, lap, submit(try_step(studio.runner.toolbox, run, studio.document, step, lap, files=files))
    )


def _trial(studio: Studio) -> TrialView | None:
    if (trial := studio.trial) is None:
        return None
    view = TrialView(step=trial.step, lap=trial.lap, record=None, refusal=None)
    try:
        view["record"] = trial.outcome.result() if trial.outcome.done() else None
    except PlanboardError as error:
        view["refusal"] = str(error)
    return view


def is_trying(studio: Studio) -> bool:
    return studio.trial is not None and not studio.trial.outcome.done()


INTENTIONS: dict[str, Handler] = {"fork": _fork, "try_step": _try_step, "end_trial": Studio.end_trial}
PARTS = {"trial": Part(_trial, key=lambda studio: (studio.trial, is_trying(studio)), places={"record": RECORD})}
