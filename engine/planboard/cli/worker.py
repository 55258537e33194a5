"""The `worker` command."""

import asyncio
import logging
import sys

import click

from ..plan.errors import InputError
from ..store.database import URL_VARIABLE
from .console import DONE, Console, command
from .interrupts import on_interrupt


@command
@click.option("--concurrency", type=click.IntRange(1, 1_000), default=16, show_default=True, help="Runs at a time.")
def worker(console: Console, concurrency: int) -> int:
    """Take runs from the shared database's queue, until stopped."""
    runner = console.runner
    if runner.queue is None:
        raise InputError(f"A worker needs a shared database. Set {URL_VARIABLE} to a PostgreSQL URL.")

    from ..serve.worker import Worker
    from ..store.queue import PostgresQueue

    assert isinstance(runner.queue, PostgresQueue)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("planboard").setLevel(logging.INFO)
    if sys.platform == "win32":  # psycopg does not work on the default loop there
        asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
    working = Worker(runner, runner.queue, concurrency)
    with on_interrupt(working.stop, is_service=True):
        console.say(f"Working for {console.workspace.root}, on up to {concurrency} runs at a time.")
        asyncio.run(working.work())
    return DONE
