"""Switching off a branch that an edit cuts loose, switching it on once it is connected, and saying so."""

from collections.abc import Iterator

from ..model import UNCONNECTED, Document, Step, named_steps, written_steps
from ..read import UNREACHED
from ..signature import Catalog
from ..structure import Structure
from ..values import as_list
from .draft import WorkingCopy
from .entries import Entries
from .frames import moved_steps

_NAMED_IN_A_NOTICE = 5


def switch_branches(draft: WorkingCopy, earlier: WorkingCopy) -> None:
    """Follows every edit. `earlier` is the plan as that edit found it."""
    if not (draft.connected or _may_move_branches(earlier.document, draft.document)):
        return
    before, after = Entries(earlier.structure), Entries(draft.structure)
    for step in after.structure.plan.steps:
        if step.id not in before.of:
            continue
        old, new = before.of[step.id], after.of[step.id]
        is_connected = step.id in draft.connected or bool(new.routers - old.routers)
        if is_connected and UNREACHED in (needed := as_list(draft.step(step.id).get("depends_on"))):
            draft.set_step(step.id, "depends_on", [each for each in needed if each != UNREACHED] or None)
        if step.disabled == UNCONNECTED == before.structure.steps[step.id].disabled:
            if is_connected or _gains_a_branch(step.id, before, after):
                draft.set_step(step.id, "disabled", None)
        elif not (step.disabled or is_connected) and _loses_its_branch(step.id, before, after):
            draft.set_step(step.id, "disabled", UNCONNECTED)


def notices(before: Document, after: Document, catalog: Catalog) -> list[str]:
    """A sentence for each way in which an edit has changed when steps run, besides what it plainly did."""
    known = named_steps(before)
    off, on = [], []
    for step_id, step in named_steps(after).items():
        was, now = known.get(step_id, {}).get("disabled"), step.get("disabled")
        if now == UNCONNECTED != was:
            off.append(step_id)
        elif was == UNCONNECTED and not now:
            on.append(step_id)
    if _is_renaming(before, after):
        return []
    said = [f"Switched off until connected to a branch again: {_listed(off)}."] if off else []
    said += [f"Switched on again: {_listed(on)}."] if on else []
    return said if moved_steps(before, after) else [*said, *_all_widenings(before, after, catalog)]


def _all_widenings(before: Document, after: Document, catalog: Catalog) -> Iterator[str]:
    old, new = written_steps(before), written_steps(after)
    groups = [each for each in new if "steps" in new[each] and old.get(each, new[each]) != new[each]]
    is_moved = _may_move_branches(before, after)
    if is_moved or groups:
        then, now = (Structure.of(each, catalog) for each in (before, after))
        yield from _widenings(Entries(then), Entries(now)) if is_moved else ()
        for group in filter(then.groups.__contains__, groups):
            yield from _all_widenings(then.group_documents[group], now.group_documents[group], catalog)


def _widenings(before: Entries, after: Entries) -> Iterator[str]:
    always, oftener = [], []
    for step in after.structure.plan.steps:
        if step.disabled or step.id not in before.of:
            continue
        old, new = before.of[step.id], after.of[step.id]
        routers = [(before.structure.steps[each], after.structure.steps[each]) for each in old.routers & new.routers]
        if old == new and all(was.rules == now.rules for was, now in routers):
            continue
        if after.always_runs(step.id) and not before.always_runs(step.id):
            always.append(step.id)
        elif any(_takes_over(step.id, *each) for each in routers) or (
            new.routers <= old.routers and before.holds_back(step.id, after)
        ):
            oftener.append(step.id)
    if always:
        yield f"Now runs every time: {_listed(always)}."
    if oftener:
        yield f"Now runs in cases where it did not: {_listed(oftener)}."


def _takes_over(step_id: str, was: Step, now: Step) -> bool:
    """Whether a rule has gone that was tried before one that leads to the step."""
    last = max((at for at, rule in enumerate(was.rules) if step_id in rule.to), default=0)
    return len(now.rules) < len(was.rules) and any(rule not in now.rules for rule in was.rules[:last])


def _loses_its_branch(step_id: str, before: Entries, after: Entries) -> bool:
    old, new = before.of[step_id], after.of[step_id]
    lost = _needs(step_id, before) - _needs(step_id, after)
    is_cut = bool(lost or old.routers - new.routers)
    return is_cut and before.holds_back(step_id, after) and not _gains_a_branch(step_id, before, after)


def _gains_a_branch(step_id: str, before: Entries, after: Entries) -> bool:
    """Whether it has a new need, by which it is skipped on some runs."""
    return bool(_needs(step_id, after) - _needs(step_id, before)) and after.holds_back(step_id, before)


def _needs(step_id: str, entries: Entries) -> set[str]:
    return {*entries.structure.needs[step_id], *entries.structure.needed_variables(step_id)}


def _may_move_branches(before: Document, after: Document) -> bool:
    if all(before.get(key) is after.get(key) for key in ("steps", "inputs")) or _is_renaming(before, after):
        return False
    return any(step.keys() & {"route", "on_error", "disabled"} for step in written_steps(before).values())


def _is_renaming(before: Document, after: Document) -> bool:
    old, new = named_steps(before), named_steps(after)
    return len(old) == len(new) and old.keys() != new.keys()


def _listed(ids: list[str]) -> str:
    more = len(ids) - _NAMED_IN_A_NOTICE
    return ", ".join(ids[:_NAMED_IN_A_NOTICE]) + (f" and {more} more" if more > 0 else "")
