"""The checkpoints of users' graphs. They lie beside a run's events, so any worker can go on from them."""

from collections.abc import Iterable
from typing import NamedTuple

from .database import Database, Execute

VALUE = "value:"
"""Begins the name of a node's packed value. Any other name is that of a graph's thread."""


class Save(NamedTuple):
    name: str
    number: int
    body: str | None
    """None deletes all that is saved under the name."""


def read_saves(database: Database, run_id: str, name: str) -> list[str]:
    rows = database.query("SELECT body FROM run_saves WHERE run = ? AND name = ? ORDER BY number", [run_id, name])
    return [row["body"] for row in rows]


def write_saves(execute: Execute, run_id: str, saves: Iterable[Save]) -> None:
    for name, number, body in saves:
        if body is None:
            execute("DELETE FROM run_saves WHERE run = ? AND name = ?", [run_id, name])
        else:
            execute("INSERT INTO run_saves VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", [run_id, name, number, body])


def hand_down(execute: Execute, original: str, fork: str) -> None:
    """A fork has its own copy of the values, since either run may be deleted first."""
    execute(
        "INSERT INTO run_saves SELECT ?, name, number, body FROM run_saves WHERE run = ? AND name LIKE ?",
        [fork, original, f"{VALUE}%"],
    )
