"""A process with all that it starts, which can be killed as one and does not outlive Planboard."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import psutil

_STANDARD_ERROR = 2


class Family:
    """A process and all that it starts. `handle` is passed on to the process.

    Ctrl-C does not reach a family: Planboard stops the run, which ends the calls.
    """

    def __init__(self, command: list[str], environment: dict[str, str], handle: int) -> None:
        options: dict[str, Any] = {"start_new_session": True, "pass_fds": [handle]}
        if sys.platform == "win32":
            os.set_handle_inheritable(handle, True)
            inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
            options = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP, "startupinfo": inherited}
        self.head = subprocess.Popen(command, env=environment, stdout=_STANDARD_ERROR, **options)
        self._tie = _Tie(self.head.pid)

    def kill(self) -> None:
        members = []  # also those that have left the process group
        with suppress(psutil.Error):
            members = psutil.Process(self.head.pid).children(recursive=True) if self.head.returncode is None else []
        self._tie.kill()
        for member in members:
            with suppress(psutil.Error):
                member.kill()

    def release(self) -> None:
        """The head has ended. A program that a finished call left running on purpose may go on."""
        self._tie.release()


if sys.platform == "win32":
    import win32api
    import win32con
    import win32job

    class _Tie:
        """A job object, whose processes Windows ends when Planboard's handle closes."""

        def __init__(self, pid: int) -> None:
            self._job = win32job.CreateJobObject(None, "")
            self._limit(win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
            access = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(access, False, pid))

        def kill(self) -> None:
            win32job.TerminateJobObject(self._job, 1)

        def release(self) -> None:
            self._limit(0)

        def _limit(self, flags: int) -> None:
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] = flags
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)

else:
    # A thread in the tools' process could not do this while a tool holds the GIL.
    _WATCH = 'trap "" TERM; while read -r line; do groups=$line; done; for each in $groups; do kill -9 -$each; done'

    class _Tie:
        """A process group. One shell is told of them all, and kills them when Planboard's end of its input closes."""

        _lock = threading.Lock()
        _groups: set[int] = set()  # noqa: RUF012
        _shell: "subprocess.Popen[bytes] | None" = None

        def __init__(self, pid: int) -> None:
            self._group = pid
            with self._lock:
                self._groups.add(pid)
                self._tell()

        def kill(self) -> None:
            with self._lock, suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
                if self._group in self._groups:
                    os.killpg(self._group, signal.SIGKILL)

        def release(self) -> None:
            with self._lock:
                self._groups.discard(self._group)
                self._tell()

        @classmethod
        def _tell(cls) -> None:
            if cls._shell is None or cls._shell.poll() is not None:
                cls._shell = subprocess.Popen(
                    ["/bin/sh", "-c", _WATCH],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={},
                    start_new_session=True,
                )
            assert cls._shell.stdin
            cls._shell.stdin.write(f"{' '.join(map(str, cls._groups))}\n".encode())
            if not cls._groups:
                cls._shell.stdin.close()
                cls._shell.kill()
                cls._shell.wait()
                cls._shell = None
