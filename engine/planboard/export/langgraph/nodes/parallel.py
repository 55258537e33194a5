"""A plan's steps as nodes, for a plan whose paths run side by side.

A LangGraph join waits for every node before it, and never fires if one of them is not reached. So the nodes before a
join are always reached, and one whose step is not to run only logs that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

from ....plan.values import Json
from ....runtime.variables import rival_saves
from .loops import LoopOptions, LoopSteps
from .progress import LOG, Log, LogEntry, State, Update
from .step import Declared
from .steps import Body, GraphNode, Sources


@dataclass(frozen=True)
class _Gate:
    routed_from: Sequence[str]
    needs: Sequence[str]
    values: Sequence[str]
    starts: Sequence[str]
    after: Sequence[str]
    disabled: bool

    @property
    def sources(self) -> list[str]:
        return [*self.routed_from, *self.needs, *self.after]


class ParallelSteps(LoopSteps):
    """After a failure with no `on_error` the other paths finish, and then the last node raises StepError."""

    def __init__(self, folder: Path, inputs: dict[str, Json] | None = None, around: Sources | None = None) -> None:
        super().__init__(folder, inputs, around)
        self._gates: dict[str, _Gate] = {}
        self._loops: list[Sequence[str]] = []

    def node(
        self,
        step_id: str,
        *,
        routed_from: Sequence[str] = (),
        needs: Sequence[str] = (),
        values: Sequence[str] = (),
        starts: Sequence[str] = (),
        after: Sequence[str] = (),
        disabled: bool = False,
        **options: Unpack[LoopOptions],
    ) -> Callable[[Body], GraphNode]:
        """Make a node of a function that takes a LoopStep. A failure of any step named here blocks it.

        Args:
            routed_from: It is skipped unless one of these routes to it.
            needs: It is skipped unless all of these are done, or with `join="any"` one of them.
            values: Variables that count among its needs. One is met once a step has saved it.
            starts: The heads of the loops whose laps it reads. Each is a need that is met unless it is skipped.
            after: The other steps that come before it.
            disabled: It is always skipped.
        """
        self._gates[step_id] = _Gate(routed_from, needs, values, starts, after, disabled)
        return super().node(step_id, **options)

    def branch(self, *targets: str) -> Callable[[Any], str]:
        """For a conditional edge: the one of these that the step which has just ended routed to, else "(otherwise)"."""

        def route(state: Any) -> str:
            return next((each for each in targets if each in state[LOG][-1].get("to", ())), "(otherwise)")

        return route

    def lap(self, head: str, body: Sequence[str]) -> GraphNode:
        """The node that waits for a loop's whole body, and starts a new lap if a step has led back to `head`."""
        self._loops.append(body)

        def end_of_lap(state: Any) -> Update:
            log = Log(state)
            returns = any(log.taken(step) == [head] for step in body)
            again = returns and not self._is_blocked(log, body)
            return {LOG: [LogEntry(step=head, status="again", body=list(body))]} if again else {}

        return end_of_lap

    def repeats(self, head: str) -> Callable[[Any], Literal["again", "leave"]]:
        """For the conditional edge out of a `lap` node."""

        def again_or_leave(state: Any) -> Literal["again", "leave"]:
            return "leave" if head in Log(state).present else "again"

        return again_or_leave

    def _run(self, declared: Declared, body: Body, state: State) -> Update:
        log, gate = Log(state), self._gates[declared.id]
        if self._is_blocked(log, gate.sources):
            return {LOG: [LogEntry(step=declared.id, status="blocked")]}
        is_routed = not gate.routed_from or any(declared.id in log.taken(router) for router in gate.routed_from)
        done = [log.status(need) == "done" for need in gate.needs] + [self._is_saved(log, name) for name in gate.values]
        done += [log.status(head) != "skipped" for head in gate.starts]
        if is_routed and not gate.disabled and (all(done) or (declared.joins_any and any(done))):
            return super()._run(declared, body, state)
        return {LOG: [LogEntry(step=declared.id, status="skipped")]}

    def _is_saved(self, log: Log, name: str) -> bool:
        return any(entry["status"] == "done" and self.declared[entry["step"]].save_as == name for entry in log.entries)

    def _is_blocked(self, log: Log, steps: Sequence[str]) -> bool:
        """Whether one of the steps, or one upstream of them, failed with no `on_error`."""
        failed = {step for step, entry in log.present.items() if entry["status"] == "failed" and "to" not in entry}
        return bool(failed) and not failed.isdisjoint({*steps, *self._upstream(steps, whole_loops=False)})

    def _unhandled(self, entry: LogEntry, state: State) -> Update:
        return {LOG: [LogEntry(step=entry["step"], status="failed", error=entry["error"])]}

    def _with_lap(self, update: Update, state: State) -> Update:
        return update  # the `lap` node starts the next lap

    def _latest_writer(self, log: Log, name: str, writers: list[str]) -> str | None:
        """Every other save must lie upstream of the latest, or of the lap that it was made in."""
        latest: str | None = None
        earlier_lap: set[str] = set()
        for entry in reversed(log.entries):
            step = entry["step"]
            if latest in entry.get("body", ()):
                earlier_lap.update(entry["body"], self._upstream(entry["body"], whole_loops=True))
            elif entry["status"] != "done" or step not in writers:
                continue
            elif latest is None:
                latest = step
            elif step != latest and step not in earlier_lap and step not in self._upstream([latest], whole_loops=True):
                done = (each["step"] for each in log.entries if each["status"] == "done")
                raise rival_saves(name, filter(writers.__contains__, done))
        return latest

    def _furthest(self, log: Log) -> list[str]:
        done = [step for step in reversed(self.declared) if log.status(step) == "done"]
        above = self._upstream(done, whole_loops=False)
        return [step for step in done if step not in above]

    def _upstream(self, steps: Sequence[str], *, whole_loops: bool) -> set[str]:
        """With `whole_loops`, a step after a loop comes after all of its body."""
        above: set[str] = set()
        unvisited = list(steps)
        while unvisited:
            step = unvisited.pop()
            sources = set(self._gates[step].sources)
            if whole_loops:
                sources.update(*(body for body in self._loops if step not in body and not sources.isdisjoint(body)))
            unvisited += sources - above
            above |= sources
        return above
