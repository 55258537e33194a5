"""A step's arguments, filled in for each call that it makes."""

from typing import Protocol

from ..plan import limits
from ..plan.errors import StepError
from ..plan.files import is_file
from ..plan.model import ITEM, Step
from ..plan.references import ABSENT, Names, unsourced
from ..plan.signature import Catalog, ToolSpec
from ..plan.values import Json, quote, size_of, structured
from .bindings import Bindings


class Naming(Protocol):
    """What filling in needs of a plan's Structure, which an export does not hold."""

    @property
    def catalog(self) -> Catalog: ...
    def names_at(self, step: Step, *, in_args: bool = True) -> Names: ...
    def joins_any(self, step: Step) -> bool: ...


def fill_arguments(structure: Naming, step: Step, bindings: Bindings, unfilled: dict[str, str]) -> Json:
    """The arguments by name; with `for_each`, a list of those. `unfilled` gains the items that `item_errors` spares."""
    if bindings.missing:
        raise StepError(next(iter(bindings.missing.values())))
    if step.literal:
        return step.args
    spec, items = structure.catalog.require(step.tool), None
    if step.for_each:
        names = structure.names_at(step, in_args=False)
        items = items_of(step.for_each, names, bindings, joins_any=structure.joins_any(step))
    calls = fill_calls(
        spec, step.args, structure.names_at(step), bindings, items, unfilled if step.spares_items else None
    )
    return calls if step.for_each else calls[0]


def fill_calls(
    spec: ToolSpec,
    args: Json,
    names: Names,
    bindings: Bindings,
    items: list[Json] | None,
    unfilled: dict[str, str] | None,
) -> list[dict[str, Json]]:
    """The arguments of the call for each item; with no `items`, of the one call.

    With `unfilled`, an item that cannot be filled in gets no arguments, and its reason goes there.
    """
    calls, room = [], limits.ARGUMENT_BYTES
    for each in [bindings] if items is None else (bindings.plus({ITEM: item}) for item in items):
        try:
            calls.append(spec.fill(args, names, each.lookup))
        except StepError as error:
            if unfilled is None:
                raise
            unfilled[str(len(calls))] = str(error)
            calls.append({})
        room -= size_of(calls[-1], room)
        if room < 0:
            raise StepError(f"The filled-in arguments are over the limit of {limits.ARGUMENT_BYTES:,} characters.")
    return calls


def items_of(for_each: str, names: Names, bindings: Bindings, *, joins_any: bool) -> list[Json]:
    items = structured(unsourced(names.read(for_each, bindings.lookup)))
    if items is None and (joins_any or any(bindings.lookup(each.key) is ABSENT for each in names.references(for_each))):
        return []
    if not isinstance(items, list):
        is_table = is_file(items) or (isinstance(items, str) and "\n| --- |" in items)
        advice = " For a table's rows, use a read step with as_rows." * is_table
        raise StepError(f"for_each needs a list, but {for_each} is {quote(items)}.{advice}")
    if len(items) > limits.LIST_ITEMS:
        raise StepError(f"{for_each} has {len(items):,} items, and the limit is {limits.LIST_ITEMS:,}.")
    return items
