"""Conversations as stored. Each is a tree of turns, and a turn is a run, which alone holds its values and its reply."""

import json
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..plan.errors import InputError
from .database import Database, Execute, Row, encode

_PAGE = 32
_TITLE_CHARACTERS = 120


class Address(NamedTuple):
    """What tells one conversation from every other."""

    plan: str
    owner: str
    name: str


class TurnRefused(InputError):
    """The conversation cannot take a message as it stands."""


@dataclass(frozen=True)
class NewTurn:
    """Where a new run stands in its conversation."""

    address: Address
    parent: str | None
    message: str
    remembered: int | None
    """If its history was cut, how many turns that holds."""
    is_branch: bool
    """If not, `parent` must still be the conversation's last turn."""

    def add(self, execute: Execute, run_id: str) -> None:
        # The write locks the conversation, so of two messages at once the second sees the first.
        (row,) = execute(
            "INSERT INTO conversations VALUES (?, ?, ?, ?, ?, NULL, 0, 0) ON CONFLICT (plan, owner, name)"
            " DO UPDATE SET changes = conversations.changes + 1 RETURNING id, head, changes",
            [secrets.token_hex(8), *self.address, _title(self.message)],
        )
        if row["head"] != self.parent and not self.is_branch:
            raise TurnRefused("Another message reached this conversation first. Send yours again after its reply.")
        within = "SELECT 1 FROM turns WHERE run = ? AND conversation = ?"
        if self.parent and not execute(within, [self.parent, row["id"]]):
            raise TurnRefused("The turn before this message has just been deleted. Send it again.")
        values = [run_id, row["id"], self.parent or "", row["changes"], encode(self.message), self.remembered]
        execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", values)
        execute("UPDATE conversations SET head = ?, updated = ? WHERE id = ?", [run_id, time.time(), row["id"]])


class TurnStore:
    """A first turn's `parent` is empty text. `number` rises with each turn that a conversation gains."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def conversation(self, address: Address) -> Row | None:
        rows = self._database.query("SELECT * FROM conversations WHERE plan = ? AND owner = ? AND name = ?", address)
        return rows[0] if rows else None

    def conversations(self, plan: str, owner: str, limit: int) -> list[Row]:
        """The latest first."""
        sql = "SELECT * FROM conversations WHERE plan = ? AND owner = ? ORDER BY updated DESC LIMIT ?"
        return self._database.query(sql, [plan, owner, limit])

    def turn(self, run_id: str) -> Row | None:
        """With its conversation's address."""
        sql = "SELECT turns.*, plan, owner, name FROM turns JOIN conversations ON id = conversation WHERE run = ?"
        return next(iter(self._database.query(sql, [run_id])), None)

    def back_from(self, run_id: str | None) -> Iterator[Row]:
        """That turn and those before it, read a page at a time."""
        while run_id:
            rows = self._database.query(
                "WITH RECURSIVE path (run, parent, back) AS (SELECT run, parent, 1 FROM turns WHERE run = ?"
                " UNION ALL SELECT turns.run, turns.parent, back + 1 FROM turns JOIN path ON turns.run = path.parent"
                f" WHERE back < {_PAGE}) SELECT turns.*, status, seq FROM path"
                " JOIN turns ON turns.run = path.run JOIN runs ON runs.id = path.run ORDER BY back",
                [run_id],
            )
            yield from rows
            run_id = rows[-1]["parent"] if rows else None

    def following(self, conversation: str, parent: str) -> list[str]:
        """The turns that follow one, oldest first. More than one are branches."""
        sql = "SELECT run FROM turns WHERE conversation = ? AND parent = ? ORDER BY number"
        return [row["run"] for row in self._database.query(sql, [conversation, parent])]

    def runs_of(self, conversation: str) -> list[str]:
        """In all its branches, newest first."""
        sql = "SELECT run FROM turns WHERE conversation = ? ORDER BY number DESC"
        return [row["run"] for row in self._database.query(sql, [conversation])]

    def move(self, old: str, new: str) -> None:
        with self._database.transaction() as execute:
            move_conversations(execute, old, new)


def move_conversations(execute: Execute, old: str, new: str) -> None:
    """Any that are filed under the new name are those of a plan whose file is gone, and are set aside."""
    execute("UPDATE conversations SET plan = ? WHERE plan = ?", [f"gone/{secrets.token_hex(8)}", new])
    execute("UPDATE conversations SET plan = ? WHERE plan = ?", [new, old])


def remove_turn(execute: Execute, run_id: str) -> None:
    """The turns after it close the gap, and a conversation goes with its last turn."""
    lock = "UPDATE conversations SET changes = changes + 1 WHERE id IN (SELECT conversation FROM turns WHERE run = ?)"
    for conversation in execute(f"{lock} RETURNING id, head", [run_id]):
        key = conversation["id"]
        parent = execute("DELETE FROM turns WHERE run = ? RETURNING parent", [run_id])[0]["parent"]
        execute("UPDATE turns SET parent = ? WHERE conversation = ? AND parent = ?", [parent, key, run_id])
        ends = "SELECT run, message FROM turns WHERE conversation = ? ORDER BY number {} LIMIT 1"
        if not (first := execute(ends.format("ASC"), [key])):
            execute("DELETE FROM conversations WHERE id = ?", [key])
            continue
        head = execute(ends.format("DESC"), [key])[0]["run"]
        execute("UPDATE conversations SET head = ?, title = ? WHERE id = ?", [head, _title(message_of(first[0])), key])


def message_of(turn: Row) -> str:
    return str(json.loads(turn["message"]))


def _title(message: str) -> str:
    """On one line, and in characters that any database takes."""
    return "".join(filter(str.isprintable, " ".join(message[: _TITLE_CHARACTERS * 2].split())))[:_TITLE_CHARACTERS]
