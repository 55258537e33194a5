"""What waits for a person, and their answers."""

from ..plan.errors import StorageError
from ..plan.values import Json
from ..run.host import answers
from ..run.model.waits import OpenWait, open_waits
from .state import Handler, Part, Studio
from .typed import Typed, corrected

_LISTED = 50


def _open(studio: Studio) -> list[OpenWait]:
    return open_waits(studio.run) if studio.run else []


def _approve(studio: Studio, run: str, wait: str, approve: bool, changes: dict[str, Typed]) -> None:
    waiting = answers.by_id(_open(studio), run, wait)
    reply = answers.approval(waiting, corrected({}, changes)) if approve else answers.REJECTION
    answers.send(studio.runner, [(waiting, reply)], studio.person)


def _answer(studio: Studio, run: str, wait: str, answer: Json) -> None:
    answers.send(studio.runner, [(answers.by_id(_open(studio), run, wait), {"answer": answer})], studio.person)


def _waits(studio: Studio) -> Json:
    waits = _open(studio)
    listed = [
        {
            **each.wait,
            "run": each.run,
            "label": each.label,
            "lap": each.lap,
            "warning": answers.AGAIN if each.wait.get("again") else None,
            "card": (each.within or each.step).partition("/")[0].partition(".")[0],
            "inner_plan": each.plan if each.within else None,
        }
        for each in waits[:_LISTED]
    ]
    return {"listed": listed, "count": len(waits)}


def _left_waiting(studio: Studio) -> Json:
    """The plan's other runs that wait, so that starting a new one does not lose sight of them."""
    if studio.editor is None:
        return []
    try:
        runs = studio.runner.runs(name=studio.editor.name, status="waiting", limit=_LISTED)
    except StorageError:  # the plan can be edited all the same, and Run will say what is wrong
        return []
    return [
        {"run": each.run, "created": each.created, "inputs": each.inputs}
        for each in runs
        if not each.parent and not (studio.run and studio.run.id == each.run)
    ]


INTENTIONS: dict[str, Handler] = {"approve": _approve, "answer": _answer}
PARTS = {
    "waits": Part(_waits),
    "left_waiting": Part(_left_waiting, key=lambda studio: tuple(studio.address.items())),
}
