"""Workers on a real PostgreSQL. Run `python -m bench.team [faults] [throughput]`."""

import itertools
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from planboard.plan.errors import StorageError
from planboard.run.host.runner import Runner
from planboard.run.model.records import FINISHED
from planboard.store.workspace import Workspace
from tests.run.support import until
from tests.support.postgres import Postgres, use_database
from tests.support.workers import Workers, workers

from .figures import print_table, verdict
from .mixed import Audit, approve_what_waits

RUNS = 200
RUNS_IN_HAND = 30
FAULTS = ("kill", "freeze", "restart", "kill", "restart", "freeze", "kill", "restart")
FROZEN_SECONDS = 35
STUCK_SECONDS = 180
CONCURRENCY = 8
WAITING_PLAN = {"steps": [{"id": "a", "tool": "wait", "args": [1]}, {"id": "b", "tool": "wait", "args": [1, "#a"]}]}


@contextmanager
def shared_workspace() -> Iterator[tuple[Workspace, Postgres]]:
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        workspace = Workspace.open(Path(folder) / "workspace")
        use_database(workspace, postgres.url())
        yield workspace, postgres


@dataclass
class Orphan:
    since: float
    fence: int


class Saboteur:
    """Does the damage, and times how long each run of a dead or frozen worker takes to go on elsewhere."""

    def __init__(self, runner: Runner, team: Workers, postgres: Postgres) -> None:
        self._runner, self._team, self._postgres = runner, team, postgres
        self._orphans: dict[str, Orphan] = {}
        self._frozen: dict[subprocess.Popen[bytes], float] = {}
        self._rng = random.Random(1)
        self.done: Counter[str] = Counter()
        self.handovers: list[float] = []

    @property
    def is_quiet(self) -> bool:
        return not self._orphans and not self._frozen

    def strike(self, fault: str, run_ids: list[str]) -> bool:
        """False if no worker has a run just now."""
        owners = [self._team.owner_of(self._runner, each) for each in run_ids]
        busy = [each for each in owners if each and each.poll() is None and each not in self._frozen]
        if not busy:
            return False
        self.done[fault] += 1
        if fault == "restart":
            self._postgres.stop()
            time.sleep(2)
            self._postgres.start()
            return True
        victim, now = self._rng.choice(busy), time.monotonic()
        if fault == "kill":
            victim.kill()
            victim.wait()
            self._team.add()
        else:
            victim.send_signal(signal.SIGSTOP)
            self._frozen[victim] = now + FROZEN_SECONDS
        for each in run_ids:
            if self._team.owner_of(self._runner, each) is victim:
                self._orphans.setdefault(each, Orphan(now, self._runner.journal.row(each)["fence"]))
        return True

    def watch(self) -> None:
        for run_id, orphan in list(self._orphans.items()):
            row = self._runner.journal.row(run_id)
            # The next fence only stores the interruption, and the one after it drives the run.
            taken = row["fence"] > orphan.fence + 1 and row["status"] == "running"
            if taken or row["status"] in (*FINISHED, "waiting"):
                self.handovers.append(time.monotonic() - self._orphans.pop(run_id).since)
        for worker in [each for each, wakes in self._frozen.items() if time.monotonic() > wakes]:
            worker.send_signal(signal.SIGCONT)
            del self._frozen[worker]


def faults() -> None:
    with shared_workspace() as (workspace, postgres), workers(workspace, 3, CONCURRENCY) as team:
        audit = Audit(workspace, longest_call=1.0)
        runner, saboteur = audit.runner, Saboteur(audit.runner, team, postgres)
        until(runner.queue.has_workers)
        unstarted, in_hand = dict(map(audit.new_plan, range(RUNS))), []
        strikes = [(RUNS * number // (len(FAULTS) + 1), fault) for number, fault in enumerate(FAULTS, 1)]
        began = last_end = time.monotonic()
        while unstarted or in_hand or not saboteur.is_quiet:
            assert time.monotonic() < last_end + STUCK_SECONDS, (workspace.root / "workers.log").read_text()[-5_000:]
            with suppress(StorageError):
                for run_id in list(unstarted)[: RUNS_IN_HAND - len(in_hand)]:
                    in_hand.append(runner.start(unstarted[run_id], run_id=run_id, queue=True))
                    del unstarted[run_id]
                for run_id in list(in_hand):
                    status = runner.journal.row(run_id)["status"]
                    audit.note_committed(run_id)
                    if status in FINISHED:
                        in_hand.remove(run_id)
                        last_end = time.monotonic()
                    elif status == "waiting":
                        approve_what_waits(runner, run_id)
                saboteur.watch()
                ended = RUNS - len(unstarted) - len(in_hand)
                if strikes and ended >= strikes[0][0] and saboteur.strike(strikes[0][1], in_hand):
                    del strikes[0]
            time.sleep(0.25)
        found, log = audit.conclude(), (workspace.root / "workers.log").read_text()
    rows = {
        "workers killed": [saboteur.done["kill"]],
        f"workers frozen for {FROZEN_SECONDS} s": [saboteur.done["freeze"]],
        "crashes and restarts of PostgreSQL": [saboteur.done["restart"]],
        "runs that lost their worker": [len(saboteur.handovers)],
        "tracebacks in the workers' log": [log.count("Traceback (most")],
        **found.rows(),
    }
    print_table(f"3 workers, {time.monotonic() - began:.0f} s", ["count"], rows, "{:,}")
    verdict("the longest handover in seconds", max(saboteur.handovers), 30)
    if wrong := "\n".join(itertools.chain(*found.faults.values())):
        sys.exit(wrong)


def runs_a_second(runner: Runner, count: int) -> float:
    def unended() -> list[object]:
        return runner.journal.database.query("SELECT 1 FROM runs WHERE status IN ('queued', 'running') LIMIT 1")

    began = time.monotonic()
    run_ids = [runner.start(WAITING_PLAN, queue=True) for _ in range(count)]
    while unended():
        time.sleep(0.05)
    seconds = time.monotonic() - began
    assert {runner.summary(each).status for each in run_ids} == {"done"}
    return count / seconds


def throughput() -> None:
    rates = []
    with shared_workspace() as (workspace, _), workers(workspace, 0, CONCURRENCY) as team:
        runner = Runner.of(workspace)
        for size in (1, 4):
            while len(team.all) < size:
                team.add()
            until(lambda size=size: len(runner.journal.database.query("SELECT 1 FROM procrastinate_workers")) >= size)
            runs_a_second(runner, size * CONCURRENCY)  # a worker's first run loads LangGraph
            rates.append(runs_a_second(runner, 8 * size * CONCURRENCY))
    title = f"Runs that wait 2 s, {CONCURRENCY} at a time on each"
    print_table(title, ["1 worker", "4 workers"], {"runs a second": rates}, "{:.1f}")
    verdict("the throughput of 4 workers over 1", rates[1] / rates[0], 3, at_least=True)


if __name__ == "__main__":
    parts = {"faults": faults, "throughput": throughput}
    for name in sys.argv[1:] or parts:
        parts[name]()
