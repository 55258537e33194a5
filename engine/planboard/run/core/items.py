"""Telling a step's calls apart by their arguments, wherever they stand in its list."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import TypeVar

from ...plan.values import Json
from ..model.events import Call, RemovedItem
from ..model.paths import Key, prefix_under
from ..model.records import Frame, StepRecord, spelling
from .recorder import Recorder

T = TypeVar("T")


def match_items(listed: list[Json], known: Iterable[tuple[T, Json, Call]]) -> dict[str, T]:
    """For each item of the list, one of the known calls that has its arguments. Of equal ones, the done go first."""
    by_args: dict[str, deque[T]] = defaultdict(deque)
    for each, args, _ in sorted(known, key=lambda each: not each[2].get("done")):
        by_args[spelling(args)].append(each)
    return {str(at): same.popleft() for at, args in enumerate(listed) if (same := by_args.get(spelling(args)))}


def replace_arguments(recorder: Recorder, frame: Frame, record: StepRecord, args: Json) -> None:
    """A call whose arguments stay keeps its idempotency key. Any other gets a key that no call has had."""
    key, fresh = frame.key(record), f"edit {recorder.run.seq}"
    if isinstance(args, list):
        _replace_items(recorder, frame, record, args, fresh)
        return
    call = record["calls"].get("", {})
    slot = call.get("slot", "") if spelling(args) == spelling(record["args"]) else fresh
    recorder.note_step(key, args=args, calls={"": Call(attempts=call.get("attempts", []), slot=slot)})


def _replace_items(recorder: Recorder, frame: Frame, record: StepRecord, listed: list[Json], fresh: str) -> None:
    """An item takes its call and its children along. One that is taken out keeps its call, should it be put back."""
    key = frame.key(record)
    present = [
        RemovedItem(args=args, call=Call(slot=str(at)) | record["calls"].get(str(at), {}))
        for at, args in enumerate(record["args"])
    ]
    known = [*present, *record["removed"]]
    origins = match_items(listed, ((at, each["args"], each["call"]) for at, each in enumerate(known)))
    moves = {item: str(at) for item, at in origins.items() if at < len(present) and item != str(at)}
    families = {item: _family(recorder, frame, record, was) for item, was in moves.items()}
    calls = {str(at): Call(slot=f"{at} of {fresh}") for at in range(len(listed))}
    calls |= {item: known[at]["call"] for item, at in origins.items()}
    kept = set(origins.values())
    removed = [
        RemovedItem(args=each["args"], call=each["call"] | Call(plan=None))
        for at, each in enumerate(known)
        if at not in kept and (each["call"].get("done") or each["call"].get("attempts"))
    ]
    args = [known[origins[str(at)]]["args"] if str(at) in origins else each for at, each in enumerate(listed)]
    recorder.note_step(key, args=args, calls=calls, removed=removed)
    for item, family in families.items():
        _note_children(recorder, key, item, calls[item])
        for path, child in family:
            child_key = prefix_under(key, item) + path, child["lap"]
            fields: Json = {name: value for name, value in child.items() if name not in ("id", "lap")}
            recorder.note_step(child_key, **fields)
            for child_item, call in child["calls"].items():
                _note_children(recorder, child_key, child_item, call)


def _family(recorder: Recorder, frame: Frame, record: StepRecord, item: str) -> list[tuple[str, StepRecord]]:
    """The call's children at any depth, each with its path from there."""
    if (children := recorder.run.frame_under(frame, record, item)) is None:
        return []
    return [(each.key(child)[0].removeprefix(children.prefix), child) for each, child in recorder.run.walk(children)]


def _note_children(recorder: Recorder, key: Key, item: str, call: Call) -> None:
    """This drops the children of the call that stood there before."""
    if plan_id := call.get("plan"):
        recorder.note_call(key, item, plan=plan_id)
