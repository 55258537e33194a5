"""Waking whoever waits for a change in a run. One thread listens for all of them, however many there are."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, TypeAlias, cast

from ..plan.errors import StorageError
from .database import Database, Execute, among
from .leases import Leases
from .subscriptions import Subscriptions

Topic: TypeAlias = Literal["commands", "progress"]
"""A run's owner waits for commands. Its followers wait for events, streamed text, and a change of owner."""
_Key: TypeAlias = tuple[Topic, str]

_SWEEP_SECONDS = 1.0
"""An owner's death is no write, so it has to be looked for."""


class Watcher:
    def __init__(self, database: Database, leases: Leases) -> None:
        self._database, self._leases = database, leases
        self._watches = Subscriptions[_Key](self._serve, "planboard-watcher")
        self._seen: dict[_Key, object] = {}

    def watch(self, topic: Topic, run_id: str, callback: Callable[[], None]) -> AbstractContextManager[None]:
        """Inside the block, the callback follows each change by any process. It may also come with no change."""
        return self._watches.add((topic, run_id), callback)

    def announce(self, execute: Execute, topic: Topic, run_id: str) -> None:
        """Tell other processes, once the transaction is committed."""
        self._database.announce(execute, f"{topic} {run_id}")

    def tell(self, topic: Topic, run_id: str) -> None:
        """Tell this process now."""
        self._watches.tell((topic, run_id))

    def _serve(self) -> None:
        while self._watches.are_wanted():
            try:
                self._listen()
            except StorageError:
                time.sleep(_SWEEP_SECONDS)
                for key in self._watches.keys():  # noqa: SIM118
                    self._watches.tell(key)  # each meets the error itself, if it lasts

    def _listen(self) -> None:
        sweep_at = 0.0
        with self._database.listening() as hear:
            while self._watches.are_wanted():
                notices = hear(max(sweep_at - time.monotonic(), 0))
                if is_sweep := time.monotonic() >= sweep_at:
                    sweep_at = time.monotonic() + _SWEEP_SECONDS
                for notice in notices or ():
                    self._watches.tell(cast(_Key, tuple(notice.split(" ", 1))))
                if is_sweep or notices is None:
                    self._look(for_deaths=is_sweep)

    def _look(self, *, for_deaths: bool) -> None:
        keys, query = self._watches.keys(), self._database.query
        now: dict[_Key, object] = {}
        if any(topic == "commands" for topic, _ in keys):
            unread = query("SELECT id, commands_sent FROM runs WHERE commands_sent > commands_done")
            now |= {("commands", row["id"]): row["commands_sent"] for row in unread}
        if followed := [run_id for topic, run_id in keys if topic == "progress" and run_id.isprintable()]:
            now |= {("progress", run_id): "gone" for run_id in followed}
            for row in query(
                f"SELECT id, owner, fence, expires - {self._database.now} AS time_left, seq, commands_sent, body,"
                " status = 'queued' OR commands_sent > commands_done OR owner IS NOT NULL AS is_owed"
                f" FROM runs LEFT JOIN run_streams ON run = id WHERE {among('id', followed)}",
                followed,
            ):
                now["progress", row["id"]] = [row[name] for name in ("owner", "fence", "seq", "commands_sent", "body")]
                if for_deaths and row["is_owed"] and not self._leases.is_owned(row):
                    self._seen.pop(("progress", row["id"]), None)
        before, self._seen = self._seen, now
        for key in (key for key, value in now.items() if before.get(key) != value):
            self._watches.tell(key)
