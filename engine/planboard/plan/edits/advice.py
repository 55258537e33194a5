"""What a person wants to know before an edit: what can be referred to, and what a deletion breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import networkx as nx

from ..keywords import ALL
from ..model import ERROR, ITEM, Document, written_steps
from ..signature import Catalog
from ..structure import Structure
from ..values import quote
from .apply import apply_edit
from .draft import WorkingCopy
from .flow import alternatives_to, drawn_graph
from .naming import names_lost, onward_of, stand_ins


@dataclass(frozen=True)
class Suggestion:
    """A reference to suggest. `name` is what follows the `#`."""

    name: str
    kind: Literal["input", "step", "variable", "item", "error", "field", "previous", "all"]
    detail: str


def references_in(structure: Structure, name: str) -> list[Suggestion]:
    """As `references_for`, for a step in any group, such as `outer/inner`. `outer/` stands for that group's result."""
    *groups, step_id = name.split("/")
    around: list[Suggestion] = []
    for group in groups:
        around, structure = references_for(structure, group, around), structure.groups[group]
    return references_for(structure, step_id or None, around)


def references_for(structure: Structure, step_id: str | None, around: Sequence[Suggestion] = ()) -> list[Suggestion]:
    """What the step, or with None the result, can refer to and ever get a value. The likeliest come first."""
    step = structure.steps.get(step_id or "")
    offers = []
    before: dict[str, int] = {}
    out_of_reach: set[str] = set()
    if step:
        graph = drawn_graph(structure)
        before = dict(nx.single_source_shortest_path_length(graph.reverse(copy=False), step.id))
        out_of_reach = nx.descendants(graph, step.id) | {step.id}
        if structure.routed_from[step.id] and not structure.joins_any(step):
            out_of_reach |= alternatives_to(structure, step.id)
        if step.for_each:
            offers.append(Suggestion(ITEM, "item", f"each item of {step.for_each}"))
        if step.id in structure.handlers:
            offers.append(Suggestion(ERROR, "error", "the message of the step that failed"))
    offers += [
        each for each in around if each.name not in (*structure.steps, *structure.writers, *(o.name for o in offers))
    ]
    for name, default in structure.plan.inputs.items() if structure.plan.around is None else ():
        if name not in structure.variables:
            offers.append(Suggestion(name, "input", "input" if default is None else f"input, {quote(default, 40)}"))
    for name in sorted(structure.variables):
        offers.append(Suggestion(name, "variable", f"variable, saved by {', '.join(structure.writers[name])}"))
    readable = [each for each in structure.steps.values() if each.id not in out_of_reach]
    for each in sorted(readable, key=lambda each: before.get(each.id, len(before))):
        detail = each.name or each.description[:80] or each.tool
        offers.append(Suggestion(each.id, "step", detail))
        if each.save_as and each.save_as != each.id and structure.step_named(each.save_as) == each.id:
            offers.append(Suggestion(each.save_as, "step", f"saved by {each.id}"))
    return [*offers, *_earlier_laps(structure, step_id if step else None, {each.id for each in readable})]


def _earlier_laps(structure: Structure, reader: str | None, readable: set[str]) -> Iterator[Suggestion]:
    looped = [step for step in structure.plan.steps if structure.loops_around[step.id]]
    carried = [step for step in looped if reader and structure.loop_carrying(step.id, reader)]
    for step in carried:
        detail = f"previous lap of {'this step' if step.id == reader else step.title}"
        yield Suggestion(step.id, "previous", detail)
    readable = readable | {step.id for step in carried}
    for step in (step for step in looped if step.id in readable):
        yield Suggestion(f"{{{step.id}{ALL}}}", "all", f"list of all laps of {step.title}")


def what_breaks(document: Document, ids: list[str], catalog: Catalog) -> list[str]:
    """A sentence for each thing that deleting these steps does to the rest."""
    draft = WorkingCopy(document, catalog)
    structure = draft.structure
    gone = {step_id for step_id in ids if step_id in structure.steps}
    lost = names_lost(draft, gone)
    staying = [step for step in structure.steps.values() if step.id not in gone]
    onward = {step_id: onward_of(draft, step_id, gone) for step_id in gone}
    deleted = written_steps(apply_edit(document, {"op": "delete_steps", "ids": sorted(gone)}, catalog))
    sentences = []
    for step in staying:
        if read := [f"#{name}" for name in structure.reads[step.id] if name in lost]:
            sentences.append(f"{step.id} refers to {', '.join(read)}, and cannot run until that is changed.")
        for target in dict.fromkeys(to for rule in step.rules for to in rule.to if to in gone):
            fate = f"lead on to {', '.join(onward[target])}" if onward[target] else "end there"
            sentences.append(f"The route from {step.id} to {target} will {fate}.")
        if step.handles_failure and all(each in gone and not onward[each] for each in step.error_targets):
            sentences.append(f"A failure of {step.id} will no longer be handled.")
        if deleted[step.id].get("disabled") and not step.disabled:
            sentences.append(f"{step.id} will lose its branch, and be switched off until it is connected again.")
    for name in dict.fromkeys(each.name for each in structure.result_references):
        if name in lost:
            sentences.append(f"The plan's result refers to #{name}.")
    return sentences


def gap_closers(document: Document, ids: list[str], catalog: Catalog) -> list[str]:
    """What the readers of these steps would read in their place, if the deletion closed the gap."""
    draft = WorkingCopy(document, catalog)
    structure = draft.structure
    read = {name for step_id, names in structure.reads.items() if step_id not in ids for name in names}
    read.update(each.name for each in structure.result_references)
    found = stand_ins(draft, structure.steps.keys() & ids)
    return list(dict.fromkeys(source for name, source in found.items() if name in read))
