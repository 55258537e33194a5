"""Copying steps out of one plan and into the same or another."""

import json
import re
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, TypeAlias, get_args
from zlib import crc32

from .. import limits
from ..errors import InputError
from ..groups import inner_names
from ..model import END, UNCONNECTED, Document
from ..read import name_refusal, numbered_name, read_plan, unclaimed_words
from ..signature import Catalog
from ..values import Json, as_list
from .draft import Position, RawStep, WorkingCopy, id_of
from .entries import Entries
from .failures import error_targets
from .form import add_fields
from .naming import delete_steps, rewrite_plan, with_names, without_targets
from .nested import rewritten
from .rewriting import PlanRewrite
from .rules import rules_of

_LinkKey: TypeAlias = Literal["route", "on_error", "depends_on"]

_BESIDE = (40, 120)
"""How far a copy lands from its original, which clears a card."""


@dataclass(frozen=True)
class CopiedLink:
    """A key by which a step outside a fragment leads to it or waits for it: as it was, and as a cut leaves it."""

    step: str
    key: _LinkKey
    whole: Json
    cut: Json


@dataclass(frozen=True)
class Fragment:
    steps: list[RawStep]
    inputs: dict[str, Json] = field(default_factory=dict)
    form: dict[str, Json] = field(default_factory=dict)
    layout: dict[str, Position] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    """All the names of the plan that it came from, the steps in their order. They say what is a reference."""
    variables: list[str] = field(default_factory=list)
    neighbours: dict[str, str] = field(default_factory=dict)
    """A mark of each outside step that it is tied to, to tell that step from another plan's of the same id."""
    links: list[CopiedLink] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    """Those of its steps that ran only when a route from outside it was taken."""


def copy_steps(document: Document, ids: list[str]) -> dict[str, Json]:
    """The steps as JSON for the clipboard, with the inputs that they read and their ties to the rest."""
    draft, rest = WorkingCopy(document, Catalog([])), WorkingCopy(document, Catalog([]))
    delete_steps(rest, ids)
    fragment = _fragment(draft, set(ids))
    links = [
        {"step": name, "key": key, "whole": draft.step(name).get(key), "cut": rest.step(name).get(key)}
        for name in fragment["neighbours"]
        for key in get_args(_LinkKey)
    ]
    return fragment | {"links": [link for link in links if link["whole"] != link["cut"]]}


def duplicate(draft: WorkingCopy, ids: list[str]) -> None:
    paste(draft, Fragment(**_fragment(draft, set(ids))))


def paste(draft: WorkingCopy, fragment: Fragment, position: Position | None = None) -> None:
    """The steps are wired to each other, and to the neighbours that this plan has. After a cut, they go back."""
    ids = [id_of(step) or "" for step in fragment.steps]
    if not ids or "" in ids or len(set(ids)) < len(ids):
        raise InputError("There is nothing to paste: each step needs an id of its own.")
    draft.require_room(len(ids))
    present, steps = draft.structure.names.all, draft.structure.steps
    is_home = _is_home(draft, fragment)
    strangers = [] if is_home else [name for name in fragment.neighbours if name in steps]
    renames = _fresh_names(draft, fragment, strangers, {*draft.structure.variables, *fragment.variables * is_home})
    unclaimed = unclaimed_words([*draft.steps, *fragment.steps])
    inputs = {
        name: value
        for name, value in fragment.inputs.items()
        if name not in present and (name in unclaimed or not name_refusal(name))
    }
    own = {*ids, *_saved(fragment)}
    after = {*present, *inputs, *(renames.get(name, name) for name in own)}
    rewrite = PlanRewrite({*(fragment.names or present), *fragment.inputs, *own}, after, renames)
    handlers = [target for step in fragment.steps for target in error_targets(step.get("on_error"))]
    in_reach = {*steps, *ids, END}.difference(strangers)
    copies = []
    for step in fragment.steps:
        step = rewritten(draft, rewrite, step, handles_errors=step["id"] in handlers)
        copies.append(with_names(without_targets(step, _linked(step) - in_reach, lambda _: []), renames))
    cut_links = [link for link in fragment.links if is_home and _is_as_cut(draft, link)]
    rewrite_plan(draft, after, {})
    for link in cut_links:
        draft.set_step(link.step, link.key, with_names({link.key: link.whole}, renames).get(link.key))
    if inputs:
        draft.set("inputs", draft.mapping("inputs") | inputs)
        add_fields(draft, {name: raw for name, raw in fragment.form.items() if name in inputs})
    goes_back = is_home and not renames
    draft.add_steps(copies)
    routed_from = draft.structure.routed_from
    for name in (renames.get(name, name) for name in fragment.branches if is_home and name in ids):
        if not routed_from[name] and not draft.step(name).get("disabled"):
            draft.set_step(name, "disabled", UNCONNECTED)
    if goes_back:
        _restore_order(draft, ids, fragment.names)
    places = {renames.get(name, name): at for name, at in fragment.layout.items() if name in ids}
    if position and not places:
        places = {renames.get(name, name): (0, at * _BESIDE[1]) for at, name in enumerate(ids)}
    if places:
        left, top = (min(at[axis] for at in places.values()) for axis in (0, 1))
        dx, dy = (position[0] - left, position[1] - top) if position else (0, 0) if goes_back else _BESIDE
        draft.place({name: (x + dx, y + dy) for name, (x, y) in places.items()})


