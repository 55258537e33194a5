"""Noting what happens in a run as events, which change its records at once and are stored later."""

import time
from collections.abc import Mapping
from typing import Unpack, cast

from ...plan.values import Json
from ...tools.context import Usage, total_usage
from ..model.events import Call, Event, InnerPlan, Mark, RunState, StepFields
from ..model.paths import Key, segments, split
from ..model.records import Run


class Recorder:
    """Notes the events of one run. It names each step by its path, so it serves child steps too."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.events: list[dict[str, Json]] = []
        """Those that the driver has yet to store."""

    def note_run(self, **changes: Unpack[RunState]) -> None:
        self._note({"type": "run"}, changes)

    def note_step(self, key: Key, **changes: Unpack[StepFields]) -> None:
        self._note({"type": "step", "id": key[0], "lap": key[1]}, changes)

    def note_call(self, key: Key, item: str, **changes: Unpack[Call]) -> None:
        self._note({"type": "call", "id": key[0], "lap": key[1], "item": item}, changes)

    def note_plan(self, plan_id: str, inner: InnerPlan) -> None:
        if plan_id not in self.run.plans:
            self._note({"type": "plan", "id": plan_id}, inner)

    def mark(self, key: Key, mark: Mark) -> None:
        if mark not in (marks := self.run.record(key)["marks"]):
            self.note_step(key, marks=[*marks, mark])

    def charge(self, key: Key, usages: list[Usage]) -> None:
        """Add to the usage of the step, and of each step that owns it."""
        if not usages:
            return
        before = self.run.record(key)["usage"]
        self.note_step(key, usage=total_usage([before, *usages] if before else usages))
        if prefix := split(key[0])[0]:
            above, last = split(prefix[:-1])
            (owner,) = segments(last)
            self.charge((above + owner.id, owner.lap or 1), usages)

    def _note(self, subject: dict[str, Json], changes: Mapping[str, object]) -> None:
        if self.events and subject.items() <= self.events[-1].items():
            self.events[-1].update(changes)
            event = {"seq": self.run.seq, "at": self.run.changed_at, **subject, **changes}
        else:
            self.events.append(event := {"seq": self.run.seq + 1, "at": time.time(), **subject, **changes})
        self.run.apply(cast(Event, event))
