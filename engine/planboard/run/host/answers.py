"""Answering what waits for a person. The Studio, the Runs page, the command line and the server all come here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ...plan.errors import InputError
from ...plan.values import Json, quote
from ..model.paths import general_name
from ..model.waits import OpenWait
from .runner import Runner

Reply: TypeAlias = Mapping[str, Json]
"""Either `answer`, or `approve` with optional `args`."""

AGAIN = "This call was approved before, and may already have had its effect. Check that before you let it run again."
REJECTION: Reply = {"approve": False}


class TooLate(InputError):
    """The reply fitted its wait, but another came first or the run ended."""


def approval(waiting: OpenWait, corrections: Mapping[str, Json]) -> Reply:
    """Arguments that are not corrected stay as they were shown."""
    return {"approve": True, "args": {**waiting.wait.get("args", {}), **corrections} if corrections else None}


def send(runner: Runner, replies: Sequence[tuple[OpenWait, Reply]], by: str | None = None) -> None:
    """Each reply reaches the one wait that it is for. A slip in one raises InputError, and sends none."""
    labels = Counter((waiting.run, waiting.label) for waiting, _ in replies)
    if twice := next((each for each, count in labels.items() if count > 1), None):
        raise InputError(f"{twice[1]} is answered twice.")
    commands = [(each.run, {**reply, "do": "answer", "wait": each.wait["id"], "by": by}) for each, reply in replies]
    for run_id, command in commands:
        runner.vet(run_id, command)
    try:
        for run_id, command in commands:
            runner.send(run_id, command)
    except InputError as error:
        raise TooLate(str(error)) from error


def by_id(waits: Iterable[OpenWait], run_id: str, wait_id: str) -> OpenWait:
    found = next((each for each in waits if (each.run, each.wait["id"]) == (run_id, wait_id)), None)
    if found is None:
        raise InputError("That step no longer waits for this answer.")
    return found


def by_label(waits: list[OpenWait], label: str, *, several: bool) -> list[OpenWait]:
    """The wait that a label names. With `several`, a name stands for all the items that it leaves out."""
    found = (
        [each for each in waits if each.has_name(label)]
        or [each for each in waits if each.step == label]
        or [each for each in waits if each.label.startswith((f"{label}/", f"{label}."))]
    )
    if not found:
        others = f"These do: {', '.join(each.label for each in waits)}." if waits else "No step does."
        raise InputError(f"{quote(label)} does not wait for a person. {others}")
    if len(found) > 1 and not (several and len({general_name(each.prefix + each.step) for each in found}) == 1):
        raise InputError(f"{quote(label)} could mean {' or '.join(each.label for each in found)}. Name one.")
    return found
