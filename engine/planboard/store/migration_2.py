"""Brings the runs of release 0.1.0 into the journal's present form. It runs once, inside one transaction.

That release kept a run's last events in a LangGraph checkpoint, made a run of its own for each `plan` step, and kept
arguments that were corrected on approval beside the step's own. It did not record what a solver read.
"""

import hashlib
import json
from dataclasses import dataclass

from ..plan.graph import WrittenGraph
from ..plan.model import Document
from ..plan.read import read_plan
from ..plan.signature import Catalog, Parameter, ToolSpec
from ..plan.values import Json
from .database import Execute, Row, encode

_ENDED = ("done", "failed", "cancelled")
_EVENTS_IN_A_ROW = 200
_TOOLS = Catalog([ToolSpec("solve"), ToolSpec("python", parameters=(Parameter("code", filled=False),))])
"""The tools that bear on a plan's edges."""


@dataclass
class _Log:
    events: list[Json]
    commands: list[Json]
    """Those that are not carried out yet."""
    status: str


def upgrade_runs(execute: Execute) -> None:
    for row in execute("SELECT id, seq, thread FROM runs WHERE thread IS NOT NULL"):
        _catch_up(execute, row)
    # An owner of the old release must not write again.
    execute("UPDATE runs SET owner = NULL, expires = 0, fence = fence + 1 WHERE owner IS NOT NULL")
    changing = execute(
        "SELECT * FROM runs WHERE id IN (SELECT run FROM run_events WHERE body LIKE ? OR body LIKE ? OR body LIKE ?)",
        ['%"inner_run":%', '%"edited-args"%', '%"tool":"solve"%'],
    )
    logs = [(row, _merged(execute, row)) for row in changing]  # all are read before any is written
    for row, log in logs:
        _store(execute, row, log)
    for row in execute("SELECT * FROM runs WHERE parent IS NOT NULL AND status NOT IN (?, ?, ?)", _ENDED):
        _close_inner_run(execute, row)


def _catch_up(execute: Execute, row: Row) -> None:
    if not _has_checkpoints(execute):
        return
    last = execute("SELECT * FROM checkpoints WHERE thread_id = ? ORDER BY checkpoint_id DESC LIMIT 1", [row["thread"]])
    if not last:
        return
    checkpoint = last[0]["checkpoint"]
    if isinstance(checkpoint, bytes):  # SQLite's saver packed it, and PostgreSQL's stored JSON
        from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

        checkpoint = JsonPlusSerializer().loads_typed((last[0]["type"], checkpoint))
    batch = json.loads(checkpoint["channel_values"].get("batch", "[]"))
    if missing := [event for event in batch if event["seq"] > row["seq"]]:
        execute("INSERT INTO run_events VALUES (?, ?, ?)", [row["id"], missing[-1]["seq"], encode(missing)])
        _describe(execute, row["id"], _events(execute, row["id"]))
    execute("DELETE FROM checkpoints WHERE thread_id = ?", [row["thread"]])


def _has_checkpoints(execute: Execute) -> bool:
    """The table is missing if the first run died before its first step. No query for that suits both databases."""
    execute("SAVEPOINT probe")
    try:
        execute("SELECT 1 FROM checkpoints LIMIT 1")
    except Exception:
        execute("ROLLBACK TO SAVEPOINT probe")
        return False
    return True


