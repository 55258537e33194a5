"""Who may write to a run. Each new owner gets a higher fence, and every write names its fence."""

import os
import socket
import threading
from dataclasses import dataclass

import psutil

from ..plan.errors import PlanboardError
from .database import Database, Execute, Row

LEASE_SECONDS = 12.0

_counting = threading.Lock()
_held: dict[tuple[str, int], int] = {}
"""For each run and fence, how many threads of this process hold it or are about to."""


class LeaseLost(PlanboardError):
    """Another process has taken the run over, or it has been deleted."""


@dataclass(frozen=True)
class Lease:
    run: str
    fence: int


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, run_id: str) -> Lease | None:
        """None if the run has a live owner, or does not exist."""
        now = self._database.now
        rows = self._database.query(
            f"SELECT id, owner, fence, expires - {now} AS time_left FROM runs WHERE id = ?", [run_id]
        )
        if not rows or self.is_owned(rows[0]):
            return None
        claim, taken = (run_id, rows[0]["fence"] + 1), []
        # Claimed first, or another thread could find this process named as the owner and take it for a dead one.
        _count(claim, +1)
        try:
            with self._database.transaction() as execute:
                changed = execute(
                    f"UPDATE runs SET owner = ?, fence = fence + 1, expires = {now} + ?"
                    " WHERE id = ? AND fence = ? RETURNING id",
                    [_this_process(), LEASE_SECONDS, run_id, rows[0]["fence"]],
                )
            taken = changed  # only once it is committed
        finally:
            if not taken:
                _count(claim, -1)
        return Lease(*claim) if taken else None

    def renew(self, execute: Execute, lease: Lease, **columns: object) -> Row:
        """Extend the lease and set columns of the run, or raise LeaseLost. It guards the rest of the transaction."""
        changes = "".join(f", {name} = ?" for name in columns)
        rows = execute(
            f"UPDATE runs SET expires = {self._database.now} + ?{changes}"
            " WHERE id = ? AND fence = ? RETURNING commands_sent",
            [LEASE_SECONDS, *columns.values(), lease.run, lease.fence],
        )
        if not rows:
            raise LeaseLost(f"Run {lease.run} is now driven by another process.")
        return rows[0]

    def drop(self, lease: Lease) -> None:
        """This process has stopped driving the run, whether or not the database could be told."""
        _count((lease.run, lease.fence), -1)

    def is_owned(self, row: Row) -> bool:
        """Whether the run has a live owner. The row needs `id`, `owner`, `fence` and `time_left`."""
        if row["owner"] is None:
            return False
        if row["owner"] == _this_process():
            return (row["id"], row["fence"]) in _held
        pid, machine = row["owner"].split(" ", 1)
        if row["time_left"] <= 0 or machine != _machine():
            return bool(row["time_left"] > 0)
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return True


def _count(claim: tuple[str, int], change: int) -> None:
    with _counting:
        _held[claim] = _held.get(claim, 0) + change
        if _held[claim] <= 0:
            del _held[claim]


def _this_process() -> str:
    return f"{os.getpid()} {_machine()}"


def _machine() -> str:
    # Containers can share a host name, but then not their process ids.
    namespace = os.stat("/proc/self/ns/pid").st_ino if psutil.LINUX else 0
    return f"{socket.gethostname()} {namespace}"
