"""The processes that hold one version of a workspace's tool files, and which of them takes a call.

Calls share a process, on threads. A call goes to another process only while the first serves a different run, so that a
crash or a held GIL stays with its own run. A tool that keeps state always goes to the one process that has the state.
"""

import asyncio
import json
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, Protocol

from ...plan.errors import StepError
from ...plan.values import Json
from ..context import CallContext
from ..custom.loader import LOAD_SECONDS
from ..files import with_contents
from ..threads import start_thread
from . import working_directory
from .process import GRACE_SECONDS, Process, Request, ToolReply, living

MOST_PROCESSES = 4
"""More runs than this share them."""
LONGEST_LOAD_SECONDS = 300
_PATIENCE_SECONDS = 10
"""How long a call waits for a further process to load, and a process that is loading has to answer."""
_MOST_IDLE = 8
"""In all workspaces together, apart from those that keep state."""

_ending: dict[str, Future[None]] = {}
"""By idempotency key, the calls that were told to end and still run."""


class Talk(Protocol):
    """Planboard's side of a call that sends notes and takes orders while it runs."""

    def hear(self, message: Any) -> None: ...
    def answer_by(self, tell: Callable[[Any], None]) -> None: ...


class Pool:
    def __init__(self, folder: Path, files: list[str], environment: dict[str, str], place: object = None) -> None:
        """With a `place`, its only file is the name of the user's graph that is there."""
        self._folder, self._files, self._environment, self._place = folder, files, environment, place
        self._lock = threading.RLock()
        self._processes: dict[Process, Future[bool]] = {}
        """Each with whether it has loaded the files, once that is known."""
        self._most = MOST_PROCESSES
        self._retired = False
        self.loads: dict[str, Future[ToolReply]] = {}
        """What each file gave when it was first loaded."""

    def load(self) -> None:
        """Start the first process. If a file ends it, the others are loaded in a new one."""
        while len(self.loads) < len(self._files):
            process = self._new_process()
            self._load_again(process)
            for file in [file for file in self._files if file not in self.loads]:
                self.loads[file] = (request := process.load(file)).answer
                if wait([request.answer], LOAD_SECONDS).not_done:
                    _leave_loading(process, request)
                if not process.open:
                    break
            else:
                (ready := Future[bool]()).set_result(True)
                self._processes[process] = ready

    def follow(self, environment: dict[str, str]) -> None:
        if environment != self._environment:
            self._environment = environment
            for process in self._open():
                process.follow(environment)

    def files(self) -> list[str]:
        """Those of the user's that a graph's process has loaded."""
        asked = [process.ask("files").answer for process in self._open()]
        return [file for answer in wait(asked, _PATIENCE_SECONDS).done for file in answer.result().value or ()]

    def retire(self) -> None:
        """Idle processes are waited for, as they may hold a port or a lock that the next version needs."""
        with self._lock:
            self._retired, processes = True, self._open()
            for process in processes:
                if not process.runs:
                    process.retire()
        wait([process.gone for process in processes if not process.open], _PATIENCE_SECONDS)

    async def call(
        self,
        file: str,
        name: str,
        keeps_state: bool,
        args: dict[str, Json],
        context: CallContext,
        talk: Talk | None = None,
    ) -> Json:
        key = context.idempotency_key
        if earlier := _ending.get(key):
            await _off_the_clock([earlier], context)
        run, crowded = context.run or key, False
        while True:
            process, ready = await self._choose(run, keeps_state, crowded, context)
            try:
                if crowded := not await self._has_loaded(process, ready, file, context):
                    continue
                if keeps_state and not process.keeps_state:
                    if any(each.keeps_state for each in self._open()):
                        continue  # another call has chosen one in the meantime
                    process.keeps_state = True
                request = process.ask(
                    "call", file, name, args, key, working_directory(), hear=talk.hear if talk else None
                )
                if talk:
                    talk.answer_by(partial(process.tell, request))
                if request.number:  # else it was never sent
                    return await _outcome(process, request, key)
            finally:
                self._give_back(process, run)

    async def _choose(
        self, run: str, keeps_state: bool, crowded: bool, context: CallContext
    ) -> tuple[Process, Future[bool]]:
        answering: list[Process] = []
        while True:
            with self._lock:
                processes = self._open()
                if crowded:
                    processes = [each for each in processes if self._processes[each].done()] or processes[:1]
                fitting = (
                    [each for each in processes if keeps_state and each.keeps_state]
                    or [each for each in processes if run in each.runs]
                    or [each for each in processes if not each.runs]
                    or [each for each in processes if each in answering]
                )
                if not processes or (not fitting and not crowded and len(processes) < self._most):
                    fitting = [self._add_process()]
                if fitting:
                    process = min(fitting, key=lambda each: (not self._processes[each].done(), not each.keeps_state))
                    process.runs[run] += 1
                    return process, self._processes[process]
            pings = {each: each.ping() for each in processes}
            await _off_the_clock(pings.values(), context)
            answering = [each for each, ping in pings.items() if ping.done()]

    async def _has_loaded(self, process: Process, ready: Future[bool], file: str, context: CallContext) -> bool:
        """False if the call had better go to a process that has. With no such process, a failure is a StepError."""
        if not ready.done():
            alone = not any(each.done() for other, each in list(self._processes.items()) if other.open)
            await _off_the_clock([ready], context, None if alone else process.born + _PATIENCE_SECONDS - monotonic())
        if not ready.done():
            return False
        with self._lock:
            others = [each for each in self._open() if each is not process]
            if others and not ready.result():  # such as a file that takes a lock as it loads
                self._most = len(others)
                process.retire()
                return False
        if not (load := process.load(file)).answer.done():
            await _off_the_clock([load.answer], context)
        if reason := load.answer.result().failure:
            if not load.number and ready.result():
                return False
            process.retire()
            raise StepError(f"{'The graph ' if self._place else 'tools/'}{file} cannot be loaded: {reason}")
        if not (ready.result() or process.open):
            raise StepError("The tools' process ended while it loaded the files in tools/.")
        return True

    def _give_back(self, process: Process, run: str) -> None:
        with self._lock:
            process.runs[run] -= 1
            if not process.runs[run]:
                del process.runs[run]
            if self._retired and not process.runs:
                process.retire()

    def _open(self) -> list[Process]:
        with self._lock:
            self._processes = {process: ready for process, ready in self._processes.items() if process.open}
            return list(self._processes)

    def _add_process(self) -> Process:
        process = self._new_process()
        self._processes[process] = start_thread(lambda: self._load_again(process))
        return process

    def _new_process(self) -> Process:
        spare = [each for each in list(living) if each.open and each.idle and not each.keeps_state]
        for process in sorted(spare, key=lambda each: each.used)[:-_MOST_IDLE]:
            process.retire()
        try:
            return Process(self._folder, self._environment, self._place)
        except OSError as error:
            raise StepError(f"A process for the workspace's tools cannot be started: {error.strerror}.") from error

    def _load_again(self, process: Process) -> bool:
        """Load the files that loaded before. False if one does not."""
        whole = True
        for file, first in list(self.loads.items()):
            if first.done() and not first.result().failure:
                _await_load(process, request := process.load(file), LONGEST_LOAD_SECONDS)
                whole &= not request.answer.result().failure
        return whole


