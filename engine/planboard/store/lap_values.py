"""The large fields of a loop's events, each stored as its difference from the same field in the lap before.

Such a field leaves its event, whose `kept` then lists it. Rows of one name form chains, each of which starts with a
whole value. A new chain starts once reading the old one would cost several times as much as the value itself.
"""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from ..plan.errors import StorageError
from ..plan.values import Json
from .database import Execute, encode
from .deltas import pieces_of, text_of
from .leases import Lease

_KEPT = "kept"
_LARGE = 1_000
_CHAIN_TO_VALUE = 4
_IN_A_LOOP = re.compile(r'"id":"(?:[^"]*@|[^"]*","lap":(?!1\b))')
_LAP = re.compile(r"@\d+")
_FIELDS = ("args", "output", "attempts", "calls", "error", "rules", "judging", "wait", "proposed", "answer")


@dataclass(frozen=True)
class _Value:
    seq: int
    since: int
    cost: int
    """The size of the chain's rows so far."""
    text: str


class LapValues:
    def __init__(self) -> None:
        self._latest: dict[Lease, dict[str, _Value]] = defaultdict(dict)

    def pack(self, execute: Execute, lease: Lease, encoded: str) -> str:
        """Stores the large fields of encoded events, and gives the events without them."""
        if len(encoded) < _LARGE or not _IN_A_LOOP.search(encoded):
            return encoded
        events = json.loads(encoded)
        for event in (each for each in events if each.get("lap", 1) > 1 or "@" in each.get("id", "")):
            for field in filter(event.get, _FIELDS):
                if len(text := encode(event[field])) >= _LARGE:
                    since = self._store(execute, lease, _name(event, field), event["seq"], text)
                    event.setdefault(_KEPT, {})[field] = since
                    event[field] = None  # it keeps its place among the fields
        return encode(events)

    def forget(self, lease: Lease) -> None:
        self._latest.pop(lease, None)

    def _store(self, execute: Execute, lease: Lease, name: str, seq: int, text: str) -> int:
        latest = self._latest_of(execute, lease, name)
        body = encode(pieces_of(text, latest.text)) if latest else ""
        if latest and len(body) < len(text) and latest.cost + len(body) <= _CHAIN_TO_VALUE * len(text):
            since, cost = latest.since, latest.cost + len(body)
        else:
            body = encode([text])
            since, cost = seq, len(body)
        execute("INSERT INTO run_values VALUES (?, ?, ?, ?, ?)", [lease.run, name, seq, since, body])
        self._latest[lease][name] = _Value(seq, since, cost, text)
        return since

    def _latest_of(self, execute: Execute, lease: Lease, name: str) -> _Value | None:
        """The table decides, since a transaction may have been rolled back, or another owner may have come before."""
        sql = "SELECT seq, since FROM run_values WHERE run = ? AND name = ? ORDER BY seq DESC LIMIT 1"
        if not (rows := execute(sql, [lease.run, name])):
            return None
        seq, since = rows[0]["seq"], rows[0]["since"]
        if (latest := self._latest[lease].get(name)) and latest.seq == seq:
            return latest
        return deque(_read(execute, lease.run, name, since, seq), maxlen=1)[0]


def unpack(query: Execute, run_id: str, events: list[Json]) -> list[Json]:
    """Puts the fields back into events that are in order."""
    places: dict[str, dict[int, tuple[Json, str, int]]] = defaultdict(dict)
    for event in events:
        for field, since in event.pop(_KEPT, {}).items():
            places[_name(event, field)][event["seq"]] = event, field, since
    for name, unfilled in places.items():
        for value in _read(query, run_id, name, unfilled[min(unfilled)][2], max(unfilled)):
            if value.seq in unfilled:
                event, field, _ = unfilled.pop(value.seq)
                event[field] = json.loads(value.text)
        if unfilled:
            raise StorageError(f"Run {run_id} is damaged: a value of one of its laps is missing.")
    return events


def _read(query: Execute, run_id: str, name: str, first: int, last: int) -> Iterator[_Value]:
    """`first` is the start of a chain."""
    sql = "SELECT seq, since, body FROM run_values WHERE run = ? AND name = ? AND seq BETWEEN ? AND ? ORDER BY seq"
    text, cost = "", 0
    for row in query(sql, [run_id, name, first, last]):
        text, cost = text_of(json.loads(row["body"]), text), cost * (row["since"] != row["seq"]) + len(row["body"])
        yield _Value(row["seq"], row["since"], cost, text)


def _name(event: dict[str, Json], field: str) -> str:
    return f"{_LAP.sub('', event['id'])} {event.get('item', '-')} {field}"