def ties_dropped(originals: list[RawStep], copies: list[RawStep]) -> list[str]:
    """The ids that pasted steps led to or waited for, and that their new plan has no step for."""
    return sorted(_outside_ties(originals) - _outside_ties(copies))


def _outside_ties(steps: list[RawStep]) -> set[str]:
    return {name for step in steps for name in _linked(step)}.difference(map(id_of, steps), [END])


def _fragment(draft: WorkingCopy, ids: set[str]) -> dict[str, Json]:
    structure = draft.structure
    steps = [draft.steps[index] for index in sorted(map(draft.index, ids))]
    written = {name: draft.steps[step.position] for name, step in structure.steps.items()}
    read = {name for step_id in ids for name in structure.reads.get(step_id, ())}
    tied = {name for name, step in written.items() if ids & _linked(step)}
    tied.update(*map(_linked, steps), *(structure.needs.get(step_id, ()) for step_id in ids))
    tied.update(*(each.get(step_id, ()) for each in (structure.carried, structure.collects) for step_id in ids))
    entries = Entries(structure)
    routed = [name for name, entry in entries.of.items() if name in ids and entry.routers - ids]
    return {
        "steps": steps,
        "inputs": {name: default for name, default in structure.plan.inputs.items() if name in read},
        "form": {name: raw for name, raw in draft.mapping("form").items() if name in read},
        "layout": {name: list(at) for name, at in structure.plan.layout.items() if name in ids},
        "names": list(dict.fromkeys([*structure.steps, *structure.plan.inputs, *structure.writers])),
        "variables": sorted(structure.variables),
        "neighbours": {name: _mark(step) for name, step in written.items() if name in tied and name not in ids},
        "branches": [name for name in routed if not entries.always_runs(name)],
    }


def _linked(step: RawStep) -> set[str]:
    """The ids that the step names in its routes, `on_error` and `depends_on`."""
    keys = [error_targets(step.get("on_error")), step.get("depends_on"), *(rule.get("to") for rule in rules_of(step))]
    return {each for key in keys for each in as_list(key) if isinstance(each, str)}


def _saved(fragment: Fragment) -> list[str]:
    return [step["save_as"] for step in fragment.steps if isinstance(step.get("save_as"), str)]


def _mark(step: RawStep) -> str:
    """It passes over the braces and escapes that a cut puts into the step's text."""
    call = json.dumps([step.get("tool"), step.get("args", step.get("steps"))])
    return f"{crc32(re.sub('[#{}]', '', call).encode()):08x}"


def _is_home(draft: WorkingCopy, fragment: Fragment) -> bool:
    """Whether it comes from this plan. One neighbour that is as it was shows that the others were only edited since."""
    structure = draft.structure
    differing = structure.names.all ^ set(fragment.names)
    if not fragment.neighbours:
        return differing <= {*map(id_of, fragment.steps), *_saved(fragment)}
    marks = {name: _mark(draft.step(name)) for name in fragment.neighbours if name in structure.steps}
    return not differing or not marks.items().isdisjoint(fragment.neighbours.items())


def _is_as_cut(draft: WorkingCopy, link: CopiedLink) -> bool:
    """A key that someone has changed since the cut stays as they made it."""
    return link.step in draft.structure.steps and draft.step(link.step).get(link.key) == link.cut


def _restore_order(draft: WorkingCopy, ids: list[str], order: list[str]) -> None:
    """Moves each of the last steps to before the first one that it used to precede."""
    rank: dict[str | None, int] = {name: at for at, name in enumerate(order)}
    steps, pasted = draft.steps[: -len(ids)], draft.steps[-len(ids) :]
    ranks = [rank.get(id_of(step), -1) for step in steps]
    for name, step in zip(ids, pasted, strict=True):
        own = rank.get(name, len(order))
        at = next((at for at, other in enumerate(ranks) if other > own), len(steps))
        steps.insert(at, step)
        ranks.insert(at, own)
    draft.set("steps", steps)


def _fresh_names(draft: WorkingCopy, fragment: Fragment, strangers: list[str], variables: set[str]) -> dict[str, str]:
    """A new name for each one that the plan already has. A copy that saves a variable goes on saving it."""
    structure = draft.structure
    ids = [*(id_of(step) or "" for step in fragment.steps), *strangers]
    saved = _saved(fragment)
    inner = inner_names(read_plan({"steps": [*draft.steps, *fragment.steps]})[0])
    taken = {*structure.names.all, *inner, *ids, *saved, *fragment.inputs}
    first = draft.fresh_id(fragment.steps)
    numbered = (f"{first[0]}{number}" for number in count(int(first[1:])))
    renames = {}
    for name in dict.fromkeys(ids + saved):
        if name in structure.names.all and (name in ids or name not in variables):
            stem = name[: limits.NAME_LENGTH - 6]
            stem = stem.rpartition("_")[0] if stem.rpartition("_")[2].isdecimal() and "_" in stem else stem
            is_numbered = name in ids and name[1:].isdecimal()
            renames[name] = (
                next(each for each in numbered if each not in taken) if is_numbered else numbered_name(stem, taken)
            )
            taken.add(renames[name])
    return renames