def _leave_loading(process: Process, request: Request) -> None:
    """A slow file may go on loading beside the calls, unless it keeps the process from answering."""
    if wait([process.ping()], _PATIENCE_SECONDS).done:
        start_thread(lambda: _await_load(process, request, LONGEST_LOAD_SECONDS))
    elif ended := process.end(request, f"It was still loading after {LOAD_SECONDS} s."):
        ended.result()


def _await_load(process: Process, request: Request, seconds: float) -> None:
    if wait([request.answer], seconds).not_done:
        process.end(request, f"It was still loading after {seconds:g} s.")


async def _outcome(process: Process, request: Request, key: str) -> Json:
    try:
        answer = await asyncio.wrap_future(request.answer)
    finally:
        if ended := process.end(request):
            _ending[key] = ended
            ended.add_done_callback(lambda _: _ending.pop(key, None))
            await _first_of([ended], GRACE_SECONDS * 1.5)  # longer only while other calls keep its process alive
    if answer.failure:
        raise StepError(answer.failure)
    evidence, contents = answer.value
    return with_contents(json.loads(evidence), contents)


async def _off_the_clock(futures: Iterable[Future[Any]], context: CallContext, seconds: float | None = None) -> None:
    with context.off_the_clock():
        await _first_of(futures, seconds)


async def _first_of(futures: Iterable[Future[Any]], seconds: float | None) -> None:
    await asyncio.wait(list(map(asyncio.wrap_future, futures)), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
