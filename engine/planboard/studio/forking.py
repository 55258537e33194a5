"""Going on from a run's evidence: a fork of it, or one step tried alone."""

from collections.abc import Mapping

from typing_extensions import TypedDict

from ..plan.errors import PlanboardError
from ..plan.model import Document
from ..plan.values import Json, as_text
from ..run.host.trial import try_step
from ..run.model.events import Mark
from ..run.model.paths import exact_name, general_name, segments, stands_for
from ..run.model.records import Run, StepRecord
from ..runtime.inputs import parse_inputs
from ..tools.loop import submit
from .state import Handler, Part, Studio, Trial
from .typed import Typed, value_of


class TrialView(TypedDict):
    """With neither a record nor a refusal, the try is under way."""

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
    """With the plan, inputs and pins as they are shown.

    `step`, which may be a child's path, gets `output`, or without one is called again.
    """
    old, document = studio.shown_run, studio.runnable()
    outputs, rerun = {}, []
    if step:
        in_lap = exact_name((step, lap))
        in_any_lap = in_lap.rpartition("@")[0]
        if output is None:
            rerun = [in_any_lap]
        else:
            has_laps = "/" in step or studio.structure.loops_around.get(step)
            outputs[in_lap if has_laps else in_any_lap] = value_of(output, "The output")

    def stands(pin: str) -> bool:
        """A pin gives way to what is asked of its step, or of a step that its step owns."""
        if studio.inner.refusal(studio.plan, pin):
            return False
        if step is None:
            return True
        depth = pin.count("/") + 1
        if depth <= step.count("/"):
            owner = segments(step)[depth - 1]
            return not stands_for(pin, ("/".join([*step.split("/")[: depth - 1], owner.id]), owner.lap or 1))
        if rerun:
            return not stands_for(pin, (step, segments(pin)[-1].lap or 1))
        return pin not in outputs and not (step in outputs and general_name(pin) == step)

    pinned = studio.debug.pinned(studio.plan)
    marks: dict[str, Mark] = dict.fromkeys(pinned, "pinned")
    run_id = studio.runner.fork(
        old.id,
        document=document,
        inputs=_inputs(studio, document, inputs),
        outputs=outputs,
        rerun=rerun,
        pins={key: value for key, value in (_given(studio, old) | pinned).items() if stands(key)},
        failures={key: error for key, error in old.setup["failures"].items() if stands(key) and key not in pinned},
        pin_marks=marks,
        name=studio.name,
        origin="app",
        pace=pace,
    )
    studio.show_run(run_id)


def _inputs(studio: Studio, document: Document, typed: Mapping[str, str]) -> dict[str, Json]:
    """Those of the form. One that reads as it did in the old run keeps its value, which need not have been text."""
    before, defaults = studio.shown_run.setup["inputs"], studio.plan.inputs
    same = {name: before[name] for name in defaults if name in before and typed.get(name) == as_text(before[name])}
    changed = {name: text for name, text in typed.items() if name in defaults and name not in same}
    return defaults | same | parse_inputs(document, changed)


def _given(studio: Studio, old: Run) -> dict[str, Json]:
    """The old run's given outputs, less the Studio's own pins, which may have been taken off since."""
    setup = old.setup
    if studio.editor is None or setup["origin"] != "app":
        return setup["pins"]
    return {key: value for key, value in setup["pins"].items() if setup["pin_marks"].get(key, "pinned") != "pinned"}


def _try_step(studio: Studio, step: str, lap: int | None) -> None:
    studio.require_consent()
    run = studio.runner.load(studio.shown_run.id)  # a copy, as the shown one may change meanwhile
    studio.end_trial()
    studio.trial = Trial(step, lap, submit(try_step(studio.runner.toolbox, run, studio.document, step, lap)))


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
PARTS = {"trial": Part(_trial, key=lambda studio: (studio.trial, is_trying(studio)))}
