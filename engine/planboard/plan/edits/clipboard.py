"""Copying steps out of one plan and into the same or another."""

import json
from dataclasses import dataclass, field
from itertools import count
from zlib import crc32

from .. import limits
from ..errors import InputError
from ..model import END, Document
from ..read import name_fault, unclaimed_words
from ..signature import Catalog
from ..values import Json, as_list
from .draft import Draft, Position, RawStep, id_of
from .naming import with_names, without_targets
from .rewriting import PlanRewrite
from .rules import rules_of

_BESIDE = (40, 120)
"""How far a copy lands from its original, which clears a card."""


@dataclass(frozen=True)
class Fragment:
    steps: list[RawStep]
    inputs: dict[str, Json] = field(default_factory=dict)
    layout: dict[str, Position] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    """All the names of the plan that it came from, which say what in its text is a reference."""
    sources: dict[str, str] = field(default_factory=dict)
    """A mark of each step outside it that it needs, to tell that step from another plan's of the same id."""


def copy_steps(document: Document, ids: list[str]) -> dict[str, Json]:
    """The steps as JSON for the clipboard, with the inputs that they read."""
    draft = Draft(document, Catalog([]))
    steps = [draft.steps[index] for index in sorted({draft.index(step_id) for step_id in ids})]
    structure = draft.structure
    read = {name for step_id in ids for name in structure.reads.get(step_id, ())}
    needed = {name for step_id in ids for name in structure.needs.get(step_id, ())}
    return {
        "steps": steps,
        "inputs": {name: default for name, default in structure.plan.inputs.items() if name in read},
        "layout": {name: list(at) for name, at in structure.plan.layout.items() if name in ids},
        "names": sorted(structure.names.all),
        "sources": {name: _mark(draft.step(name)) for name in sorted(needed - set(ids))},
    }


def duplicate(draft: Draft, ids: list[str]) -> None:
    paste(draft, Fragment(**copy_steps(draft.document, ids)))


def paste(draft: Draft, fragment: Fragment, position: Position | None = None) -> None:
    """The copies are wired to each other. They still read what they read outside, but route nowhere outside."""
    ids = [id_of(step) or "" for step in fragment.steps]
    if not ids or "" in ids or len(set(ids)) < len(ids):
        raise InputError("There is nothing to paste: each step needs an id of its own.")
    if len(ids) > limits.STEPS:
        raise InputError(f"A plan has at most {limits.STEPS:,} steps. Split it.")
    present = draft.structure.names.all
    steps = draft.structure.steps
    alike = [name for name, mark in fragment.sources.items() if name in steps and _mark(draft.step(name)) == mark]
    # One step that is as it was shows that this is the plan of the copy, where the others were only edited since.
    strangers = [] if alike or set(fragment.names) == present else [name for name in fragment.sources if name in steps]
    renames = _fresh_names(draft, fragment, strangers)
    unclaimed = unclaimed_words([*draft.steps, *fragment.steps])
    inputs = {
        name: value
        for name, value in fragment.inputs.items()
        if name not in present and (name in unclaimed or not name_fault(name))
    }
    own = {*ids, *(step["save_as"] for step in fragment.steps if isinstance(step.get("save_as"), str))}
    after = {*present, *inputs, *(renames.get(name, name) for name in own)}
    rewrite = PlanRewrite({*(fragment.names or present), *fragment.inputs, *own}, after, renames)
    handlers = [target for step in fragment.steps for target in as_list(step.get("on_error"))]
    copies = []
    for step in fragment.steps:
        step = rewrite.step(step, draft.tool_of(step), handles_errors=step["id"] in handlers)
        led_to = [*as_list(step.get("on_error")), *(to for rule in rules_of(step) for to in as_list(rule.get("to")))]
        missing = [each for each in as_list(step.get("depends_on")) if each not in list(steps) or each in strangers]
        outside = {each for each in led_to + missing if isinstance(each, str)} - {*ids, END}
        copies.append(with_names(without_targets(step, outside, lambda _: []), renames))
    if inputs:
        draft.set("inputs", draft.mapping("inputs") | inputs)
    draft.add_steps(copies)
    places = {renames.get(name, name): at for name, at in fragment.layout.items() if name in ids}
    if position and not places:
        places = {renames.get(name, name): (0, at * _BESIDE[1]) for at, name in enumerate(ids)}
    if places:
        left, top = (min(at[axis] for at in places.values()) for axis in (0, 1))
        dx, dy = (position[0] - left, position[1] - top) if position else _BESIDE
        draft.place({name: (x + dx, y + dy) for name, (x, y) in places.items()})


def _mark(step: RawStep) -> str:
    return f"{crc32(json.dumps([step.get('tool'), step.get('args')]).encode()):08x}"


def _fresh_names(draft: Draft, fragment: Fragment, strangers: list[str]) -> dict[str, str]:
    """A new name for each one that the plan already has. A copy that saves a variable goes on saving it."""
    structure = draft.structure
    ids = [*(id_of(step) or "" for step in fragment.steps), *strangers]
    saved = [step["save_as"] for step in fragment.steps if isinstance(step.get("save_as"), str)]
    taken = {*structure.names.all, *ids, *saved, *fragment.inputs}
    first = draft.fresh_id(fragment.steps)
    numbered = (f"{first[0]}{number}" for number in count(int(first[1:])))
    renames = {}
    for name in dict.fromkeys(ids + saved):
        if name in structure.names.all and (name in ids or name not in structure.variables):
            stem = name[: limits.NAME_LENGTH - 6]
            stem = stem.rpartition("_")[0] if stem.rpartition("_")[2].isdecimal() and "_" in stem else stem
            is_numbered = name in ids and name[1:].isdecimal()
            series = numbered if is_numbered else (f"{stem}_{number}" for number in count(2))
            renames[name] = next(each for each in series if each not in taken)
            taken.add(renames[name])
    return renames
