"""A worker: takes jobs from Procrastinate, and drives their runs with the same runner as everything else."""

import asyncio
import logging
import signal
from contextlib import suppress
from importlib import import_module
from typing import Any

import procrastinate
import psycopg

from ..plan.errors import StorageError
from ..run.runner import Runner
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
        import_module("..run.graph", __package__)  # slow, so not while a run's lease is ticking
        connector = procrastinate.PsycopgConnector(
            conninfo=database.url,
            kwargs={"connect_timeout": database.connect_seconds},
            configure=_commit_at_once,
            min_size=1,
            max_size=3,
            reconnect_timeout=4,
        )
        self._app = procrastinate.App(connector=connector)
        self._app.task(name=TASK, pass_context=True, retry=procrastinate.RetryStrategy(wait=1))(self._job)
        self._registrations: set[int | None] = set()
        self._busy_with: list[int | None] = []

    async def work(self) -> None:
        """Work until SIGINT or SIGTERM, through outages of the database."""
        asyncio.get_running_loop().set_exception_handler(_log_stray)
        async with self._app.open_async():
            tasks = asyncio.gather(self._take_jobs(), self._retry_stalled_jobs())
            with suppress(NotImplementedError):  # Windows has only Ctrl-C, which asyncio handles
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, tasks.cancel)
            with suppress(asyncio.CancelledError):
                await tasks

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
                _log.warning("The queue cannot be reached, and is tried again: %s", error.__cause__ or error)
            if (task := asyncio.current_task()) and task.cancelling():
                return
            await asyncio.sleep(1)

    async def _retry_stalled_jobs(self) -> None:
        jobs, unfinished = self._app.job_manager, set[int | None]()
        while True:
            with suppress(*_OUTAGE):  # also raised if another worker has just retried the same job
                # A job stays with its live worker for ever if the database was down just as it ended.
                mine = [
                    job for job in await jobs.list_jobs_async(status="doing") if job.worker_id in self._registrations
                ]
                idle = [job for job in mine if job.id not in self._busy_with]
                forgotten, unfinished = [job for job in idle if job.id in unfinished], {job.id for job in idle}
                for job in [*await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS), *forgotten]:
                    await jobs.retry_job(job)
            await asyncio.sleep(_BEAT_SECONDS)

    async def _job(self, context: procrastinate.JobContext, run_id: str) -> None:
        self._registrations.add(context.job.worker_id)
        self._busy_with.append(context.job.id)
        try:
            if context.job.attempts < _HANDOVERS:
                await self._see_through(run_id)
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
                    _log.info("Run %s: %s", run_id, status)
                    if status != "interrupted":
                        continue
                    interruptions += 1
            except UnknownRun:
                return
            except StorageError as error:
                _log.warning("%s", error)
            await asyncio.sleep(0.5 * 2**interruptions)


async def _commit_at_once(connection: psycopg.AsyncConnection[Any]) -> None:
    """A worker that froze before a COMMIT would keep its job locked."""
    await connection.set_autocommit(True)


def _log_stray(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if isinstance(error := context.get("exception"), _OUTAGE):
        _log.warning("A job could not be marked as ended: %s", str(error.__cause__ or error).partition("\n")[0])
    else:
        loop.default_exception_handler(context)
