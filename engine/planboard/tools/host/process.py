"""One tools' process as Planboard sees it: its open requests, and its end. Any thread may use it."""

import atexit
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from ..services.secrets import remove_known
from ..threads import start_thread
from .family import Family

GRACE_SECONDS = 1.0
"""How long an interrupted call has to end before its process is given up."""
_EXIT_SECONDS = 5.0
"""How long a process has to close its files and run its `atexit` functions."""

living: set["Process"] = set()
_exiting = threading.Event()


class ToolReply(NamedTuple):
    value: Any
    failure: str | None


def _promise() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()  # so that no one who waits can cancel it
    return future


@dataclass
class Request:
    number: int
    kind: str
    answer: Future[ToolReply] = field(default_factory=_promise)
    ended: Future[None] | None = None
    """Set once it has been told to end, and done when nothing of it runs any more."""
    stuck: bool = False
    hear: Callable[[Any], None] | None = None
    """Takes the notes that it sends before its answer."""


class Process:
    def __init__(self, folder: Path, environment: dict[str, str], place: object = None) -> None:
        """With a `place`, it serves the user's graph that is there, and not the files in the folder."""
        self.open = True
        """Whether it takes new requests."""
        self.runs: Counter[str] = Counter()
        """How many calls each run has here."""
        self.keeps_state = False
        self.born = self.used = time.monotonic()
        self.gone: Future[None] = _promise()
        self._environment = environment
        self._lock = threading.RLock()
        self._numbers = itertools.count(1)
        self._requests: dict[int, Request] = {}
        self._loads: dict[str, Request] = {}
        self._ping: Request | None = None
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._channel, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", str(Path(__file__).with_name("start.py")), str(theirs.fileno())]
            self._family = Family(command, environment, theirs.fileno())
        living.add(self)
        self._post((folder, place and pickle.dumps(place), sys.path, sys.argv))
        # A write can block, for as long as a tool holds the GIL.
        self._writer = threading.Thread(target=self._write, name="planboard-host-writer", daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, name="planboard-host-reader", daemon=True).start()

    @property
    def idle(self) -> bool:
        return not (self.runs or self._requests)

    def ask(self, kind: str, *arguments: object, hear: Callable[[Any], None] | None = None) -> Request:
        """Send a request for that method of the Server. If the process is not open, the request's number is 0."""
        with self._lock:
            if not self.open:
                (refused := Request(0, kind)).answer.set_result(ToolReply(None, "The tools' process has ended."))
                return refused
            request = Request(next(self._numbers), kind, hear=hear)
            self._post((kind, request.number, *arguments))
            self._requests[request.number], self.used = request, time.monotonic()
            return request

    def tell(self, request: Request, message: object) -> None:
        self._post(("tell", request.number, message))

    def load(self, file: str) -> Request:
        with self._lock:
            return self._loads.get(file) or self._loads.setdefault(file, self.ask("load", file))

    def ping(self) -> Future[ToolReply]:
        """It is answered as soon as no tool holds the GIL."""
        with self._lock:
            if self._ping is None or self._ping.answer.done():
                self._ping = self.ask("ping")
            return self._ping.answer

    def follow(self, environment: dict[str, str]) -> None:
        with self._lock:
            old, self._environment = self._environment, environment
            if changes := {name: environment.get(name) for name, _ in old.items() ^ environment.items()}:
                self._post(("follow", 0, changes))

    def end(self, request: Request, failure: str | None = None) -> Future[None] | None:
        """Interrupt it, and retire the process if that does not end it. None if it is over already."""
        with self._lock:
            if request.number not in self._requests:
                return None
            if failure and not request.answer.done():
                request.answer.set_result(ToolReply(None, failure))
            if request.ended is None:
                request.ended = _promise()
                self._post(("end", request.number))
                start_thread(lambda: self._insist(request))
            return request.ended

    def retire(self) -> None:
        """Take no new requests, and end once those under way are done."""
        with self._lock:
            was_open, self.open = self.open, False
            for load in self._loads.values():
                self.end(load)
            if was_open or self._requests:
                self._leave_if_done()

    def close(self) -> None:
        """End it now, and start no thread for that, which Python refuses while it exits."""
        with self._lock:
            self.open = False
            if self._requests:
                self._family.kill()
            else:
                self._post(None)

    def _insist(self, request: Request) -> None:
        assert request.ended
        if wait([request.ended], GRACE_SECONDS).not_done:
            request.stuck = True
            self.retire()

    def _leave_if_done(self) -> None:
        if not self._requests:
            self._post(None)
            start_thread(self._see_out)
        elif all(each.stuck or each.kind == "ping" for each in self._requests.values()):
            self._family.kill()

    def _see_out(self) -> None:
        if wait([self.gone], _EXIT_SECONDS).not_done:
            self._family.kill()

    def _post(self, message: object) -> None:
        self._outbox.put(pickle.dumps(message))

    def _write(self) -> None:
        with suppress(OSError):
            while data := self._outbox.get():
                self._channel.send_bytes(data)

    def _read(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._take(*self._channel.recv())
        finally:
            self._bury()

    def _take(self, kind: str, number: int, value: Any, failure: str | None) -> None:
        if kind == "print":
            with suppress(OSError, ValueError):  # standard error is closed
                sys.stderr.write(remove_known(value))
                sys.stderr.flush()
            return
        with self._lock:
            if kind == "note":
                if (request := self._requests.get(number)) and request.hear:
                    request.hear(value)
                return
            if kind == "failed":
                if number in self._requests:
                    self.end(self._requests[number], failure)
                return
            _conclude(self._requests.pop(number), ToolReply(value, failure))
            if not self.open:
                self._leave_if_done()

    def _bury(self) -> None:
        with self._lock:
            orderly, self.open = not (self.open or self._requests), False
            left, self._requests = list(self._requests.values()), {}
        try:
            self._family.head.wait(_EXIT_SECONDS if orderly else 0)
        except subprocess.TimeoutExpired:
            orderly = False
        if not orderly:
            self._family.kill()
        reason = _death(self._family.head.wait(), sum(each.kind == "call" and not each.ended for each in left))
        self._family.release()
        self._outbox.put(None)
        self._writer.join()
        self._channel.close()
        living.discard(self)
        with self._lock:
            for request in left:
                _conclude(request, ToolReply(None, reason))
        self.gone.set_result(None)


def _conclude(request: Request, answer: ToolReply) -> None:
    # Planboard's exit interrupts a run, and is no failure of its step.
    if not request.answer.done() and not _exiting.is_set():
        request.answer.set_result(answer)
    if request.ended:
        request.ended.set_result(None)


def _death(code: int, calls: int) -> str:
    how = (signal.strsignal(-code) or f"signal {-code}") if code < 0 else f"exit code {code}"
    shared = f" {calls} calls were under way in it, so the cause may be another one." if calls > 1 else ""
    return f"The tools' process ended ({how}) before the tool was done.{shared}"


@atexit.register
def _close_all() -> None:
    _exiting.set()
    for process in (processes := list(living)):
        process.close()
    wait([process.gone for process in processes], _EXIT_SECONDS)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=living.clear)
