"""Which given output or failure applies to a step."""

from ...plan.values import Json
from .paths import Key, closest_name, general_name, reaches_under, segments, stands_for
from .records import Frame, Run, RunSetup, StepRecord, identity, spelling


def pin_for(run: Run, key: Key) -> str | None:
    """The entry of `pins` or `failures` that applies. A pin gives way to what a fork asks of its step or a child."""
    setup = run.setup
    if not (setup["pins"] or setup["failures"]):
        return None
    if any(reaches_under(name, key) for name in (*setup["rerun"], *typed_pins(setup))):
        return None
    placed = {_placed(run, name, items_of(run, name), key): name for name in (*setup["pins"], *setup["failures"])}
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
    places = {name: place_in(run, name, items_of(run, name)) for name in given}
    return [name for name, place in places.items() if not (place and any(stands_for(place, key) for key in reached))]


def items_named(run: Run, name: str) -> list[Json]:
    """For each segment that holds an item or a task of a `Send`: what tells that apart, and which of its equals it is.

    Any other segment has None. The list is empty unless the run has all that the name holds.
    """
    found: list[Json] = []
    frame: Frame | None = run.root
    for step_id, lap, item in segments(name):
        record = frame and frame.records.get((step_id, lap or 1))
        if frame and record and (item or lap) and (told := _told_by(record, item)):
            found.append([told, _equals_before(run, frame, record, item)])
        elif item:
            return []
        else:
            found.append(None)
        frame = run.frame_under(frame, record, item) if frame and record else None
    return found if any(found) else []


def place_in(run: Run, name: str, wanted: list[Json]) -> str | None:
    """The pin's name with the places that its items have in the run. None if the run has not come to them."""
    if not wanted:
        return name
    keys = (frame.key(each) for frame, each in run.walk())
    return next((at for key in keys if (at := _placed(run, name, wanted, key)) and stands_for(at, key)), None)


def items_of(run: Run, name: str) -> list[Json]:
    return run.setup.get("pinned_items", {}).get(name, [])


def _placed(run: Run, name: str, wanted: list[Json], key: Key) -> str | None:
    """The pin's name, with the places that its items have now. None if they are not the step's."""
    if not wanted or general_name(name) != general_name(key[0]):
        return name
    parts, path = name.split("/"), key[0].split("/")
    for depth, (mark, actual) in enumerate(zip(wanted, segments(f"{key[0]}@{key[1]}"), strict=False)):
        if mark is None:
            continue
        frame, lap = run.frame("".join(f"{each}/" for each in path[:depth])), actual.lap or 1
        record = frame and frame.records.get((actual.id, lap))
        if not (frame and record and _told_by(record, actual.item) == mark[0]):
            return None
        if _equals_before(run, frame, record, actual.item) != mark[1]:
            return None
        parts[depth] = f"{parts[depth].partition('.')[0]}.{actual.item}" if actual.item else f"{actual.id}@{lap}"
    return "/".join(parts)


def _equals_before(run: Run, frame: Frame, record: StepRecord, item: str) -> int:
    """How many earlier items of the step, or earlier laps of the node, cannot be told from this one."""
    if record["node"]:
        laps = (frame.records.get((record["id"], lap)) for lap in range(1, record["lap"]))
        return [each and _told_by(each, "") for each in laps].count(_told_by(record, ""))
    args, told = run.told_items.get(frame.key(record), (None, []))
    if args is not record["args"]:
        told = [_told_by(record, str(at)) for at in range(len(record["args"]))]
        run.told_items[frame.key(record)] = record["args"], told
    return told[: int(item)].count(told[int(item)])


def _told_by(record: StepRecord, item: str) -> str | None:
    if node := record["node"]:
        return node["input"] if "is_sent" in node else None
    has_item = item and isinstance(record["args"], list) and int(item) < len(record["args"])
    return spelling(identity(record, item)) if has_item else None
