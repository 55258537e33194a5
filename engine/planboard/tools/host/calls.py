"""A call inside the tools' process: what it has started, and ending all of that while the process lives on."""

import asyncio
import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, NoReturn

from ...plan.errors import StepError

if TYPE_CHECKING:
    from psutil import Process

current: ContextVar["HostedCall | None"] = ContextVar("call", default=None)
undisturbed = threading.RLock()
"""No thread is interrupted while it holds this."""
_sleep, _exit = time.sleep, os._exit
_PID, _BEGAN = os.getpid(), time.monotonic()


class Ended(SystemExit):
    """Raised in a call that must end. `except Exception` lets it pass, and a thread dies of it in silence."""


class _BuiltIn(staticmethod):  # type: ignore[type-arg]
    """Stands in for a built-in function. Like one, it can be pickled and does not become a method in a class."""

    def __reduce__(self) -> str:
        return self.__func__.__name__


class HostedCall:
    def __init__(self, fail: Callable[[StepError], None]) -> None:
        self.fail = fail
        """Gives the call's answer ahead of its end."""
        self.task: asyncio.Task[None] | None = None
        self.work: set[object] = {self}
        """The call itself and each thread, pool job and task that it started, until they finish."""
        self.programs: set[subprocess.Popen[Any]] = set()
        self.interrupted = threading.Event()
        self._thread: int | None = None
        self._began = time.monotonic()

    def run(self, work: Callable[[], Any]) -> Any:
        """Do the work on this thread, where `interrupt` reaches it."""
        current.set(self)
        try:
            with undisturbed:
                self._thread = threading.get_ident()
            self.go_on()
            return work()
        finally:
            with undisturbed:
                self._thread = None
            self.go_on()  # an interruption on its way arrives here, and not in the thread's next call

    @contextmanager
    def sheltered(self) -> Iterator[None]:
        """An interruption of this thread waits for the end of the block."""
        with undisturbed:
            before = self.interrupted.is_set()
            if own := self._thread == threading.get_ident():
                self._thread = None
        try:
            yield
        finally:
            if own:
                with undisturbed:
                    self._thread = threading.get_ident()
        if own and not before:
            self.go_on()

    def go_on(self) -> None:
        if self.interrupted.is_set():
            raise Ended

    def interrupt(self) -> None:
        """A thread that waits in C code gets the exception as it comes back, before its next line."""
        with undisturbed:
            if self._thread is not None:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(Ended))
            self.interrupted.set()
        if self.task:
            self.task.get_loop().call_soon_threadsafe(self.task.cancel)
        for each in list(self.work):
            if isinstance(each, Future):
                each.cancel()

    def finish_off(self, others: Callable[[], list["HostedCall"]]) -> None:
        """Kill its programs, and return once nothing of it is left, which may be never."""
        import psutil

        pause = 0.002
        while True:
            finished = not self.work
            for program in _programs_of([self]):
                with suppress(psutil.Error):
                    program.kill()
            if finished and not self._strays() - _programs_of(others()):
                for killed in list(self.programs):
                    killed.poll()  # or it would stay in the system's table
                return
            _sleep(pause := min(pause * 2, 0.2))

    def _strays(self) -> set["Process"]:
        """Programs that may be this call's, although it did not start them through `subprocess` or they left it."""
        import psutil

        this, found = psutil.Process(), set()
        since, below = this.create_time() + self._began - _BEGAN, this.children(recursive=True)
        for each in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                ours = each in below or (sys.platform != "win32" and each != this and os.getpgid(each.pid) == _PID)
                if ours and each.create_time() >= since and each.status() != psutil.STATUS_ZOMBIE:
                    found.add(each)
        return found


def _programs_of(calls: list[HostedCall]) -> set["Process"]:
    import psutil

    started, found = {each.pid for call in calls for each in list(call.programs)}, set()
    for child in psutil.Process().children() if started else ():
        if child.pid in started:
            with suppress(psutil.Error):
                found |= {child, *child.children(recursive=True)}
    return found


def _under_way() -> HostedCall | None:
    call = current.get()
    return call if call and call.work and os.getpid() == _PID else None


def track_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    """A loop's task factory."""
    task = asyncio.Task(coroutine, loop=loop, **options)
    if call := _under_way():
        call.work.add(task)
        task.add_done_callback(call.work.discard)
    return task


def watch_the_library() -> None:
    """Have the standard library tell each call what it starts, and keep one call from ending or holding the others."""
    start_thread, submit, start_program = threading.Thread.start, ThreadPoolExecutor.submit, subprocess.Popen.__init__

    def within(call: HostedCall, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        token = current.set(call)
        try:
            return work(*args, **kwargs)
        finally:
            current.reset(token)

    @wraps(start_thread)
    def start(thread: threading.Thread) -> None:
        if call := _under_way():
            run = thread.run

            def tracked() -> None:
                try:
                    within(call, run)
                finally:
                    call.work.discard(tracked)

            call.work.add(tracked)
            vars(thread)["run"] = tracked
        start_thread(thread)

    def submit_job(pool: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if not (call := _under_way()):
            return submit(pool, work, *args, **kwargs)
        token = current.set(None)  # the pool's threads outlast the call
        try:
            job = submit(pool, within, call, work, *args, **kwargs)
        finally:
            current.reset(token)
        call.work.add(job)
        job.add_done_callback(call.work.discard)
        return job

    @wraps(start_program)
    def open_program(program: "subprocess.Popen[Any]", *args: Any, **kwargs: Any) -> None:
        if not (call := _under_way()):
            start_program(program, *args, **kwargs)
            return
        with call.sheltered():  # or the program could start without anyone learning its id
            start_program(program, *args, **kwargs)
            call.programs.difference_update([each for each in list(call.programs) if each.returncode is not None])
            call.programs.add(program)

    @wraps(_sleep)
    def sleep(seconds: float) -> None:
        if not (call := _under_way()) or not seconds > 0:
            _sleep(seconds)
        elif call.interrupted.wait(min(seconds, threading.TIMEOUT_MAX)):
            raise Ended

    @wraps(_exit)
    def exit_call(status: int) -> NoReturn:
        if os.getpid() != _PID:  # a fork, which ends this way
            _exit(status)
        if call := _under_way():
            call.fail(StepError(f"The tool called os._exit({status})."))
            call.interrupted.wait()  # so that no handler goes on with the call before it is interrupted
        raise Ended

    replacements: list[tuple[object, str, object]] = [
        (threading.Thread, "start", start),
        (ThreadPoolExecutor, "submit", submit_job),
        (subprocess.Popen, "__init__", open_program),
        (time, "sleep", _BuiltIn(sleep)),
        (os, "_exit", exit_call),
    ]
    for holder, name, replacement in replacements:
        setattr(holder, name, replacement)
