"""Which given output or failure applies to a step."""

from ...plan.values import Json
from .paths import Key, closest_name, general_name, reaches_under, segments, stands_for
from .records import Frame, Run, RunSetup, StepRecord, planned_args, spelling


def pin_for(run: Run, key: Key) -> str | None:
    """The entry of `pins` or `failures` that applies. A pin gives way to what a fork asks of its step or a child."""
    setup = run.setup
    if not (setup["pins"] or setup["failures"]):
        return None
    if any(reaches_under(name, key) for name in (*setup["rerun"], *typed_pins(setup))):
        return None
    placed = {_placed(run, name, key): name for name in (*setup["pins"], *setup["failures"])}
    pin = placed.get(closest_name(filter(None, placed), key) or "")
    return None if pin and setup["pin_marks"].get(pin) != "edited" and is_rerun(setup, key) else pin


def typed_pins(setup: RunSetup) -> list[str]:
    """The entries of `pins` that are outputs typed for this fork."""
    return [name for name in setup["pins"] if setup["pin_marks"].get(name) == "edited"]


def is_rerun(setup: RunSetup, key: Key) -> bool:
    return any(stands_for(name, (key[0], min(key[1], segments(name)[-1].lap or 1))) for name in setup["rerun"])


def unused_pins(run: Run) -> list[str]:
    """Those that stand for no step that the run came to."""
    given = [*run.setup["pins"], *run.setup["failures"]]
    reached = [frame.key(each) for frame, each in run.walk() if each["started"] is not None] if given else []
    return [name for name in given if not any(stands_for(_placed(run, name, key) or "", key) for key in reached)]


def items_named(run: Run, name: str) -> list[Json]:
    """The arguments of each item that a child's name holds. There are none unless the run has them all."""
    found = []
    frame: Frame | None = run.root
    for step_id, lap, item in segments(name)[:-1]:
        record = frame and frame.records.get((step_id, lap or 1))
        if item and not (record and _has_item(record, item)):
            return []
        found += [planned_args(record, item)] if record and item else []
        frame = run.frame_under(frame, record, item) if frame and record else None
    return found


def _placed(run: Run, name: str, key: Key) -> str | None:
    """The pin's name, with the places that its items have now. None if they are not the step's."""
    wanted = list(run.setup.get("pinned_items", {}).get(name, ()))
    if not wanted or general_name(name) != general_name(key[0]):
        return name
    parts, path = name.split("/"), key[0].split("/")
    for depth, (named, actual) in enumerate(zip(segments(name), segments(key[0]), strict=True)):
        if named.item and wanted:
            owner, args = run.record(("/".join([*path[:depth], actual.id]), actual.lap or 1)), spelling(wanted.pop(0))
            places = (each for each in (named.item, actual.item) if _has_item(owner, each))
            if (place := next((each for each in places if spelling(planned_args(owner, each)) == args), None)) is None:
                return None
            parts[depth] = f"{parts[depth].rpartition('.')[0]}.{place}"
    return "/".join(parts)


def _has_item(record: StepRecord, item: str) -> bool:
    return bool(item) and isinstance(record["args"], list) and int(item) < len(record["args"])
