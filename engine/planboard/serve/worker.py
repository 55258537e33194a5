"""A worker: takes jobs from Procrastinate, and drives their runs with the same runner as everything else."""

import asyncio
import logging
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any

import procrastinate
import psycopg

from ..plan.errors import StorageError
from ..run.host.runner import Runner
from ..store.journal import UnknownRun
from ..store.queue import STALLED_SECONDS, TASK, PostgresQueue

_log = logging.getLogger(__name__)

_BEAT_SECONDS = 2.0
_GRACE_SECONDS = 10.0
_HANDOVERS = 20
"""A run that has outlived this many workers may be what kills them, and is left as interrupted."""
_INTERRUPTIONS = 5
_OUTAGE = (procrastinate.exceptions.ConnectorException, psycopg.Error)


class Worker:
    def __init__(self, runner: Runner, queue: PostgresQueue, concurrency: int) -> None:
        self._runner = runner
        self._concurrency = concurrency
        database = queue.database
        import_module("..run.host.graph", __package__)  # slow, so not while a run's lease is ticking
        connector = procrastinate.PsycopgConnector(
            conninfo=database.url,
            kwargs={"connect_timeout": database.connect_seconds},
            configure=_commit_at_once,
            min_size=1,
            max_size=3,
            timeout=_GRACE_SECONDS,
            reconnect_timeout=4,
        )
        self._app = procrastinate.App(connector=connector)
        self._app.task(name=TASK, pass_context=True, retry=procrastinate.RetryStrategy(wait=1))(self._job)
        self._registrations: set[int | None] = set()
        self._busy_with: list[int | None] = []
        self._is_cut_off = False
        self._stopped = Future[None]()
        self._stopped.set_running_or_notify_cancel()

    def stop(self) -> None:
        """Any thread may call this."""
        self._stopped.set_result(None)

    async def work(self) -> None:
        """Work until `stop`, through outages of the database."""
        for library in ("procrastinate", "psycopg"):  # they tell of each attempt to connect, some with a traceback
            logging.getLogger(library).setLevel(logging.CRITICAL)
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._tell_of_stray)
        async with self._app.open_async(), asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._take_jobs()), group.create_task(self._retry_stalled_jobs())]
            await asyncio.wrap_future(self._stopped)
            for task in tasks:
                task.cancel()

    async def _take_jobs(self) -> None:
        while True:
            try:
                await self._app.run_worker_async(
                    concurrency=self._concurrency,
                    delete_jobs="always",
                    fetch_job_polling_interval=_BEAT_SECONDS,
                    update_heartbeat_interval=_BEAT_SECONDS,
                    stalled_worker_timeout=STALLED_SECONDS,
                    shutdown_graceful_timeout=_GRACE_SECONDS,
                    install_signal_handlers=False,
                )
            except _OUTAGE as error:
                self._tell(error, "No run could be taken, and it is tried again")
            if (task := asyncio.current_task()) and task.cancelling():
                return
            await asyncio.sleep(1)

    async def _retry_stalled_jobs(self) -> None:
        jobs, unfinished = self._app.job_manager, set[int | None]()
        while True:
            try:
                # A job stays with its live worker for ever if the database was down just as it ended.
                mine = [
                    job for job in await jobs.list_jobs_async(status="doing") if job.worker_id in self._registrations
                ]
                idle = [job for job in mine if job.id not in self._busy_with]
                forgotten, unfinished = [job for job in idle if job.id in unfinished], {job.id for job in idle}
                for job in [*await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS), *forgotten]:
                    with suppress(*_OUTAGE):  # also raised if another worker has just retried the same job
                        await jobs.retry_job(job)
            except _OUTAGE as error:
                self._tell(error, "The queue cannot be read")
            else:
                if self._is_cut_off:
                    _log.info("The database is back.")
                self._is_cut_off = False
            await asyncio.sleep(_BEAT_SECONDS)

    async def _job(self, context: procrastinate.JobContext, run_id: str) -> None:
        self._registrations.add(context.job.worker_id)
        self._busy_with.append(context.job.id)
        try:
            if context.job.attempts < _HANDOVERS:
                await self._see_through(run_id)
        except Exception:
            _log.exception("Run %s met an internal error", run_id)
            raise
        finally:
            self._busy_with.remove(context.job.id)

    async def _see_through(self, run_id: str) -> None:
        """Return only once the run is at rest, whoever drives it.

        A worker that comes back late ends the very job that its successor now holds, so it must not end it early.
        """
        runner, interruptions = self._runner, 0
        while interruptions < _INTERRUPTIONS:
            try:
                if not await asyncio.to_thread(runner.needs_driving, run_id):
                    return
                if driving := await asyncio.to_thread(runner.drive, run_id):
                    await asyncio.wrap_future(driving)
                    status = (await asyncio.to_thread(runner.summary, run_id)).status
                    _log.info(
                        "Run %s: %s", run_id, "another worker has taken it over" if status == "running" else status
                    )
                    if status != "interrupted":
                        continue
                    interruptions += 1
            except UnknownRun:
                return
            except StorageError as error:
                if not self._is_cut_off:
                    _log.warning("%s", error)
            await asyncio.sleep(0.5 * 2**interruptions)

    def _tell(self, error: BaseException, otherwise: str) -> None:
        """One line, and one for a whole outage."""
        cause = error.__cause__ or error
        reason = str(cause).partition("\n")[0].rstrip(".")
        if isinstance(cause, psycopg.errors.ForeignKeyViolation):  # the others have struck it off
            _log.warning("This worker was silent for over %g s, so it signs on again.", STALLED_SECONDS)
        elif not isinstance(cause, psycopg.OperationalError):
            _log.warning("%s: %s.", otherwise, reason)
        elif not self._is_cut_off:
            self._is_cut_off = True
            _log.warning("The database is lost, and this worker waits for it: %s.", reason)

    def _tell_of_stray(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if isinstance(error := context.get("exception"), _OUTAGE):
            self._tell(error, "A job could not be marked as ended, as another worker may have taken it over")
        else:
            loop.default_exception_handler(context)


async def _commit_at_once(connection: psycopg.AsyncConnection[Any]) -> None:
    """A worker that froze before a COMMIT would keep its job locked."""
    await connection.set_autocommit(True)
