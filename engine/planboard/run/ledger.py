"""What the parts of a running run share: its records, and the events and jobs not yet handed to the driver."""

import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from ..plan.structure import Structure
from ..plan.values import Json
from ..tools.context import Stream, Usage, total_usage
from ..tools.toolbox import Toolbox
from .records import Event, Key, Mark, Run
from .scope import Scope

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    """Work for the tools' loop. It starts only once the events before it are stored."""

    work: Callable[[], Coroutine[Any, Any, Any]]
    then: Callable[[Any], None]


class InnerPlans(Protocol):
    async def result(
        self, outer: Run, run_id: str, file: str, inputs: dict[str, Json], usages: list[Usage]
    ) -> Json: ...


@dataclass
class Ledger:
    run: Run
    structure: Structure
    scope: Scope
    toolbox: Toolbox
    inner_plans: InnerPlans
    events: list[Event] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    streams: dict[str, Stream] = field(default_factory=dict)
    """Each step's reply so far. The tools' loop writes it."""
    open_waits: set[tuple[Key, str]] = field(default_factory=set)
    """The calls that wait for a person in this run itself."""

    def start(self, work: Callable[[], Coroutine[Any, Any, T]], then: Callable[[T], None]) -> None:
        self.jobs.append(Job(work, then))

    def stream(self, step_id: str, part: Stream) -> None:
        self.streams[step_id] = self.streams.get(step_id, Stream()) | part

    def note_run(self, **changes: Json) -> None:
        self._note({"type": "run"}, changes)

    def note_step(self, key: Key, **changes: Json) -> None:
        self._note({"type": "step", "id": key[0], "lap": key[1]}, changes)

    def note_call(self, key: Key, item: str, **changes: Json) -> None:
        self._note({"type": "call", "id": key[0], "lap": key[1], "item": item}, changes)

    def mark(self, key: Key, mark: Mark) -> None:
        if mark not in (marks := self.run.records[key]["marks"]):
            self.note_step(key, marks=[*marks, mark])

    def charge(self, key: Key, usages: list[Usage]) -> None:
        if usages:
            before = self.run.records[key]["usage"]
            self.note_step(key, usage=total_usage([before, *usages] if before else usages))

    def _note(self, subject: Event, changes: dict[str, Json]) -> None:
        if self.events and subject.items() <= self.events[-1].items():
            self.events[-1].update(changes)
        else:
            self.events.append({"seq": self.run.seq + 1, "at": time.time(), **subject, **changes})
        self.run.apply(self.events[-1])
