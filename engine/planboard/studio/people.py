"""What waits for a person, and their answers."""

from typing_extensions import TypedDict

from ..plan.errors import StorageError
from ..plan.values import Json
from ..run.core.changes import structure_of
from ..run.host import answers
from ..run.host.reviews import is_review
from ..run.inspect.previews import WAIT
from ..run.inspect.readers import Readers
from ..run.model.waits import OpenWait, open_waits
from ..runtime.attempts import Wait
from .state import Handler, Part, Studio
from .typed import Typed, corrected

_LISTED = 50


class WaitView(Wait):
    run: str
    label: str
    """Its step and item, after the steps that own it."""
    path: str
    lap: int
    inner_plan: str | None
    warning: str | None
    is_review: bool
    """Whether it holds a planner's round."""
    cautions: dict[str, str]
    """For an argument, the later steps that a correction of it would not reach."""


class WaitsView(TypedDict):
    listed: list[WaitView]
    count: int


class LeftWaiting(TypedDict):
    run: str
    created: float
    inputs: dict[str, str]


def _open(studio: Studio) -> list[OpenWait]:
    return open_waits(studio.run) if studio.run else []


def _approve(studio: Studio, run: str, wait: str, approve: bool, changes: dict[str, Typed]) -> None:
    waiting = answers.by_id(_open(studio), run, wait)
    reply = answers.approval(waiting, corrected({}, changes)) if approve else answers.REJECTION
    answers.send(studio.runner, [(waiting, reply)], studio.person)


def _answer(studio: Studio, run: str, wait: str, answer: Json) -> None:
    answers.send(studio.runner, [(answers.by_id(_open(studio), run, wait), {"answer": answer})], studio.person)


def _waits(studio: Studio) -> WaitsView:
    waits = _open(studio)
    return WaitsView(listed=_view_waits(studio, waits), count=len(waits))


def _waits_at(studio: Studio, path: str) -> list[WaitView]:
    """For a step whose waits come after those that are listed."""
    return _view_waits(studio, [each for each in _open(studio) if each.prefix + each.step == path])


def _view_waits(studio: Studio, waits: list[OpenWait]) -> list[WaitView]:
    if studio.run is None:
        return []
    readers = Readers(studio.run, lambda frame: structure_of(frame, studio.inner))
    return [_view_wait(each, readers, is_review(studio.run, each)) for each in waits[:_LISTED]]


def _view_wait(each: OpenWait, readers: Readers, is_review: bool) -> WaitView:
    return {
        **each.wait,
        "run": each.run,
        "label": each.label,
        "path": each.prefix + each.step,
        "lap": each.lap,
        "inner_plan": each.plan if each.prefix else None,
        "warning": answers.AGAIN if each.wait.get("again") else None,
        "is_review": is_review,
        "cautions": readers.cautions(each),
    }


def _left_waiting(studio: Studio) -> list[LeftWaiting]:
    """The plan's other runs that wait, so that starting a new one does not lose sight of them."""
    if studio.editor is None:
        return []
    try:
        runs = studio.runner.runs(name=studio.editor.name, status="waiting", limit=_LISTED)
    except StorageError:  # the plan can be edited all the same, and Run will say what is wrong
        return []
    return [
        LeftWaiting(run=each.run, created=each.created, inputs=each.inputs)
        for each in runs
        if not each.parent and not (studio.run and studio.run.id == each.run)
    ]


INTENTIONS: dict[str, Handler] = {"approve": _approve, "answer": _answer, "waits_at": _waits_at}
PARTS = {
    "waits": Part(_waits, places={"listed": WAIT}),
    "left_waiting": Part(_left_waiting, key=lambda studio: tuple(studio.address.items())),
}
