"""Drawing, moving and cutting the edges that carry data: references and `depends_on`."""

from ..chat import HISTORY
from ..errors import InputError
from ..read import STEP_KEYS
from ..structure import Structure
from ..values import as_list
from .arguments import set_argument, with_reference
from .draft import WorkingCopy, put, spelled
from .flow import alternatives_to
from .holes import hole_for, without_references
from .nested import rewritten
from .rewriting import PlanRewrite, Rewrite, in_conditions


def add_need(draft: WorkingCopy, source: str, target: str) -> None:
    structure, step = draft.structure, draft.step(target)
    if source not in structure.names.all:
        raise InputError(f'The plan has no step or input "{source}".')
    if hole := hole_for(structure, structure.steps[target], source):
        swap_references(draft, target, {hole: source})
        return
    if _names_of(structure, source, target) & set(structure.reads[target]):
        return
    if source == HISTORY and structure.plan.chat and (tool := draft.tool_of(step)) and tool.takes_history:
        set_argument(draft, target, HISTORY, f"#{HISTORY}")
        return
    is_step = source in structure.steps
    if is_step and structure.is_solver(structure.steps[target]):
        # A solver reads the evidence upstream of it without naming any.
        if target not in structure.gatherers:
            add_dependency(draft, source, target)
        return
    # Only one side of a choice ever arrives, so the two references need no space between them.
    joins = is_step and not alternatives_to(structure, source).isdisjoint(structure.needs[target])
    wired = with_reference(step, draft.tool_of(step), source, gap="" if joins else " ")
    if wired is not None:
        draft.replace_step(target, wired)
    elif is_step:
        add_dependency(draft, source, target)
    elif target in structure.groups:
        raise InputError(f"The steps in {target} read #{source} by themselves. Drop the wire on one of them.")
    else:
        raise InputError(f"No argument of {target} has room for #{source}. Type it where it belongs.")
    if joins:
        draft.set_step(target, "join", "any")


def add_dependency(draft: WorkingCopy, source: str, target: str) -> None:
    before = as_list(draft.step(target).get("depends_on"))
    if source not in before:
        draft.set_step(target, "depends_on", [*before, source])


def cut_need(draft: WorkingCopy, source: str, target: str) -> None:
    draft.index(target)
    structure = draft.structure
    step, names = draft.step(target), _names_of(structure, source, target)
    if source not in structure.needs[target] and names.isdisjoint(structure.reads[target]):
        raise InputError(f"{target} no longer reads {source}.")
    if inner := structure.groups.get(target):
        for reader in (each for name in names & inner.plan.inputs.keys() for each in inner.readers_of(name)):
            raise InputError(f"{target}/{reader} reads #{source}. Remove that wire inside the group.")
    tool, known = draft.tool_of(step), structure.names_at(structure.steps[target])
    cut = Rewrite(known, known, dropped=names)
    if in_conditions(step, cut) is not step:
        raise InputError(f"A condition of {target} reads #{source}. Change that condition to remove the edge.")
    step = without_references(step, tool, known, names)
    needed = as_list(step.get("depends_on"))
    if target in structure.gatherers and source in structure.steps:
        needed = list(structure.needs[target])
        if needed == [source]:
            raise InputError(f"{target} answers from every step that is not after it, and {source} is the only one.")
        step = put(step, "join", "any", STEP_KEYS)
    if source in needed:
        step = put(step, "depends_on", [each for each in needed if each != source] or None, STEP_KEYS)
    draft.replace_step(target, step)


def move_need(draft: WorkingCopy, source: str, to: str, target: str) -> None:
    """The target reads `to` in the very places where it read the source."""
    step, structure = draft.step(target), draft.structure
    if to not in structure.names.all:
        raise InputError(f'The plan has no step or input "{to}".')
    swap_references(draft, target, dict.fromkeys(_names_of(structure, source, target), to))
    before = step.get("depends_on")
    if source in as_list(before):
        moved = [to if each == source else each for each in as_list(before)]
        draft.set_step(
            target, "depends_on", spelled((each for each in moved if each != to or to in structure.steps), before)
        )


def swap_references(draft: WorkingCopy, step_id: str, renames: dict[str, str]) -> None:
    step, structure = draft.step(step_id), draft.structure
    swap = PlanRewrite(structure.names.all, structure.names.all, renames)
    draft.replace_step(step_id, rewritten(draft, swap, step, handles_errors=step_id in structure.handlers))


def _names_of(structure: Structure, source: str, reader: str) -> set[str]:
    """The names that draw an edge from the source to the reader."""
    awaited = (wait.name for wait in structure.waits.get(reader, ()) if wait.writer == source)
    return {source, *awaited, *(name for name in structure.writers if structure.step_named(name) == source)}