def _merged(execute: Execute, row: Row) -> _Log:
    """The run's log, with those of its inner runs as child steps."""
    events, latest = _with_corrections(_events(execute, row["id"])), dict[tuple[str, int, str], Json]()
    _note_gathered(events, _setup(execute, row)["plan"])
    unread = "SELECT body FROM run_commands WHERE run = ? AND number > ? ORDER BY number"
    commands = [json.loads(each["body"]) for each in execute(unread, [row["id"], row["commands_done"]])]
    log = _Log(events, [each for each in commands if each["do"] != "wake"], row["status"])
    for event in events:
        if (event.get("wait") or {}).get("kind") == "plan":
            event["wait"] = None
        calls = {event["item"]: event} if event["type"] == "call" else event.get("calls", {})  # a fork copied `calls`
        for item, call in calls.items():
            place = event["id"], event["lap"], item
            if "inner_run" in call and latest.get(place, (None, None))[1] != call["inner_run"]:
                latest[place] = event, call["inner_run"]
    for (step, lap, item), (opening, inner_id) in latest.items():
        for inner in execute("SELECT * FROM runs WHERE id = ?", [inner_id]):
            _graft(execute, log, {"id": step, "lap": lap, "item": item}, opening, inner)
    log.events.sort(key=lambda event: event["order"])
    if log.status == "waiting" and any(each["status"] == "paused" for each in _steps(log.events).values()):
        log.status = "paused"
    return log


def _graft(execute: Execute, log: _Log, call: dict[str, Json], opening: Json, row: Row) -> None:
    setup = _setup(execute, row)
    plan, inner = {"name": setup["name"], "plan": setup["plan"]}, _merged(execute, row)
    plan_id = hashlib.sha256(json.dumps(plan).encode()).hexdigest()[:16]
    prefix = call["id"] + f"@{call['lap']}" * (call["lap"] > 1) + f".{call['item']}" * bool(call["item"]) + "/"
    is_under_way, opened = row["status"] not in _ENDED, opening["at"]
    added = [
        {"at": opened, "type": "plan", "id": plan_id, **plan},
        {"at": opened, "type": "call", **call, "plan": plan_id, "since": row["created"] if is_under_way else None},
    ]
    for event in (each for each in inner.events if each["type"] != "run"):
        wait = {"wait": event["wait"] | {"id": prefix + event["wait"]["id"]}} if event.get("wait") else {}
        added.append(event | wait | ({} if event["type"] == "plan" else {"id": prefix + event["id"]}))
    spent = [each["usage"] for (path, _), each in _steps(inner.events).items() if each.get("usage") and "/" not in path]
    if is_under_way and spent:  # the step was charged only once its inner run had ended
        own = _steps(log.events)[call["id"], call["lap"]].get("usage")
        usage = _total([own, *spent] if own else spent)
        log.events.append({"at": added[-1]["at"], "type": "step", "id": call["id"], "lap": call["lap"], "usage": usage})
        log.events[-1]["order"] = max(each["order"] for each in log.events[:-1])
    log.events += _ordered(added, not_before=opening["order"])
    log.commands += [each | {"wait": prefix + each["wait"]} for each in inner.commands if each["do"] == "answer"]


def _with_corrections(events: list[Json]) -> list[Json]:
    args: dict[tuple[str, int], Json] = {}
    changed = []
    for event in events:
        changed.append(event)
        if event["type"] == "step" and "args" in event:
            args[event["id"], event["lap"]] = event["args"]
        calls = {event["item"]: event} if event["type"] == "call" else event.get("calls", {})
        for item, call in calls.items():
            if "args" in call:
                before, given = args[key := (event["id"], event["lap"])], call.pop("args")
                call["proposed"] = before[int(item)] if item else before
                args[key] = [*before[: int(item)], given, *before[int(item) + 1 :]] if item else given
                changed.append({"at": event["at"], "type": "step", "id": key[0], "lap": key[1], "args": args[key]})
    return _ordered(changed, not_before=0)


def _note_gathered(events: list[Json], document: Document) -> None:
    graph, done = WrittenGraph(read_plan(document)[0], _TOOLS), dict[str, int]()
    for event in (each for each in events if each["type"] == "step"):
        if event.get("tool") == "solve" and "sources" in event:
            event["gathered"] = graph.gathered_by(event["id"], done)
        if event.get("status") == "done":
            done[event["id"]] = event["lap"]
        elif "status" in event:
            done.pop(event["id"], None)


