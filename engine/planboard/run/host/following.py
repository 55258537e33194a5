"""Following a run, step by step, until it ends, waits or is paused."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress

from ..model.records import Run, StepRecord
from .runner import Runner

_ENDED = ("done", "failed", "skipped", "blocked")
_POLL_SECONDS = 0.1
_LONGEST_PAUSE = 0.05
_PAUSE_PER_SECOND = 0.05


def ended_steps(runner: Runner, run_id: str, after: int = 0) -> Iterator[tuple[str, StepRecord]]:
    """The path and record of each step that ends after event `after`, until the run ends, waits or is paused."""
    run, has_settled = Run(run_id, runner.setup(run_id)), False
    while not has_settled:
        has_settled = runner.settles(run_id, within=_POLL_SECONDS)
        for event in runner.events(run_id, run.seq):
            run.apply(event)
            if event["seq"] > after and event["type"] == "step" and event.get("status") in _ENDED:
                yield event["id"], run.record((event["id"], event["lap"])).copy()


class ChangeSignal:
    """Inside its block, a task can wait for a run to change, with no thread and no polling."""

    def __init__(self, runner: Runner, run_id: str) -> None:
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._began = self._woken = time.monotonic()
        self._watch = runner.watch(run_id, self.wake)

    def __enter__(self) -> None:
        self._watch.__enter__()

    def __exit__(self, *_: object) -> None:
        self._watch.__exit__(None, None, None)

    def wake(self) -> None:
        """Any thread may call this."""
        if not self._changed.is_set():
            with suppress(RuntimeError):  # the loop has just closed
                self._loop.call_soon_threadsafe(self._changed.set)

    async def wait(self) -> None:
        """The changes of a busy run gather first, for a moment that is short beside the wait so far."""
        await self._changed.wait()
        pause = min((self._woken - self._began) * _PAUSE_PER_SECOND, _LONGEST_PAUSE)
        await asyncio.sleep(self._woken + pause - time.monotonic())
        self._changed.clear()
        self._woken = time.monotonic()


async def settle(runner: Runner, run_id: str) -> None:
    """Return once the run has ended, waits or is paused."""
    with (changes := ChangeSignal(runner, run_id)):
        while not await asyncio.to_thread(runner.settles, run_id, 0):
            await changes.wait()
