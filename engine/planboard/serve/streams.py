"""The event streams of runs. However many clients follow a run, each change of it is read and encoded once."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event

from ..plan.errors import PlanboardError
from ..plan.values import Json
from ..run.host.following import ChangeSignal
from ..run.host.runner import Runner
from ..run.inspect.held import HeldRun
from ..run.model.events import Event
from ..run.model.records import FINISHED

OVER = (*FINISHED, "interrupted")
_PING_SECONDS = 15
"""A proxy may close a stream that is silent for longer."""

Spawn: TypeAlias = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]
"""Starts a task, which is cancelled when the server exits."""


@dataclass(frozen=True)
class _Look:
    """What a run had at one look, encoded."""

    after: int
    events: dict[int, bytes]
    """Those that follow event `after`, by their numbers."""
    states: dict[str, bytes]
    end: bytes


class _Link(asyncio.Future[tuple[_Look, "_Link"] | None]):
    """A look with the link to the one after it, or None if there will be no more. Each client has its own pace."""


def _encoded(event: Mapping[str, Json]) -> bytes:
    number = str(event["seq"]) if "seq" in event else None
    return format_sse_event(event=event["type"], id=number, data_str=json.dumps(event))


def _numbered(events: Iterable[Event]) -> dict[int, bytes]:
    return {event["seq"]: _encoded(event) for event in events}


def _states(**states: Json) -> dict[str, bytes]:
    return {kind: _encoded({"type": kind, kind: state}) for kind, state in states.items()}


class _Feed:
    """Looks at one run whenever it changes."""

    def __init__(self, runner: Runner, run_id: str, after: int, spawn: Spawn) -> None:
        self._runner, self._run_id, self._after = runner, run_id, after
        self._held: HeldRun | None = None
        """Referred to, so that the runner holds it for as long as the run is followed."""
        self.changes = ChangeSignal(runner, run_id)
        self.clients = 0
        self.next = self._under_way = _Link()
        """A look that has not begun, so a client that joins is told nothing older than its request."""
        self.task = spawn(self._pass_on())
        self.task.add_done_callback(self._close)

    async def _pass_on(self) -> None:
        with self.changes, suppress(PlanboardError):  # the run is deleted, or the database is down
            while True:
                self._under_way, self.next = self.next, _Link()
                self._under_way.set_result((await asyncio.to_thread(self._look), self.next))
                await self.changes.wait()

    def _close(self, _: object) -> None:
        for link in (self._under_way, self.next):
            if not link.done():
                link.set_result(None)

    def _look(self) -> _Look:
        runner, run_id, after = self._runner, self._run_id, self._after
        is_over = not runner.is_active(run_id) and runner.summary(run_id).status in OVER
        events = runner.events(run_id, after)  # read after that, so that none is missed at the end
        self._after = events[-1]["seq"] if events else after
        streams = runner.streams(run_id)
        texts = {
            kind: {step: text for step, stream in streams.items() if (text := stream.get(kind))}
            for kind in ("text", "thinking")
        }
        waits, end = [], b""
        if is_over or runner.summary(run_id).waits:
            with runner.held(run_id) as self._held:
                waits, run = [each.as_json for each in self._held.waits], self._held.run
                if is_over and run.status in OVER:
                    end = _encoded({"type": "end", "status": run.status, "result": run.result, "error": run.error})
        return _Look(after, _numbered(events), _states(**texts, waits=waits), end)


class EventStreams:
    def __init__(self, runner: Runner, spawn: Spawn) -> None:
        self._runner = runner
        self._spawn = spawn
        self._feeds: dict[str, _Feed] = {}

    async def follow(self, run_id: str, after: int) -> AsyncIterator[bytes]:
        """The journal's events, among them `text`, `thinking` and `waits` as these change, and at last `end`."""
        told = _states(text={}, thinking={}, waits=[])
        with self._joined(run_id, after) as feed, suppress(PlanboardError):
            link = feed.next
            while True:
                while not link.done() and not (await asyncio.wait([link], timeout=_PING_SECONDS))[0]:
                    yield KEEPALIVE_COMMENT
                if (linked := link.result()) is None:
                    return
                look, link = linked
                events = look.events
                if after < look.after:  # it has joined late
                    events = await asyncio.to_thread(self._between, run_id, after, look.after) | events
                news = [each for seq, each in events.items() if seq > after]
                news += [each for kind, each in look.states.items() if each != told[kind]]
                after, told = max([after, *events]), look.states
                if news or look.end:
                    yield b"".join([*news, look.end])
                if look.end:
                    return

    def _between(self, run_id: str, after: int, last: int) -> dict[int, bytes]:
        return _numbered(each for each in self._runner.events(run_id, after) if each["seq"] <= last)

    @contextmanager
    def _joined(self, run_id: str, after: int) -> Iterator[_Feed]:
        if (feed := self._feeds.get(run_id)) and not feed.task.done():
            feed.changes.wake()
        else:
            feed = self._feeds[run_id] = _Feed(self._runner, run_id, after, self._spawn)
        feed.clients += 1
        try:
            yield feed
        finally:
            feed.clients -= 1
            if not feed.clients:
                feed.task.cancel()
                if self._feeds.get(run_id) is feed:
                    del self._feeds[run_id]