def _ordered(events: list[Json], not_before: float) -> list[Json]:
    """With a time to sort by that never falls, so that logs merge in their own order whatever the clock did."""
    for event in events:
        event["order"] = not_before = max(not_before, event["at"])
    return events


def _store(execute: Execute, row: Row, log: _Log) -> None:
    events = [
        {name: value for name, value in event.items() if name != "order"} | {"seq": seq}
        for seq, event in enumerate(log.events, 1)
    ]
    if log.status != row["status"]:
        events.append({"seq": len(events) + 1, "at": events[-1]["at"], "type": "run", "status": log.status})
    execute("DELETE FROM run_events WHERE run = ?", [row["id"]])
    for start in range(0, len(events), _EVENTS_IN_A_ROW):
        part = events[start : start + _EVENTS_IN_A_ROW]
        execute("INSERT INTO run_events VALUES (?, ?, ?)", [row["id"], part[-1]["seq"], encode(part)])
    execute("DELETE FROM run_commands WHERE run = ? AND number > ?", [row["id"], row["commands_done"]])
    for number, command in enumerate(log.commands, row["commands_done"] + 1):
        once = command["wait"] if command["do"] == "answer" else None
        execute("INSERT INTO run_commands VALUES (?, ?, ?, ?)", [row["id"], number, once, encode(command)])
    execute("UPDATE runs SET commands_sent = ? WHERE id = ?", [row["commands_done"] + len(log.commands), row["id"]])
    _describe(execute, row["id"], events)


def _close_inner_run(execute: Execute, row: Row) -> None:
    """Its steps go on in its outer run, so it must not wait or run a second time."""
    events = _events(execute, row["id"])
    error = f"Its steps go on inside run {row['parent']}."
    changes: list[Json] = [
        *({"type": "call", "id": step, "lap": lap, "item": item, "wait": None} for step, lap, item in _waits(events)),
        {"type": "run", "status": "cancelled", "error": error},
    ]
    added = [{"seq": seq, "at": events[-1]["at"], **each} for seq, each in enumerate(changes, events[-1]["seq"] + 1)]
    execute("INSERT INTO run_events VALUES (?, ?, ?)", [row["id"], added[-1]["seq"], encode(added)])
    _describe(execute, row["id"], events + added)
    summary = encode(json.loads(row["summary"]) | {"error": error})
    execute("UPDATE runs SET commands_sent = commands_done, summary = ? WHERE id = ?", [summary, row["id"]])


def _describe(execute: Execute, run_id: str, events: list[Json]) -> None:
    """Make the run's row say what its events do."""
    state = {name: value for event in events if event["type"] == "run" for name, value in event.items()}
    execute(
        "UPDATE runs SET seq = ?, status = ?, waits = ?, commands_done = ? WHERE id = ?",
        [events[-1]["seq"], state["status"], len(_waits(events)), state.get("commands", 0), run_id],
    )


def _setup(execute: Execute, row: Row) -> Json:
    return json.loads(execute("SELECT body FROM run_setups WHERE run = ?", [row["id"]])[0]["body"])


def _events(execute: Execute, run_id: str) -> list[Json]:
    rows = execute("SELECT body FROM run_events WHERE run = ? ORDER BY seq", [run_id])
    return [event for row in rows for event in json.loads(row["body"])]


def _steps(events: list[Json]) -> dict[tuple[str, int], Json]:
    steps: dict[tuple[str, int], Json] = {}
    for event in events:
        if event["type"] == "step":
            steps.setdefault((event["id"], event["lap"]), {"status": "pending"}).update(event)
    return steps


def _waits(events: list[Json]) -> list[tuple[str, int, str]]:
    last = {(each["id"], each["lap"], each["item"]): each["wait"] for each in events if "wait" in each}
    return [place for place, wait in last.items() if wait and wait["kind"] != "plan"]


def _total(usages: list[Json]) -> Json:
    parts = {name: [usage[name] for usage in usages] for name in usages[0]}
    return {name: None if None in each else sum(each) for name, each in parts.items()}
