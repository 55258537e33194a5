"""The state machines of runs that wait or are paused, kept so that the next answer need not replay a long journal."""

from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...plan.errors import PlanboardError
from ...plan.structure import Structure
from ...store.database import Row
from ...tools.toolbox import Toolbox
from ..core.context import RunContext
from ..core.machine import Machine
from ..inspect.held import HeldRun
from ..inspect.history import History

_AT_REST = ("waiting", "paused")
_FEW_EVENTS = 50
"""So short a journal replays in less time than a commit takes."""


class Resting(NamedTuple):
    context: RunContext
    machine: Machine
    structure: Structure


_resting: WeakKeyDictionary[HeldRun, Resting] = WeakKeyDictionary()
"""A machine goes when its run is no longer held, so one limit holds for both."""


def keep_resting(history: History, resting: Resting) -> None:
    """For a run that has been released. One with a user's graph is not kept, as that has state in another process."""
    run = resting.context.run
    if run.status in _AT_REST and run.seq > _FEW_EVENTS and not resting.context.saves.was_read:
        with suppress(PlanboardError), history.held(run.id) as held:
            _resting[held] = resting


def take_resting(history: History, toolbox: Toolbox, row: Row) -> Resting | None:
    """For the run's owner. None unless the run and the tools are just as the machine left them."""
    if row["status"] not in _AT_REST or row["seq"] <= _FEW_EVENTS:
        return None
    with history.held(row["id"]) as held:
        resting, seq = _resting.pop(held, None), held.run.seq
    if resting is None or resting.context.run.seq != seq:
        return None
    return resting if list(resting.structure.catalog) == list(toolbox.catalog()) else None
