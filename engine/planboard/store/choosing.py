"""Which database a workspace's runs are in."""

import os
from functools import cache

from ..plan.errors import InputError
from .database import URL_VARIABLE, Database, Queue, SqliteDatabase
from .tables.common import parse_variables, read_text
from .workspace import Workspace


def open_database(workspace: Workspace) -> tuple[Database, Queue | None]:
    url = os.environ.get(URL_VARIABLE) or parse_variables(read_text(workspace.env_file)).get(URL_VARIABLE)
    return _shared(url) if url else (SqliteDatabase(workspace.state / "runs.db"), None)


@cache
def _shared(url: str) -> tuple[Database, Queue]:
    try:
        from .postgres import PostgresDatabase
        from .queue import PostgresQueue
    except ModuleNotFoundError as error:
        raise InputError(f'{URL_VARIABLE} is set, but Planboard was installed without its extra "team".') from error
    database = PostgresDatabase(url)
    return database, PostgresQueue(database)
