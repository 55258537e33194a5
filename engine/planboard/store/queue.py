"""Handing runs to workers through Procrastinate. A job says only that a run needs driving."""

import procrastinate

from .leases import LEASE_SECONDS
from .postgres import PostgresDatabase

TASK = "planboard.drive"
STALLED_SECONDS = LEASE_SECONDS
"""A silent worker's job is retried when its runs' leases lapse: any sooner, nobody could take them."""


class PostgresQueue:
    def __init__(self, database: PostgresDatabase) -> None:
        self.database = database
        self._app = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
        self._app.open(database.pool)
        with database.setting_up():
            if not self._app.check_connection():
                self._app.schema_manager.apply_schema()

    def add(self, run_id: str) -> None:
        with self.database.connection() as connection:
            self._app.configure_task(TASK, lock=run_id, connection=connection).defer(run_id=run_id)

    def holds(self, run_id: str) -> bool:
        sql = "SELECT 1 FROM procrastinate_jobs WHERE lock = ? AND status IN ('todo', 'doing') LIMIT 1"
        return bool(self.database.query(sql, [run_id]))

    def has_workers(self) -> bool:
        sql = "SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => ?) LIMIT 1"
        return bool(self.database.query(sql, [STALLED_SECONDS]))
