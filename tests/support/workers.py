"""`planboard worker` processes."""

import subprocess
import sys
from contextlib import contextmanager


class Workers:
    def __init__(self, workspace, concurrency):
        self._line = [sys.executable, "-m", "planboard", "worker", "-w", workspace.root, f"--concurrency={concurrency}"]
        self._log = workspace.root / "workers.log"
        self.all = []

    def add(self):
        with self._log.open("a") as log:
            self.all.append(subprocess.Popen(self._line, stdout=log, stderr=log))
        return self.all[-1]

    def owner_of(self, runner, run_id):
        pid = (runner.journal.row(run_id)["owner"] or "0").split()[0]
        return next((each for each in self.all if each.pid == int(pid)), None)


@contextmanager
def workers(workspace, count, concurrency=8):
    started = Workers(workspace, concurrency)
    try:
        for _ in range(count):
            started.add()
        yield started
    finally:
        for process in started.all:
            process.kill()
            process.wait()
