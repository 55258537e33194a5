"""The sessions of one call of a graph, and the orders to its tasks.

A task that waits for a person is parked, so a session ends once nothing runs, and the run can rest. An order for a task
that is not at its gate starts the next session, which LangGraph resumes from its last checkpoint.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from ....plan.model import DEFAULT_TIMEOUT
from ....plan.values import Json
from ....tools.graphs.link import GraphLink
from ....tools.graphs.messages import Activity, Arrived, Failed, Opening, Order, Reply, SessionEnd
from ..context import Job, RunContext

_GLANCE_SECONDS = 0.5


@dataclass
class Errand:
    """An order that the task replies to."""

    order: Order
    on_reply: Callable[[Reply], None]
    on_progress: Callable[[Activity], None]
    saved: str | None = None
    """The name of the packed value that the order needs, unless the task has made its own in this session."""
    answers: dict[str, Json] = field(default_factory=dict)
    """By the id of an interrupt. LangGraph takes answers only as a session opens."""
    is_timed: bool = True
    has_effects: bool = True
    heard_at: float = 0.0


class Tasks(Protocol):
    """The steps of the graph, at any depth."""

    def arrive(self, note: Arrived) -> bool:
        """Whether it is new."""

    def cancel(self, task: str) -> None: ...
    def last_order(self, task: str) -> tuple[Order, str | None] | None:
        """How the task ends, with the name of its saved writes. None while its step has yet to decide."""

    def needs_a_session(self) -> bool: ...
    def end(self, outcome: SessionEnd | str) -> None: ...
    def changed(self) -> None: ...


@dataclass
class _OpenSession:
    link: GraphLink
    answers: dict[str, Json]
    asked: set[str]
    """The tasks that had an order waiting as it opened."""
    jobs: dict[object, Job[Any]] = field(default_factory=dict)
    at_gate: dict[str, None] = field(default_factory=dict)
    busy: dict[str, Errand] = field(default_factory=dict)
    made: set[tuple[str, str]] = field(default_factory=set)
    """Each task with the kinds of reply that it has given since it arrived."""
    has_moved: bool = False


class Sessions:
    def __init__(
        self, context: RunContext, tasks: Tasks, tool: str, args: dict[str, Json], thread: str, timeout: float | None
    ) -> None:
        self._context, self._tasks = context, tasks
        self._tool, self._args, self._thread = tool, args, thread
        self._timeout = timeout or DEFAULT_TIMEOUT
        self._checkpoints = context.saves.read(thread)
        self._errands: dict[str, Errand] = {}
        self._session: _OpenSession | None = None
        self._is_closed = False

    @property
    def is_open(self) -> bool:
        return self._session is not None

    @property
    def is_due(self) -> bool:
        return self._dispatch in self._context.due

    def ask(self, errand: Errand) -> None:
        self._errands[errand.order["task"]] = errand
        self.look_again()

    def withdraw(self, task: str) -> None:
        self._errands.pop(task, None)
        if self._session:
            self._session.busy.pop(task, None)

    def look_again(self) -> None:
        self._context.due[self._dispatch] = None

    def close(self) -> None:
        """End the session now, with the nodes that it is running."""
        self._is_closed = True
        for job in self._session.jobs.values() if self._session else ():
            self._context.cancel(job)

    def _dispatch(self) -> None:
        session = self._session
        if self._is_closed:
            pass
        elif session is None and (self._errands or self._tasks.needs_a_session()):
            self._open()
        elif session and (orders := [each for task in list(session.at_gate) if (each := self._order(session, task))]):
            self._tell(session, orders)
        self._tasks.changed()

    def _tell(self, session: _OpenSession, orders: list[Order]) -> None:
        """The job is kept until it ends, since one that the budget holds back must be cancelled with the session."""

        def told(_: object) -> None:
            del session.jobs[key]

        # Stored first: none of the user's code may run ahead of the journal.
        key, has_effects = object(), any(_has_effects(session, order) for order in orders)
        session.jobs[key] = self._context.start(partial(session.link.tell, orders), told, has_effects=has_effects)

    def _order(self, session: _OpenSession, task: str) -> Order | None:
        errand = self._errands.get(task)
        if errand and not errand.answers.keys() <= session.answers.keys():
            order = Order(do="park", task=task)
        elif errand:
            session.busy[task], errand.heard_at = self._errands.pop(task), time.monotonic()
            order = self._with_saved(session, errand.order, errand.saved, "called")
            session.made.add((task, "called"))
        elif last := self._tasks.last_order(task):
            order = self._with_saved(session, *last, "routed")
            session.has_moved |= order["do"] != "park"
        else:
            return None
        del session.at_gate[task]
        return order

    def _with_saved(self, session: _OpenSession, order: Order, saved: str | None, made_by: str) -> Order:
        if saved is None or (order["task"], made_by) in session.made:
            return order
        return order | {"packed": self._context.saves.read(saved)[0]}

    def _open(self) -> None:
        answers = {key: value for each in self._errands.values() for key, value in each.answers.items()}
        opening = Opening(args=self._args, thread=self._thread, checkpoints=[*self._checkpoints], answers=answers)
        link = GraphLink(self._context.toolbox, self._tool, self._context.run.id)
        self._session = session = _OpenSession(link, answers, set(self._errands))
        session.jobs["run"] = self._context.start(partial(link.run, opening), self._on_ended, has_effects=False)
        self._listen(session)

    def _listen(self, session: _OpenSession) -> None:
        def heard(_: object) -> None:
            if session is self._session and not self._is_closed:
                self._take_notes(session)
                self._check_times(session)
                self._listen(session)

        session.jobs["wait"] = self._context.start(
            partial(session.link.wait, _GLANCE_SECONDS), heard, has_effects=False
        )

    def _take_notes(self, session: _OpenSession) -> None:
        for note in session.link.take():
            if note["kind"] == "saved":
                self._context.saves.add(self._thread, len(self._checkpoints), note["checkpoint"])
                self._checkpoints.append(note["checkpoint"])
            elif self._is_closed:
                pass
            elif note["kind"] == "arrived":
                session.made -= {(note["task"], "called"), (note["task"], "routed")}
                session.at_gate[note["task"]] = None
                session.has_moved |= self._tasks.arrive(note)
            elif note["kind"] == "progress":
                if errand := session.busy.get(note["task"]):
                    errand.heard_at = time.monotonic()
                    errand.on_progress(note)
            else:
                self._take_reply(session, note)
            self.look_again()

    def _take_reply(self, session: _OpenSession, reply: Reply) -> None:
        task = reply["task"]
        if reply["kind"] == "left" and reply["was_cancelled"]:
            session.at_gate.pop(task, None)
            self._tasks.cancel(task)
            return
        if reply["kind"] not in ("left", "interrupted"):
            session.at_gate[task] = None
        session.made.add((task, reply["kind"]))
        session.has_moved |= reply["kind"] != "left"
        if errand := session.busy.pop(task, None):
            errand.on_reply(reply)

    def _check_times(self, session: _OpenSession) -> None:
        """A node cannot be ended alone, so one that is silent for too long ends the graph."""
        since = time.monotonic() - self._timeout
        for task, errand in list(session.busy.items()):
            if errand.is_timed and errand.heard_at < since and not self._is_closed:
                error = f"It gave no answer within {self._timeout:g} s."
                session.busy.pop(task).on_reply(Failed(kind="failed", task=task, error=error))
                self._tasks.end(error)

    def _on_ended(self, outcome: SessionEnd | str | None) -> None:
        session, self._session = self._session, None
        assert session
        for job in session.jobs.values():
            self._context.cancel(job)
        self._take_notes(session)
        if outcome is None or self._is_closed:
            pass
        elif isinstance(outcome, str) or outcome["is_done"]:
            self._tasks.end(outcome)
        elif self._errands and self._errands.keys() <= session.asked and not session.has_moved:
            self._tasks.end("It no longer comes to the node that was to go on. Fork the run, or run the plan anew.")
        self.look_again()


def _has_effects(session: _OpenSession, order: Order) -> bool:
    """After a commit in the outermost graph, each next task stops at its gate. A subgraph may return into its node."""
    if errand := session.busy.get(order["task"]):
        return errand.has_effects
    return order["do"] == "raise" or (order["do"] == "commit" and "/" in order["task"])
