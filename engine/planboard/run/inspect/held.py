"""The runs that this process keeps folded, so that a look at one reads only the events that are new."""

import marshal
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import cast
from weakref import WeakValueDictionary

from ...plan.values import Json
from ...runtime.attempts import Wait
from ..model.events import Event
from ..model.records import FINISHED, Place, Run
from ..model.waits import OpenWait, open_waits

_MOST_RUNS = 200
_MOST_BYTES = 20_000_000


class HeldRun:
    """A run that threads share. Use it under its lock, and change nothing that it gives."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.lock = threading.RLock()
        self.size = len(marshal.dumps(cast(Json, run.setup)))  # the quickest measure of plain values
        self._waits: dict[Place, OpenWait] = {}
        self._waits_at: dict[Place, Wait] = {}

    def fold(self, events: list[Event]) -> None:
        for event in events:
            self.run.apply(event)
        self.size += len(marshal.dumps(cast(Json, events)))

    @property
    def waits(self) -> list[OpenWait]:
        """An answer takes one off the list. Only a new wait has the run walked, for its place and label."""
        now, before = self.run.waits_at, self._waits_at
        if now != before:
            ended = [self._waits.pop(place, None) for place in before.keys() - now.keys()]
            if not now.items() <= before.items() or any(each and each.shares_label for each in ended):
                self._waits = {each.place: each for each in open_waits(self.run)}
            self._waits_at = dict(now)
        return list(self._waits.values())


class HeldRuns:
    """Holds each run that is in use, and as many of the latest unfinished ones as fit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_use: WeakValueDictionary[Hashable, HeldRun] = WeakValueDictionary()
        self._latest: OrderedDict[HeldRun, int] = OrderedDict()
        self._size = 0

    def get(self, key: Hashable, blank: Callable[[], Run]) -> HeldRun:
        if held := self._in_use.get(key):
            return held
        held = HeldRun(blank())
        with self._lock:
            return self._in_use.setdefault(key, held)

    def keep(self, held: HeldRun) -> None:
        with self._lock:
            self._size -= self._latest.pop(held, 0)
            if held.run.status not in FINISHED:
                self._latest[held] = held.size
                self._size += held.size
            while len(self._latest) > (_MOST_RUNS if self._size <= _MOST_BYTES else 1):
                self._size -= self._latest.popitem(last=False)[1]
