"""Who may write to a run. Each new owner gets a higher fence, and every write names its fence."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from ..plan.errors import PlanboardError
from .database import Database, Execute, Row, among

LEASE_SECONDS = 12.0

_counting = threading.Lock()
_held: dict["Lease", int] = {}
"""For each lease, how many threads of this process hold it or are about to."""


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
        with self.claiming(lease := Lease(run_id, rows[0]["fence"] + 1)), self._database.transaction() as execute:
            is_taken = self.sign(execute, lease)
        if not is_taken:
            self.drop(lease)
        return lease if is_taken else None

    @contextmanager
    def claiming(self, lease: Lease) -> Iterator[None]:
        """Goes around the transaction that signs a lease, which this process holds from then on unless that fails.

        Else another thread could find this process named as the owner, and take it for a dead one.
        """
        _count(lease, +1)
        try:
            yield
        except BaseException:
            self.drop(lease)
            raise

    def sign(self, execute: Execute, lease: Lease) -> bool:
        """False if another has taken that fence."""
        return bool(
            execute(
                f"UPDATE runs SET owner = ?, fence = fence + 1, expires = {self._database.now} + ?"
                " WHERE id = ? AND fence = ? RETURNING id",
                [_this_process(), LEASE_SECONDS, lease.run, lease.fence - 1],
            )
        )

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

    def renew_all(self, leases: list[Lease]) -> set[Lease]:
        """Those that were extended. One row that stays locked must not make all the others lapse."""
        free = f"SELECT id FROM runs WHERE owner = ? AND {among('id', leases)} {self._database.unlocked}"
        with self._database.transaction() as execute:
            rows = execute(
                f"UPDATE runs SET expires = {self._database.now} + ? WHERE id IN ({free}) RETURNING id, fence",
                [LEASE_SECONDS, _this_process(), *(lease.run for lease in leases)],
            )
        return {Lease(row["id"], row["fence"]) for row in rows}

    def drop(self, lease: Lease) -> None:
        """This process has stopped driving the run, whether or not the database could be told."""
        _count(lease, -1)

    def is_owned(self, row: Row) -> bool:
        """Whether the run has a live owner. The row needs `id`, `owner`, `fence` and `time_left`."""
        if row["owner"] is None:
            return False
        if row["owner"] == _this_process():
            return Lease(row["id"], row["fence"]) in _held
        pid, machine = row["owner"].split(" ", 1)
        if row["time_left"] <= 0 or machine != _machine():
            return bool(row["time_left"] > 0)
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
        except psutil.AccessDenied:
            return True


def _count(lease: Lease, change: int) -> None:
    with _counting:
        _held[lease] = _held.get(lease, 0) + change
        if _held[lease] <= 0:
            del _held[lease]


def _this_process() -> str:
    return f"{os.getpid()} {_machine()}"


def _machine() -> str:
    # Containers can share a host name, but then not their process ids.
    namespace = os.stat("/proc/self/ns/pid").st_ino if psutil.LINUX else 0
    return f"{socket.gethostname()} {namespace}"
