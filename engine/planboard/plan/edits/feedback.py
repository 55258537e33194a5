"""A wire from a later step to an earlier one, which reads the previous lap."""

from ..errors import InputError
from . import routing, wiring
from .arguments import with_reference
from .draft import WorkingCopy
from .flow import leads_back
from .holes import hole_for


def feed_back(draft: WorkingCopy, source: str, target: str) -> None:
    """Closes a loop round the two, unless there is one. With no room in its arguments the target only runs again."""
    is_in_loop = draft.structure.loop_carrying(source, target) is not None
    if not is_in_loop:
        _close_loop(draft, source, target)
    structure, step = draft.structure, draft.step(target)
    if source in structure.carried[target]:
        return
    if hole := hole_for(structure, structure.steps[target], source):
        wiring.swap_references(draft, target, {hole: source})
    elif wired := with_reference(step, draft.tool_of(step), source):
        draft.replace_step(target, wired)
    elif is_in_loop:
        raise InputError(f"No argument of {target} has room for #{source}. Type it where it belongs.")
    if source in draft.structure.refers_to[target] and source != target:
        wiring.add_dependency(draft, target, source)  # their references alone leave open which comes first


def _close_loop(draft: WorkingCopy, source: str, target: str) -> None:
    """A step that runs beside the way round the target's loop joins that loop."""
    structure = draft.structure
    loop = next(reversed(structure.loops_around[target]), None)
    is_beside = loop and len(loop.tails) == 1 and not leads_back(structure, source, loop.tails[0])
    if loop and is_beside and not structure.routed_from[source]:
        wiring.add_dependency(draft, source, loop.tails[0])
    else:
        routing.add_rule(draft, source, target)
