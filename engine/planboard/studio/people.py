"""What waits for a person, and their answers."""

from ..plan.errors import InputError, StorageError
from ..plan.values import Json
from ..run.commands import OpenWait, open_waits
from .state import Handler, Part, Studio
from .typed import Typed, corrected

_LISTED = 50


def _open(studio: Studio) -> list[OpenWait]:
    """Those of the shown run and its inner runs. Only a run that has inner ones is read again."""
    if (run := studio.run) is None:
        return []
    under_way = (record for record in run.records.values() if record["status"] in ("running", "waiting"))
    if any("inner_run" in call for record in under_way for call in record["calls"].values()):
        return studio.runner.waiting(run.id)
    return [each for each in open_waits(run) if each.wait["kind"] != "plan"]


def _find(studio: Studio, run: str, wait: str) -> OpenWait:
    found = next((each for each in _open(studio) if (each.run, each.wait["id"]) == (run, wait)), None)
    if found is None:
        raise InputError("That step no longer waits for this answer.")
    return found


def _approve(studio: Studio, run: str, wait: str, approve: bool, changes: dict[str, Typed]) -> None:
    waiting = _find(studio, run, wait)
    args = corrected(waiting.wait.get("args", {}), changes) if approve and changes else None
    _send(studio, waiting, approve=approve, args=args)


def _answer(studio: Studio, run: str, wait: str, answer: Json) -> None:
    _send(studio, _find(studio, run, wait), answer=answer)


def _send(studio: Studio, waiting: OpenWait, **fields: Json) -> None:
    studio.runner.send(waiting.run, {"do": "answer", "wait": waiting.wait["id"], **fields, "by": studio.person})


def _waits(studio: Studio) -> Json:
    waits = _open(studio)
    listed = [
        {
            **each.wait,
            "run": each.run,
            "label": each.label,
            "lap": each.lap,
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
