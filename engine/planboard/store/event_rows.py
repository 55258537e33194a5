"""How a run's events lie in `run_events`.

A *batch* is the JSON list of the events of one commit, and goes by the number of its last event. Batch 0 is the run's
setup. What a large event repeats from any earlier text of its run is stored as a copy (see `copies`), so a run holds
each large value once.

A row is one batch, or several as lines that each start with the batch's number. Rows are joined so as the run goes on,
since a database leaves much of a page empty around rows of a few kilobytes.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from weakref import WeakKeyDictionary

from ..plan.errors import StorageError
from ..plan.values import Json
from .copies import MARK, Texts
from .database import Database, Execute, Row
from .leases import Lease
from .repeats import Repeats

_LARGE_EVENT = 1_000
_JOINED_ROW = 100_000
_NEXT_EVENT = re.compile(r'\},\{"seq":\d+,"at":')


@dataclass
class _Writer:
    """What an owner remembers between its commits."""

    first_loose: int = 0
    """The first of its rows that are not joined yet."""
    loose_size: int = 0
    repeats: Repeats | None = None
    packed: tuple[int, str] = (0, "")
    """The last batch that `repeats` took in."""


class EventRows:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._writers = WeakKeyDictionary[Lease, _Writer]()
        """Weak, since an owner that loses its lease never says so."""

    def read(self, run_id: str, after: int) -> list[Json]:
        bodies = self._since(run_id, after)
        wanted, texts = [seq for seq in bodies if seq > after], Texts(partial(self._body, run_id, bodies))
        batches = (json.loads(texts.whole(seq) if MARK in bodies[seq] else bodies[seq]) for seq in wanted)
        return [event for batch in batches for event in batch if event["seq"] > after]

    def read_one(self, run_id: str, seq: int) -> list[Json]:
        """A list of that event alone, or of none. No later event is read."""
        bodies = self._around(run_id, seq)
        if (batch := next((each for each in bodies if each >= seq), None)) is None:
            return []
        events = json.loads(Texts(partial(self._body, run_id, bodies)).whole(batch))
        return [event for event in events if event["seq"] == seq]

    def pack(self, lease: Lease, seq: int, events: str) -> str:
        """What `add` should store for encoded events. It is slow only for large ones, and needs no transaction."""
        if len(events) < _LARGE_EVENT:
            return events
        ends = [0, *(each.start() for each in _NEXT_EVENT.finditer(events)), len(events)]
        if not (large := [(start, end) for start, end in pairwise(ends) if end - start >= _LARGE_EVENT]):
            return events
        writer = self._writer(lease)
        repeats, writer.repeats = writer.repeats, None
        # The last batch may have been refused or rolled back, and then nothing must copy from it.
        if repeats is None or self._around(lease.run, writer.packed[0]).get(writer.packed[0]) != writer.packed[1]:
            repeats = self._learn(lease.run)
        body = repeats.pack(seq, events, large)
        writer.repeats, writer.packed = repeats, (seq, body)
        return body

    def add(self, execute: Execute, lease: Lease, seq: int, body: str) -> None:
        writer = self._writer(lease)
        writer.first_loose, writer.loose_size = writer.first_loose or seq, writer.loose_size + len(body)
        if writer.loose_size >= _JOINED_ROW:
            sql = "DELETE FROM run_events WHERE run = ? AND seq >= ? AND seq < ? RETURNING seq, body"
            loose = sorted(_batches(execute(sql, [lease.run, writer.first_loose, seq])))
            body = "\n".join(f"{number} {each}" for number, each in [*loose, (seq, body)])
            writer.first_loose = writer.loose_size = 0
        execute("INSERT INTO run_events VALUES (?, ?, ?)", [lease.run, seq, body])

    def forget(self, lease: Lease) -> None:
        self._writers.pop(lease, None)

    def _writer(self, lease: Lease) -> _Writer:
        return self._writers.get(lease) or self._writers.setdefault(lease, _Writer())

    def _learn(self, run_id: str) -> Repeats:
        repeats = Repeats(partial(self._body, run_id, {}))
        for seq, body in (self._around(run_id, 0) | self._since(run_id, 0)).items():
            if len(body) >= _LARGE_EVENT or MARK in body:
                repeats.learn(seq, body)
        return repeats

    def _since(self, run_id: str, after: int) -> dict[int, str]:
        sql = "SELECT seq, body FROM run_events WHERE run = ? AND seq > ? ORDER BY seq"
        return dict(_batches(self._database.query(sql, [run_id, after])))

    def _around(self, run_id: str, seq: int) -> dict[int, str]:
        """The batches of the row that should hold this one."""
        if seq == 0:
            rows = self._database.query("SELECT 0 AS seq, body FROM run_setups WHERE run = ?", [run_id])
            return dict(_batches(rows))
        sql = "SELECT seq, body FROM run_events WHERE run = ? AND seq >= ? ORDER BY seq LIMIT 1"
        return dict(_batches(self._database.query(sql, [run_id, seq])))

    def _body(self, run_id: str, known: dict[int, str], seq: int) -> str:
        if seq not in known:
            known.update(self._around(run_id, seq))
        if seq not in known:
            raise StorageError(f"Run {run_id} is damaged: some of its events are missing.")
        return known[seq]


def _batches(rows: list[Row]) -> Iterator[tuple[int, str]]:
    for row in rows:
        if not row["body"][:1].isdigit():
            yield row["seq"], row["body"]
            continue
        for line in row["body"].split("\n"):
            number, _, body = line.partition(" ")
            yield int(number), body
