"""Renewing the leases of all the runs that this process drives, in one statement."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from ...plan.errors import StorageError
from ...store.leases import LEASE_SECONDS, Lease, Leases
from ...store.subscriptions import Subscriptions


class Heartbeat:
    def __init__(self, leases: Leases) -> None:
        self._leases = leases
        self._kept = Subscriptions[Lease](self._serve, "planboard-heartbeat")

    def keep(self, lease: Lease, on_miss: Callable[[], None]) -> AbstractContextManager[None]:
        """`on_miss` is called if the lease could not be renewed, so that its owner tries, and learns why."""
        return self._kept.add(lease, on_miss)

    def _serve(self) -> None:
        while self._kept.are_wanted():
            time.sleep(LEASE_SECONDS / 5)
            leases = self._kept.keys()
            try:
                renewed = self._leases.renew_all(leases) if leases else set()
            except StorageError:
                renewed = set()
            for lease in set(leases) - renewed:
                self._kept.tell(lease)
