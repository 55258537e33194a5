"""Setting pins, and where each stands in the run that is shown."""

from dataclasses import replace
from uuid import uuid4

from typing_extensions import TypedDict

from ..plan.errors import InputError
from ..plan.files import files_in
from ..plan.values import Json
from ..run.model.paths import covers, segments, split, stands_for
from ..run.model.pins import items_named, place_in
from ..store.debug_setup import DebugSetup, Pin
from .state import Studio
from .typed import Typed, value_of


class PinView(TypedDict):
    key: str
    step: str
    lap: int | None
    """None for every lap. It and `step` give the place of the pin's item in the run that is shown."""
    value: Json
    has_lapsed: bool
    """The run has ended without that item."""


def set_pin(studio: Studio, step: str, lap: int | None, value: Typed, replaces: str | None = None) -> None:
    """It takes the place of the pin `replaces`, and of those for single laps or items that would overrule it."""
    if studio.editor is None:
        raise InputError("Pins belong to a saved plan. Save this as a plan of your own first.")
    if reason := studio.inner.refusal(studio.plan, step):
        raise InputError(reason)
    pin = Pin(step, lap, _tool_of(studio, step), value_of(value, "The pinned output"))
    walked = studio.run.walk() if studio.run and lap else ()
    if any(stands_for(pin.key, frame.key(record)) and frame.overlaps for frame, record in walked):
        raise InputError("Its laps may come in another order next time. Pin every lap, or edit this one's output.")
    with studio.debug.changing() as setup:
        shown = {each.key: _as_shown(studio, each) or each for each in setup.pins}
        changed = shown.pop(replaces or "", None)
        if changed and changed.key == pin.key:
            pin.items = changed.items
        elif studio.run:
            pin.items = items_named(studio.run, pin.key)
        setup.pins = [*(each for each in shown.values() if not covers(pin.key, each.key)), pin]
        _keep_files(studio, setup)


def _as_shown(studio: Studio, pin: Pin) -> Pin | None:
    """At the place that its item has in the run that is shown. None if that run has not come to the item."""
    if not (place := place_in(studio.run, pin.key, pin.items) if studio.run else pin.key):
        return None
    own = segments(place)[-1]
    return replace(pin, step=split(place)[0] + own.id, lap=own.lap)


def view(studio: Studio, pin: Pin) -> PinView:
    shown, is_done = _as_shown(studio, pin), studio.run is not None and studio.run.status == "done"
    step, lap = (shown or pin).step, (shown or pin).lap
    return PinView(key=pin.key, step=step, lap=lap, value=pin.value, has_lapsed=is_done and shown is None)


def _tool_of(studio: Studio, name: str) -> str:
    """Only a run can tell that of a child whose plan is chosen as it runs."""
    if step := studio.inner.step_named(studio.plan, name):
        return step.tool
    walked = studio.run.walk() if studio.run else ()
    return next((record["tool"] for frame, record in walked if stands_for(name, frame.key(record))), "")


def unpin(studio: Studio, keys: list[str]) -> None:
    with studio.debug.changing() as setup:
        setup.pins = [each for each in setup.pins if each.key not in keys]
        _keep_files(studio, setup)


def _keep_files(studio: Studio, setup: DebugSetup) -> None:
    """A pin may come from a step that only wrote a file's value, so it holds no file that the run did not."""
    if (named := {file["$file"] for pin in setup.pins for file in files_in(pin.value)}) or setup.holder:
        files, setup.holder = studio.runner.files, setup.holder or f"pins {uuid4().hex}"
        held = {*files.held_by(setup.holder), *(files.held_by(studio.run.id) if studio.run else ())}
        files.keep(setup.holder, named & held)


def stage(studio: Studio) -> tuple[object, ...]:
    """It changes with the pins, and as the run in which their items are looked up starts, holds and ends."""
    has_items = any(pin.items for pin in studio.debug.setup.pins)
    return studio.debug.changes, *((studio.run.id, studio.run.status) if studio.run and has_items else ())
