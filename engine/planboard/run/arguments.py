"""A step's arguments, filled in for each call that it makes."""

from ..plan import limits
from ..plan.errors import StepError
from ..plan.model import ITEM, Step
from ..plan.structure import Structure
from ..plan.values import Json, quote, size_of
from .bindings import Bindings


def fill_arguments(structure: Structure, step: Step, bindings: Bindings) -> Json:
    """The arguments by name; with `for_each`, a list of those."""
    if bindings.faults:
        raise StepError(next(iter(bindings.faults.values())))
    spec, names = structure.catalog.require(step.tool), structure.names_at(step)
    calls, room = [], limits.ARGUMENT_BYTES
    for each in _per_item(structure, step, bindings) if step.for_each else [bindings]:
        calls.append(spec.fill(step.args, names, each.lookup))
        room -= size_of(calls[-1], room)
        if room < 0:
            raise StepError(f"The filled-in arguments are over the limit of {limits.ARGUMENT_BYTES:,} characters.")
    return calls if step.for_each else calls[0]


def _per_item(structure: Structure, step: Step, bindings: Bindings) -> list[Bindings]:
    items = structure.names_at(step, in_args=False).fill(step.for_each, bindings.lookup)
    if items is None and structure.joins_any(step):
        return []
    if not isinstance(items, list):
        raise StepError(f"for_each needs a list, but {step.for_each} is {quote(items)}.")
    if len(items) > limits.LIST_ITEMS:
        raise StepError(f"{step.for_each} has {len(items):,} items, and the limit is {limits.LIST_ITEMS:,}.")
    return [bindings.plus({ITEM: item}) for item in items]
