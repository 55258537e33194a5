"""A step's `on_error`, whose entries are ids or rules such as `{to: draft, repeat: 2}`."""

from collections.abc import Callable

from ..model import DEFAULT_REPEATS
from ..values import Json, as_list
from .draft import RawStep, WorkingCopy, put, spelled
from .flow import leads_back


def error_targets(written: Json) -> list[Json]:
    return [to for entry in as_list(written) for to in _targets(entry)]


def with_error_targets(step: RawStep, replace: Callable[[Json], list[Json]]) -> RawStep:
    """The step with each target replaced. An entry that is left with none goes."""
    before, entries = step.get("on_error"), list[Json]()
    for entry in as_list(before):
        targets = [new for old in _targets(entry) for new in replace(old)]
        if targets == _targets(entry):
            entries.append(entry)
        else:
            entries += [entry | {"to": spelled(targets)}] if targets and isinstance(entry, dict) else targets
    return step if entries == as_list(before) else put(step, "on_error", spelled(entries, before))


def set_error_targets(draft: WorkingCopy, step_id: str, entries: list[Json]) -> None:
    """An id that leads back gains a `repeat`, and comes first. There is one such entry: the one given last."""
    before = draft.step(step_id).get("on_error")
    times = next((each.get("repeat") for each in as_list(before) if isinstance(each, dict)), None)
    back, onward = [], []
    for entry in entries:
        if isinstance(entry, str) and leads_back(draft.structure, step_id, entry):
            entry = {"to": entry, "repeat": times or DEFAULT_REPEATS}
        if isinstance(entry, dict) and entry.get("repeat"):
            back = [entry]
        else:
            onward.append(entry)
    draft.set_step(step_id, "on_error", spelled([*back, *onward], before))


def _targets(entry: Json) -> list[Json]:
    return as_list(entry.get("to")) if isinstance(entry, dict) else [entry]
